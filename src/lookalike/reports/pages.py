"""HTML reports: single files that load nothing."""

import functools
from collections.abc import Sequence
from pathlib import Path

import jinja2

from lookalike.audit.finding import Finding, Findings
from lookalike.clearing.group import Group
from lookalike.evaluation.metrics import RECALL_LEVELS
from lookalike.evaluation.run import Result
from lookalike.pictures.preview import thumbnail_url
from lookalike.text import readable, size_in_words

_MOST_A_KIND = 1000  # some 30 MB of thumbnails


def evaluation_page(path: Path, folder: Path, results: dict[str, Result]) -> None:
    _write(path, "evaluation.html", folder=folder, results=results, recalls=RECALL_LEVELS.tolist())


def duplicates_page(path: Path, groups: Sequence[Group]) -> None:
    _write(path, "duplicates.html", groups=groups)


def audit_page(path: Path, folder: Path, findings: Findings) -> None:
    by_kind: dict[str, list[Finding]] = {}
    for finding in findings:
        by_kind.setdefault(finding.kind, []).append(finding)
    _write(path, "audit.html", folder=folder, findings=findings, by_kind=by_kind, most=_MOST_A_KIND)


def _write(path: Path, template: str, **values: object) -> None:
    environment = jinja2.Environment(loader=jinja2.PackageLoader("lookalike.reports"), autoescape=True)
    environment.filters.update(readable=readable, size=size_in_words, thumbnail=functools.lru_cache(thumbnail_url))
    environment.get_template(template).stream(values).dump(str(path), "utf-8")
