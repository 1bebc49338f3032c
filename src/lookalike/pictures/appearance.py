"""Turn decoded samples into what a viewer shows: reduced, 8 bits, sRGB, opaque and upright."""

import functools
import io
from collections.abc import Callable
from typing import TYPE_CHECKING

import cv2
import numpy as np
from PIL import Image

from lookalike.arrays import Array, Pixels

if TYPE_CHECKING:
    from PIL.ImageCms import ImageCmsTransform

Size = tuple[int, int]

# The EXIF orientations that need each of these undone, in this order.
ON_ITS_SIDE, FLIPPED_ACROSS, FLIPPED_DOWN = (5, 6, 7, 8), (2, 3, 6, 7), (3, 4, 7, 8)
_SLIVER = 1 / 4  # deep data that spans less of its range than this is stretched
_NEARLY_WHITE = 232
_DARK_GROUND = 64


def fit(size: Size, side: int | None) -> Size:
    """`size`, reduced so that its long side is at most `side`."""
    if side is None or max(size) <= side:
        return size
    return max(1, round(size[0] * side / max(size))), max(1, round(size[1] * side / max(size)))


def shrink(samples: Array, size: Size, *, lossy: bool = False) -> Array:
    """A turned picture shrinks to the same values, unless it is `lossy` anyway and may round either way."""
    height, width = samples.shape[:2]
    if (width, height) == size:
        return samples
    # Up to a halving, linear sampling still reads every pixel, and is several times cheaper.
    gentle = width <= 2 * size[0] + 1 and height <= 2 * size[1] + 1
    linear = cv2.INTER_LINEAR if lossy else cv2.INTER_LINEAR_EXACT
    return cv2.resize(samples, size, interpolation=linear if gentle else cv2.INTER_AREA)


def upright(pixels: Array, orientation: int) -> Array:
    """Undo an EXIF orientation."""
    if orientation in ON_ITS_SIDE:
        pixels = pixels.swapaxes(0, 1)
    if orientation in FLIPPED_ACROSS:
        pixels = pixels[:, ::-1]
    if orientation in FLIPPED_DOWN:
        pixels = pixels[::-1]
    return np.ascontiguousarray(pixels)


def as_stored(pixels: Array, orientation: int) -> Array:
    """The reverse of `upright`."""
    return upright(pixels, {6: 8, 8: 6}.get(orientation, orientation))


def eight_bits(samples: Array) -> Image.Image:
    """Scale 16-bit or float samples (gray, RGB or RGBA) to 8 bits."""
    samples = np.atleast_3d(samples)
    color, alpha = samples[..., :3], samples[..., 3:]
    is_float = samples.dtype.kind == "f"
    full = 1.0 if is_float else 65535.0
    usable = np.isfinite(color) if is_float else True
    low = float(color.min(where=usable, initial=color.flat[0] if not is_float else np.inf))
    high = float(color.max(where=usable, initial=color.flat[0] if not is_float else -np.inf))
    in_range = low >= 0 and high <= full
    if high <= low or (in_range and high - low >= _SLIVER * full):
        low, high = 0.0, full
    bands = []
    for band in np.array_split(np.arange(len(samples)), min(len(samples), 32)):  # no float copy of it all
        rows = slice(band[0], band[-1] + 1)
        scaled = np.dstack([(color[rows] - np.float32(low)) / (high - low), alpha[rows] / np.float32(full)])
        bands.append(np.rint(np.nan_to_num(scaled).clip(0, 1) * 255).astype(np.uint8))
    result = np.concatenate(bands)
    return Image.fromarray(result[..., 0] if result.shape[2] == 1 else result)


def render(image: Image.Image, size: Size) -> Pixels:
    """A Pillow image of any mode as opaque sRGB pixels of this size."""
    return renderer(image)(size)


