"""Folding five frets and the open string into four quadrants."""

from collections.abc import Iterable
from fractions import Fraction
from itertools import groupby
from typing import NamedTuple

from chartkit.chart import QUADRANTS, Tone
from chartkit.formats.draft import Draft, fraction
from chartkit.timing import ZERO

OPEN, GREEN, ORANGE = -1, 0, 4
_RELEASE_PER_BEAT = 8  # a hold that has to make way ends this part of a beat early

# From each quadrant, all four by their distance.
_NEAREST = [sorted(range(QUADRANTS), key=lambda q: abs(q - at)) for at in range(QUADRANTS)]


class Gem(NamedTuple):
    tick: int
    fret: int
    length: int
    line: int = 0


def folded(gems: Iterable[Gem], per_beat: int, draft: Draft) -> tuple[tuple[Tone, ...], list[int]]:
    """The tones and their lines. No row is lost, and a chord keeps up to four notes.

    As a player's hand does, the quadrants cover green to blue, move up a fret for an orange note
    and move back for a green one. So a chart with no orange keeps its lanes.
    """
    placed: list[tuple[Gem, int]] = []
    latest: dict[int, int] = {}  # by quadrant: an index into `placed`
    position = 0
    for tick, group in groupby(sorted(gems), key=lambda gem: gem.tick):
        row: dict[int, Gem] = {}  # by fret
        for gem in group:
            if gem.fret in row:
                cause = "a note is given twice, and the game plays it once"
                draft.fault(cause, gem.line, "duplicate", fraction(tick, per_beat))
            row[gem.fret] = gem
        position = 0 if GREEN in row else 1 if ORANGE in row else position
        taken: list[int] = []
        for gem in row.values():
            wanted = min(max(gem.fret - position, 0), QUADRANTS - 1)
            quadrant = next((near for near in _NEAREST[wanted] if near not in taken), None)
            if quadrant is None:
                draft.dropped["fifth note(s) of chords"] += 1
                continue
            taken.append(quadrant)
            if (at := latest.get(quadrant)) is not None:
                placed[at] = (_making_way(placed[at][0], gem, per_beat, draft), quadrant)
            latest[quadrant] = len(placed)
            placed.append((gem, quadrant))
    draft.require_room(len(placed))
    placed.sort(key=lambda pair: (pair[0].tick, pair[1]))
    tones = (Tone(fraction(g.tick, per_beat), q, _length(g, per_beat)) for g, q in placed)
    return tuple(tones), [gem.line for gem, _ in placed]


def _length(gem: Gem, per_beat: int) -> Fraction:
    return fraction(gem.length, per_beat) if gem.length else ZERO


def _making_way(held: Gem, following: Gem, per_beat: int, draft: Draft) -> Gem:
    """A sustain may reach its fret's next note and pass another's. Passing its own is a fault."""
    gap = following.tick - held.tick
    if held.length < gap or (held.length > gap and held.fret == following.fret):
        return held
    draft.dropped["hold end(s) that reached the next note"] += 1
    return held._replace(length=max(gap - max(per_beat // _RELEASE_PER_BEAT, 1), gap // 2))
