"""Training examples: random crops of songs, stretched and recoloured, with their targets."""

from pathlib import Path
from typing import NamedTuple

import numpy as np

from chartkit.analysis.features import network_input
from chartkit.analysis.grid import TEMPO_CLASSES_BPM
from chartkit.analysis.network import STRIDE_FRAMES
from chartkit.analysis.spectra import MEL_BANDS, MEL_FPS
from chartkit.difficulty import BAND_EDGES_ROWS_PER_S, TIERS
from tools.corpus import Song
from tools.train.model import EVENTS, PHASES

CROP_FRAMES = 24 * STRIDE_FRAMES
PEAK_SIGMA_FRAMES = 0.9
SLOWED_SHARE = 0.3
SWUNG_SHARE = 0.12
LOOSE_SHARE = 0.3
MASH_UP_SHARE = 0.4


class Recording(NamedTuple):
    features: np.ndarray
    beats: np.ndarray  # all times are in frames
    bars: np.ndarray
    rows: list[list[np.ndarray]]  # for each tier, the rows of each chart in its density band
    rendered: bool
    held_out: bool


class Example(NamedTuple):
    features: np.ndarray  # (frames, FEATURES)
    targets: np.ndarray  # (EVENTS + PHASES, frames)
    known: np.ndarray  # the same shape: 1 where the truth says anything
    tempo: np.ndarray  # (tempo classes, steps), all 0 where unknown


def recording_of(song: Song, cache: Path) -> Recording:
    rows: list[list[np.ndarray]] = [[] for _ in TIERS]
    for chart in song.truth["charts"]:
        times_s = np.unique(np.round([note[0] for note in chart["notes"]], 3))
        band = np.searchsorted(BAND_EDGES_ROWS_PER_S, len(times_s) / max(np.ptp(times_s), 1)) - 1
        if 0 <= band < len(TIERS):
            rows[band].append(times_s * MEL_FPS)
    return Recording(
        network_input(song.spectra(cache)).astype(np.float16),
        np.array(song.truth["beats"]) * MEL_FPS,
        np.array(song.truth["bars"]) * MEL_FPS,
        rows,
        song.truth["kind"] == "rendered",
        song.held_out,
    )


def _features_at(recording: Recording, source: np.ndarray) -> np.ndarray:
    last = len(recording.features) - 1
    below = np.clip(np.floor(source), 0, last - 1).astype(int)
    share = (source - below).astype(np.float32)[:, None]
    features = recording.features[below] * (1 - share) + recording.features[below + 1] * share
    features[(source < 0) | (source > last)] = 0
    return features


