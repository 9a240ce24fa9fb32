"""The argument of the commands that take many charts."""

from pathlib import Path

import click

# Not checked here, so that a missing or unreadable file fails alone.
chart_inputs = click.argument(
    "inputs",
    nargs=-1,
    required=True,
    metavar="CHART|DIR...",
    type=click.Path(readable=False, path_type=Path),
)
