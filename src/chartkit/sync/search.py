"""Finds where a chart fits its audio.

The chart is slid along the song. The network's beat and note likelihoods tell the right place from
the off-beat and the neighbouring sixteenths, and the attacks then give it to the millisecond.
Lateness is positive where notes come after their sounds.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from chartkit.analysis.attacks import attack_at, peak_frames
from chartkit.analysis.spectra import FLUX_FPS, MEL_FPS, Floats
from chartkit.sync.sound import Sound
from chartkit.timing import TempoMap

Array = NDArray[np.float64]

MIN_CONFIDENCE = 0.5
MIN_ROWS = 8
REACH_S = 0.6  # the largest lateness sought
MAX_DRIFT_S = 2.0
MAX_DRIFT_SHARE = 0.02  # of the chart's length

_STEP_S = 2 / FLUX_FPS
_REACH = round(REACH_S / _STEP_S)
_LAGS_S = np.arange(-_REACH, _REACH + 1) * _STEP_S
_PEAK_S = 0.04  # half the width of a likelihood's peak
_USUAL_ERROR_S = 0.12
_MAX_BEATS = 60_000  # two hours at 500 BPM
_STRETCHES = 36
_PARTS = 4  # of the song, in which a slip is sought
_ATTACK_WEIGHT = 0.1  # beside the likelihoods
_NEARNESS = 0.15  # the share of its score that a fit at the end of the reach gives up
_DRIFT_GAIN = 1.08  # how much better a drifting fit must score than a steady one
_DISSENT = 1.05  # how much better the notes alone may fit off the beat
_NO_FIT = 0.3  # a score under which a chart fits no better than another song's
# Bowed and sung notes have no one instant, so a small lateness cannot be told from none.
_SOFT_ATTACK = 0.8
_SOFT_ERROR_S = 0.03
_PLAIN_BEAT = 0.7  # a likelihood


class Sync(NamedTuple):
    late_ms: float  # in the middle of the chart
    drift_ms: float  # how much later the last notes are than the first
    confidence: float  # 0 to 1
    bpm: float | None = None  # the tempo that would end a steady chart's drift
    # These say that a chart is wrong even where it is not sure by how much.
    astray_ms: float = 0.0  # how far it is, surely, from the nearest of the fits a beat apart
    fits_nowhere: bool = False  # although the audio has a plain beat

    @property
    def confident(self) -> bool:
        return self.confidence >= MIN_CONFIDENCE


class _Events(NamedTuple):
    times_s: Array
    weights: Array  # they sum to 1

    def moved(self, by_s: Array) -> "_Events":
        return _Events(self.times_s + by_s, self.weights)


class _Choice(NamedTuple):
    lag_s: float  # to within a step
    confidence: float
    astray_s: float
    height: float  # of its score over the others'


class _Span(NamedTuple):
    start_s: float
    length_s: float

    def position(self, events: _Events) -> Array:
        """0 at the first row and 1 at the last."""
        return (events.times_s - self.start_s) / self.length_s

    def undrifted(self, events: _Events, drift_s: float) -> _Events:
        return events.moved(-drift_s * self.position(events))


def measure(rows_s: Sequence[Sequence[float]], timing: TempoMap, sound: Sound) -> Sync:
    """`rows_s` holds the times of the rows of each chart that uses `timing`."""
    times_s = np.concatenate([np.zeros(0), *rows_s])
    rows = _events(times_s[(times_s > -REACH_S) & (times_s < sound.duration_s + REACH_S)])
    if len(rows.times_s) < MIN_ROWS:
        return Sync(0.0, 0.0, 0.0)
    first_s, last_s = rows.times_s[[0, -1]]
    span = _Span(first_s, last_s - first_s)
    if timing.beat_at(last_s) - timing.beat_at(first_s) > _MAX_BEATS:
        return Sync(0.0, 0.0, 0.0)
    pulses = _events(timing.seconds_of(timing.pulses(first_s, last_s)))
    bars = _events(timing.seconds_of(timing.bar_lines(first_s, last_s)))
    pulse_s = float(np.median(np.diff(pulses.times_s))) if len(pulses.times_s) > 1 else 2 * REACH_S

    attacks = sound.attacks
    beat, bar, note = (_finer(x, len(attacks)) for x in (sound.beat, sound.bar, sound.note))
    evidence = ((rows, note + _ATTACK_WEIGHT * attacks), (pulses, beat))

    def scores(drift_s: float, reach: int) -> Array:
        """(stretches, lags): how well each stretch of the chart fits at each lateness."""
        return np.add(
            *(
                _slid(span.undrifted(events, drift_s), envelope, reach, span.position(events))
                for events, envelope in evidence
            )
        )

    limit = round(min(MAX_DRIFT_S, MAX_DRIFT_SHARE * span.length_s) / _STEP_S)
    wide = scores(0.0, _REACH + limit)
    drift_s = _drift_s(wide, limit)
    stretches = scores(drift_s, _REACH) if drift_s else wide[:, limit : limit + len(_LAGS_S)]
    notes, bar_lines = (
        _slid(span.undrifted(events, drift_s), envelope, _REACH, span.position(events)).sum(axis=0)
        for events, envelope in ((rows, note), (bars, bar))
    )
    lag_s, confidence, astray_s, height = _choose(stretches.sum(axis=0), notes, bar_lines, pulse_s)
    late_s, fine_drift_s, sharpness = _refine(rows, span, sound.attacks, lag_s, drift_s)
    confidence *= min(len(rows.times_s) / (2 * MIN_ROWS), 1)
    if sharpness < _SOFT_ATTACK and abs(late_s) < _SOFT_ERROR_S:
        confidence = min(confidence, 0.8 * MIN_CONFIDENCE)

    bpm = None
    if slip_s := _slip_s(stretches, lag_s, pulse_s):
        fine_drift_s += slip_s
    elif drift_s and len(timing.tempos) == 1:
        bpm = round(float(timing.tempos[0].bpm / (1 - fine_drift_s / span.length_s)), 3)
    late_ms, drift_ms = (round(float(x) * 1000, 1) + 0.0 for x in (late_s, fine_drift_s))
    heard = sound.beat[max(round(first_s * MEL_FPS), 0) : round(last_s * MEL_FPS)]
    nowhere = height < _NO_FIT and len(heard) > 0 and np.percentile(heard, 98) > _PLAIN_BEAT
    confidence = round(confidence, 2)
    return Sync(late_ms, drift_ms, confidence, bpm, astray_s * 1000, bool(nowhere))


def _events(times_s: Sequence[float] | Array) -> _Events:
    """A time that several charts share counts once for each: it is the plainer sound."""
    unique_s, counts = np.unique(np.asarray(times_s, np.float64), return_counts=True)
    return _Events(unique_s, counts / max(counts.sum(), 1))


def _finer(likelihood: Floats, frames: int) -> Array:
    return np.interp(np.arange(frames) * MEL_FPS / FLUX_FPS, np.arange(len(likelihood)), likelihood)


def _slid(events: _Events, envelope: Array, reach: int, positions: Array) -> Array:
    """(stretches, 2 * reach + 1): the envelope under the events, were they that many steps late."""
    step = round(_STEP_S * FLUX_FPS)
    margin = reach * step + round((REACH_S + MAX_DRIFT_S) * FLUX_FPS) + 2
    padded = np.pad(envelope.astype(np.float32), margin)
    windows = sliding_window_view(padded, 2 * reach * step + 1)[:, ::-step]
    starts = np.round(events.times_s * FLUX_FPS).astype(int) + margin - reach * step
    stretch_of = np.clip(positions * _STRETCHES, 0, _STRETCHES - 1).astype(int)
    edges = np.searchsorted(stretch_of, np.arange(1, _STRETCHES))
    groups = zip(np.split(events.weights, edges), np.split(starts, edges), strict=True)
    return np.array([weights @ windows[at] for weights, at in groups])


def _drift_s(stretches: Array, limit: int) -> float:
    """The slope of the best straight line through the stretches' scores; 0 unless clearly so."""
    drifts = np.arange(-limit, limit + 1)
    totals = np.zeros((len(drifts), len(_LAGS_S)))
    for stretch, scores in enumerate(stretches):
        shifts = np.round(drifts * (stretch + 0.5) / _STRETCHES).astype(int)
        totals += sliding_window_view(scores, len(_LAGS_S))[limit + shifts]
    heights = totals.max(axis=1) - np.percentile(totals[limit], 25)
    best = heights.argmax()
    return float(drifts[best] * _STEP_S) if heights[best] > _DRIFT_GAIN * heights[limit] else 0.0


