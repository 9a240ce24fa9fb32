"""The `chartkit` command: finds a subcommand's module, and turns errors into messages."""

import atexit
import gc
import io
import os
import sys
from importlib import import_module
from typing import Any

import click

from chartkit.errors import ChartkitError, printable

# Each is a module of this package with a `command`, imported only when it is asked for.
COMMANDS = (
    "generate",
    "analyze",
    "validate",
    "rule",
    "preview",
    "stats",
    "export",
    "regenerate",
    "retime",
    "sync",
    "play",
)


class Unusable(click.ClickException):
    exit_code = 2


class Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        command: click.Command = import_module(f"{__name__}.{cmd_name}").command
        return command

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except ChartkitError as error:
            raise Unusable(printable(error)) from error
        except BrokenPipeError:
            raise  # click ends quietly
        except OSError as error:
            named = ChartkitError(error.strerror or str(error), error.filename)
            raise Unusable(printable(named)) from error


@click.group(cls=Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="chartkit", prog_name="chartkit")
def cli() -> None:
    """Turn a song into rhythm-game charts, then check, preview, export and play them."""


def main() -> None:
    # The matrices are small: BLAS threads would cost more to start than they save.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Importing makes many objects and no garbage: collect seldom, and not at all on the way out.
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # a title that the locale cannot spell
    cli(prog_name="chartkit")
