"""A color profile for a file that only names its color space."""

import functools
import re
import struct

import numpy as np

from lookalike.arrays import Floats

# The chromaticities of red, green and blue; those with a number go by ITU-T H.273. All have daylight white.
_ADOBE_RGB = -1
_PRIMARIES = {
    _ADOBE_RGB: (0.64, 0.33, 0.21, 0.71, 0.15, 0.06),
    1: (0.64, 0.33, 0.30, 0.60, 0.15, 0.06),
    9: (0.708, 0.292, 0.170, 0.797, 0.131, 0.046),
    12: (0.680, 0.320, 0.265, 0.690, 0.150, 0.060),
}
_PQ, _HLG = 16, 18
_D65, _D50 = np.array([0.95047, 1, 1.08883]), np.array([0.9642, 1, 0.8249])
_BRADFORD = np.array([[0.8951, 0.2664, -0.1614], [-0.7502, 1.7135, 0.0367], [0.0389, -0.0685, 1.0296]])
_PAPER_WHITE_NITS, _HLG_PAPER_WHITE = 203, 0.265  # ITU-R BT.2408; what is brighter is cut off

# EXIF entries, in either byte order: the color space is "uncalibrated", and the interoperability index is R03.
_UNCALIBRATED = re.compile(rb"\x01\xa0\x03\0\x01\0\0\0\xff\xff|\xa0\x01\0\x03\0\0\0\x01\xff\xff")
_R03 = re.compile(rb"(\x01\0\x02\0\x04\0\0\0|\0\x01\0\x02\0\0\0\x04)R03\0")


def named_in_exif(block: bytes) -> bytes | None:
    """Cameras that are set to Adobe RGB embed no profile."""
    is_adobe = b"R03\0" in block and _R03.search(block) and _UNCALIBRATED.search(block)
    return _profile(_ADOBE_RGB, _ADOBE_RGB) if is_adobe else None


def named_in_boxes(meta: bytes) -> bytes | None:
    """In HEIF and AVIF; None for sRGB and for what we do not know."""
    if not (found := re.search(rb"colrnclx(....)", meta, re.DOTALL)):
        return None
    primaries, transfer = struct.unpack(">HH", found[1])
    primaries = primaries if primaries in _PRIMARIES else 1
    return _profile(primaries, transfer) if primaries != 1 or transfer in (_PQ, _HLG) else None


@functools.lru_cache
def _profile(primaries: int, transfer: int) -> bytes:
    """An ICC profile of version 2, with a matrix and a curve."""
    x, y = np.reshape(_PRIMARIES[primaries], (3, 2)).T
    directions = np.array([x / y, np.ones(3), (1 - x - y) / y])
    to_d50 = np.linalg.inv(_BRADFORD) @ np.diag(_BRADFORD @ _D50 / (_BRADFORD @ _D65)) @ _BRADFORD
    colors = to_d50 @ (directions * np.linalg.solve(directions, _D65))
    light = _light(np.linspace(0, 1, 1024), transfer).clip(0, 1)
    curve = b"curv" + struct.pack(">4xI", len(light)) + np.rint(65535 * light).astype(">u2").tobytes()
    tags = {b"wtpt": b"XYZ \0\0\0\0" + _fixed(_D50)}
    for channel, color in zip((b"r", b"g", b"b"), colors.T, strict=True):
        tags |= {channel + b"XYZ": b"XYZ \0\0\0\0" + _fixed(color), channel + b"TRC": curve}
    table, at = len(tags).to_bytes(4), 132 + 12 * len(tags)
    for name, body in tags.items():
        table += name + struct.pack(">II", at, len(body))
        at += len(body)
    heading = struct.pack(">I4xI12s12x4s28x12s48x", at, 0x02100000, b"mntrRGB XYZ ", b"acsp", _fixed(_D50))
    return heading + table + b"".join(tags.values())


def _light(signal: Floats, transfer: int) -> Floats:
    """With paper white at 1. Viewers show the other transfers of video as they show sRGB."""
    if transfer == _ADOBE_RGB:
        return signal ** (563 / 256)
    if transfer == _PQ:
        root = signal ** (1 / 78.84375)
        return np.asarray(
            ((root - 0.8359375).clip(0) / (18.8515625 - 18.6875 * root)) ** (1 / 0.1593017578)
            * 10_000
            / _PAPER_WHITE_NITS
        )
    if transfer == _HLG:
        upper = (np.exp((signal - 0.55991073) / 0.17883277) + 0.28466892) / 12
        return np.where(signal <= 0.5, signal**2 / 3, upper) / _HLG_PAPER_WHITE
    return np.where(signal <= 0.04045, signal / 12.92, ((signal + 0.055) / 1.055) ** 2.4)


def _fixed(values: Floats) -> bytes:
    return np.rint(65536 * values).astype(">i4").tobytes()
