"""Groups, with what a person has decided about them. Deciding moves nothing; it only adds up to a plan."""

import dataclasses
import itertools
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from lookalike.clearing.group import Group
from lookalike.clearing.keeper import Keepers
from lookalike.clearing.moves import Removal
from lookalike.clearing.places import FolderSet
from lookalike.clearing.rule import Rule
from lookalike.errors import UsageError
from lookalike.grouping.dismissed import Dismissed
from lookalike.grouping.graph import Graph, Level
from lookalike.store.catalogue import Catalogue
from lookalike.store.decisions import Action, Decision, Decisions
from lookalike.store.records import File
from lookalike.text import short_id

_MOST_SET_APART = 50  # files of a group, each from every other; a larger one only loses its keeper


class OutdatedError(UsageError):
    """What was shown is no longer so."""


class Reviewed(NamedTuple):
    id: str  # changes when any of its files does
    group: Group  # around the keeper that the person chose
    actions: dict[int, Action]  # by file id; the undecided have none


class Choice(NamedTuple):
    """All that is decided about one group. Without a keeper, nothing is."""

    group: str
    keeper: int | None
    actions: Mapping[int, Action]


class Move(NamedTuple):
    file: File
    removal: Removal
    loss: str | None  # why it was held, if that was overruled


class Review:
    def __init__(self, level: Level, graph: Graph, groups: Sequence[Group], catalogue: Catalogue) -> None:
        self._level, self._graph, self._catalogue = level, graph, catalogue
        self._suggested = {_id_of(group): group for group in groups}
        self._around: dict[tuple[str, File], Group] = {}

    def groups(self, ids: Iterable[str] | None = None) -> list[Reviewed]:
        decisions, suggested = self._decisions(), self._suggested
        wanted = suggested.items() if ids is None else [(one, self._group(one)) for one in ids]
        return [self._reviewed(group_id, group, decisions) for group_id, group in wanted]

    def decide(self, choices: Sequence[Choice]) -> None:
        decided: dict[File, Decision | None] = {}
        for group_id, keeper, actions in choices:
            files = {file.id: file for file in self._group(group_id).files}
            if not files.keys() >= {*actions, keeper} - {None} or (actions and keeper is None):
                raise UsageError("a decision must name a group's keeper, and only its own files")
            decided |= dict.fromkeys(files.values())
            if keeper is not None:
                all_actions: dict[int, Action] = {**actions, keeper: "keeper"}
                decided |= {files[one]: Decision(action, files[keeper].digest) for one, action in all_actions.items()}
        self._decisions().store(decided)

    def dismiss(self, group_id: str, pictures: Sequence[int] | None) -> int:
        """Set these files, or all, apart from the rest. Returns what `Dismissed.take_back_group` takes."""
        (reviewed,), dismissed = self.groups([group_id]), Dismissed(self._catalogue)
        files = list(reviewed.group.files)
        strangers = [file for file in files if file.id in pictures] if pictures else files
        strangers = strangers if len(strangers) <= _MOST_SET_APART else strangers[:1]
        if not strangers:
            raise UsageError("those pictures are not in the group")
        rest = [file for file in files if file not in strangers]
        dismissed.add_indexed([*itertools.product(strangers, rest), *itertools.combinations(strangers, 2)])
        self._decisions().store(dict.fromkeys(strangers))
        # Until it is grouped anew, the rest keeps its place in the order.
        remaining = [self._regrouped(reviewed.group, rest)] if rest[1:] else []
        groups = (one for key, group in self._suggested.items() for one in (remaining if key == group_id else [group]))
        self._suggested = {_id_of(group): group for group in groups}
        return next(key for key, paths in Dismissed(self._catalogue).groups().items() if strangers[0].path in paths)

    def moves(self) -> list[Move]:
        """The spare files first, since what makes one spare may be overruled itself."""
        return sorted(self._moves(), key=lambda move: move.loss is not None)

    def settle(self, moved: Iterable[File]) -> None:
        """A file that comes back from the trash is undecided."""
        self._decisions().store(dict.fromkeys(moved))

    def _moves(self) -> Iterator[Move]:
        places = None
        for _, group, actions in self.groups():
            places = places or dataclasses.replace(group.places)  # all have the same, which must look afresh
            for file in (file for file in group.files[1:] if actions.get(file.id) in ("clear", "overrule")):
                loss = group.held.get(file.path)
                yield Move(file, Removal.of(file, group, places if loss is None else None), loss)

    def _reviewed(self, group_id: str, group: Group, decisions: Decisions) -> Reviewed:
        """A decision lapses with its grounds: to clear a file that is now held, or to overrule for another keeper."""
        decided = {file: found for file in group.files if (found := decisions.of(file))}
        keeper = next((file for file in decided if decided[file].action == "keeper"), group.files[0])
        if keeper != group.files[0]:
            if (group_id, keeper) not in self._around:
                self._around[group_id, keeper] = self._regrouped(group, group.files, keeper)
            group = self._around[group_id, keeper]
        actions: dict[int, Action] = {}
        for file, (action, seen_keeper) in decided.items():
            is_spare = file.path not in group.held
            holds = {"keep": True, "clear": is_spare, "overrule": is_spare or seen_keeper == keeper.digest}
            if (action == "keeper") if file == keeper else holds.get(action):
                actions[file.id] = action
        return Reviewed(group_id, group, actions)

    def _regrouped(self, group: Group, files: Sequence[File], keeper: File | None = None) -> Group:
        keepers = Keepers(Rule(self._graph, group.places), self._graph, "best", FolderSet(()), keeper)
        return keepers.group(self._level, files)

    def _group(self, group_id: str) -> Group:
        if group := self._suggested.get(group_id):
            return group
        raise OutdatedError("that group has changed meanwhile; look at it again")

    def _decisions(self) -> Decisions:
        return Decisions(self._catalogue.database, self._level)


def _id_of(group: Group) -> str:
    return short_id(sorted((file.id, file.digest) for file in group.files))
