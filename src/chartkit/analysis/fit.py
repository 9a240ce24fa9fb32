"""From per-frame likelihoods to a tempo map. docs/timing.md explains the steps."""

from fractions import Fraction
from itertools import pairwise

import numpy as np

from chartkit.analysis import doubt, steady
from chartkit.analysis.attacks import Doubles
from chartkit.analysis.bars import (
    BAR_COSTS,
    COMPOUND_BAR_COSTS,
    Bar,
    bar_odds,
    feel_of,
    find_bars,
)
from chartkit.analysis.evidence import Evidence, at_times, evidence_of
from chartkit.analysis.grid import Grid, Likelihoods
from chartkit.analysis.pulse import RATES_BPM, rate_scores, slow_backbeat
from chartkit.analysis.segments import fitted_beats_s
from chartkit.analysis.spectra import Floats, Spectra
from chartkit.hints import NO_HINTS, Hints
from chartkit.timing import ZERO, Metre, Tempo, TempoMap

EARLY_BAR_S = 0.06  # a bar line this far ahead of the first sound is still the first
SNAP_TO_START_S = 0.003
NEAR_OCTAVES = 0.17


def fit_grid(spectra: Spectra, likelihoods: Likelihoods, hints: Hints = NO_HINTS) -> Grid:
    evidence = evidence_of(spectra, likelihoods)
    scores = rate_scores(evidence, likelihoods)
    given = Metre(ZERO, *hints.metre) if hints.metre else None
    rate_bpm = float(RATES_BPM[scores.argmax()])
    pulse_beats = given.pulse_beats if given else _pulse_beats_at(hints, evidence, rate_bpm)
    if hints.bpm:
        beats_s = _at_rate(evidence, likelihoods.bar, hints.bpm / float(pulse_beats))
    elif hints.near_bpm:
        beats_s = _near_rate(evidence, likelihoods.bar, scores, hints.near_bpm / float(pulse_beats))
    else:
        beats_s = fitted_beats_s(evidence, 60 / rate_bpm)
        if (first := slow_backbeat(spectra.mel, beats_s)) is not None:
            beats_s = beats_s[first::2]

    anchor = None
    if hints.offset_s is not None:
        beats_s, anchor = _through(beats_s, hints.offset_s)
    feel = feel_of(evidence, beats_s)
    if given:
        costs = {int(given.bar_beats / pulse_beats): 0.0}
    elif pulse_beats != 1:
        costs = {2: 0.0}
    else:
        costs = COMPOUND_BAR_COSTS if feel.in_threes else BAR_COSTS
    bars = find_bars(bar_odds(evidence, likelihoods.bar, beats_s), costs)
    usual_pulses = int(np.bincount([bar.pulses for bar in bars]).argmax())
    free = not (given or hints.bpm or hints.near_bpm)
    if free and feel.in_threes and usual_pulses == 2:
        pulse_beats = Fraction(3, 2)

    if anchor is None:
        sounding = [bar for bar in bars if beats_s[bar.pulse] > evidence.start_s - EARLY_BAR_S]
        bars = sounding or bars[-1:]
        anchor = bars[0].pulse
        offset_s = round(float(beats_s[anchor]), 4)
        # A song cut on its first beat must not lose that beat to a rounding.
        offset_s = 0.0 if -SNAP_TO_START_S < offset_s < SNAP_TO_START_S / 2 else offset_s
    if hints.offset_s is not None:
        bars, offset_s = [Bar(anchor, usual_pulses)], hints.offset_s
    tempos = (Tempo(ZERO, hints.bpm),) if hints.bpm else _tempos(beats_s, anchor, pulse_beats)
    timing = TempoMap(offset_s, tempos, _metres(bars, pulse_beats))
    return Grid(
        timing,
        swing=feel.swing if pulse_beats == 1 else 0.5,
        confidence=doubt.confidence(evidence, beats_s, len(tempos)),
        alternatives=doubt.alternatives(evidence, beats_s, timing, scores),
        unsure_s=doubt.unsure_stretches_s(evidence, beats_s),
    )