def example_of(recording: Recording, source: np.ndarray) -> Example:
    """The crop whose frames lie at the (fractional) frames `source` of the recording."""
    frames = np.arange(len(source))
    far = 1e6  # events outside the crop keep their spacing
    reach = far * np.ptp(source) / len(source)
    known_at = (
        np.r_[source[0] - reach, source, source[-1] + reach],
        np.r_[-far, frames, far + len(source)],
    )
    events = [
        [np.interp(times, *known_at) for times in versions if len(times) > 1]
        for versions in ([recording.beats], [recording.bars], *recording.rows)
    ]
    targets = np.zeros((EVENTS + PHASES, len(source)), np.float32)
    known = np.zeros_like(targets)
    for row, versions in enumerate(events):
        for times in versions:
            after = np.clip(np.searchsorted(times, frames), 1, len(times) - 1)
            away = np.minimum(abs(times[after] - frames), abs(times[after - 1] - frames))
            peaks = np.exp(-0.5 * np.minimum(away / PEAK_SIGMA_FRAMES, 6) ** 2)
            targets[row] += peaks / len(versions)
            known[row] = (frames > times[0] - 3) & (frames < times[-1] + 3)
            if row < 2:
                angle = 2 * np.pi * np.interp(frames, times, np.arange(len(times)))
                pair = slice(EVENTS + 2 * row, EVENTS + 2 * row + 2)
                targets[pair], known[pair] = (np.cos(angle), np.sin(angle)), known[row]

    (beats,), steps = events[0], frames[STRIDE_FRAMES // 2 :: STRIDE_FRAMES]
    period = np.interp(steps, beats[1:], np.diff(beats))
    classes_away = 12 * np.log2(TEMPO_CLASSES_BPM[:, None] * period / (60 * MEL_FPS))
    tempo = np.exp(-0.5 * np.minimum(abs(classes_away) / 0.7, 6) ** 2)
    tempo *= known[0, steps] / tempo.sum(axis=0)
    return Example(_features_at(recording, source), targets, known, tempo.astype(np.float32))


def random_example(
    recording: Recording, others: list[Recording], rng: np.random.Generator
) -> Example:
    speed, swing = np.exp(rng.triangular(-0.15, 0, 0.15)), 0.5
    # The real songs are nearly all fast and straight. Unless some are played slow or swung, the
    # network learns that only rendered music can be.
    slowed = not recording.rendered and rng.random() < SLOWED_SHARE
    if slowed:
        bpm = 60 * MEL_FPS / np.median(np.diff(recording.beats))
        speed = np.clip(rng.uniform(60, 115) / bpm, 0.52, 1)
    if not recording.rendered and rng.random() < SWUNG_SHARE:
        swing = rng.uniform(0.58, 0.7)
    drift = _smooth_noise(CROP_FRAMES, 7, rng) * rng.choice([0, 0, 0.01, 0.03])
    source = np.cumsum(speed * np.exp(drift))
    first = recording.beats[0] - 100
    source += rng.uniform(first, max(recording.beats[-1] + 100 - source[-1], first + 100))
    source = _replayed(recording.beats, source, speed, swing)
    example = example_of(recording, source)
    if slowed:
        example.known[2:EVENTS] *= 0.2  # at this tempo the notes are of another tier
    if rng.random() < LOOSE_SHARE:
        looseness = _smooth_noise(CROP_FRAMES, CROP_FRAMES // 8, rng) * rng.uniform(0.2, 0.7)
        example.features[:] = _features_at(recording, source + looseness)
    if rng.random() < MASH_UP_SHARE:
        in_step = (_in_step(recording, source, other, rng) for other in others)
        if (layer := next((found for found in in_step if found is not None), None)) is not None:
            _lay_over(example, layer, rng)
    _recolour(example.features, others[0], rng)
    return example


def _replayed(beats: np.ndarray, source: np.ndarray, speed: float, swing: float) -> np.ndarray:
    """`source`, bent within each beat: swung, and at full speed on each sixteenth's attack."""
    counts = np.arange(len(beats))
    whole, part = np.divmod(np.interp(source, beats, counts), 1)
    part = np.interp(part, (0, swing, 1), (0, 0.5, 1))
    part += np.clip(1 / speed - 1, 0, 0.8) * np.sin(8 * np.pi * part) / (8 * np.pi)
    inside = (source > beats[0]) & (source < beats[-1])
    return np.where(inside, np.interp(whole + part, counts, beats), source)


def _in_step(
    recording: Recording, source: np.ndarray, other: Recording, rng: np.random.Generator
) -> np.ndarray | None:
    """Features of `other`, stretched so that its beats and bars fall on the crop's, if they can."""
    bars = recording.bars[(recording.bars >= source[0]) & (recording.bars <= source[-1])]
    if len(bars) < 2 or len(other.bars) < 2 * len(bars):
        return None
    first = rng.integers(len(other.bars) - len(bars))
    counts, other_counts = np.arange(len(recording.beats)), np.arange(len(other.beats))
    shifts = np.interp(other.bars[first : first + len(bars)], other.beats, other_counts)
    shifts -= np.interp(bars, recording.beats, counts)
    place = np.interp(source, recording.beats, counts, left=np.nan, right=np.nan) + shifts[0]
    other_source = np.interp(place, other_counts, other.beats, left=np.nan, right=np.nan)
    speed = np.nanmean(np.diff(other_source)) if np.ptp(shifts) < 0.01 else 0
    return _features_at(other, np.nan_to_num(other_source, nan=-9)) if 0.7 < speed < 1.25 else None


def _lay_over(example: Example, layer: np.ndarray, rng: np.random.Generator) -> None:
    """A mash-up: a new song with the same beats, each source stronger in some registers."""
    share = 1 / (1 + np.exp(1.5 * _smooth_noise(MEL_BANDS, 5, rng) + 0.7))
    mel, change = example.features[:, :MEL_BANDS], example.features[:, MEL_BANDS:]
    power = np.expm1(mel) ** 2 * (1 - share) + np.expm1(layer[:, :MEL_BANDS]) ** 2 * share
    mel[:] = np.log1p(np.sqrt(power))
    change += (layer[:, MEL_BANDS:] - change) * share[:30].mean()
    example.known[2:EVENTS] *= 0.3  # the notes were set to one of the two


def _recolour(features: np.ndarray, other: Recording, rng: np.random.Generator) -> None:
    """Make the crop sound like another mix of the same music."""
    bands = np.arange(MEL_BANDS) * np.exp(rng.normal(0, 0.1)) + rng.normal(0, 0.7)
    weights = np.maximum(
        1 - abs(np.clip(bands, 0, MEL_BANDS - 1) - np.arange(MEL_BANDS)[:, None]), 0
    )
    power = np.expm1(features[:, :MEL_BANDS] @ weights.astype(np.float32)) ** 2
    if rng.random() < 0.3:  # a reverberant room
        tail, decay = power * rng.uniform(0.03, 0.4), rng.uniform(0.6, 0.93)
        for lag in (1, 2, 4, 8, 16):
            tail[lag:] += tail[:-lag] * decay**lag
        power[1:] += tail[:-1]
    if rng.random() < 0.35:  # another song, too slow to have a pulse, stands in for a singer
        at = rng.uniform(0, len(other.features)) + np.arange(len(power)) * rng.uniform(0.15, 0.4)
        voice = other.features[at.astype(int) % len(other.features), :MEL_BANDS]
        colour = np.exp(_smooth_noise(MEL_BANDS, 6, rng) + rng.uniform(-4, -1))
        power += np.expm1(voice.astype(np.float32)) ** 2 * colour
    gain = _smooth_noise(MEL_BANDS, 7, rng) * rng.uniform(0.1, 0.8) + rng.normal(0, 0.35)
    if rng.random() < 0.15:  # a low sample rate, or an old recording
        gain[rng.integers(50, MEL_BANDS) :] -= 4
    if rng.random() < 0.2:  # a part drops out, often the bass
        start = rng.integers(-10, MEL_BANDS - 10)
        gain[max(start, 0) : start + rng.integers(11, 22)] -= 3
    features[:, :MEL_BANDS] = np.log1p(np.sqrt(power) * np.exp(gain))
    change = features[:, MEL_BANDS:]
    change *= np.exp(rng.normal(0, 0.15))
    if rng.random() < 0.2:  # a break: the beat goes on unheard
        start = rng.integers(len(features))
        features[start : start + rng.integers(10, 70)] *= rng.uniform(0, 0.3)


def _smooth_noise(length: int, knots: int, rng: np.random.Generator) -> np.ndarray:
    curve = np.interp(np.linspace(0, knots - 1, length), np.arange(knots), rng.normal(size=knots))
    return curve.astype(np.float32)
