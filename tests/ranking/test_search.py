import io
import shutil

import pytest
from PIL import Image, ImageOps

import lookalike
from benchmarks.edits import jpeg, scaled
from tests.support import HERE, blotches, fill, names

METHODS = ["blend", "cah", "cah:rotation=best,distance=euclidean", "moments"]
COPIES = {
    "resized": lambda image: jpeg(scaled(image, 0.3)),
    "recompressed": lambda image: jpeg(image, 25),
    "mirrored": lambda image: jpeg(ImageOps.mirror(image)),
    "turned": lambda image: jpeg(image.transpose(Image.Transpose.ROTATE_90)),
}


@pytest.mark.parametrize("method", METHODS)
def test_results_fall_and_a_short_list_starts_a_long_one(index, folder, method):
    fill(folder, 260)
    index.update(folder, method=method, executor=HERE)
    everything = index.search(blotches(999), top=1000, method=method)
    scores = [match.score for match in everything]
    assert (len(scores), scores) == (260, sorted(scores, reverse=True))
    assert 0 <= scores[-1] <= scores[0] < 1
    for top in (1, 10, 50, 230):
        assert index.search(blotches(999), top=top, method=method) == everything[:top]
    assert index.search(blotches(999), top=1000, method=method, min_score=scores[7]) == [
        match for match in everything if match.score >= scores[7]
    ]


def test_results_do_not_depend_on_the_order_of_indexing(indexed, examples, index):
    for theme in sorted(examples.iterdir(), reverse=True):
        index.update(theme, method=METHODS, executor=HERE)
    for method in METHODS:
        queries = list(examples.glob("*/*-1.jpg"))
        assert index.search_many(queries, method=method) == indexed.search_many(queries, method=method)


@pytest.mark.parametrize("method", METHODS)
def test_the_querys_own_file_is_left_out_but_its_twin_is_not(indexed, examples, method):
    query = examples / "sunset/sunset-1.jpg"
    assert [(match.path.name, match.score) for match in indexed.search(query, top=1, method=method)] == [
        ("sunset-1 copy.jpg", 1)
    ]
    assert query.name not in names(indexed.search(query, top=99, method=method))
    assert query.name in names(indexed.search(query, top=2, method=method, include_self=True))
    assert query.name in names(indexed.search(io.BytesIO(query.read_bytes()), top=2, method=method))


@pytest.mark.parametrize("edit", COPIES)
def test_a_copy_comes_first(indexed, examples, edit):
    for path in examples.glob("*/*-[23].jpg"):
        assert indexed.search(COPIES[edit](Image.open(path)), top=1)[0].path == path


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("count", [1, 3])
def test_tiny_and_grey_folders_work_and_a_poor_best_match_looks_poor(index, folder, examples, method, count):
    for number in range(1, count + 1):
        Image.open(examples / f"forest/forest-{number}.jpg").convert("L").save(folder / f"{number}.png")
    index.update(folder, method=method, executor=HERE)
    assert [match.score for match in index.search(folder / "1.png", method=method, include_self=True, top=1)] == [1]
    assert index.search(examples / "sunset/sunset-2.jpg", method=method)[0].score < 0.6


def test_a_blend_score_hardly_depends_on_the_collection(indexed, examples):
    query = examples / "harbor/harbor-2.jpg"
    for match in indexed.search(query, top=99):
        assert match.raw == lookalike.compare(query, match.path, raw=True)
        assert match.score == pytest.approx(lookalike.compare(query, match.path), abs=0.15)


def test_equal_scores_are_all_1_for_equal_pictures(index, folder):
    for name in "abc":
        shutil.copy(fill(folder / name, 1)[0], folder / f"{name}.jpg")
    index.update(folder, method="cah", executor=HERE)
    assert {match.score for match in index.search(folder / "a.jpg", method="cah")} == {1}


def test_signatures_are_computed_when_a_method_is_first_used(index, photos):
    index.update(photos, executor=HERE)
    assert len(index.search(blotches(0), method="cah:sectors=4", folder=photos / "forest")) == 6
    assert sorted(index.status().signatures.values()) == [6, 38, 38]


@pytest.mark.parametrize("method", METHODS)
def test_marks_pull_results_toward_and_away(indexed, examples, method):
    query, marks = examples / "harbor/harbor-2.jpg", [examples / f"forest/forest-{number}.jpg" for number in (1, 2)]

    def place(**options):
        return names(indexed.search(query, top=99, method=method, **options)).index("forest-3.jpg")

    assert place(like=marks) < place() - 2 <= place(unlike=marks)
    assert not {"forest-1.jpg", "forest-2.jpg"} & set(
        names(indexed.search(query, top=99, like=marks[0], unlike=marks[1]))
    )


def test_a_region_searches_for_that_part(indexed, examples):
    both = Image.new("RGB", (960, 320))
    for left, name in ((0, "city/city-2.jpg"), (480, "flowers/flowers-2.jpg")):
        both.paste(Image.open(examples / name), (left, 0))
    assert names(indexed.search(both, region=(0, 0, 480, 320), top=1)) == ["city-2.jpg"]
    assert names(indexed.search(both, region=(480, 0, 480, 320), top=1)) == ["flowers-2.jpg"]


def test_colors_rank_by_their_shares(index, folder):
    for share in (0, 30, 60, 100):
        image = Image.new("RGB", (100, 50), "orange")
        image.paste("#1e90ff", (0, 0, share, 50))
        image.save(folder / f"{share}.png")
    Image.new("RGB", (9, 9), "green").save(folder / "green.png")
    index.update(folder, method="colors", executor=HERE)
    found = index.search(colors=["#1e90ff:60", "orange:40"])
    assert (names(found), found[0].score > 0.98) == (["60.png", "30.png", "100.png", "0.png", "green.png"], True)
    assert index.search(colors={"#1e90ff": 60, "orange": 40}) == index.search(colors=["#1e90ff:60%", "orange"]) == found
    assert names(index.search(colors=["dodgerblue:30"], top=1)) == ["30.png"]


@pytest.mark.parametrize(
    "options",
    [
        *({"top": top} for top in (0, -1, 2.5)),
        *({"min_score": score} for score in (2, float("nan"))),
        *({"region": region} for region in ((0, 0, 0, 5), (1, 2, 3))),
        *({"query": None, "colors": [color]} for color in ("nocolor", "red:0", "red:nan", "red:101")),
        {"colors": ["red"]},
        {"query": None},
    ],
)
def test_nonsense_is_refused(indexed, options):
    with pytest.raises(lookalike.UsageError):
        indexed.search(**{"query": blotches(0), **options})


def test_copies_of_a_region_are_found_and_measured_by_it(indexed, examples):
    both = Image.new("RGB", (960, 320))
    for left, name in ((0, "forest/forest-2.jpg"), (480, "flowers/flowers-2.jpg")):
        both.paste(Image.open(examples / name), (left, 0))
    found = indexed.copies(both, region=(480, 0, 480, 320))
    assert [(copy.path.name, str(copy.fit)) for copy in found] == [("flowers-2.jpg", "whole")]
