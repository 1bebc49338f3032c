"""The command that serves the page."""

from typing import Annotated

import typer

from lookalike.cli import options, session
from lookalike.cli.options import Among, Setup
from lookalike.cli.output import emit, note
from lookalike.methods import DEFAULT_METHOD


def serve(
    folders: options.FoldersArgument = None,
    *,
    port: Annotated[int | None, typer.Option(min=0, max=65535, help="Default: 8750, or any free one.")] = None,
    no_open: Annotated[bool, typer.Option("--no-open", "--no-browser", help="Only print the link.")] = False,
    method: options.MethodOption = DEFAULT_METHOD,
    among: Among,
    setup: Setup,
) -> None:
    """Search and review duplicates in a browser, and serve the HTTP API."""
    from lookalike.web.server import Server
    from lookalike.web.state import ServerState

    selection = session.selection_of(folders, among)
    with (
        ServerState(setup.index, selection, method, among.exclude, among.workers) as state,
        Server(state, port) as server,
    ):
        emit([server.link])
        note("Open that link in a browser. Press Ctrl-C to stop.")
        session.note_excludes(state.index, selection, among.exclude)
        if not among.no_update:
            state.keep_up_to_date()
        if not no_open:
            server.open_browser()
        server.run_until_stopped()