def grid_of(spectra: Spectra, likelihoods: Likelihoods, timing: TempoMap) -> Grid:
    """The grid of a tempo map that an author has settled: only its swing is left to hear."""
    beats_s = np.array(timing.seconds_of(timing.pulses(0, spectra.duration_s)))
    if len(beats_s) < 2 or timing.metres[0].is_compound:
        return Grid(timing)
    return Grid(timing, feel_of(evidence_of(spectra, likelihoods), beats_s).swing)


def _pulse_beats_at(hints: Hints, evidence: Evidence, rate_bpm: float) -> Fraction:
    """A tempo given with no metre counts quarter notes, which in 6/8 are not the pulse."""
    bpm = hints.bpm or hints.near_bpm
    dotted = bpm and abs(np.log(bpm / 1.5 / rate_bpm)) < 0.04
    if dotted and feel_of(evidence, fitted_beats_s(evidence, 60 / rate_bpm)).in_threes:
        return Fraction(3, 2)
    return Fraction(1)


def _at_rate(evidence: Evidence, bar: Floats, rate_bpm: float) -> Doubles:
    # At half the rate that the network hears, every other beat fits: take those with bar lines.
    with_bars = evidence._replace(log_odds=evidence.log_odds + 3 * bar)
    grid = steady.phased(with_bars, 60 / rate_bpm)
    grid = steady.refined(grid, evidence, 0, evidence.duration_s, keep_tempo=True)
    return grid.covering_s(evidence.duration_s)


def _near_rate(evidence: Evidence, bar: Floats, scores: Doubles, rate_bpm: float) -> Doubles:
    """The map is fitted at the octave that is best heard, and then halved or doubled."""
    octaves = np.log2(rate_bpm / RATES_BPM)
    best = int(np.where(abs(octaves - np.rint(octaves)) < NEAR_OCTAVES, scores, -np.inf).argmax())
    beats_s = fitted_beats_s(evidence, 60 / float(RATES_BPM[best]))
    step = 0.5 ** round(octaves[best])
    first = max(
        range(int(step) or 1), key=lambda at: at_times(bar, beats_s[at :: int(step) or 1]).sum()
    )
    return np.interp(np.arange(first, len(beats_s) - 1, step), np.arange(len(beats_s)), beats_s)


def _through(beats_s: Doubles, time_s: float) -> tuple[Doubles, int]:
    """The same tempos, moved to put a beat on `time_s`; and that beat's index, maybe outside."""
    at = int(np.clip(np.searchsorted(beats_s, time_s), 1, len(beats_s) - 1))
    period_s = beats_s[at] - beats_s[at - 1]
    steps = round((time_s - beats_s[at]) / period_s)
    return beats_s + (time_s - beats_s[at] - steps * period_s), at + steps


def _tempos(beats_s: Doubles, first_bar: int, pulse_beats: Fraction) -> tuple[Tempo, ...]:
    periods_s = np.diff(beats_s)
    changes = [0, *(np.flatnonzero(abs(np.diff(periods_s)) > 1e-8) + 1).tolist(), len(periods_s)]
    tempos = [
        Tempo(
            (start - first_bar) * pulse_beats,
            # Over a short segment, a thousandth of a BPM adds up to nothing.
            round(float(60 * pulse_beats / periods_s[start]), 3 if end - start < 200 else 5),
        )
        for start, end in pairwise(changes)
    ]
    # The first tempo holds before its own beat too, so it need not stand ahead of the audio.
    first_beat = min(ZERO, tempos[1].beat - pulse_beats) if len(tempos) > 1 else ZERO
    return (Tempo(first_beat, tempos[0].bpm), *tempos[1:])


def _metres(bars: list[Bar], pulse_beats: Fraction) -> tuple[Metre, ...]:
    """From beat 0 on; a bar that is cut short gets a metre of its own."""
    lengths = [following.pulse - bar.pulse for bar, following in pairwise(bars)] + [bars[-1].pulses]
    per_pulse, denominator = (3, 8) if pulse_beats == 1.5 else (1, int(4 / pulse_beats))
    metres: list[Metre] = []
    for bar, pulses in zip(bars, lengths, strict=True):
        if not metres or metres[-1].numerator != pulses * per_pulse:
            beat = (bar.pulse - bars[0].pulse) * pulse_beats
            metres.append(Metre(beat, pulses * per_pulse, denominator))
    return tuple(metres)
