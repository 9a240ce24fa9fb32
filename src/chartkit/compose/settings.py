"""What an author may ask of the composer."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal, get_args

from chartkit.difficulty import TIERS, Tier
from chartkit.errors import ChartkitError

Style = Literal["keys", "pad"]
STYLES: tuple[Style, ...] = get_args(Style)

MIN_DENSITY = 0.25
MAX_DENSITY = 4.0


@dataclass(frozen=True)
class Settings:
    """`density` scales the number of rows: one factor for all tiers, or one for each tier named."""

    tiers: tuple[Tier, ...] = TIERS
    seed: int = 0
    style: Style = "keys"
    density: float | Mapping[Tier, float] = 1.0
    holds: bool = True
    chords: bool = True

    def __post_init__(self) -> None:
        named = self.density if isinstance(self.density, Mapping) else ()
        for tier in (*self.tiers, *named):
            if tier not in TIERS:
                raise ChartkitError(f"{tier!r} is not a difficulty: use {', '.join(TIERS)}")
        if not self.tiers:
            raise ChartkitError("no difficulty was asked for")
        if self.style not in STYLES:
            raise ChartkitError(f"{self.style!r} is not a style: use {' or '.join(STYLES)}")
        for factor in map(self.density_of, TIERS):
            if not MIN_DENSITY <= factor <= MAX_DENSITY:
                raise ChartkitError(
                    f"a density of {factor:g} is outside {MIN_DENSITY:g} to {MAX_DENSITY:g}"
                )

    def density_of(self, tier: Tier) -> float:
        return self.density.get(tier, 1.0) if isinstance(self.density, Mapping) else self.density


DEFAULTS = Settings()