def _choose(scores: Array, notes: Array, bar_lines: Array, pulse_s: float) -> _Choice:
    scores, notes, bar_lines = (x - np.percentile(x, 25) for x in (scores, notes, bar_lines))
    best_s = _best_s(scores)
    beats_away = np.round((_LAGS_S - best_s) / pulse_s)
    on_beat = abs(_LAGS_S - best_s - beats_away * pulse_s) <= _PEAK_S
    peaks = np.array(
        [
            np.argmax(np.where(on_beat & (beats_away == away), scores, -np.inf))
            for away in np.unique(beats_away[on_beat])
        ]
    )
    which, beat_sure = _which_beat(abs(_LAGS_S[peaks]), notes[peaks], bar_lines[peaks])
    chosen = peaks[which]

    height = scores[chosen]
    if notes[~on_beat].max(initial=0) > _DISSENT * notes[on_beat].max():
        # The chart's rhythm fits between the beats that were heard, so one of the two misleads.
        return _Choice(
            min(float(_LAGS_S[chosen]), _best_s(notes), key=abs), 0.0, 0.0, float(height)
        )
    margin = 1 - scores[~on_beat].max(initial=0) / (height + 1e-9)
    # A chart is seldom half a beat out, and the network sometimes is: ask more of a far fit.
    needed = np.interp(abs(_LAGS_S[chosen]), [_USUAL_ERROR_S, 0.16], [0.12, 0.45])
    off_beat_sure = np.interp(margin, [0, needed, needed + 0.3], [0, MIN_CONFIDENCE, 1])
    clear = np.interp(height, [0.2, 0.45, 0.9], [0, MIN_CONFIDENCE, 1])
    phase_sure = float(min(off_beat_sure, clear))
    astray_s = float(abs(_LAGS_S[peaks]).min()) if phase_sure >= MIN_CONFIDENCE else 0.0
    return _Choice(float(_LAGS_S[chosen]), min(beat_sure, phase_sure), astray_s, float(height))


