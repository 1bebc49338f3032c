"""From the graph to what a person is shown: groups with their keepers, or plain pairs."""

import dataclasses
import functools
from collections.abc import Callable, Sequence
from pathlib import Path

from lookalike import arguments
from lookalike.clearing.group import Group
from lookalike.clearing.keeper import Keep, Keepers
from lookalike.clearing.places import FolderSet, Places
from lookalike.clearing.rule import Rule
from lookalike.errors import UsageError
from lookalike.grouping.dismissed import Dismissed
from lookalike.grouping.graph import LEVELS, Graph, Level, Pair
from lookalike.pictures.exclusions import Exclusions
from lookalike.store.records import File, Folders
from lookalike.store.selection import SelectedFiles, Selection


@dataclasses.dataclass(frozen=True)
class Policy:
    """What to group, and what to keep."""

    level: Level
    against: Folders = ()  # only what has files both in and outside these counts, and these are protected
    min_score: float = 0
    keep: Keep = "best"
    protected: Folders = ()
    preferred: Folders = ()

    def __post_init__(self) -> None:
        arguments.one_of("level", self.level, Level)
        arguments.one_of("keep", self.keep, Keep)
        arguments.share("min_score", self.min_score)
        if missing := [one for one in (*self.protected, *self.against, *self.preferred) if not one.is_dir()]:
            raise UsageError(f"{missing[0]} is not a folder; check the path")

    @functools.cached_property
    def side_of(self) -> Callable[[File], bool] | None:
        archive = FolderSet(self.against)
        return (lambda file: file.path in archive) if archive else None

    def is_wanted(self, files: Sequence[File]) -> bool:
        return not self.side_of or len(set(map(self.side_of, files))) == 2

    def widened(self, selection: Selection) -> Selection:
        """By the folders to compare it against."""
        if inner := next(filter(FolderSet(self.against).covers, selection.paths or ()), None):
            raise UsageError(f"{inner} is inside {self.against[0]}; compare two separate folders")
        return selection.adding(self.against)


def find_groups(graph: Graph, selected: SelectedFiles, policy: Policy) -> list[Group]:
    roots, dismissed = selected.catalogue.roots(), Dismissed(selected.catalogue)
    places = Places(_searched(selected, set(roots)), (*policy.protected, *policy.against), Exclusions(roots))
    keepers = Keepers(Rule(graph, places), graph, policy.keep, FolderSet(policy.preferred))
    families = (part for family in graph.families() for part in dismissed.divided(family, graph) if part[1:])
    groups = (keepers.group(policy.level, family) for family in families if policy.is_wanted(family))
    return sorted(groups, key=lambda group: str(group.keep))


def find_pairs(graph: Graph, selected: SelectedFiles, policy: Policy) -> list[Pair]:
    """The closest first."""
    dismissed = Dismissed(selected.catalogue)
    pairs = (pair for *files, pair in graph.pairs() if policy.is_wanted(files) and not dismissed.are_apart(*files))
    return sorted(pairs, key=lambda pair: (LEVELS.index(pair.level), -pair.score, pair.first, pair.second))


def _searched(selected: SelectedFiles, roots: set[Path]) -> frozenset[Path]:
    """The folders whose links count. For a file that was named by itself, that is the indexed folder around it."""
    if selected.selection.paths is None:
        return frozenset(roots)
    directories = {path.parent for path in selected.files}
    around = (next((one for one in (place, *place.parents) if one in roots), place) for place in directories)
    return frozenset([*selected.folders, *around])
