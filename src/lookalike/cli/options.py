"""The arguments and options that several commands share."""

import dataclasses
import logging
from pathlib import Path
from typing import Annotated

import typer

from lookalike.errors import UsageError
from lookalike.pictures.formats import not_a_picture


def path(text: str) -> Path:
    """An empty argument, as from a variable that is not set, must not mean the current folder."""
    if not text:
        raise typer.BadParameter("the path is empty")
    return Path(text)


def output_path(text: str) -> Path:
    return not_a_picture(path(text))


def _log_everything(verbose: bool) -> None:
    if verbose:
        logging.getLogger("lookalike").setLevel(logging.DEBUG)


FoldersArgument = Annotated[
    list[Path] | None, typer.Argument(metavar="FOLDER", parser=path, help="Folders or files. Default: the whole index.")
]
PictureArgument = Annotated[Path, typer.Argument(help="A picture, or - for standard input.")]
IndexOption = Annotated[
    Path | None, typer.Option("--index", metavar="DIR", help="Use this index. Default: $LOOKALIKE_INDEX, or your own.")
]
VerboseOption = Annotated[bool, typer.Option("--verbose", "-v", callback=_log_everything, help="Say what is going on.")]
_METHOD_HELP = "blend, cah, moments, neural or semantic, with any options: cah:sectors=4,distance=chi2."
MethodOption = Annotated[str, typer.Option("--method", "-m", metavar="NAME", help=_METHOD_HELP)]
SearchMethodOption = Annotated[
    str | None,
    typer.Option("--method", "-m", metavar="NAME", help=f"{_METHOD_HELP} Default: blend; for text, semantic."),
]
MethodsOption = Annotated[
    list[str] | None, typer.Option("--method", "-m", metavar="NAME", help=f"{_METHOD_HELP} Repeatable.")
]
WorkersOption = Annotated[int | None, typer.Option(metavar="N", min=1, help="Processes. Default: one a core.")]
ExcludeOption = Annotated[
    list[str] | None,
    typer.Option(metavar="PATTERN", help="Pass over matching names or paths. Repeatable, and remembered; '' resets."),
]
FilesFromOption = Annotated[
    Path | None, typer.Option(metavar="FILE", help="The files that this lists, or a result does; - for standard input.")
]
SchedulerOption = Annotated[
    str | None, typer.Option(metavar="ADDRESS", help="Use a Dask cluster whose workers see the same files.")
]
MinScoreOption = Annotated[float, typer.Option(metavar="S", help="Leave out results that score below this, 0 to 1.")]
IncludeSelfOption = Annotated[bool, typer.Option("--include-self", help="List the query's own file too.")]
JsonOption = Annotated[bool, typer.Option("--json", help="Print JSON.")]
HtmlOption = Annotated[
    Path | None, typer.Option(metavar="FILE", parser=output_path, help="Write a report with pictures.")
]


@dataclasses.dataclass
class Setup:
    """For every command."""

    index: IndexOption = None
    verbose: VerboseOption = False


@dataclasses.dataclass
class Among:
    """For every command that looks among pictures."""

    taken: Annotated[
        str | None, typer.Option(metavar="WHEN", help="Only pictures taken then: 2019, or 2019-06..2020-03-15.")
    ] = None
    camera: Annotated[str | None, typer.Option(metavar="WORDS", help="Only those from such a camera.")] = None
    min_side: Annotated[
        int | None, typer.Option(metavar="PIXELS", min=0, help="Only those whose shorter side is this long.")
    ] = None
    files_from: FilesFromOption = None
    exclude: ExcludeOption = None
    no_update: Annotated[bool, typer.Option("--no-update", help="Answer from the index as it is.")] = False
    workers: WorkersOption = None

    def __post_init__(self) -> None:
        if self.exclude and self.no_update:
            raise UsageError("--exclude takes effect in the update; leave out --no-update")


@dataclasses.dataclass
class Output:
    """For every command that lists files."""

    as_json: JsonOption = False
    paths: Annotated[bool, typer.Option("--paths", help="Print only paths; for duplicates, the spare ones.")] = False
    null: Annotated[bool, typer.Option("--null", "-0", help="Likewise, each ended by a zero byte.")] = False
