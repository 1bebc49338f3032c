"""A query and its results on one sheet, as in the papers' figures."""

import contextlib
from collections.abc import Sequence
from pathlib import Path

from PIL import Image, ImageDraw, ImageFont, ImageOps

from lookalike.errors import PictureError, UsageError
from lookalike.pictures.read import Source, read_picture
from lookalike.ranking.search import Match
from lookalike.text import readable

MAX_RESULTS = 500
_TILE, _CAPTION, _GAP = 200, 26, 12
_ACCENT = "#2563eb"


def draw_sheet(path: Path, queries: Sequence[Source], matches: Sequence[Match]) -> None:
    if len(matches) > MAX_RESULTS:
        raise UsageError(f"a sheet holds at most {MAX_RESULTS} results; lower --top")
    tiles: list[tuple[Source, str]] = [(query, "Query") for query in queries]
    tiles += [(match.path, f"{match.score:.0%}  {readable(match.path.name)}") for match in matches]
    if path.suffix.lower() not in (".png", ".jpg", ".jpeg", ".webp", ".pdf"):
        raise UsageError(f"cannot tell a format from {path.name}; end it with .png, .jpg, .webp or .pdf")

    columns, row_height = max(1, min(7, len(tiles))), _TILE + _CAPTION + _GAP
    sheet = Image.new("RGB", (columns * (_TILE + _GAP) + _GAP, -(-len(tiles) // columns) * row_height + _GAP), "white")
    for place, (source, caption) in enumerate(tiles):
        row, column = divmod(place, columns)
        corner = _GAP + column * (_TILE + _GAP), _GAP + row * row_height
        sheet.paste(_tile(source, caption, is_query=place < len(queries)), corner)
    sheet.save(path)


def _tile(source: Source, caption: str, *, is_query: bool) -> Image.Image:
    ground = _ACCENT if is_query else "#f1f2f4"
    tile = Image.new("RGB", (_TILE, _TILE + _CAPTION), ground)
    with contextlib.suppress(PictureError):  # gone since the last update
        picture = Image.fromarray(read_picture(source, _TILE))
        tile.paste(ImageOps.pad(picture, (_TILE - 8, _TILE - 8), color=ground), (4, 4))
    ImageDraw.Draw(tile).text((6, _TILE + 3), caption, "white" if is_query else "#222", ImageFont.load_default(15))
    return tile
