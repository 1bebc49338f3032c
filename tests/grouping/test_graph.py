import json
import shutil
import tracemalloc

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import ImageDraw

import lookalike
from benchmarks import bursts
from benchmarks.edits import scaled
from benchmarks.near_misses import page, saved
from lookalike.grouping import neighbors, verdicts, videos
from lookalike.matching import shots
from lookalike.matching.inspection import Inspection, inspect
from lookalike.matching.sameness import Sameness, verdict_on
from lookalike.matching.verified_file import VerifiedFile
from lookalike.methods.keypoints import stored_points
from tests.libraries import CLIP, groups_of, opened, photo, shot, taken, tree, write
from tests.support import HERE, run

FORMS = st.sampled_from(
    [
        ("JPEG", "RGB"),
        ("JPEG", "L"),
        ("JPEG", "CMYK"),
        ("PNG", "RGBA"),
        ("PNG", "LA"),
        ("PNG", "1"),
        ("GIF", "P"),
        ("WEBP", "RGBA"),
        ("WEBP", "RGB"),
        ("TIFF", "F"),
        ("TIFF", "RGB"),
        ("BMP", "RGB"),
    ]
)


def with_copy(number):
    original = shot(photo(number))
    return {f"{number}.jpg": original, f"{number} small.jpg": shot(scaled(opened(original), 0.5), 80)}


@pytest.fixture
def read(monkeypatch):
    """The names of the files that were read for a verdict."""
    names, of = set(), VerifiedFile.of
    monkeypatch.setattr(VerifiedFile, "of", lambda file: (names.add(file.path.name), of(file))[1])
    return names


def test_a_second_run_reads_nothing_and_new_pictures_cost_only_their_own_pairs(index, folder, read):
    first = groups_of(index, folder, with_copy(1) | with_copy(2), executor=HERE)
    read.clear()
    (folder / "1.jpg").rename(folder / "renamed.jpg")
    assert (len(groups_of(index, folder, executor=HERE)), len(first), read) == (2, 2, set())
    assert (len(groups_of(index, folder, with_copy(3), executor=HERE)), read) == (3, {"3.jpg", "3 small.jpg"})


def test_an_interrupted_run_goes_on(folder, read):
    def interrupt(step):
        if step.stage == "Comparing":
            raise KeyboardInterrupt

    write(folder, {name: data for number in range(8) for name, data in with_copy(number).items()})
    with lookalike.Index(progress=interrupt) as index, pytest.raises(KeyboardInterrupt):
        groups_of(index, folder, executor=HERE)
    HERE.submit(read.clear).result()
    with lookalike.Index() as index:
        assert (len(index.duplicates(executor=HERE)), len(read)) == (8, 4)


def test_pairs_have_levels_and_scores_and_each_shares_a_group(indexed):
    pairs, groups = indexed.pairs(level="edited"), indexed.duplicates(level="edited")
    assert [(pair.level, {pair.first.stem, pair.second.stem}) for pair in pairs] == [
        ("exact", {"sunset-1", "sunset-1 copy"}),
        ("same", {"harbor-1", "harbor-1-small"}),
        ("edited", {"city-1", "city-1-detail"}),
    ]
    assert (pairs[1].score, "mirrored" in pairs[2].relation, 0.5 < pairs[2].score <= 1) == (1, True, True)
    assert all(any({pair.first, pair.second} <= {group.keep, *group.others} for group in groups) for pair in pairs)


def test_the_command_lists_pairs_and_names_the_next_level(indexed, examples):
    command = ["duplicates", examples, "--index", indexed.path]
    assert "--level edited also finds" in run(*command).err
    assert [pair["level"] for pair in json.loads(run(*command, "--pairs", "--json").out)] == ["exact", "same"]
    assert run(*command, "--pairs", "--trash").returncode == 2


def test_edits_are_found_between_folders_that_were_searched_apart(index, photos, tmp_path):
    (tmp_path / "other").mkdir()
    shutil.move(photos / "city/city-1-detail.jpg", tmp_path / "other")
    for one in (photos / "city", tmp_path / "other"):
        index.update(one, executor=HERE)
        assert index.duplicates(one, level="edited") == []
    assert [pair.level for pair in index.pairs(level="edited")] == ["edited"]


@pytest.mark.parametrize("kind", ["PNG", "JPEG"])
def test_screenshots_that_differ_in_a_clock_cost_few_comparisons_each(index, folder, monkeypatch, kind):
    compared, files = [], {}
    monkeypatch.setattr(verdicts, "verdict_on", lambda *both: (compared.append(1), verdict_on(*both))[1])
    for minute in range(40):
        ImageDraw.Draw(screen := page(["some words"]).crop((0, 0, 240, 120))).text(
            (180, 10), f"12:{minute:02d}", "black"
        )
        files[f"{minute}.png"] = saved(screen, kind)
    files["again.png"] = files["7.png"] + b"\0"
    assert [group.spare for group in groups_of(index, folder, files, executor=HERE) if group.spare] == [
        [folder / "again.png"]
    ]
    assert len(compared) <= (1 if kind == "PNG" else 7 * 41)


