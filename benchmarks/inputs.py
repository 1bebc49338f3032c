"""Large inputs: distinct crops and recolorings of the shared pictures, made once and kept."""

import functools
import itertools
import os
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import cv2
import numpy as np
import simplejpeg
from PIL import Image

from lookalike import read_picture

SCRATCH = Path(os.environ.get("LOOKALIKE_SCRATCH", "build/benchmarks")).resolve()
_A_FOLDER = 1000


def data() -> Path:
    if not os.environ.get("LOOKALIKE_DATA"):
        raise SystemExit("set LOOKALIKE_DATA to the folder of data sets; CONTRIBUTING.md says what it holds")
    return Path(os.environ["LOOKALIKE_DATA"]).resolve()


def small_jpegs(count: int) -> Path:
    """384 x 256, as Corel's are."""
    return _made("small", count, (384, 256))


def camera_jpegs(count: int) -> Path:
    """8 megapixels."""
    return _made("camera", count, (3456, 2304))


def library(count: int) -> Path:
    """192 x 128, so that a million fit on a disk. A smaller library is a subfolder of a larger one."""
    return _made("library", count, (192, 128))


def repeated(name: str, originals: list[Path], count: int) -> Path:
    """Real files in turn, each with other padding, so that all differ."""
    if not (folder := SCRATCH / name).exists():
        folder.mkdir(parents=True)
        for number, path in zip(range(count), itertools.cycle(originals)):
            (folder / f"{number}{path.suffix}").write_bytes(path.read_bytes() + bytes(8 * number))
    return folder


def _made(kind: str, count: int, size: tuple[int, int]) -> Path:
    each = 20 if kind == "camera" else _A_FOLDER
    names = [f"{part:03d}" for part in range(count // each)]
    if kind == "library":
        folders = [SCRATCH.joinpath(kind, *name) for name in names]
    else:
        folders = [SCRATCH / f"{kind}-{count}" / name for name in names]
    missing = [(folder, seed, each, size) for seed, folder in enumerate(folders) if not folder.exists()]
    if missing:
        with ProcessPoolExecutor() as pool:
            list(pool.map(_fill, *zip(*missing, strict=True)))
    return Path(os.path.commonpath(folders))


def _fill(folder: Path, seed: int, count: int, size: tuple[int, int]) -> None:
    cv2.setNumThreads(1)
    random, sources = np.random.default_rng(seed), _sources(large=size[0] > 1000)
    unfinished = folder.with_name(f".{folder.name}")
    unfinished.mkdir(parents=True, exist_ok=True)
    for number in range(count):
        picture = variation(sources[random.integers(len(sources))], size, random)
        quality = 92 if size[0] > 1000 else 85
        jpeg = simplejpeg.encode_jpeg(picture, quality, colorsubsampling="420")
        (unfinished / f"{number:03d}.jpg").write_bytes(dated(jpeg, 2010 + number % 10) if size[0] < 200 else jpeg)
    unfinished.rename(folder)


def dated(jpeg: bytes, year: int) -> bytes:
    """With a camera and a time taken, for the filters."""
    (exif := Image.Exif())[272] = f"Model {year % 3}"
    exif.get_ifd(0x8769)[36867] = f"{year}:06:01 12:00:00"
    block = exif.tobytes()
    return jpeg[:20] + b"\xff\xe1" + (len(block) + 2).to_bytes(2) + block + jpeg[20:]  # after the JFIF segment


def variation(source: np.ndarray, size: tuple[int, int], random: np.random.Generator) -> np.ndarray:
    size = size if source.shape[1] >= source.shape[0] else size[::-1]
    height, width = (random.uniform(0.85 if max(size) > 1000 else 0.5, 1, 2) * source.shape[:2]).astype(int)
    top, left = random.integers(source.shape[0] - height + 1), random.integers(source.shape[1] - width + 1)
    crop = cv2.resize(source[top : top + height, left : left + width], size)
    recoloring = np.column_stack([np.eye(3) + random.normal(0, 0.08, (3, 3)), random.normal(0, 10, 3)])
    return cv2.transform(crop, recoloring)


@functools.cache
def _sources(large: bool) -> list[np.ndarray]:
    """The folder `photos` stays out, so that its pictures are strangers to every library."""
    patterns = ["camera/*"] if large else ["corel1000/*", "scenes/*/*"]
    return [read_picture(path, None) for pattern in patterns for path in sorted(data().glob(pattern))]
