"""What a person or a camera recorded about a picture, by value, whichever standard holds it."""

import contextlib
import numbers
import re
import unicodedata
from collections.abc import Container, Iterator
from fractions import Fraction

from lookalike.pictures.read import digest_of
from lookalike.pictures.tags import Tags

Recorded = dict[str, set[str]]  # the values of each field

TAKEN, TAKEN_FRACTION, UNIQUE_ID = "a time taken", "a fraction of a second", "a unique id"
_DIGITIZED, _SAVED = "a time digitized", "a time saved"
# Each field as a reason names it, and its tags in lower case. Any other tag is a field of its own.
_FIELDS = {
    "keywords": "keywords subject xpkeywords hierarchicalsubject lastkeywordxmp lastkeywordiptc tagslist",
    "a caption": "description imagedescription comment usercomment xpcomment xpsubject caption title xptitle headline",
    "a rating": "rating",
    "a label": "label",
    "people": "personinimage regions/regionlist/name regioninfo/regions/persondisplayname",
    "an author": "artist creator author xpauthor",
    "a copyright": "copyright rights",
    "a place": "city state country location",
    "a camera": "make model",
    "a lens": "lens lensmodel lensmake",
    "an ISO speed": "isospeedratings photographicsensitivity",
    UNIQUE_ID: "imageuniqueid",
    TAKEN: "datetimeoriginal datecreated creationtime",
    TAKEN_FRACTION: "subsectimeoriginal",
    "a time zone": "offsettimeoriginal",
    _DIGITIZED: "datetimedigitized createdate",
    _SAVED: "datetime",
}
_FIELD_OF_TAG = {tag: field for field, tags in _FIELDS.items() for tag in tags.split()}
# What describes the file's coding, the program that wrote it, or another tag.
_ABOUT_THE_FILE = (
    r"(date|png|jpeg|icc|tiff|thumb):.*|(processing)?software|(exif|flashpix|gps)?version(id)?|(native|legacyiptc)digest"
    r"|(focalplane)?([xy]resolution|resolutionunit)|(exif)?image(width|length|height)|pixel[xy]dimension|relatedimage.*"
    r"|(new)?subfiletype|bitspersample|compression|photometricinterpretation|fillorder|planarconfiguration"
    r"|(strip|tile)(offsets|bytecounts|width|length)|rowsperstrip|samplesperpixel|s?m(in|ax)samplevalue"
    r"|t[46]options|pagenumber|predictor|colormap|extrasamples|sampleformat|jpeg.*|ycbcr.*|referenceblackwhite"
    r"|whitepoint|primarychromaticities|inkset|subifds|intercolorprofile|imageresources|tag 37724|padding|tag 59933"
    r"|exifoffset|gpsinfo|exifinteroperabilityoffset|componentsconfiguration|compressedbitsperpixel|colorspace"
    r"|orientation|hostcomputer|creatortool|modifydate|metadatadate|format|colormode|iccprofile|documentancestors"
    r"|offsettime(digitized)?|subsectime(digitized)?|ratingpercent|printimagematching|thumbnail.*|xmptk"
    r"|aperturevalue|shutterspeedvalue|flash/.*|interopindex|tag 2"
)
_PROGRAM = (
    r"((the|adobe) )?(gimp|openjpeg|kakadu|jpegmini|imagemagick|graphicsmagick|photoshop\S?|paint\.net|ezgif\.com.*"
    r"|irfanview|xnview|xv|pillow|pil|python|opencv|ffmpeg|ijg|tinypng|jpeg-recompress)"
    r"( (version |v)?[\d.]+\S*( 0x\w+)?)?"
)
# All of a comment must be this, since "Edited with Photoshop to remove the scar" is a person's.
_ENCODERS_COMMENT = (
    rf"(?is)((file )?(created|made|generated|optimized|compressed|encoded|converted|processed|written|saved|edited)"
    rf" (with|by|using)|creator:) ?{_PROGRAM}\.?|(created|generated|encoded|written) (with|by) \S+ v?\d+(\.\d+)+"
    r"|lav[cf][\d.]+|applemark|acd systems digital imaging|lead technologies inc\.[ v\d.]*|u-?lead systems, inc\."
    r"|handmade software, inc\..*|.*\b(gd-jpeg|libjpeg|mozjpeg|jpe?g (encoder|library)|encoder:? v?[\d.]+)\b.*"
    r"|[0, .]+|\{\"shape\": \[[\d, ]+\]\}"
)
_TIME = re.compile(r"(\d{4})[:-]?(\d\d)[:-]?(\d\d)(?:[T ](\d\d):?(\d\d):?(\d\d)?(?:\.(\d+))?([+-]\d\d:?\d\d)?)?")


def recorded_in(tags: Tags) -> Recorded:
    found = {name: list(dict.fromkeys(values)) for name, values in _by_name(tags).items()}
    recorded: Recorded = {}
    for field, value in [*_position(found), *_iptc_times(found), *_plain(found)]:
        for part, text in time_fields(field, value) if field in (TAKEN, _DIGITIZED, _SAVED) else [(field, value)]:
            recorded.setdefault(part, set()).add(text)
    # The other times count only where they add something.
    digitized, saved = (recorded.pop(field, set()) for field in (_DIGITIZED, _SAVED))
    if taken := recorded.get(TAKEN) or digitized or (set() if is_stamped(found) else saved):
        recorded[TAKEN] = {time for time in taken if not any(other.startswith(f"{time} ") for other in taken)}
    if digitized - taken:
        recorded[_DIGITIZED] = digitized - taken
    return recorded


