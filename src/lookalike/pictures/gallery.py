"""Results as thumbnails, for a notebook."""

import html
from collections.abc import Iterable
from pathlib import Path
from typing import Any, TypeVar

from lookalike.pictures.preview import thumbnail_url
from lookalike.text import readable

_MOST_SHOWN = 60


class Pictured:
    """A result that a notebook shows as its pictures."""

    def tiles(self) -> Iterable[tuple[Path, str]]:
        """Each file with its caption."""
        raise NotImplementedError

    def _repr_html_(self) -> str:
        tiles = list(self.tiles())
        figures = "".join(
            f'<figure style="margin:4px;width:160px;font-size:12px;overflow-wrap:anywhere" title="{_text(path)}">'
            f'<img src="{thumbnail_url(path)}" alt="" style="width:160px;height:120px;object-fit:contain">'
            f"<figcaption><b>{_text(path.name)}</b><br>{_text(caption)}</figcaption></figure>"
            for path, caption in tiles[:_MOST_SHOWN]
        )
        frame = "display:inline-flex;flex-wrap:wrap;vertical-align:top;margin:2px;border:1px solid #8884"
        return f'<div style="{frame}">{figures}{_rest(tiles)}</div>'


_Result = TypeVar("_Result", bound=Pictured)


class Gallery(list[_Result]):
    """A list that a notebook shows likewise."""

    def __getitem__(self, at: Any) -> Any:
        found = super().__getitem__(at)
        return Gallery(found) if isinstance(at, slice) else found

    def _repr_html_(self) -> str | None:
        return "".join(one._repr_html_() for one in self[:_MOST_SHOWN]) + _rest(self) or None


def _rest(shown: list[Any]) -> str:
    return f"<p>and {len(shown) - _MOST_SHOWN:,} more</p>" if len(shown) > _MOST_SHOWN else ""


def _text(value: object) -> str:
    return html.escape(readable(value))
