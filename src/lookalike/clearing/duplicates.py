"""From the selected files to their groups: families first, then a keeper and the rule in each."""

import dataclasses
from pathlib import Path

from lookalike import arguments
from lookalike.clearing.group import Group
from lookalike.clearing.keeper import Keep, Keepers
from lookalike.clearing.places import FolderSet, Places
from lookalike.clearing.rule import Rule
from lookalike.errors import UsageError
from lookalike.grouping.dismissed import Dismissed
from lookalike.grouping.families import Families, Level
from lookalike.grouping.verdicts import Verdicts
from lookalike.pictures.exclusions import Exclusions
from lookalike.progress import OnProgress
from lookalike.ranking.cache import SearchCache
from lookalike.store.records import File, Folders
from lookalike.store.selection import SelectedFiles, Selection


@dataclasses.dataclass(frozen=True)
class Policy:
    """What to group, and what to keep."""

    level: Level
    keep: Keep
    against: Folders  # only groups with files both in and outside these count, and these are protected
    protected: Folders
    preferred: Folders

    def __post_init__(self) -> None:
        arguments.one_of("level", self.level, Level)
        arguments.one_of("keep", self.keep, Keep)
        if missing := [one for one in (*self.protected, *self.against, *self.preferred) if not one.is_dir()]:
            raise UsageError(f"{missing[0]} is not a folder; check the path")

    def widened(self, selection: Selection) -> Selection:
        """By the folders to compare it against."""
        if inner := next(filter(FolderSet(self.against).covers, selection.paths or ()), None):
            raise UsageError(f"{inner} is inside {self.against[0]}; compare two separate folders")
        return selection.adding(self.against)


def find_groups(cache: SearchCache, selected: SelectedFiles, policy: Policy, progress: OnProgress) -> list[Group]:
    archive, verdicts, roots = FolderSet(policy.against), Verdicts(), selected.catalogue.roots()

    def side_of(file: File) -> bool:
        return file.path in archive

    places = Places(_searched(selected, set(roots)), (*policy.protected, *policy.against), Exclusions(roots))
    dismissed, preferred = Dismissed(selected.catalogue), FolderSet(policy.preferred)
    keepers = Keepers(Rule(verdicts, places), verdicts, dismissed, policy.keep, preferred)
    families = Families(cache, selected, verdicts, progress, side_of if archive else None).at(policy.level)
    groups = [group for family in families for group in keepers.groups(policy.level, family)]
    wanted = (group for group in groups if not archive or len(set(map(side_of, group.files))) == 2)
    return sorted(wanted, key=lambda group: str(group.keep))


def _searched(selected: SelectedFiles, roots: set[Path]) -> frozenset[Path]:
    """The folders whose links count. For a file that was named by itself, that is the indexed folder around it."""
    if selected.selection.paths is None:
        return frozenset(roots)
    directories = {path.parent for path in selected.files}
    around = (next((one for one in (place, *place.parents) if one in roots), place) for place in directories)
    return frozenset([*selected.folders, *around])
