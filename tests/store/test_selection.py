import datetime
import json
import os

import pillow_heif
import pytest

import lookalike
from benchmarks.near_misses import saved
from lookalike.pictures.decode import decode_at
from lookalike.pictures.facts import facts_of
from tests.libraries import exif, photo, shot, with_xmp, write, xmp
from tests.support import HERE, blotches, fill, names, run

IPHONE = exif({271: "Apple", 272: "iPhone 11 Pro"}, {36867: "2019:06:30 23:59:59"})


def facts(data):
    _, metadata = decode_at(data, [128])
    return facts_of(data, metadata)


@pytest.fixture
def library(index, folder):
    write(
        folder,
        {
            "a/phone.jpg": shot(photo(1), exif=IPHONE),
            "a/canon.jpg": shot(
                photo(2), exif=exif({271: "Canon", 272: "Canon EOS 5D"}, {36867: "2020:03:15 08:00:00"})
            ),
            "b/scan.jpg": with_xmp(shot(photo(3)), "<exif:DateTimeOriginal>1987-11-02</exif:DateTimeOriginal>"),
            "b/small.png": saved(blotches(0)),
        },
    )
    index.update(folder, executor=HERE)
    return index


def stems(results):
    return " ".join(sorted(result.path.stem for result in results))


@pytest.mark.parametrize("kind", ["JPEG", "PNG", "WEBP", "TIFF", "HEIF", "AVIF"])
def test_time_and_camera_are_read_from_exif_or_else_xmp(kind):
    pillow_heif.register_heif_opener()
    assert facts(saved(blotches(0), kind, exif=IPHONE))[:2] == ("2019-06-30 23:59:59", "Apple iPhone 11 Pro")
    if kind not in ("PNG", "TIFF"):  # Pillow writes XMP into those in other ways
        packet = xmp("<xmp:CreateDate>2001-02-03T04:05:06+01:00</xmp:CreateDate>")
        assert facts(saved(blotches(0), kind, xmp=packet))[:2] == ("2001-02-03 04:05:06", None)


@pytest.mark.parametrize("time", ["0000:00:00 00:00:00", "    :  :     :  :  ", "2020:13:45 00:00:00", "soon"])
def test_a_clock_that_was_never_set_gives_no_date(time):
    assert facts(shot(exif=exif(camera={36867: time}))).taken is None


def test_real_files_have_their_facts(data):
    found = {name: facts((data / name).read_bytes())[:2] for name in ("camera/Canon EOS 5D.jpg", "phone/IMG_2682.heic")}
    assert list(found.values()) == [("2005-09-25 00:31:00", "Canon EOS 5D"), ("2019-03-21 11:04:22", "Apple iPhone 7")]
    assert facts((data / "formats/raw/canon_eos_6d.dng").read_bytes()).camera == "Canon EOS 6D"


@pytest.mark.parametrize(
    ("filters", "expected"),
    [
        ({"taken": 2019}, "phone"),
        ({"taken": "2019-6..2020-03-15"}, "canon phone"),
        ({"taken": "2019-07..2020-03-14"}, ""),
        ({"taken": "..2019-06"}, "phone scan"),
        ({"taken": "2020.."}, "canon"),
        ({"taken": datetime.date(1987, 11, 2)}, "scan"),
        ({"camera": "IPHONE apple"}, "phone"),
        ({"camera": "iphone 1"}, ""),
        ({"camera": "5d"}, "canon"),
        ({"camera": "%"}, ""),
        ({"min_side": 320}, "canon phone scan"),
        ({"min_side": 321}, ""),
        ({"taken": "2000..", "camera": "canon", "min_side": 65}, "canon"),
    ],
)
def test_filters_select_the_same_for_every_question(library, filters, expected):
    assert stems(library.search(blotches(9), **filters)) == stems(library.files(**filters)) == expected
    assert stems(library.search(colors=["blue"], **filters)) == expected
    assert (
        library.count(**filters)
        == sum(len(paths) for paths, _ in library.signatures(**filters))
        == len(expected.split())
    )


@pytest.mark.parametrize(
    "filters",
    [
        *({"taken": text} for text in ("", "..", "19", "2019-13", "2019-02-30", "2020..2019", "1/2/2020")),
        {"camera": " "},
        {"min_side": -1},
    ],
)
def test_a_filter_that_makes_no_sense_is_refused(library, filters):
    with pytest.raises(lookalike.UsageError):
        library.search(blotches(0), **filters)


