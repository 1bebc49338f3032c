"""What a picture must be like to count: when and with what it was taken, and how large it is."""

import datetime
import re
from typing import NamedTuple, Self, TypedDict

from lookalike import arguments
from lookalike.errors import UsageError

_DATE = re.compile(r"(\d{4})(?:-(\d\d?)(?:-(\d\d?))?)?")


class FilterOptions(TypedDict, total=False):
    """The keywords that filter, wherever pictures are looked among."""

    taken: str | int | datetime.date | None  # 2019, "2019-06..2020-03-15", "2021.." or "..1999"
    camera: str | None  # words that its make and model must all have
    min_side: int | None  # pixels on the shorter side


class Filters(NamedTuple):
    period: tuple[str, str] | None = None  # a time taken counts if it sorts between these
    camera_words: tuple[str, ...] = ()
    min_side: int = 0

    @classmethod
    def of(cls, options: FilterOptions) -> Self:
        if unknown := options.keys() - FilterOptions.__optional_keys__:
            raise TypeError(f"unexpected keyword argument '{min(unknown)}'")
        taken, camera, min_side = options.get("taken"), options.get("camera"), options.get("min_side")
        if camera is not None and not str(camera).split():
            raise UsageError("camera needs a word of its make or model, such as iphone")
        words = () if camera is None else tuple(str(camera).casefold().split())
        return cls(
            None if taken is None else _period(str(taken)),
            words,
            arguments.positive("min-side", min_side) if min_side else 0,
        )

    @property
    def need_facts(self) -> bool:
        return bool(self.period or self.camera_words)

    def narrowed(self, other: "Filters") -> "Filters":
        """What passes both."""
        periods = [period for period in (self.period, other.period) if period]
        period = (max(start for start, _ in periods), min(end for _, end in periods)) if periods else None
        return Filters(period, self.camera_words + other.camera_words, max(self.min_side, other.min_side))

    def fit_camera(self, camera: str) -> bool:
        """A word may be part of a longer one, but a number not of a longer number: `iphone 1` is no iPhone 11."""

        def pattern(word: str) -> str:
            return r"(?<!\d)" * word[0].isdigit() + re.escape(word) + r"(?!\d)" * word[-1].isdigit()

        return all(re.search(pattern(word), camera.casefold()) for word in self.camera_words)


def _period(text: str) -> tuple[str, str]:
    first, is_range, last = (part.strip() for part in text.partition(".."))
    try:
        start = _spelled(first) if first or not last else ""
        end = (_spelled(last) if last else "") if is_range else start
    except ValueError:
        raise UsageError(f"cannot understand taken '{text}'; write it as 2019, or as 2019-06..2020-03-15") from None
    if start > f"{end}~":
        raise UsageError(f"taken '{text}' ends before it starts")
    return start, f"{end}~"  # which sorts after every time that starts with the end


def _spelled(date: str) -> str:
    """With as many parts as were given, each of its full length."""
    if not (found := _DATE.fullmatch(date)):
        raise ValueError(date)
    year, month, day = (int(part or 1) for part in found.groups())
    return datetime.date(year, month, day).isoformat()[: 10 if found[3] else 7 if found[2] else 4]
