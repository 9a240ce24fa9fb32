"""The options that `generate` and `regenerate` share."""

import functools
from collections.abc import Callable
from typing import Any

import click

from chartkit.compose.settings import STYLES, Settings, Style
from chartkit.difficulty import TIERS, Tier


def _items(values: tuple[str, ...]) -> list[str]:
    return [item.strip().lower() for value in values for item in value.split(",")]


def _tier(name: str) -> Tier:
    for tier in TIERS:
        if tier == name:
            return tier
    raise click.BadParameter(f"{name!r} is not one of {', '.join(TIERS)}")


def _parse_tiers(
    _context: click.Context, _option: click.Parameter, values: tuple[str, ...]
) -> tuple[Tier, ...]:
    named = set(map(_tier, _items(values)))
    return tuple(tier for tier in TIERS if tier in named) or TIERS


def _parse_density(
    _context: click.Context, _option: click.Parameter, values: tuple[str, ...]
) -> dict[Tier, float]:
    factors: dict[Tier, float] = {}
    for item in sorted(_items(values), key=lambda item: "=" in item):
        name, _, number = item.rpartition("=")
        try:
            factor = float(number)
        except ValueError:
            raise click.BadParameter(f"{item!r} is not a factor such as 1.2 or hard=0.8") from None
        factors |= dict.fromkeys((_tier(name.strip()),) if name else TIERS, factor)
    return factors


def composing_options(*, seed_help: str) -> Callable[[Callable[..., None]], Callable[..., None]]:
    """Add the composer's options, and pass them on as `settings`."""

    def decorate(function: Callable[..., None]) -> Callable[..., None]:
        @click.option(
            "--difficulty",
            "-d",
            "tiers",
            multiple=True,
            callback=_parse_tiers,
            metavar="NAME",
            help=f"{', '.join(TIERS)}; repeat it for several.  [default: all]",
        )
        @click.option("--seed", type=int, default=0, metavar="N", help=seed_help)
        @click.option(
            "--style",
            type=click.Choice(STYLES, case_sensitive=False),
            default="keys",
            show_default=True,
            help="Patterns for four fingers, or for two feet on a dance pad.",
        )
        @click.option(
            "--density",
            multiple=True,
            callback=_parse_density,
            metavar="[NAME=]FACTOR",
            help="Scale the number of notes: 1.2 for all difficulties, or hard=0.8 for one.",
        )
        @click.option("--no-holds", is_flag=True, help="Write no holds.")
        @click.option("--no-chords", is_flag=True, help="Write one note at a time.")
        @functools.wraps(function)
        def with_settings(
            tiers: tuple[Tier, ...],
            seed: int,
            style: Style,
            density: dict[Tier, float],
            no_holds: bool,
            no_chords: bool,
            **others: Any,
        ) -> None:
            settings = Settings(tiers, seed, style, density, not no_holds, not no_chords)
            function(settings=settings, **others)

        return with_settings

    return decorate
