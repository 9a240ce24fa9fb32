"""The places on the grid where a row may go, straight or in threes as each passage is played."""

from enum import IntEnum
from fractions import Fraction
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from chartkit.analysis.attacks import Doubles, attack_at
from chartkit.analysis.barlines import Flags, Ints
from chartkit.analysis.evidence import at_times
from chartkit.analysis.song import Analysis
from chartkit.analysis.spectra import MEL_FPS, Floats
from chartkit.difficulty import MIN_LEAD_IN_S, SILENCE_DB

TICKS = 48  # in a beat
_MIN_STEP_S = 0.055
_MIN_ORNAMENT_STEP_S = 0.075  # for the third division of the pulse
_END_MARGIN_S = 0.05


class Feel(IntEnum):
    STRAIGHT = 0
    TRIPLET = 1  # also swung eighths
    SWUNG_SIXTEENTHS = 2


# For each feel, the ticks of a beat that it has, and how many divisions below the pulse they lie.
_LATE = 32  # the last triplet, which moves to where the song's swing puts it
_DEPTHS = {
    Feel.STRAIGHT: {0: 0, 24: 1, 12: 2, 36: 2, 6: 3, 18: 3, 30: 3, 42: 3},
    Feel.TRIPLET: {0: 0, _LATE: 1, 16: 1, 8: 3, 24: 3, 40: 3},
    Feel.SWUNG_SIXTEENTHS: {0: 0, 24: 1, 16: 2, 40: 2},
}
_STEPS = {  # the ticks from one slot to the next, at each depth
    Feel.STRAIGHT: (48, 24, 12, 6),
    Feel.TRIPLET: (48, 16, 16, 8),
    Feel.SWUNG_SIXTEENTHS: (48, 24, 8, 8),
}
_SWUNG_TICKS = (27, 28, 30, 32, 33, 36)  # divisions that editors have
_MIN_BEAT_TO_SWING_SIXTEENTHS_S = 0.44
_FEEL_CHANGE_COST = 0.6  # a bar that plainly has the other feel gains about 0.7
_USUAL_FEEL_BONUS = 0.12


class Slots(NamedTuple):
    """Arrays with an entry for each slot, in order of time."""

    tick: Ints
    time_s: Doubles
    bar: Ints
    place: Ints  # ticks from the bar line
    depth: Ints  # 0 on the pulse, 1 on its first division, and so on
    step_s: Doubles  # the length of that division
    is_open: Flags  # past the lead-in, and not in silence
    bar_ticks: Ints  # for each bar: its length
    bar_feel: Ints  # likewise


@lru_cache(maxsize=1 << 12)  # the difficulties share their beats
def beat_of(tick: int) -> Fraction:
    return Fraction(tick, TICKS)


