"""The time of `duplicates`: beside czkawka, on a second run, and on pictures that all look alike."""

import functools
import random
import shutil
from collections.abc import Callable, Iterator
from pathlib import Path

from PIL import Image, ImageDraw, ImageOps

from benchmarks import inputs
from benchmarks.edits import EDITS, jpeg, words
from benchmarks.inputs import SCRATCH, data
from benchmarks.near_misses import grainy, page, saved
from benchmarks.peers import PEERS
from benchmarks.processes import command, fresh_index, python, time_and_memory
from benchmarks.scale import index_of
from benchmarks.tables import duration, seconds, side_by_side, table


def main() -> None:
    table("60 camera originals with two copies each", ["Run", "Time", "czkawka", "Ours / theirs"], camera_files())
    table("Pictures that all look alike", ["Kind", "100 files", "1,000 files", "Ratio"], map(growth, CROWDS))
    table("`edited` on `objects`", ["Keypoints", "Then `edited`", "Ratio"], [edited()])
    table("Large libraries", ["Pictures", "First run", "Second run"], map(large_library, (100_000, 1_000_000)))


def edited() -> list[str]:
    arguments = data() / "objects", "--index", fresh_index()
    keypoints = seconds(lambda: command("index", *arguments, "--method", "keypoints"))
    grouping = seconds(lambda: command("duplicates", *arguments, "--level", "edited", "--no-update"))
    return [duration(keypoints), duration(grouping), f"{grouping / keypoints:.2f}"]


def large_library(size: int) -> list[str]:
    shutil.copytree(index_of(size), index := fresh_index())
    runs = [time_and_memory("duplicates", inputs.library(size), "--no-update", "--index", index) for _ in range(2)]
    return [f"{size:,}", *(f"{duration(time)}, {memory} MB" for time, memory in runs)]


def camera_files() -> Iterator[list[str]]:
    if not (folder := SCRATCH / "camera-with-copies-60").exists():
        folder.mkdir()
        for number, path in enumerate(sorted(inputs.camera_jpegs(60).glob("**/*.jpg"))):
            original = Image.open(shutil.copyfile(path, folder / f"{number}.jpg"))
            original.save(folder / f"{number} saved again.jpg", quality=80)
            ImageOps.contain(original, (1600, 1600)).save(folder / f"{number} small.jpg", quality=80)
    first, second, theirs = side_by_side(
        lambda: command("duplicates", folder, "--index", fresh_index()),
        lambda: command("duplicates", folder, "--index", SCRATCH / "fresh.index"),
        lambda: python(PEERS["czkawka"], folder),
    )
    for run, ours in (("First", first), ("Second", second)):
        yield [run, duration(ours), duration(theirs), f"{ours / theirs:.2f}"]


def screenshots_with_a_clock(number: int) -> bytes:
    screen = page([words(random.Random(line), 12) for line in range(25)]).crop((0, 0, 850, 600))
    ImageDraw.Draw(screen).text((780, 10), f"{number // 60:02d}:{number % 60:02d}", "black")
    return saved(screen, compress_level=1)


def time_lapse(number: int) -> bytes:
    frame = Image.open(data() / "corel1000/800.jpg").convert("RGB")
    ImageDraw.Draw(frame).circle((20 + number % 340, 30 + number // 340 * 9), 3, "black")
    return jpeg(grainy(frame, random.Random(number)))


def crops_of_one_photo(number: int) -> bytes:
    photo, dice = Image.open(data() / "corel1000/800.jpg").convert("RGB"), random.Random(number)
    return jpeg(EDITS["crop"](photo, dice, []))


CROWDS = {screenshots_with_a_clock: "same", time_lapse: "same", crops_of_one_photo: "edited"}


def growth(make: Callable[[int], bytes]) -> list[str]:
    times = []
    for count in (100, 1000):
        if not (folder := Path(SCRATCH, f"{make.__name__}-{count}")).exists():
            folder.mkdir()
            for number in range(count):
                (folder / f"{number}.jpg").write_bytes(make(number))
        times.append(
            seconds(functools.partial(command, "duplicates", folder, "--level", CROWDS[make], "--index", fresh_index()))
        )
    return [f"{make.__name__.replace('_', ' ')}, `{CROWDS[make]}`", *map(duration, times), f"{times[1] / times[0]:.1f}"]
