"""A keeper and the files that are related to it, or to each other."""

import dataclasses
from collections.abc import Iterable, Sequence
from pathlib import Path

from lookalike.clearing.places import Places
from lookalike.grouping.graph import Level
from lookalike.pictures.gallery import Pictured
from lookalike.store.records import File


@dataclasses.dataclass(frozen=True)
class Group(Pictured):
    """Each of the `others` is either `spare`, and may go, or `held`."""

    level: Level
    files: Sequence[File]  # the keeper first
    reason: str  # why the keeper was chosen
    protected: frozenset[Path] = frozenset()  # those of the held that lie in a protected folder
    held: dict[Path, str] = dataclasses.field(default_factory=dict)  # each with the reason why it must stay
    replaced_by: dict[Path, File] = dataclasses.field(default_factory=dict)  # for a spare copy of a held file
    places: Places = dataclasses.field(default_factory=Places, repr=False, compare=False)  # to check again

    @property
    def keep(self) -> Path:
        return self.files[0].path

    @property
    def others(self) -> list[Path]:
        return [file.path for file in self.files[1:]]

    @property
    def spare(self) -> list[Path]:
        return [file.path for file in self.spare_files]

    def tiles(self) -> Iterable[tuple[Path, str]]:
        yield self.keep, f"keep: {self.reason}"
        yield from ((path, f"held: {self.held[path]}" if path in self.held else "spare") for path in self.others)

    def keeper_of(self, spare: Path) -> File:
        """The file that holds all that a spare one does."""
        return self.replaced_by.get(spare, self.files[0])

    @property
    def spare_files(self) -> list[File]:
        return [file for file in self.files[1:] if file.path not in self.held and file.path not in self.protected]