def lacking(recorded: Recorded, keeper: Recorded) -> Recorded:
    """What the keeper does not have. A date is had by a time on that day."""

    def is_had(field: str, value: str) -> bool:
        had = keeper.get(field, set())
        return value in had or (field == TAKEN and any(time.startswith(value) for time in had))

    missing = {field: {value for value in values if not is_had(field, value)} for field, values in recorded.items()}
    return {field: values for field, values in missing.items() if values}


def is_stamped(tags: Container[str]) -> bool:
    """Whether the tag `DateTime` only says when an editor saved the file. A camera names its firmware too."""
    return "Software" in tags and "Model" not in tags


def is_common(field: str) -> bool:
    """Whether a reason can name it in plain words."""
    return field in _FIELDS or field in ("a position", "a color space", _DIGITIZED)


def _by_name(tags: Tags) -> dict[str, list[str]]:
    found: dict[str, list[str]] = {}
    for name, value in tags:
        if name.startswith("XP") and not isinstance(value, str):
            value = bytes(value).decode("utf-16-le", "replace")  # type: ignore[call-overload]
        elif name == "UserComment" and isinstance(value, bytes):
            value = _user_comment(value)
        # A maker note is full of offsets, which any program that moves it must change.
        if text := "present" if name == "MakerNote" else as_text(value):
            found.setdefault(name, []).append(text)
    return found


def _plain(found: dict[str, list[str]]) -> Iterator[tuple[str, str]]:
    if "R03" in found.get("InteropIndex", ()):
        yield "a color space", "Adobe RGB"
    for name, values in found.items():
        tag = name.lower().replace("creation time", "creationtime")
        if not re.fullmatch(_ABOUT_THE_FILE, tag):
            field = _FIELD_OF_TAG.get(tag, name)
            for value in values:
                if field == "keywords":
                    yield from ((field, word.strip()) for word in value.split(";") if word.strip())
                elif field == TAKEN_FRACTION:
                    yield field, value.rstrip("0") or "0"
                elif (field, value) != ("a rating", "0") and not (
                    field == "a caption" and re.fullmatch(_ENCODERS_COMMENT, value)
                ):
                    yield field, value


def _position(found: dict[str, list[str]]) -> Iterator[tuple[str, str]]:
    """EXIF has degrees, minutes and seconds, and the side in another tag; XMP has it all in one."""
    axes = []
    for name in ("GPSLatitude", "GPSLongitude"):
        side, angles = "".join(found.pop(f"{name}Ref", [])), []
        for text in found.pop(name, []):
            degrees = sum(float(part) / 60**at for at, part in enumerate(re.findall(r"\d+(?:\.\d+)?", text)))
            is_negative = text.startswith("-") or re.search("[SW]", text if text[-1].isalpha() else side)
            angles.append(f"{-degrees if is_negative else degrees:.5f}")
        axes.append(" or ".join(sorted(set(angles))))
    if any(axes):
        yield "a position", ", ".join(axes)


def _iptc_times(found: dict[str, list[str]]) -> Iterator[tuple[str, str]]:
    for field, prefix in ((TAKEN, "Iptc"), (_DIGITIZED, "IptcDigitized")):
        if parts := [*found.pop(f"{prefix}Date", []), *found.pop(f"{prefix}Time", [])]:
            yield field, " ".join(parts)


def time_fields(field: str, text: str) -> Iterator[tuple[str, str]]:
    """One spelling, with the fraction and the zone apart, as EXIF has them."""
    if not (found := _TIME.match(text)):
        yield from [(field, text)] if re.search(r"\w", text) else []
    elif int(found[1]):  # a camera whose clock was never set writes zeros
        year, month, day, hour, minute, second, fraction, zone = found.groups()
        yield field, f"{year}-{month}-{day}" + (f" {hour}:{minute}:{second or '00'}" if hour else "")
        if field == TAKEN and fraction:
            yield TAKEN_FRACTION, fraction.rstrip("0") or "0"
        if field == TAKEN and zone:
            yield "a time zone", f"{zone[:3]}:{zone[-2:]}"


def _user_comment(value: bytes) -> bytes | str:
    code, text = value[:8], value[8:]
    if code == b"UNICODE\0":  # in either byte order
        return text.decode("utf-16-be" if text[::2].count(0) > text[1::2].count(0) else "utf-16-le", "replace")
    return text if code in (b"ASCII\0\0\0", bytes(8)) else value


def as_text(value: object) -> str:
    if isinstance(value, tuple):
        return " ".join(map(as_text, value))
    if isinstance(value, numbers.Real):
        return f"{float(value):.10g}"
    if isinstance(value, bytes):
        if len(value) == 1 and value < b" ":
            return str(value[0])
        if re.search(rb"[\x00-\x08\x0e-\x1f]", value.strip(b"\0")):
            return f"{len(value)} bytes ({digest_of(value).hex()[:12]})"
        value = value.decode("latin-1")
    text = str(value).strip("\0").strip()
    with contextlib.suppress(UnicodeError):  # Pillow takes all text for Latin-1, and most programs write UTF-8
        text = text.encode("latin-1").decode()
    if re.fullmatch(r"-?\d{1,10}/[1-9]\d{0,9}", text):
        return as_text(Fraction(text))
    return unicodedata.normalize("NFC", text)
