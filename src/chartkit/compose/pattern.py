"""One difficulty's rows, made into tones: what the search is told of melody, repeats and X2."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np

from chartkit.analysis.attacks import Doubles
from chartkit.analysis.barlines import Ints
from chartkit.analysis.onsets import NO_PITCH, Onsets
from chartkit.chart import QUADRANTS, Tone
from chartkit.compose.accents import Accents
from chartkit.compose.kin import counterparts
from chartkit.compose.lanes import Row, Search
from chartkit.compose.moves import LANES, MIRRORED
from chartkit.compose.scores import PHRASE_BARS, Sheet
from chartkit.compose.slots import beat_of
from chartkit.compose.taste import chance
from chartkit.timing import ZERO

# Costs are on the scale of those in `moves`.
_WHIM = 0.5  # the weight of the seed's say
_AS_THE_SECTION_BEFORE = -6.0
_AS_THE_PHRASE_BEFORE = -3.5
_IN_THE_X2_QUADRANT = -0.9
_MELODY_GAP_S = 2.0  # over a longer rest, the ear loses the line
_HAS_LANE = np.array([[lane in lanes for lanes in LANES] for lane in range(QUADRANTS)], float)


@dataclass(frozen=True)
class Pattern:
    sheet: Sheet
    slots: Ints  # of the rows
    sounds: Onsets
    accents: Accents
    seed: int
    name: str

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

    def leanings(self, x2: Iterable[tuple[float, float, int]]) -> Doubles:
        """(rows, sets of lanes): the seed's whim, and a pull to each (start_s, end_s, quadrant)."""
        luck = chance(self.seed, f"lanes {self.name}", QUADRANTS * len(self.slots))
        costs = _WHIM * np.log(-np.log(luck.reshape(-1, QUADRANTS)))
        for start_s, end_s, quadrant in x2:
            first, end = np.searchsorted(self.sounds.time_s, (start_s - 1e-6, end_s - 1e-6))
            costs[first:end, quadrant] += _IN_THE_X2_QUADRANT
        leanings: Doubles = costs @ _HAS_LANE
        return leanings

    def play(self, search: Search, leanings: Doubles, width: int, keep_back: int = 0) -> int:
        """Settle the rows bar by bar, but for the last `keep_back` bars. Returns how many rows."""
        slots, base = self.sheet.slots, len(search.lanes)
        bar, place = slots.bar[self.slots].tolist(), slots.place[self.slots].tolist()
        row_at = {spot: row for row, spot in enumerate(zip(bar, place, strict=True))}
        edges = np.flatnonzero(np.diff(bar, prepend=-1, append=-1)).tolist()
        edges = edges[: max(len(edges) - keep_back, 1)]
        models = self._models()
        for first, end in pairwise(edges):
            costs = leanings[first:end].tolist()
            model, is_mirrored, pull = models[bar[first]]
            echoes = 0
            for row in range(first, end) if pull else ():
                if (earlier := row_at.get((model, place[row]))) is not None:
                    lanes = search.lanes[base + earlier]
                    costs[row - first][MIRRORED[lanes] if is_mirrored else lanes] += pull
                    echoes += 1
            search.extend(costs, width - (echoes == end - first))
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

    def _models(self) -> list[tuple[int, bool, float]]:
        """For each bar: the one whose pattern it takes, whether mirrored, and how keenly."""
        sheet, form = self.sheet, self.sheet.analysis.form
        kin, repeated = sheet.kin.tolist(), counterparts(form).tolist()
        flips = chance(self.seed, "mirror", len(form.passages)) < 0.6
        models = []
        for passage, flip in zip(form.passages, flips.tolist(), strict=True):
            for bar in range(passage.start, passage.end):
                # The second half of eight bars, or of four, answers the first.
                lags = [
                    lag
                    for lag in (PHRASE_BARS, PHRASE_BARS // 2)
                    if (bar - passage.start) // lag % 2 and kin[bar] == kin[bar - lag]
                ]
                if repeated[bar] >= 0:
                    models.append((repeated[bar], flip, _AS_THE_SECTION_BEFORE))
                elif lags:
                    is_mirrored = flip or lags[0] < PHRASE_BARS
                    models.append((bar - lags[0], is_mirrored, _AS_THE_PHRASE_BEFORE))
                else:
                    models.append((-1, False, 0.0))
        return models
