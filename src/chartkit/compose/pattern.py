"""One difficulty's rows, made into tones: what the search is told of melody, repeats and X2."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from chartkit.analysis.attacks import Doubles
from chartkit.analysis.barlines import Ints
from chartkit.analysis.onsets import NO_PITCH, Onsets
from chartkit.chart import QUADRANTS, Tone
from chartkit.compose.accents import Accents
from chartkit.compose.chance import chance
from chartkit.compose.kin import counterparts
from chartkit.compose.lanes import Row, Search
from chartkit.compose.moves import LANES, MIRRORED
from chartkit.compose.scores import PHRASE_BARS, Sheet
from chartkit.compose.slots import beat_of
from chartkit.timing import ZERO

# Costs are on the scale of those in `moves`.
_WHIM = 0.5  # the weight of the seed's say
_AS_THE_SECTION_BEFORE = (-6.0, -6.0)  # for a note of another pitch than then, and of the same
_AS_THE_PHRASE_BEFORE = (-1.4, -3.5)
_IN_THE_X2_QUADRANT = -0.9
_MIRRORED_SHARE = 0.25
_MELODY_GAP_S = 2.0  # over a longer rest, the ear loses the line
_HAS_LANE = np.array([[lane in lanes for lanes in LANES] for lane in range(QUADRANTS)], float)


class _Model(NamedTuple):
    """The earlier bar whose pattern a bar should take."""

    bar: int
    is_mirrored: bool
    pulls: tuple[float, float]


@dataclass(frozen=True)
class Pattern:
    sheet: Sheet
    slots: Ints  # of the rows
    sounds: Onsets
    accents: Accents
    seed: int
    name: str
    x2: Sequence[tuple[float, float, int]]  # start_s, end_s, and the quadrant that should be busy

    @cached_property
    def rows(self) -> list[Row]:
        times_s, midi = self.sounds.time_s, self.sounds.melody_midi
        sung = np.flatnonzero(midi != NO_PITCH)
        near = np.diff(times_s[sung]) < _MELODY_GAP_S
        motions: list[int | None] = [None] * len(times_s)
        for row, step in zip(
            sung[1:][near].tolist(), np.diff(midi[sung])[near].tolist(), strict=True
        ):
            # An octave is more often a slip of the ear than a leap.
            motions[row] = 0 if step % 12 == 0 else 1 if step > 0 else -1
        ends_s = self.sheet.slots.time_s[self.accents.end]
        sizes = 1 + self.accents.is_chord
        return list(map(Row, times_s.tolist(), ends_s.tolist(), sizes.tolist(), motions))

    @cached_property
    def leanings(self) -> Doubles:
        """(rows, sets of lanes): the seed's whim, and a pull to each X2 window's quadrant."""
        places = QUADRANTS * self.sheet.slots.tick[self.slots, None] + np.arange(QUADRANTS)
        costs = _WHIM * np.log(-np.log(chance(self.seed, f"lanes {self.name}", places)))
        for start_s, end_s, quadrant in self.x2:
            first, end = np.searchsorted(self.sounds.time_s, (start_s - 1e-6, end_s - 1e-6))
            costs[first:end, quadrant] += _IN_THE_X2_QUADRANT
        leanings: Doubles = costs @ _HAS_LANE
        return leanings

    def play(self, search: Search, width: int, keep_back: int = 0) -> int:
        """Settle the rows bar by bar, but for the last `keep_back` bars. Returns how many rows."""
        slots, base = self.sheet.slots, len(search.lanes)
        bar, place = slots.bar[self.slots].tolist(), slots.place[self.slots].tolist()
        row_at = {spot: row for row, spot in enumerate(zip(bar, place, strict=True))}
        edges = np.flatnonzero(np.diff(bar, prepend=-1, append=-1)).tolist()
        edges = edges[: max(len(edges) - keep_back, 1)]
        models, pitch = self._models(), self.sounds.pitch.tolist()
        for first, end in pairwise(edges):
            costs = self.leanings[first:end].tolist()
            model, echoes = models.get(bar[first]), 0
            for row in range(first, end):
                if model and (earlier := row_at.get((model.bar, place[row]))) is not None:
                    lanes = search.lanes[base + earlier]
                    pull = model.pulls[pitch[row] == pitch[earlier]]
                    costs[row - first][MIRRORED[lanes] if model.is_mirrored else lanes] += pull
                    echoes += 1
            # A bar that has a model for every row needs little searching.
            search.extend(costs, width // 2 if echoes == end - first else width)
        return edges[-1] if edges else 0

    def tones(self, lanes: Iterable[int]) -> tuple[Tone, ...]:
        ticks = self.sheet.slots.tick
        starts, ends = ticks[self.slots].tolist(), ticks[self.accents.end].tolist()
        tones = []
        for start, end, pitch, row in zip(
            starts, ends, self.sounds.pitch.tolist(), lanes, strict=True
        ):
            beat, hold = beat_of(start), beat_of(end - start) if end > start else ZERO
            for lane in LANES[row]:
                tones.append(Tone(beat, lane, hold, None if pitch == NO_PITCH else pitch))
        return tuple(tones)

    def _models(self) -> dict[int, _Model]:
        analysis, kin = self.sheet.analysis, self.sheet.kin.tolist()
        form, repeated = analysis.form, counterparts(analysis.form).tolist()
        has_x2 = np.zeros(analysis.bars.total, bool)
        has_x2[analysis.bars.index_at(np.array([start_s for start_s, _, _ in self.x2]))] = True
        lucks = chance(self.seed, "mirror", [passage.start for passage in form.passages])
        models = {}
        for (start, end, *_), luck in zip(form.passages, lucks, strict=True):
            # Mirroring puts a repeat's X2 window on another quadrant.
            is_mirrored = bool(luck < _MIRRORED_SHARE or has_x2[start:end].any())
            for bar in range(start, end):
                # The second half of four bars, or better of eight, answers the first. A mirror
                # would run against the melody that the first half followed.
                for lag in (PHRASE_BARS // 2, PHRASE_BARS):
                    if (bar - start) // lag % 2 and kin[bar] == kin[bar - lag]:
                        models[bar] = _Model(bar - lag, analysis.key is None, _AS_THE_PHRASE_BEFORE)
                if repeated[bar] >= 0:
                    models[bar] = _Model(repeated[bar], is_mirrored, _AS_THE_SECTION_BEFORE)
        return models
