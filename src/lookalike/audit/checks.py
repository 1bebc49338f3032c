"""Which checks an audit makes, what they need, and what they find."""

import dataclasses
from collections.abc import Iterator, Sequence

from lookalike import arguments
from lookalike.audit import flaws, related
from lookalike.audit.data_set import DataSet
from lookalike.audit.finding import KINDS, OF_QUALITY, Finding, Findings, Kind, kinds_in
from lookalike.audit.related import Relations
from lookalike.audit.strays import strays
from lookalike.errors import LookalikeError
from lookalike.grouping.candidates import stacked
from lookalike.grouping.dismissed import Dismissed
from lookalike.grouping.graph import LEVELS, Graph, Level
from lookalike.methods import get_method
from lookalike.methods.base import Describer
from lookalike.methods.quality import Quality
from lookalike.progress import OnProgress
from lookalike.ranking.cache import SearchCache
from lookalike.store.selection import SelectedFiles

OF_SUBJECTS: set[Kind] = {"mislabeled", "outlier"}
_OF_PAIRS: dict[Kind, Level] = {"duplicate": "same", "conflict": "edited", "leak": "similar"}
_FINDERS = {"duplicate": related.duplicates, "conflict": related.conflicts, "leak": related.leaks}


@dataclasses.dataclass
class Checks:
    kinds: set[Kind]
    level: Level | None  # in place of each check's own
    are_named: bool  # then one that cannot run is an error
    left_out: dict[Kind, str] = dataclasses.field(default_factory=dict)

    @classmethod
    def of(cls, names: str | Sequence[str] | None, level: Level | None) -> "Checks":
        if level is not None:
            arguments.one_of("level", level, Level)
        return cls(set(KINDS) if names is None else kinds_in(names), level, names is not None)

    def fit_to(self, data: DataSet, progress: OnProgress) -> None:
        """Leave out what cannot be checked."""
        if not data.label_of:
            self._leave_out({"conflict", "mislabeled"}, "there are no classes, in subfolders or a column label")
        if not data.part_of:
            self._leave_out({"leak"}, "there are no parts, in folders such as train and test or a column split")
        if self.kinds & OF_SUBJECTS:
            try:
                get_method("neural").download(progress)
                get_method("neural").prepare()
            except LookalikeError as error:
                if self.are_named:
                    raise
                self._leave_out(OF_SUBJECTS, str(error))

    @property
    def describers(self) -> list[Describer]:
        """Beside those of the graph."""
        of_pixels = self.kinds & set(OF_QUALITY) - {"odd_size"}
        return [*([Quality()] if of_pixels else []), *([get_method("neural")] if self.kinds & OF_SUBJECTS else [])]

    @property
    def widest_level(self) -> Level:
        return max(self._levels().values(), key=LEVELS.index, default="exact")

    def findings(self, data: DataSet, graph: Graph, cache: SearchCache, selected: SelectedFiles) -> Findings:
        return Findings(
            (one for one in self._all(data, graph, cache, selected) if one.kind in self.kinds), self.left_out
        )

    def _all(self, data: DataSet, graph: Graph, cache: SearchCache, selected: SelectedFiles) -> Iterator[Finding]:
        yield from (Finding(path, "unreadable", 1, reason) for path, reason in data.skipped)
        damage = selected.catalogue.damage()
        yield from (
            Finding(one.path, "unreadable", 0.9, damage[one.content]) for one in data.files if one.content in damage
        )
        for kind, level in self._levels().items():
            yield from _FINDERS[kind](data, Relations(data.files, graph, level, Dismissed(selected.catalogue)))
        yield from flaws.of_pixels(data.files, selected.catalogue.signatures(Quality().key, selected.contents))
        yield from flaws.of_sizes(data.files)
        if self.kinds & OF_SUBJECTS:
            neural = get_method("neural")
            yield from strays(data, neural, *stacked(cache.matrix(neural, selected).rows()))

    def _levels(self) -> dict[Kind, Level]:
        return {kind: self.level or level for kind, level in _OF_PAIRS.items() if kind in self.kinds}

    def _leave_out(self, kinds: set[Kind], reason: str) -> None:
        self.left_out |= {kind: reason for kind in KINDS if kind in kinds & self.kinds}
        self.kinds -= kinds
