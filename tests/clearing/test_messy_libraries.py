"""Random libraries are cleared and restored, with kills on the way."""

import os
import random
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

import pytest

import lookalike
from benchmarks.edits import scaled
from scripts.draw_examples import THEMES
from tests.libraries import CLIP, keywords, opened, photo, shot, tree, with_iptc, with_xmp, write
from tests.support import HERE


class Made(NamedTuple):
    data: bytes
    scene: int
    is_original: bool
    extras: frozenset  # its tags, payloads and companions


def messy_library(folder, dice):
    """What each picture file holds, by its name."""
    made = {}
    for scene in range(dice.randint(3, 5)):
        original = shot(scaled(photo(scene, dice.choice(list(THEMES))), 0.5), dice.randint(88, 95))
        for number in range(dice.randint(1, 5)):
            is_original = number == 0 or dice.random() < 0.5
            data = (
                original
                if is_original
                else shot(scaled(opened(original), dice.choice([1, 0.6, 1.5])), dice.randint(50, 80))
            )
            name, extras = f"{dice.choice(['', 'a/', 'a/b/', 'c/'])}{scene}-{number}", set()
            for word in dice.sample(["Lake", "Anna"], dice.choice([0, 0, 1, 2])):
                extras.add(word)
            data = (
                with_xmp(data, keywords(*extras))
                if dice.random() < 0.5
                else with_iptc(data, *((25, word.encode()) for word in sorted(extras)))
            )
            if dice.random() < 0.2:
                extras.add(clip := CLIP + dice.choice([b"1", b"2"]))
                data += clip
            if dice.random() < 0.3:
                extras.add(companion := (dice.choice([".xmp", ".MOV"]), dice.choice([b"this", b"this", b"that"])))
                write(folder, {name + companion[0]: companion[1]})
            made[f"{name}.jpg"] = Made(data, scene, is_original, frozenset(extras))
    write(folder, {name: one.data for name, one in made.items()})
    (folder / "album").mkdir()
    for number, name in enumerate(dice.sample(sorted(made), 2)):
        (folder / f"album/{number}.jpg").symlink_to(f"../{name}")
    return made


def assert_nothing_is_lost(folder, made, before):
    now = tree(folder)
    assert now.items() <= before.items()
    assert all(path.exists() for path in (folder / "album").iterdir())
    left = [one for name, one in made.items() if name in now]
    for name, one in made.items():
        assert any(
            kept.scene == one.scene and kept.is_original >= one.is_original and kept.extras >= one.extras
            for kept in left
        )
        companions = [f"{name[:-4]}{extra[0]}" for extra in one.extras if isinstance(extra, tuple)]
        assert all((companion in now) == (name in now) for companion in companions)


def killed(step, action, folder, destination, disks):
    script = Path(__file__).with_name("killed.py")
    code = subprocess.run([sys.executable, script, str(step), action, folder, destination, disks]).returncode
    assert code in (0, 9)
    return code == 9


@pytest.mark.parametrize("seed", range(25))
def test_clearing_loses_nothing_leaves_no_plain_copy_and_is_undone_whole(index, folder, tmp_path, seed):
    made = messy_library(folder, random.Random(seed))
    before = tree(folder)
    index.update(folder, method=[], executor=HERE)
    groups = index.duplicates(folder, keep=["best", "best", "oldest"][seed % 3])
    cleared = index.clear(groups, **({"trash": True} if seed % 2 else {"move_to": tmp_path / "spare"}))
    assert cleared.skipped == []
    assert_nothing_is_lost(folder, made, before)
    linked = {os.path.relpath(path.resolve(), folder) for path in (folder / "album").iterdir()}
    free = [one for name, one in made.items() if (folder / name).exists() and name not in linked]
    assert len(set(free)) == len(free)
    index.undo()
    assert (tree(folder), tree(tmp_path / "spare"), tree(tmp_path / "share"), index.status().moved) == (
        before,
        {},
        {},
        [],
    )


@pytest.mark.parametrize("disks", ["one", "two"])
@pytest.mark.parametrize("seed", range(5))
def test_after_a_kill_at_any_moment_the_next_run_sets_all_right(folder, tmp_path, seed, disks):
    dice, spare = random.Random(f"{seed}{disks}"), tmp_path / "spare"
    made = messy_library(folder, dice)
    twin = shot(scaled(photo(9), 0.3))
    write(
        folder,
        {f"twins/{number}{suffix}": data for number in range(4) for suffix, data in ((".jpg", twin), (".xmp", b"x"))},
    )
    before, kills = tree(folder), 0
    with lookalike.Index() as index:
        index.update(folder, method=[], executor=HERE)
    for action in ("clear", "clear", "undo"):
        kills += killed(dice.randint(1, 14), action, folder, "trash" if seed % 2 else spare, disks)
        files = [*tree(folder).items(), *tree(spare).items(), *tree(tmp_path / "share/Trash/files").items()]
        assert all(data in before.values() for name, data in files if not Path(name).name.startswith("."))
        with lookalike.Index() as index:
            if action == "clear":
                assert_nothing_is_lost(folder, made, before)
            index.update(folder, method=[], executor=HERE)
    with lookalike.Index() as index:
        while index.status().moved:
            assert index.undo().skipped == []
    assert (kills > 0, tree(folder), tree(spare), tree(tmp_path / "share")) == (True, before, {}, {})
