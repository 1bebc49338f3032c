"""File names as text that is safe to show."""

import re

import xxhash

_CONTROL = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069]")


def as_unicode(name: object) -> str:
    r"""Valid Unicode: a byte that is not UTF-8 is spelled out, as in `\xe9`."""
    return str(name).encode(errors="surrogateescape").decode(errors="backslashreplace")


def one_line(text: object) -> str:
    """With line breaks, tabs and terminal commands spelled out."""
    return _CONTROL.sub(lambda found: found[0].encode("unicode_escape").decode(), str(text))


def readable(name: object) -> str:
    return one_line(as_unicode(name))


def size_in_words(size: int) -> str:
    return f"{size / 1e6:.1f} MB" if size >= 1e6 else f"{max(1, round(size / 1e3))} kB"


def short_id(value: object) -> str:
    """A name for it that a client can send back."""
    return xxhash.xxh3_64_hexdigest(ascii(value).encode())
