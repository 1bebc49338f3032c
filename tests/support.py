import contextlib
import dataclasses
import os
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from PIL import Image

from lookalike.methods.moments import Moments

COMMAND = [sys.executable, "-m", "lookalike"]
HERE = ThreadPoolExecutor(1)  # reads files in this process, where a test can watch
in_both_browsers = pytest.mark.parametrize("browser", ["chromium", "firefox"], indirect=True)


def unavailable(reason):
    (pytest.fail if os.environ.get("LOOKALIKE_NO_SKIPS") else pytest.skip)(reason)


def run(*arguments, stdin=b"", **options):
    """The real command, in a process of its own."""
    done = subprocess.run([*COMMAND, *map(str, arguments)], input=stdin, capture_output=True, timeout=120, **options)
    done.out, done.err = os.fsdecode(done.stdout), os.fsdecode(done.stderr)
    return done


@contextlib.contextmanager
def running(*command, **options):
    with subprocess.Popen(list(map(str, command)), **options) as process:
        try:
            yield process
        finally:
            process.kill()


def blotches(seed, size=(96, 64)):
    """A different soft picture for each seed."""
    coarse = np.random.default_rng(seed).integers(0, 256, (5, 7, 3), np.uint8)
    return Image.fromarray(coarse).resize(size, Image.Resampling.BICUBIC)


def fill(folder, count, first=0, suffix=".jpg"):
    folder.mkdir(parents=True, exist_ok=True)
    paths = [folder / f"{seed:04d}{suffix}" for seed in range(first, first + count)]
    for seed, path in enumerate(paths, first):
        blotches(seed).save(path)
    return paths


def names(matches):
    return [match.path.name for match in matches]


def counts(report):
    return {name: value for name, value in dataclasses.asdict(report).items() if value and name != "skipped"}


def eventually(condition, seconds=30):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.02)
    return result


@dataclasses.dataclass(frozen=True)
class Fragile(Moments):
    """Meets trouble on a picture 13 pixels wide, as a decoder might."""

    name = "fragile"
    trouble: str = "crash"

    def describe(self, picture):
        if picture.shape[1] == 13:
            {"crash": os.abort, "hang": lambda: time.sleep(600), "raise": lambda: 1 / 0}[self.trouble]()
        return super().describe(picture)


@dataclasses.dataclass(frozen=True)
class Slow(Moments):
    """Its version is whatever the environment of its process says."""

    name = "slow"
    version = int(os.environ.get("SLOW_VERSION", "1"))

    def describe(self, picture):
        time.sleep(0.02)
        return super().describe(picture)


@dataclasses.dataclass(frozen=True)
class Gated(Moments):
    """As costly as a network, it says, and it waits while the file that GATE names exists."""

    name = "gated"
    seconds = 0.1

    def describe(self, picture):
        while os.path.exists(os.environ["GATE"]):
            time.sleep(0.02)
        return super().describe(picture)
