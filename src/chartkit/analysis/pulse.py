"""Which pulse is the beat, and a first rough track of it."""

import numpy as np

from chartkit.analysis.attacks import Doubles
from chartkit.analysis.evidence import Evidence
from chartkit.analysis.grid import TEMPO_CLASSES_BPM, Likelihoods
from chartkit.analysis.spectra import MEL_BANDS, MEL_FPS, Floats

RATES_BPM = 46 * 1.012 ** np.arange(162)  # to 314: 50 to 300 with room either side
COMB_FRAMES = 4 * MEL_FPS
TEMPO_OUTPUT_WEIGHT = 2.0
SLOW_EIGHTHS_BPM = 145
TICK_POWER = 0.2

TRACK_RANGE = 1.75  # under 2, so that a half-time passage stays at the song's rate
CHANGE_COST = 40.0  # for each unit of log tempo
JUMP_COST = 14.0
STRAY_COST = 0.6  # for each beat, for each unit of log tempo away from the song's


def rate_scores(evidence: Evidence, likelihoods: Likelihoods) -> Doubles:
    """For each of RATES_BPM, how well a pulse at that rate fits, a few seconds at a time."""
    odds = np.pad(evidence.log_odds, (0, 2 * COMB_FRAMES))
    windows = len(evidence.log_odds) // COMB_FRAMES + 1
    by_phase = odds[np.arange(2 * COMB_FRAMES)[:, None] + np.arange(windows) * COMB_FRAMES]
    sounding_s = max(evidence.end_s - evidence.start_s, 1.0)
    scores = np.empty(len(RATES_BPM))
    for index, period in enumerate(60 * MEL_FPS / RATES_BPM):
        teeth = np.rint(np.arange(round(COMB_FRAMES / period)) * period).astype(np.intp)
        combs = by_phase[teeth[:, None] + np.arange(int(period) + 1)].mean(axis=0)
        scores[index] = combs.max(axis=0).sum() * COMB_FRAMES / period / sounding_s

    steps = likelihoods.tempo.shape[1]
    activity = np.add.reduceat(evidence.beat**2, np.arange(steps) * len(evidence.beat) // steps)
    felt = likelihoods.tempo @ (activity + 1e-6) / (activity + 1e-6).sum()
    prior = np.interp(np.log(RATES_BPM), np.log(TEMPO_CLASSES_BPM), felt)
    scores += TEMPO_OUTPUT_WEIGHT * np.log(prior + 0.003)
    return scores


def slow_backbeat(mel: Floats, beats_s: Doubles) -> int | None:
    """Beats that go kick, tick, snare, tick are twice too fast. Gives the first true one, 0 or 1.

    The network has heard few songs so slow, and takes their eighth notes for beats.
    """
    if len(beats_s) < 16 or 60 / np.median(np.diff(beats_s)) > SLOW_EIGHTHS_BPM:
        return None
    frames = np.rint(beats_s[: len(beats_s) // 4 * 4] * MEL_FPS).astype(np.intp)
    after, before = (np.expm1(mel.take(frames + lag, 0, mode="clip")) ** 2 for lag in (1, -2))
    # Mel bands widen with pitch, and a snare's power lies in the wide ones.
    rises = np.maximum(after - before, 0) * np.maximum(1.05 ** (np.arange(MEL_BANDS) - 20), 1)
    sounds = rises.reshape(-1, 4, MEL_BANDS).mean(axis=0) + 1e-9
    powers = sounds.sum(axis=1)
    first = int(powers[1::2].sum() > powers[::2].sum())
    kick, snare = np.sqrt(sounds[first::2] / powers[first::2, None])
    only_ticks = powers[1 - first :: 2].max() < TICK_POWER * powers[first::2].min()
    return first if only_ticks and kick @ snare < 0.9 else None


def track(evidence: Evidence, period_s: float) -> Doubles:
    """The best run of beats whose rate stays around `period_s`, on whole frames, in seconds.

    Viterbi over (frame of a beat, frames since the beat before). No beat depends on one closer
    than the shortest period, so that many frames are settled in a step.
    """
    period = period_s * MEL_FPS
    periods = np.arange(max(int(period / TRACK_RANGE), 5), int(period * TRACK_RANGE) + 2)
    logs = np.log(periods)
    # A steady pulse alternates between two whole numbers of frames, so one frame is nearly free.
    apart = abs(periods[:, None] - periods)
    change = abs(logs[:, None] - logs) * np.maximum(apart - 0.8, 0) / np.maximum(apart, 1)
    change_cost = np.minimum(CHANGE_COST * change, JUMP_COST + change).astype(np.float32)
    stray_cost = (STRAY_COST * abs(logs - np.log(period))).astype(np.float32)

    step, lead = int(periods[0]), int(periods[-1])
    first, last = int(evidence.start_s * MEL_FPS), int(evidence.end_s * MEL_FPS)
    odds = evidence.log_odds[first : last + 1]
    odds = np.pad(odds, (lead, lead + -(len(odds) + lead) % step))
    arriving = np.zeros((len(odds), len(periods)), np.float32)
    leaving = np.zeros_like(arriving)  # the best score on from a beat, for each next period
    earlier = (np.arange(step)[:, None] - periods) * len(periods) + np.arange(len(periods))
    for at in range(lead, len(odds), step):
        block = leaving.take(earlier + at * len(periods)) + odds[at : at + step, None] - stray_cost
        arriving[at : at + step] = block
        leaving[at : at + step] = (block.T[:, :, None] - change_cost[:, None]).max(axis=0)

    back, choice = divmod(int(arriving[-lead:].argmax()), len(periods))
    frames = [len(odds) - lead + back]
    while frames[-1] >= lead:
        frames.append(frames[-1] - int(periods[choice]))
        choice = int((arriving[frames[-1]] - change_cost[choice]).argmax())
    return (np.array(frames[::-1], np.float64) - lead + first) / MEL_FPS
