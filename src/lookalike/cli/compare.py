"""The commands about one or two pictures. They use no index, but take `--index` so that a script can always pass it."""

from typing import Annotated

import typer

from lookalike import pairs
from lookalike.cli import options, session
from lookalike.cli.options import Setup
from lookalike.cli.output import emit, emit_json
from lookalike.methods import DEFAULT_METHOD


def compare(
    first: options.PictureArgument,
    second: options.PictureArgument,
    *,
    method: options.MethodOption = DEFAULT_METHOD,
    same: Annotated[
        bool, typer.Option("--same", help="Say whether they are the same picture; exit with 1 if not.")
    ] = False,
    as_json: options.JsonOption = False,
    setup: Setup,
) -> None:
    """Score how alike two pictures are, from 0 to 1."""
    sources = session.picture(first), session.picture(second)
    if same:
        answer = pairs.same(*sources)
        emit_json({"same": answer}) if as_json else emit(["same" if answer else "different"])
        raise typer.Exit(0 if answer else 1)
    score = pairs.compare(*sources, method)
    emit_json({"score": score, "raw": pairs.compare(*sources, method, raw=True)}) if as_json else emit([f"{score:.4f}"])


def describe(
    picture: options.PictureArgument,
    *,
    method: options.MethodOption = DEFAULT_METHOD,
    as_json: options.JsonOption = False,
    setup: Setup,
) -> None:
    """Print a picture's signature."""
    signature = pairs.describe(session.picture(picture), method).tolist()
    if as_json:
        emit_json({"method": method, "signature": signature})
    else:
        emit([" ".join(f"{number:.6g}" for number in signature)])