def renderer(image: Image.Image) -> Callable[[Size], Pixels]:
    """Likewise for several sizes, which share the work on the whole image."""
    profile = image.info.get("icc_profile")
    if image.mode.startswith(("I", "F")):
        image = _gray_to_eight_bits(image)
    plain = "L" if image.mode in ("1", "L", "LA", "La") else "RGB"
    is_transparent, is_lab = image.has_transparency_data, image.mode == "LAB"
    # Premultiplied, so that hidden pixels cannot bleed into visible ones.
    modes = (plain + "A", plain + "a") if is_transparent else ("CMYK" if image.mode == "CMYK" else plain,)
    samples = functools.cache(functools.partial(_samples, image, modes))

    def at(size: Size) -> Pixels:
        if size == image.size:
            small = _converted(image, modes)
        else:
            factor = max(1, min(image.width // size[0], image.height // size[1]) // 16)
            small = Image.frombytes(modes[-1], size, shrink(samples(factor), size).tobytes())
        if is_transparent:
            small = small.convert(modes[0])
            return _on_ground(to_srgb(small.convert(plain), profile), np.asarray(small.getchannel("A")))
        return to_srgb(small, None if is_lab else profile)

    return at


def _gray_to_eight_bits(image: Image.Image) -> Image.Image:
    samples = np.asarray(image)
    gray = eight_bits(samples)
    if "transparency" in image.info:
        gray.putalpha(Image.fromarray(samples != image.info["transparency"]))
    return gray


def _samples(image: Image.Image, modes: tuple[str, ...], factor: int) -> Array:
    """Converted, and reduced by a factor; that goes a strip at a time to save memory."""
    if factor > 1:
        whole = Image.new(modes[-1], (-(-image.width // factor), -(-image.height // factor)))
        for row in range(0, whole.height, 16):
            strip = image.crop((0, row * factor, image.width, min((row + 16) * factor, image.height)))
            whole.paste(_converted(strip, modes).reduce(factor), (0, row))
        image = whole
    return np.frombuffer(_converted(image, modes).tobytes(), np.uint8).reshape(image.height, image.width, -1)


def _converted(image: Image.Image, modes: tuple[str, ...]) -> Image.Image:
    """Through each of the modes in turn."""
    return functools.reduce(lambda done, mode: done if done.mode == mode else done.convert(mode), modes, image)


def to_srgb(image: Image.Image, profile: bytes | None) -> Pixels:
    transform = _transform_to_srgb(profile, image.mode) if profile else None
    return np.asarray(transform.apply(image) if transform else image.convert("RGB"))


@functools.lru_cache(maxsize=64)
def same_colors(first: bytes | None, second: bytes | None) -> bool:
    """Whether two profiles give samples the same meaning. No profile means sRGB."""
    cube = np.indices((6, 6, 6), np.uint8).reshape(3, 1, -1).T * np.uint8(51)
    probes = [Image.fromarray(cube), Image.fromarray(cube[..., 0])]  # a profile is for color or for gray
    return all(cv2.norm(to_srgb(one, first), to_srgb(one, second), cv2.NORM_INF) <= 2 for one in probes)


@functools.lru_cache(maxsize=16)
def _transform_to_srgb(profile: bytes, mode: str) -> "ImageCmsTransform | None":
    from PIL import ImageCms

    try:
        source, target = ImageCms.getOpenProfile(io.BytesIO(profile)), ImageCms.createProfile("sRGB")
        return ImageCms.buildTransform(source, target, mode, "RGB", flags=ImageCms.Flags.NOCACHE)
    except ImageCms.PyCMSError:
        return None  # viewers ignore a broken or mismatched profile too


def _on_ground(color: Pixels, alpha: Array) -> Pixels:
    """Lay a picture over white, or over dark gray if it would vanish on white."""
    opacity = alpha[..., None] / np.float32(255)
    shown = color * opacity + 255 * (1 - opacity)
    if shown.min() >= _NEARLY_WHITE and np.ptp(alpha) > 255 - _NEARLY_WHITE:
        shown = color * opacity + _DARK_GROUND * (1 - opacity)
    pixels: Pixels = np.rint(shown).astype(np.uint8)
    return pixels
