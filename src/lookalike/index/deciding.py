"""What a person decides: plans, moves and their undoing, and pairs that are no duplicates."""

from collections.abc import Sequence
from pathlib import Path

from lookalike import arguments
from lookalike.clearing import moves, plan, undo
from lookalike.clearing.group import Group
from lookalike.clearing.plan import Plan
from lookalike.clearing.undo import Cleared
from lookalike.errors import UsageError
from lookalike.grouping.dismissed import Dismissal, Dismissed
from lookalike.index.base import IndexBase
from lookalike.pictures.formats import not_a_picture
from lookalike.pictures.read import PathLike
from lookalike.progress import counting


class Deciding(IndexBase):
    def write_plan(self, path: PathLike, groups: Sequence[Group]) -> None:
        """A CSV file with a row for each file, whose `action` a person can change."""
        plan.write_plan(not_a_picture(arguments.resolved(path)), groups)

    def read_plan(self, path: PathLike) -> Plan:
        """What a person left in such a file, for `clear`."""
        return plan.read_plan(Path(path).expanduser(), tuple(self.roots()))

    def clear(self, groups: Sequence[Group] | Plan, *, trash: bool = False, move_to: PathLike | None = None) -> Cleared:
        """Move the groups' spare files, or what a plan says, to the trash or to a folder, each after a last check."""
        if trash == (move_to is not None):
            raise UsageError("choose either the trash or a folder to move to")
        destination = None if move_to is None else arguments.resolved(move_to)
        clearing = moves.Clearing(self._journal, Dismissed(self._catalogue), destination, tuple(self.roots()))
        removals = groups.removals if isinstance(groups, Plan) else moves.removals_of(groups)
        return clearing.carry_out(counting(removals, "Moving", self._progress))

    def undo(self, folder: PathLike | None = None, *, batch: int | None = None) -> Cleared:
        """Put back what `clear` moved to this folder, or in this `batch`; by default, what it last moved anywhere."""
        return undo.undo(self._journal, None if folder is None else arguments.resolved(folder), batch)

    def dismiss(self, first: PathLike, *others: PathLike) -> None:
        """Remember that the first file is no duplicate of the others."""
        Dismissed(self._catalogue).add(arguments.resolved(first), arguments.folders(others))

    def undismiss(self, first: PathLike, *others: PathLike) -> int:
        """Take that back, with no others for all of the first's pairs, and say how many pairs there were."""
        return Dismissed(self._catalogue).take_back(arguments.resolved(first), arguments.folders(others))

    def dismissals(self) -> list[Dismissal]:
        """The pairs that are marked as not duplicates."""
        return Dismissed(self._catalogue).listed()

    def dismissed(self) -> Dismissed:
        """Those pairs as groups."""
        return Dismissed(self._catalogue)
