"""Handheld bursts, made from single photos: how many are grouped, and whether the steady frame is suggested."""

import random
import tempfile
from pathlib import Path

import cv2
import numpy as np
from PIL import Image

from benchmarks.edits import jpeg
from benchmarks.inputs import data
from benchmarks.near_misses import grainy
from benchmarks.tables import table
from lookalike import Index

FRAMES = 4


def burst(photo: Image.Image, dice: random.Random) -> list[bytes]:
    """The first frame is steady and the others are shaken. None has a time taken."""
    (width, height), frames = photo.size, []
    for number in range(FRAMES):
        matrix = cv2.getRotationMatrix2D((width / 2, height / 2), dice.uniform(-3, 3), dice.uniform(1.15, 1.2))
        matrix[:, 2] += [dice.uniform(-0.04, 0.04) * length for length in photo.size]
        frame = cv2.warpAffine(
            np.asarray(photo), matrix, photo.size, flags=cv2.INTER_CUBIC, borderMode=cv2.BORDER_REFLECT
        )
        if number:
            path, angle, reach = np.zeros((15, 15), np.uint8), dice.uniform(0, np.pi), dice.uniform(1.5, 5)
            end = np.rint(reach * np.array([np.cos(angle), np.sin(angle)])).astype(int)
            cv2.line(path, (7 - end).tolist(), (7 + end).tolist(), [1])
            frame = cv2.filter2D(frame, -1, path / path.sum())
        frames.append(jpeg(grainy(Image.fromarray(cv2.convertScaleAbs(frame, alpha=dice.uniform(0.9, 1.1))), dice), 90))
    return frames


def outcome(photos: list[Path], place: Path) -> tuple[int, int, int]:
    """The bursts that are grouped whole, those whose steady frame is the keeper, and the groups of two scenes."""
    dice = random.Random(0)
    for number, photo in enumerate(photos):
        (folder := place / "bursts" / str(number)).mkdir(parents=True)
        frames, names = burst(Image.open(photo).convert("RGB"), dice), dice.sample("abcd", FRAMES)
        for name, frame in sorted(zip(names, frames, strict=True)):
            (folder / f"{name}{'-steady' * (frame is frames[0])}.jpg").write_bytes(frame)
    with Index(place / "index") as index:
        index.update(place / "bursts", method=["blend", "keypoints"])
        groups = index.duplicates(level="similar")
    pure = [group for group in groups if len({file.path.parent for file in group.files}) == 1]
    return (
        sum(len(group.files) == FRAMES for group in pure),
        sum("steady" in group.keep.name for group in pure),
        len(groups) - len(pure),
    )


def main() -> None:
    # One shot of each scene. The limits were set on bursts made from `photos`.
    scenes = [min(folder.iterdir()) for folder in sorted((data() / "scenes").iterdir())]
    with tempfile.TemporaryDirectory() as temporary:
        row = [len(scenes), *outcome(scenes, Path(temporary))]
    table("Bursts", ["Bursts", "Grouped whole", "Steady frame suggested", "Groups that join two scenes"], [row])
