"""The edges at the level `edited`: the stored keypoints of each picture vote once, among all that have them by then."""

import dataclasses
import itertools
from collections.abc import Callable, Collection, Iterable, Iterator

import numpy as np

from lookalike.arrays import blocks_of
from lookalike.grouping import verdicts
from lookalike.grouping.graph import connected, neighbors_in
from lookalike.grouping.verifier import PairVerifier
from lookalike.matching.sameness import Sameness
from lookalike.matching.votes import NEIGHBORS, keypoint_index
from lookalike.methods.keypoints import Keypoints, stored_points
from lookalike.progress import Progress
from lookalike.ranking.cache import SearchCache
from lookalike.store.graph import PROPOSED, PairRow
from lookalike.store.records import File

_A_PICTURE = 5  # pairs that it proposes at most
# Of 400 edits of unlabeled photos, 396 have this vote from one side, and a picture has about one stranger with it.
_LEAST_VOTE = 200
_CLEAR_LEAD = 3  # times the ninth vote: five in six quarter crops have that, and one in sixteen other pictures
_SCOUTS = 3  # pictures of a crowd that look beyond it
_A_BATCH = 500


@dataclasses.dataclass
class EditSearch:
    cache: SearchCache
    verifier: PairVerifier
    side_of: Callable[[File], bool] | None  # if only edits from one side to the other are wanted

    def __post_init__(self) -> None:
        self._selected, self._stored = self.verifier.selected, self.verifier.stored
        self._wanted = set(self._selected.contents.tolist())

    def pairs(self, known: list[PairRow]) -> list[PairRow]:
        self._search_new()
        rows, proposals = self._stored.pairs("edited", self._selected.contents), self._stored_proposals()
        settled = {row.pair for row in rows} | {row.pair for row in known if row.sameness}
        while True:
            untested = {row.pair: bool(row.score) for row in _likely_last(proposals) if row.pair not in settled}
            rows += (new := self.verifier.align("Matching", verdicts.edits, untested))
            settled |= untested.keys()
            proposals = [row for row in self._beyond_crowds(known + rows) if row.pair not in settled]
            if not proposals or (untested and not any(row.sameness for row in new)):
                return rows

    def _search_new(self) -> None:
        newest = self._selected.catalogue.newest_signature(Keypoints().key)
        queries = self._unsearched(newest)
        for block in blocks_of(len(queries), _A_BATCH):
            batch = queries[block]
            self._stored.add_pairs(list(self._proposals(batch, NEIGHBORS, ())), [(one, newest) for one in batch])
            self.verifier.progress(Progress("Voting", block.start + len(batch), len(queries)))

    def _unsearched(self, newest: int) -> list[int]:
        """Of two pictures, the one that is searched for later finds the other."""
        searched, side_of = self._stored.searched(), self.side_of
        new = sorted(self._wanted - searched.keys())
        if not (new and side_of):
            return new
        # Between two sides it is enough that one of them has seen all of the other.
        holders = self._selected.files_with(self._selected.contents)
        sides = [
            [one for one, files in holders.items() if searched.get(one, 0) < newest and side in map(side_of, files)]
            for side in (False, True)
        ]
        return min([new, *sides], key=len)

    def _stored_proposals(self) -> list[PairRow]:
        """Pictures that lead to the same one outside the selection may be edits of each other too."""
        rows = self._stored.pairs(PROPOSED, self._selected.contents, ends=1)
        led_to = (sorted(inside) for one, inside in neighbors_in(rows).items() if one not in self._wanted)
        indirect = [_proposal(*pair, is_likely=False) for inside in led_to for pair in itertools.pairwise(inside)]
        return [row for row in rows if self._wanted.issuperset(row.pair)] + indirect

    def _beyond_crowds(self, rows: list[PairRow]) -> Iterator[PairRow]:
        """Many copies of one picture vote only for each other, so a few of them ask again for more neighbors."""
        for crowd in connected(neighbors_in(row for row in rows if row.sameness)):
            if len(crowd) >= NEIGHBORS // 2:
                scouts = sorted(crowd)[:: -(-len(crowd) // _SCOUTS)]
                found = self._proposals(scouts, NEIGHBORS + 2 * len(crowd), crowd)
                yield from (row for row in found if self._wanted.issuperset(row.pair))

    def _proposals(self, queries: list[int], neighbors: int, besides: Collection[int]) -> Iterator[PairRow]:
        index = keypoint_index(self.cache)
        for query, signature in self._selected.catalogue.signatures(Keypoints().key, queries).items():
            contents, votes = index.ranked(stored_points(signature), neighbors)
            is_other = ~np.isin(contents, [query, *besides])
            contents, votes = contents[is_other], votes[is_other]
            voted = contents[votes >= _LEAST_VOTE].tolist()
            leader = voted[0] if voted and votes[0] >= _CLEAR_LEAD * votes[8:].max(initial=0) else None
            # Pictures outside the selection count too, since a later selection may hold them.
            for other in {*voted[:_A_PICTURE], *[one for one in voted if one in self._wanted][:_A_PICTURE]}:
                yield _proposal(query, other, is_likely=other == leader)


def _proposal(first: int, second: int, *, is_likely: bool) -> PairRow:
    return PairRow(first, second, PROPOSED, Sameness.DIFFERENT, None, is_likely, "")


def _likely_last(proposals: Iterable[PairRow]) -> list[PairRow]:
    return sorted(proposals, key=lambda row: row.score)
