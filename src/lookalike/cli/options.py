"""The arguments and options that several commands share."""

from pathlib import Path
from typing import Annotated

import typer

from lookalike.pictures.formats import not_a_picture


def path(text: str) -> Path:
    """An empty argument, as from a variable that is not set, must not mean the current folder."""
    if not text:
        raise typer.BadParameter("the path is empty")
    return Path(text)


def output_path(text: str) -> Path:
    return not_a_picture(path(text))


_FOLDER_HELP = "Limit it to this folder. Default: the whole index."
FolderArgument = Annotated[Path | None, typer.Argument(parser=path, help=_FOLDER_HELP)]
FoldersArgument = Annotated[list[Path] | None, typer.Argument(parser=path, help=_FOLDER_HELP)]
IndexOption = Annotated[
    Path | None, typer.Option("--index", metavar="DIR", help="Use this index. Default: $LOOKALIKE_INDEX, or your own.")
]
_METHOD_HELP = "blend, cah, moments or neural, with any options: cah:sectors=4,distance=chi2."
MethodOption = Annotated[str, typer.Option("--method", "-m", metavar="NAME", help=_METHOD_HELP)]
MethodsOption = Annotated[
    list[str] | None, typer.Option("--method", "-m", metavar="NAME", help=f"{_METHOD_HELP} Repeatable.")
]
NoUpdateOption = Annotated[bool, typer.Option("--no-update", help="Answer from the index as it is.")]
WorkersOption = Annotated[int | None, typer.Option(metavar="N", min=1, help="Processes. Default: one a core.")]
ExcludeOption = Annotated[
    list[str] | None,
    typer.Option(metavar="PATTERN", help="Pass over matching names or paths. Repeatable, and remembered; '' resets."),
]
MinScoreOption = Annotated[float, typer.Option(metavar="S", help="Leave out results that score below this, 0 to 1.")]
IncludeSelfOption = Annotated[bool, typer.Option("--include-self", help="List the query's own file too.")]
JsonOption = Annotated[bool, typer.Option("--json", help="Print JSON.")]
PathsOption = Annotated[bool, typer.Option("--paths", help="Print paths only.")]
NullOption = Annotated[bool, typer.Option("--null", "-0", help="Print paths only, each ended by a zero byte.")]
HtmlOption = Annotated[
    Path | None, typer.Option(metavar="FILE", parser=output_path, help="Write a report with pictures.")
]
