"""HTML reports: single files that load nothing."""

import functools
from collections.abc import Sequence
from pathlib import Path

import jinja2

from lookalike.clearing.group import Group
from lookalike.errors import PictureError
from lookalike.evaluation.metrics import RECALL_LEVELS
from lookalike.evaluation.run import Result
from lookalike.pictures.preview import data_url, preview
from lookalike.text import readable, size_in_words


def evaluation_page(path: Path, folder: Path, results: dict[str, Result]) -> None:
    _write(path, "evaluation.html", folder=folder, results=results, recalls=RECALL_LEVELS.tolist())


def duplicates_page(path: Path, groups: Sequence[Group]) -> None:
    _write(path, "duplicates.html", groups=groups)


def _write(path: Path, template: str, **values: object) -> None:
    environment = jinja2.Environment(loader=jinja2.PackageLoader("lookalike.reports"), autoescape=True)
    environment.filters.update(readable=readable, size=size_in_words, thumbnail=functools.lru_cache(_thumbnail))
    environment.get_template(template).stream(values).dump(str(path), "utf-8")


def _thumbnail(path: Path) -> str:
    try:
        return data_url(preview(path, 220))
    except PictureError:
        return "data:,"