def test_neighbors_are_found_in_clusters_too(monkeypatch):
    monkeypatch.setattr(neighbors, "_EXACT_UP_TO", 500)
    dice = np.random.default_rng(0)
    rows = np.tile(dice.normal(0, 30, (1500, 8)) @ dice.normal(0, 1, (8, 64)), (2, 1)) + dice.normal(0, 1, (3000, 64))
    assert neighbors.nearest_pairs(rows, 3, 20).tolist() == [[row, row + 1500] for row in range(1500)]


def test_bursts_are_grouped_with_the_steady_frame_as_the_keeper_and_nothing_spare(data, tmp_path):
    assert bursts.outcome(sorted((data / "corel1000").iterdir())[50::100], tmp_path) == (10, 10, 0)
    with lookalike.Index(tmp_path / "index") as index:
        groups = index.duplicates(level="similar")
        assert [group.spare for group in groups] == [[]] * 10
        pairs = index.pairs(level="similar")
        least = sorted(pair.score for pair in pairs)[len(pairs) // 2]
        assert index.pairs(level="similar", min_score=least) == [pair for pair in pairs if pair.score >= least] != pairs
        with pytest.raises(lookalike.UsageError, match="never cleared"):
            index.clear(groups, trash=True)


def test_shots_of_different_views_in_one_second_are_not_similar(index, folder):
    files = {f"{theme}.jpg": shot(photo(1, theme), exif=taken()) for theme in ("harbor", "city", "forest", "flowers")}
    assert groups_of(index, folder, files, level="similar") == []


def test_videos_with_the_same_bytes_are_cleared_and_only_equal_sizes_are_hashed_once(
    index, folder, tmp_path, monkeypatch
):
    hashed, digest = [], videos.digest_of_file
    monkeypatch.setattr(videos, "digest_of_file", lambda path: (hashed.append(path.name), digest(path))[1])
    files = {
        "a.mp4": CLIP,
        "a (1).mp4": CLIP,
        "other.mp4": CLIP[::-1],
        "longer.mov": CLIP * 2,
        "a/b.txt": b"x",
        "c.txt": b"x",
    }
    for _ in range(2):
        (group,) = groups_of(index, folder, files)
        files = {}
    assert (group.spare, sorted(hashed)) == ([folder / "a (1).mp4"], ["a (1).mp4", "a.mp4", "other.mp4"])
    assert run("duplicates", folder, "--move-to", tmp_path / "spare", "--yes").returncode == 0
    assert tree(tmp_path / "spare") == {"a (1).mp4": CLIP}


def test_a_live_photos_video_is_not_cleared_without_its_picture(index, folder):
    files = {"a/1.jpg": shot(), "a/1.MOV": CLIP, "b/2.jpg": shot(photo(5)), "b/2.MOV": CLIP}
    assert [group.held for group in groups_of(index, folder, files)] == [{folder / "b/2.MOV": "belongs to 2.jpg"}]


@settings(max_examples=80)
@given(st.tuples(st.integers(1, 70), st.integers(1, 70)), st.sampled_from([1, 1, 0.6, 1.5]), st.tuples(FORMS, FORMS))
def test_any_two_files_get_one_verdict_whichever_comes_first(size, factor, forms):
    files = []
    for (kind, mode), lengths in zip(forms, (size, [max(1, round(factor * length)) for length in size]), strict=True):
        image = photo().resize(lengths)
        image.putalpha(image.getchannel("G"))
        files.append(VerifiedFile(saved(image.convert(mode), kind), kind))
    assert verdict_on(*files) == verdict_on(*files[::-1]).swapped() or verdict_on(*files).sameness == Sameness.ALIKE
    for file in files:
        assert Inspection.unpacked(*inspect(file).packed()).payloads == {}
    nothing = stored_points(b"")
    assert (
        0
        <= (
            shots.agreement(*(lookalike.read_picture(one.data) for one in files), (nothing, nothing), is_burst=True)
            or 0
        )
        <= 1
    )


def test_keeping_all_neighbors_holds_no_square_matrix():
    tracemalloc.start()
    found = list(neighbors.nearest(np.random.default_rng(0).normal(size=(4000, 8)), 10, np.asarray))
    held, _ = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert (sum(len(others) for _, others in found), held < 4000 * 4000) == (4000, True)