def test_files_folders_and_results_select_and_an_empty_list_selects_nothing(library, folder):
    assert stems(library.search(blotches(9), folder=[folder / "a", folder / "b/scan.jpg"])) == "canon phone scan"
    assert stems(library.search(blotches(9), folder=library.search(blotches(0), top=1))) == "small"
    assert library.search(blotches(9), folder=[]) == library.duplicates([]) == library.files([]) == []


def test_duplicates_among_a_list_of_files(index, folder):
    write(folder, dict.fromkeys(["a.jpg", "b.jpg", "c.jpg"], shot()))
    index.update(folder, executor=HERE)
    (group,) = index.duplicates([folder / "b.jpg", str(folder / "c.jpg")])
    assert (group.keep.name, group.spare) == ("b.jpg", [folder / "c.jpg"])


def test_what_is_not_indexed_is_an_error(library, tmp_path):
    (stranger,) = fill(tmp_path / "elsewhere", 1)
    for where in (stranger, stranger.parent, tmp_path / "typo"):
        for ask in (library.duplicates, lambda folder: library.search(blotches(0), folder=folder)):
            with pytest.raises(lookalike.UsageError, match="not in the index"):
                ask(where)


def test_single_files_are_indexed_without_their_folder_and_kept_up_to_date(index, folder):
    first, second, _ = fill(folder, 3)
    assert (index.update([first, second], executor=HERE).added, index.roots()) == (2, [])
    second.unlink()
    assert (index.update(executor=HERE).removed, names(index.files())) == (1, [first.name])


def test_hard_links_count_once_also_in_a_slice(index, folder):
    for path in fill(folder, 6):
        os.link(path, path.with_stem(f"{path.stem} again"))
    index.update(folder, executor=HERE)
    assert index.count() == len(index.files(stop=6)) == len(index.files(start=2)) + 2 == 6


def test_a_thousand_folders_can_be_named(folder):
    folders = [fill(folder / str(number), 1, number % 7)[0].parent for number in range(1100)]
    assert run("index", *folders, "--exclude", "*.tmp").out.startswith("1,100 pictures")
    assert len(json.loads(run("status", "--json").out)["folders"]) == 1100
    assert len(run("search", folders[0] / "0000.jpg", "--top", 2000).out.splitlines()) == 1099


def test_the_command_takes_several_folders_and_says_how_many_had_no_date(library, folder):
    done = run("search", "--color", "blue", folder / "a", folder / "b", "--taken", "..2019", "--paths")
    assert (len(done.out.splitlines()), done.err) == (2, "--taken leaves out 1 picture with no date.\n")


@pytest.mark.parametrize("form", [[], ["--paths"], ["-0"], ["--json"]])
def test_a_result_can_be_piped_back_in(index, folder, form):
    odd = [folder / os.fsdecode(name) for name in (b"new\nline.jpg", b"caf\xe9.jpg", b"back\\n.jpg ")]
    for path in odd:
        blotches(1).save(path, "JPEG")
    fill(folder, 3, 5)
    first = run("search", "-", folder, "--top", 3, *form, stdin=odd[0].read_bytes())
    second = run("search", "--color", "red", "--files-from", "-", "-0", stdin=first.stdout)
    assert set(second.out.split("\0")) == {"", *map(str, odd)}


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_a_list_as_an_editor_saves_it_selects_the_same(folder, encoding):
    write(folder, {"café.jpg": shot(), "b c.jpg": shot(photo(4)), "unlisted.jpg": shot(photo(5))})
    (folder / "list.txt").write_bytes(f'café.jpg\r\n\r\n"{folder}/b c.jpg" \r\n'.encode(encoding))
    assert len(run("search", "--color", "red", "--files-from", folder / "list.txt").out.splitlines()) == 2


def test_an_empty_list_finds_nothing_and_a_wrong_one_names_its_line(library):
    nothing = run("search", "--color", "red", "--files-from", "-")
    assert (nothing.returncode, nothing.out) == (0, "")
    assert "line 2: there is no file 'gone.jpg'" in run("duplicates", "--files-from", "-", stdin=b".\ngone.jpg\n").err
