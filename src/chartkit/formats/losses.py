"""Saying what a conversion could not carry."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping
from pathlib import Path

from chartkit.errors import ChartkitError

_COUNTED = re.compile(r"([0-9,]+) (.*)")


class NoChartFits(ChartkitError):
    """A sound file, none of whose charts can be played on four quadrants."""

    def __init__(self, kinds: list[str], path: Path, holds: str = "") -> None:
        holds = holds or ", ".join(left_out(kinds)) or "none at all"
        super().__init__(f"no chart fits four quadrants; it holds {holds}", path)
        self.held = kinds
        self.args = (kinds, path, holds)  # what unpickling calls this with


def phrases(counts: Mapping[str, int]) -> tuple[str, ...]:
    """`{"mine(s)": 12}` as "12 mines". A count of 0 says nothing."""
    return tuple(
        f"{count:,} {noun.replace('(s)', '' if count == 1 else 's')}"
        for noun, count in counts.items()
        if count
    )


def left_out(kinds: Iterable[str]) -> list[str]:
    """Charts by their kinds: "2 dance-double charts"."""
    return list(phrases(Counter(f"{kind} chart(s)" for kind in kinds)))


def summed(said: Iterable[str]) -> tuple[str, ...]:
    """Phrases from several files, with the counts of like things added up."""
    counts: Counter[str] = Counter()
    plain: dict[str, None] = {}
    for phrase in said:
        if found := _COUNTED.fullmatch(phrase):
            counts[found[2]] += int(found[1].replace(",", ""))
        else:
            plain[phrase] = None
    return (*phrases(counts), *plain)
