"""The command: parse, call the public API, print. Heavy modules are imported inside each command."""

import io
import logging
import sys
from typing import Annotated

import typer

from etsbook.cli import audit, compare, forecast, teach, template
from etsbook.errors import EtsbookError

app = typer.Typer(add_completion=False, no_args_is_help=True, pretty_exceptions_enable=False)
for command in (
    forecast.forecast,
    compare.compare,
    template.template,
    teach.exercise,
    teach.mark,
    audit.audit,
):
    app.command(no_args_is_help=False)(command)


def _print_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print(f"etsbook {version('etsbook')}")
        raise typer.Exit


@app.callback()
def _etsbook(
    version: Annotated[bool, typer.Option("--version", help="Show the version.", callback=_print_version)] = False,
) -> None:
    """Exponential smoothing worked as by hand, in a live Excel workbook and an HTML walkthrough."""


def main() -> None:
    logging.getLogger("bs4").setLevel(logging.ERROR)  # A file that is not text gets our own message.
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):  # An item's name need not fit the terminal's encoding.
            stream.reconfigure(errors="replace")
    try:
        app(prog_name="etsbook")
    except EtsbookError as error:
        _fail(str(error))
    except OSError as error:
        place = f"{error.filename2 or error.filename}: " if error.filename else ""
        _fail(f"{place}{error.strerror or error}. Check the path, and that no other program has the file open.")


def _fail(message: str) -> None:
    from etsbook.cli.terminal import printable

    print(f"Error: {printable(message)}", file=sys.stderr)
    sys.exit(2)