def find_slots(analysis: Analysis) -> Slots:
    timing, bars = analysis.grid.timing, analysis.bars
    # A bar line of a hand-made map may be off every usual division; notes must not be.
    lines = np.array([round(float(line) * 16) * 3 for line in bars.lines])
    bar_ticks = np.diff(lines)
    metres = [timing.metre_at(line) for line in bars.lines[:-1]]
    pulse_ticks = {metre[1:]: int(metre.pulse_beats * TICKS) for metre in timing.metres}
    pulse = np.array([pulse_ticks[metre[1:]] for metre in metres])
    in_quarters = (pulse == TICKS) & (lines[:-1] % 12 == 0)

    beats = -(-bar_ticks // TICKS)
    bar = np.repeat(np.arange(bars.total), beats)
    start = (np.arange(len(bar)) - (np.cumsum(beats) - beats)[bar]) * TICKS
    late = min(_SWUNG_TICKS, key=lambda tick: abs(tick - analysis.grid.swing * TICKS))
    is_swung = analysis.grid.swing > 0.55
    late = late if is_swung else _LATE
    feel = _feels(analysis, lines[bar] + start, bar, late, is_swung) * in_quarters

    depths = _depth_table(late, is_swung)
    beat, offset = np.nonzero(depths[feel[bar]] >= 0)
    inside = start[beat] + offset < bar_ticks[bar[beat]]
    beat, offset = beat[inside], offset[inside]
    bar, place = bar[beat], start[beat] + offset
    depth = depths[feel[bar], offset]
    step = np.array([_STEPS[kind] for kind in Feel])[feel[bar], depth]
    other = pulse[bar] != TICKS
    depth[other], step[other] = _divisions(place[other], pulse[bar[other]])

    ticks = lines[bar] + place
    step_s = step * (np.diff(bars.lines_s) / np.maximum(bar_ticks, 1))[bar]
    kept = (depth == 0) | (step_s >= np.where(depth > 2, _MIN_ORNAMENT_STEP_S, _MIN_STEP_S))
    time_s = _seconds(analysis, ticks[kept])
    # Beats in a warp take no time, and games skip their notes.
    real = np.diff(time_s, append=np.inf) > 1e-3
    real &= (time_s >= 0) & (time_s <= analysis.duration_s - _END_MARGIN_S)
    at, time_s = np.flatnonzero(kept)[real], time_s[real]
    is_open = (time_s >= MIN_LEAD_IN_S + 1e-3) & (level_db_at(analysis, time_s) >= SILENCE_DB + 5)
    return Slots(
        ticks[at], time_s, bar[at], place[at], depth[at], step_s[at], is_open, bar_ticks, feel
    )


def level_db_at(analysis: Analysis, times_s: Doubles) -> Floats:
    """The level of the sound that starts at each time."""
    frames = np.round(times_s * MEL_FPS).astype(np.int64)[:, None] + np.arange(3)
    levels_db: Floats = analysis.level_db.take(frames, mode="clip").max(axis=1)
    return levels_db


def _depth_table(late: int, is_swung: bool) -> Ints:
    """(feels, ticks of a beat): the depth of the slot there, or -1."""
    tables = dict(_DEPTHS)
    if is_swung:  # the middle triplet is rare in a shuffle, and a lighter swing has none
        between = {16: 2, 8: 3, 24: 3, 40: 3} if late == _LATE else {15: 3, 42: 3}
        tables[Feel.TRIPLET] = {0: 0, late: 1, **between}
    return np.array([[tables[feel].get(tick, -1) for tick in range(TICKS)] for feel in Feel])


def _seconds(analysis: Analysis, ticks: Ints) -> Doubles:
    return np.array(analysis.grid.timing.seconds_of((ticks / TICKS).tolist()))


def _divisions(place: Ints, pulse: Ints) -> tuple[Ints, Ints]:
    """Depth and step where the pulse is no quarter note: a dotted one divides in three."""
    first = np.where(pulse % 9 == 0, pulse // 3, pulse // 2)
    steps = np.maximum([pulse, first, first // 2, np.full_like(pulse, 6)], 6)
    depth = np.argmax(place % steps == 0, axis=0)
    return depth, steps[depth, np.arange(len(place))]


def _feels(analysis: Analysis, beat_ticks: Ints, bar: Ints, late: int, is_swung: bool) -> Ints:
    """The feel of each bar: the best path, where a change must be worth more than a bar."""
    ticks = (12, 16, 24, late, 36, 40)
    times_s = _seconds(analysis, (beat_ticks[:, None] + ticks).ravel())
    notes = at_times(analysis.note_likelihood[-2:].mean(axis=0), times_s)
    attack = np.maximum.reduce(
        [attack_at(analysis.fine_attack, times_s + lag_s) for lag_s in (-0.004, 0.002, 0.008)]
    )
    heard = (np.sqrt(notes) * np.clip(attack - 0.5, 0, 3)).reshape(-1, len(ticks))
    e, trip, half, let, a, swung_a = (
        np.bincount(bar, column, analysis.bars.total) for column in heard.T
    )
    fits = np.stack([e + half + a, trip + let, 0.85 * (trip + half + swung_a)], axis=1)
    if np.median(np.diff(times_s[:: len(ticks)], prepend=0)) < _MIN_BEAT_TO_SWING_SIXTEENTHS_S:
        fits[:, Feel.SWUNG_SIXTEENTHS] = 0
    top = fits.max(axis=1, keepdims=True)
    fits /= top + 0.3 * top.mean() + 1e-9
    fits[:, Feel.TRIPLET if is_swung else Feel.STRAIGHT] += _USUAL_FEEL_BONUS

    totals, came_from = [0.0] * len(Feel), []
    for fit in fits.tolist():
        best = totals.index(max(totals))
        changed = totals[best] - _FEEL_CHANGE_COST
        came_from.append([kind if total >= changed else best for kind, total in enumerate(totals)])
        totals = [max(total, changed) + gain for total, gain in zip(totals, fit, strict=True)]
    path = [totals.index(max(totals))]
    for choices in came_from[:0:-1]:
        path.append(choices[path[-1]])
    return np.array(path[::-1])
