"""The command line: parse, call `Index`, show."""

import logging
import os
import sys
import traceback
import warnings
from typing import Annotated, NoReturn

import typer

from lookalike.cli import audit, clearing, compare, duplicates, evaluate, export, index, search, serve
from lookalike.cli.option_groups import with_option_groups
from lookalike.cli.options import IndexOption, VerboseOption
from lookalike.cli.output import emit, note
from lookalike.errors import LookalikeError

app = typer.Typer(
    add_completion=False, pretty_exceptions_enable=False, context_settings={"help_option_names": ["-h", "--help"]}
)
for command in (
    *(search.search, search.copies, duplicates.duplicates, clearing.clear, clearing.undo, duplicates.dismiss),
    *(duplicates.missing, serve.serve, index.index, index.status, index.forget),
    *(compare.compare, compare.describe, evaluate.evaluate, audit.audit, audit.split, export.export),
):
    app.command(command.__name__)(with_option_groups(command))


@app.callback(invoke_without_command=True)
def _before_any_command(
    context: typer.Context,
    index_path: IndexOption = None,
    verbose: VerboseOption = False,
    version: Annotated[bool, typer.Option("--version", help="Show the version.")] = False,
) -> None:
    """Reverse image search for your own pictures."""
    if index_path:
        os.environ["LOOKALIKE_INDEX"] = str(index_path)
    if version:
        import importlib.metadata

        emit([f"lookalike {importlib.metadata.version('lookalike')}"])
        raise typer.Exit
    if context.invoked_subcommand is None:
        emit([context.get_help()])


def main() -> NoReturn:
    """Exit with 0 when done, 1 for a no, and 2 for an error."""
    warnings.simplefilter("ignore")  # decoders' remarks on files that we report ourselves
    (handler := logging.StreamHandler()).setFormatter(logging.Formatter("lookalike: %(message)s"))
    logging.getLogger("lookalike").addHandler(handler)
    # Typer would prepare every option of every command, which takes a tenth of a search's time.
    named = [command for command in app.registered_commands if command.name in sys.argv]
    app.registered_commands = named if named and {"-h", "--help"}.isdisjoint(sys.argv) else app.registered_commands
    try:
        sys.exit(app(prog_name="lookalike", standalone_mode=False))
    except typer.Abort:
        sys.exit(130)
    except typer.TyperException as error:
        note(f"lookalike: {' '.join(error.format_message().split())} (see --help)")
    except LookalikeError as error:
        note(f"lookalike: {error}")
    except OSError as error:
        note(f"lookalike: cannot use {error.filename or 'the output'}: {error.strerror or error}")
    except Exception:  # our own fault; Python would exit with 1, which means no
        traceback.print_exc()
    sys.exit(2)
