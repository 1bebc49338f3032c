import json

import pytest

import lookalike
from benchmarks.edits import scaled
from tests.libraries import CLIP, keywords, opened, photo, shot, with_xmp, write
from tests.support import HERE, run

PICTURES = [shot(photo(number)) for number in range(8)]
KEPT = {
    "same.jpg": (PICTURES[0], PICTURES[0]),
    "smaller.jpg": (shot(scaled(opened(PICTURES[1]), 0.5)), PICTURES[1]),
    "less tagged.jpg": (PICTURES[2], with_xmp(PICTURES[2], keywords("Lake"))),
    "film.mp4": (CLIP, CLIP),
    ".hidden/notes.txt": (b"notes", b"notes"),
    "damaged alike.jpg": (PICTURES[3][:999], PICTURES[3][:999]),
}
MISSING = {
    "larger.jpg": (PICTURES[4], shot(scaled(opened(PICTURES[4]), 0.5))),
    "tagged.jpg": (with_xmp(PICTURES[5], keywords("Anna")), PICTURES[5]),
    "edited.jpg": (PICTURES[6], PICTURES[6]),
    "edited.xmp": (b"five stars", b"four stars"),
    "other film.mp4": (CLIP + b"1", CLIP + b"2"),
    "damaged.jpg": (PICTURES[7][:999], PICTURES[7]),
    ".hidden/new.jpg": (shot(photo(9)), b""),
    "excluded.png": (shot(photo(10)), b""),
}


@pytest.fixture
def sides(index, tmp_path):
    for at, side in enumerate(("card", "archive")):
        write(tmp_path / side, {name: both[at] for name, both in (KEPT | MISSING).items()})
        index.update(tmp_path / side, method=[], exclude="*.png", executor=HERE)
    return tmp_path / "card", tmp_path / "archive"


def test_every_file_that_the_archive_does_not_hold_is_listed(index, sides):
    card, archive = sides
    assert index.missing(card, against=archive) == sorted(card / name for name in MISSING)
    assert json.loads(run("missing", card, "--against", archive, "--json").out) == sorted(
        str(card / name) for name in MISSING
    )


@pytest.mark.parametrize("name", ["same.jpg", "film.mp4"])
@pytest.mark.parametrize("harm", ["link", "change"])
def test_a_link_back_to_the_card_or_a_changed_file_holds_nothing(index, sides, name, harm):
    card, archive = sides
    (archive / name).unlink()
    (archive / name).symlink_to(card / name) if harm == "link" else write(archive, {name: KEPT[name][1][:-3] + b"rot"})
    assert card / name in index.missing(card, against=archive)


def test_folders_inside_each_other_are_refused(index, sides):
    for card, archive in (sides[0].parent, sides[1]), (sides[0], sides[0].parent):
        with pytest.raises(lookalike.UsageError, match="two separate folders"):
            index.missing(card, against=archive)
