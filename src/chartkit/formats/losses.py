"""Saying what a conversion could not carry."""

from collections import Counter
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import cast

from chartkit.errors import ChartkitError

PICTURES = "picture(s) or video(s)"


class NoChartFits(ChartkitError):
    """A sound file, none of whose charts can be played on four quadrants."""

    def __init__(self, kinds: list[str], path: Path, holds: str = "") -> None:
        holds = holds or ", ".join(left_out(kinds)) or "none at all"
        super().__init__(f"no chart fits four quadrants; it holds {holds}", path)
        self.held = kinds
        self.args = (kinds, path, holds)  # what unpickling calls this with


class _Phrase(str):
    """A phrase that remembers what it counts, so that those of several files can be added up."""

    counts: Mapping[str, int]


def phrases(counts: Mapping[str, int]) -> tuple[str, ...]:
    """`{"mine(s)": 12}` as "12 mines". A count of 0 says nothing."""
    said = []
    for noun, count in counts.items():
        if count:
            said.append(_Phrase(f"{count:,} {noun.replace('(s)', '' if count == 1 else 's')}"))
            said[-1].counts = {noun: count}
    return tuple(said)


def left_out(kinds: Iterable[str]) -> list[str]:
    """Charts by their kinds: "2 dance-double charts"."""
    return list(phrases(Counter(f"{kind} chart(s)" for kind in kinds)))


def summed(said: Iterable[str]) -> tuple[str, ...]:
    """What `phrases` said of several files, with the counts of like things added up."""
    counts: Counter[str] = Counter()
    for phrase in said:
        counts.update(cast(_Phrase, phrase).counts)
    return phrases(counts)
