"""Options that several commands share."""

import functools
import re
from collections.abc import Callable
from typing import Any

import click

from chartkit.hints import Hints


def parse_metre(
    _context: click.Context, _option: click.Parameter, text: str | None
) -> tuple[int, int] | None:
    if text is None:
        return None
    if not (found := re.fullmatch(r"\s*(\d{1,3})\s*/\s*(\d{1,3})\s*", text)):
        raise click.BadParameter(f"{text!r} is not a metre such as 3/4 or 6/8")
    return int(found[1]), int(found[2])


def timing_options(function: Callable[..., None]) -> Callable[..., None]:
    """Add --bpm, --near-bpm, --offset and --metre, and pass them on as `hints`."""

    @click.option("--bpm", type=float, help="One steady tempo, in quarter notes a minute.")
    @click.option("--near-bpm", type=float, help="Roughly the tempo, which may still vary.")
    @click.option("--offset", type=float, metavar="SECONDS", help="The time of the first bar line.")
    @click.option(
        "--metre", "--meter", callback=parse_metre, metavar="N/D", help="4/4, 3/4, 6/8, ..."
    )
    @functools.wraps(function)
    def with_hints(
        bpm: float | None,
        near_bpm: float | None,
        offset: float | None,
        metre: tuple[int, int] | None,
        **others: Any,
    ) -> None:
        function(hints=Hints(bpm, offset, metre, near_bpm), **others)

    return with_hints
