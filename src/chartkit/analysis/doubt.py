"""How far to trust a fitted grid, where not to, and what else the song might be."""

from itertools import groupby

import numpy as np

from chartkit.analysis.attacks import Doubles, attack_at, moving_mean
from chartkit.analysis.evidence import Evidence
from chartkit.analysis.grid import Alternative
from chartkit.analysis.pulse import RATES_BPM
from chartkit.timing import TempoMap

WINDOW_BEATS = 9
UNSURE_ODDS = 0.35
MIN_UNSURE_S = 3.0


def confidence(evidence: Evidence, beats_s: Doubles, segments: int) -> float:
    """From 0 to 1: a product, since any one of these doubts is enough to spoil a chart."""
    beats_s = _sounding(evidence, beats_s)
    odds = evidence.odds_at(beats_s)
    heard = np.interp(odds.mean(), (0.4, 1.0, 1.8), (0, 0.6, 1))
    disputed = np.mean(moving_mean(odds, WINDOW_BEATS) < -0.1)
    agreed = np.interp(disputed, (0, 0.3), (1, 0.3))
    sharp = np.interp(attack_at(evidence.attacks, beats_s).mean(), (0, 0.8, 2), (0.3, 0.6, 1))
    simple = np.interp(np.log2(segments), (0, 1, 6), (1, 0.85, 0.45))
    enough = np.interp(len(beats_s), (4, 16), (0.4, 1))
    return round(float(heard * agreed * sharp * simple * enough), 3)


def unsure_stretches_s(evidence: Evidence, beats_s: Doubles) -> tuple[tuple[float, float], ...]:
    beats_s = _sounding(evidence, beats_s)
    unsure = moving_mean(evidence.odds_at(beats_s), WINDOW_BEATS) < UNSURE_ODDS
    stretches = []
    for is_unsure, run in groupby(zip(unsure, beats_s.tolist(), strict=True), lambda pair: pair[0]):
        times_s = [time_s for _, time_s in run]
        if is_unsure and times_s[-1] - times_s[0] >= MIN_UNSURE_S:
            stretches.append((round(max(times_s[0], 0), 2), round(times_s[-1], 2)))
    return tuple(stretches)


def alternatives(
    evidence: Evidence, beats_s: Doubles, timing: TempoMap, rate_scores: Doubles
) -> tuple[Alternative, ...]:
    """Half and double tempo where they are in range, and the off-beat, likeliest first."""
    beats_s = _sounding(evidence, beats_s)
    rate_bpm = 60 / float(np.median(np.diff(beats_s)))
    metre = timing.metres[0]
    found = []
    for name, factor in (("half", 0.5), ("double", 2.0)):
        near = abs(np.log(RATES_BPM / (rate_bpm * factor))) < 0.03
        if near.any():
            option = (
                f"--bpm {timing.tempos[0].bpm * factor:.10g}"
                if len(timing.tempos) == 1
                else f"--near-bpm {rate_bpm * factor * metre.pulse_beats:.0f}"
            )
            if metre.is_compound:
                option += f" --metre {metre.numerator}/{metre.denominator}"
            found.append((rate_scores[near].max(), Alternative(name, option)))
    between = evidence.odds_at((beats_s[1:] + beats_s[:-1]) / 2).mean()
    behind = (evidence.odds_at(beats_s).mean() - between) * rate_bpm / 60
    off_beat = Alternative("off-beat", f"--offset {timing.seconds(metre.pulse_beats / 2):.3f}")
    found.append((rate_scores.max() - behind, off_beat))
    return tuple(alternative for _, alternative in sorted(found, reverse=True))


def _sounding(evidence: Evidence, beats_s: Doubles) -> Doubles:
    inside_s = beats_s[(beats_s > evidence.start_s - 0.05) & (beats_s < evidence.end_s)]
    return inside_s if len(inside_s) > 2 else beats_s
