"""All that grouping and clearing need of one file, short of comparing its pixels. It is read once and stored."""

import dataclasses
import hashlib
import json
import zlib
from typing import Self

import cv2
import numpy as np
from PIL import Image

from lookalike.arrays import Array, Pixels
from lookalike.matching.blocks import luma
from lookalike.matching.prediction import over
from lookalike.matching.resemblance import SKETCH_SIDE, sketch
from lookalike.matching.verified_file import VerifiedFile
from lookalike.pictures.appearance import as_stored, to_srgb, upright
from lookalike.pictures.containers import Payloads
from lookalike.pictures.decode import decode
from lookalike.pictures.opening import open_image, orientation_of
from lookalike.pictures.recorded import Recorded

_SIDE = 400  # at which a camera's JPEG decodes at an eighth of its size


@dataclasses.dataclass(frozen=True)
class Inspection:
    # As it is shown; without its profile; and without its orientation too, since copies may have lost those.
    # There are none for a file that can only equal its exact copy.
    sketches: Array
    samples: str | None  # a digest of all its samples, if it is lossless
    merit: float  # as a shot: higher is sharper and better exposed
    recorded: Recorded
    payloads: Payloads

    def packed(self) -> tuple[bytes, str]:
        recorded = {field: sorted(values) for field, values in self.recorded.items()}
        payloads = {digest.hex(): name for digest, name in self.payloads.items()}
        return zlib.compress(self.sketches.tobytes(), 1), json.dumps([self.samples, self.merit, recorded, payloads])

    @classmethod
    def unpacked(cls, sketches: bytes, findings: str) -> Self:
        samples, merit, recorded, payloads = json.loads(findings)
        return cls(
            np.frombuffer(zlib.decompress(sketches), np.uint8).reshape(-1, SKETCH_SIDE, SKETCH_SIDE),
            samples,
            merit,
            {field: set(values) for field, values in recorded.items()},
            {bytes.fromhex(digest): name for digest, name in payloads.items()},
        )


def inspect(file: VerifiedFile) -> Inspection:
    """Raises `PictureError` for a file that cannot be decoded."""
    shown = decode(file.data, _SIDE).pixels
    if file.is_opaque:
        return Inspection(np.empty((0, SKETCH_SIDE, SKETCH_SIDE), np.uint8), None, _merit(shown), {}, {})
    samples, image = None, open_image(file.data, "JPEG") if file.kind == "JPEG" else None
    if image and "icc_profile" not in image.info:  # the usual case, which needs no decoding at full size
        forms = [turned := sketch(shown), turned, as_stored(turned, orientation_of(image))]
    else:
        frame = next(file.frames())
        stored = sketch(over(frame.pixels, "white") if frame.pixels.shape[2] == 4 else frame.pixels)
        turned = upright(stored, frame.orientation)
        forms = [to_srgb(Image.fromarray(turned), frame.profile), turned, stored]
        samples = _digest_of_samples(file) if frame.coding.lossless else None
    return Inspection(np.array(list(map(luma, forms))), samples, _merit(shown), file.recorded, file.payloads)


def _digest_of_samples(file: VerifiedFile) -> str:
    """Of every frame as it is shown."""
    digest = hashlib.sha256()
    for frame in file.frames():
        values = upright(frame.pixels if frame.samples is None else frame.samples, frame.orientation)
        digest.update(repr(values.shape).encode())
        digest.update(values.astype(values.dtype.newbyteorder("<"), copy=False).data)
    return digest.hexdigest()[:32]


def _merit(pixels: Pixels) -> float:
    """Shake and poor focus take the fine detail and leave the coarse. Clipped areas are lost for good."""
    gray = luma(pixels).astype(np.float32)
    fine, middle, coarse = (cv2.GaussianBlur(gray, (0, 0), sigma) for sigma in (0.7, 1.4, 5))
    sharpness = np.log((cv2.norm(fine - middle) + 1) / (cv2.norm(middle - coarse) + 1))
    clipped = np.mean((gray < 6) | (gray > 249))
    return float(sharpness - clipped - 0.3 * (gray.mean() / 128 - 1) ** 2)