def _best_s(scores: Array) -> float:
    return float(_LAGS_S[np.argmax(scores * (1 - _NEARNESS * abs(_LAGS_S) / REACH_S))])


def _which_beat(distances_s: Array, notes: Array, bar_lines: Array) -> tuple[int, float]:
    """Music repeats, so fits whole beats apart score alike. Pick one, and say how surely."""
    merits = notes / (abs(notes).max() + 1e-9)
    nearest = distances_s.argmin()
    if distances_s[nearest] <= _USUAL_ERROR_S:
        # A small error is far the likeliest: another beat needs the bar lines on its side too.
        merits = np.where(
            bar_lines > bar_lines[nearest], merits, np.minimum(merits, merits[nearest])
        )
        merits[nearest] += 0.02
    merits -= 0.1 * distances_s
    best = int(merits.argmax())
    sure = float(merits[best] - np.delete(merits, best).max(initial=-1)) / 0.06
    if distances_s[best] > _USUAL_ERROR_S and bar_lines[best] < bar_lines.max():
        sure = min(sure, 0.8 * MIN_CONFIDENCE)
    return best, sure


def _refine(
    rows: _Events, span: _Span, attacks: Floats, lag_s: float, drift_s: float
) -> tuple[float, float, float]:
    """The lateness in mid-chart and the drift at the attacks' peak, and its height."""
    reach_ms, tilt_ms = 24, 10
    nudges_s = np.arange(-reach_ms - tilt_ms, reach_ms + tilt_ms + 1) / 1000
    times_s = span.undrifted(rows, drift_s).times_s - lag_s
    under = attack_at(attacks, times_s[:, None] - nudges_s)
    windows = sliding_window_view(under, 2 * reach_ms + 1, axis=1)
    each_row, from_middle = np.arange(len(under)), span.position(rows) - 0.5

    def curve(more_drift_ms: int) -> Array:
        starts = np.round(tilt_ms + more_drift_ms * from_middle).astype(int)
        return np.asarray(rows.weights @ windows[each_row, starts])

    tilts_ms = sorted(range(-2 * tilt_ms, 2 * tilt_ms + 1, 2), key=abs)
    more_ms = max(tilts_ms, key=lambda tilt: curve(tilt).max())
    best = curve(more_ms if drift_s else 0)
    at = int(best.argmax())
    peak = peak_frames(best, np.array([at]))[0] if 0 < at < len(best) - 1 else at
    nudge_ms = float(peak - reach_ms)
    return lag_s + drift_s / 2 + nudge_ms / 1000, drift_s + more_ms / 1000, float(best[at])


def _slip_s(stretches: Array, lag_s: float, pulse_s: float) -> float:
    """How far the chart's end has jumped from its start, as after a cut in the audio; or 0."""
    # Short of half a beat, where the network may hear the off-beat for a while.
    near = abs(_LAGS_S - lag_s) < 0.4 * pulse_s
    here = abs(_LAGS_S - lag_s) <= 0.012
    slips_s = []
    for part in stretches.reshape(_PARTS, -1, len(_LAGS_S)).sum(axis=1)[[0, -1]]:
        part = part - np.percentile(part, 25)
        best = np.argmax(np.where(near, part, -np.inf))
        slipped = part[best] > max(1.5 * part[here].max(), 0.6 / _PARTS)
        slips_s.append(_LAGS_S[best] - lag_s if slipped else 0.0)
    return float(slips_s[1] - slips_s[0])
