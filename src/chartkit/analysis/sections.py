"""A song's form: where its sections start, which repeat which, and how intense each is."""

from collections import Counter
from itertools import pairwise
from string import ascii_uppercase
from typing import NamedTuple

import numpy as np

from chartkit.analysis.attacks import Doubles
from chartkit.analysis.barlines import Bars
from chartkit.analysis.onsets import busyness
from chartkit.analysis.pitch import Partials
from chartkit.analysis.spectra import MEL_BANDS, MEL_FPS, PITCH_FPS, Floats, Spectra
from chartkit.chart import Section

_TIMBRE_BANDS = 16
_FORCE_SHARE = 0.25
_MAX_BARS = 32
_HUSH = 0.1
_TYPICAL_S = 15.0
# Costs are in units of one bar's mean squared distance from the song's mean sound.
_SECTION_COST = 1.1
_ODD_LENGTH_COST = 0.7
_SAME_SECTION = 0.45  # where two bars at random are 1 apart
_REMEMBERED_BARS = 512  # how far back a repeat is sought, to keep the work linear


class Passage(NamedTuple):
    """A section, by the indices of its bars."""

    start: int
    end: int
    kind: int  # shared by the sections that repeat one another
    intensity: float  # 0 to 1
    repeats: int | None  # the first bar of the earlier stretch that it repeats


class Form(NamedTuple):
    passages: list[Passage]
    sound: Floats  # (bars, features): two bars at random are a squared distance of 1 apart
    energy: Doubles  # (bars,) of its onsets, where 1 is much for this song
    intensity: Doubles  # (bars,) 0 to 1


def find_form(spectra: Spectra, attack: Floats, partials: Partials, bars: Bars) -> Form:
    pool = np.repeat(np.eye(_TIMBRE_BANDS, dtype=np.float32), MEL_BANDS // _TIMBRE_BANDS, axis=0)
    timbre = _standard(bars.means(spectra.mel @ pool, MEL_FPS))
    rhythm = _standard(bars.means(attack, MEL_FPS, parts=8))
    chroma = bars.means(partials.chroma, PITCH_FPS, parts=2)
    harmony = _standard(chroma / (np.linalg.norm(chroma, axis=1, keepdims=True) + 0.1))
    sound = np.hstack([0.4**0.5 * timbre, 0.2**0.5 * rhythm, 0.4**0.5 * harmony]) / np.float32(
        2**0.5
    )

    force, activity, fullness = (
        _of_top(bars.means(frames, MEL_FPS)[:, 0].astype(np.float64))
        for frames in (attack, busyness(spectra.mel), spectra.mel @ np.ones(MEL_BANDS, np.float32))
    )
    energy = _FORCE_SHARE * force + (1 - _FORCE_SHARE) * activity
    intensity = np.minimum(0.6 * fullness + 0.4 * force, 1)

    bar_s = max(float(np.median(np.diff(bars.lines_s))), 0.1)
    edges = _edges(np.hstack([0.8**0.5 * timbre, 0.2**0.5 * rhythm]), bar_s)
    return Form(_matched(edges, sound, intensity), sound, energy, intensity)


def sections_of(form: Form, bars: Bars) -> tuple[Section, ...]:
    """Lettered in order, each from a bar line in the audio. A pickup or a last ring is none."""
    first = int(bars.lines_s[0] < -1e-6)
    passages = [passage for passage in form.passages if passage.end > first]
    for edge in (0, -1):
        if len(passages) > 1:
            start, end, _, intensity, _ = passages[edge]
            if end - max(start, first) == 1 or intensity < _HUSH:
                del passages[edge]
    order = {kind: at for at, kind in enumerate(dict.fromkeys(p.kind for p in passages))}
    return tuple(
        Section(bars.lines[max(p.start, first)], _label(order[p.kind]), p.intensity)
        for p in passages
    )


def _standard(features: Floats) -> Floats:
    """Centred, with a mean squared length of about 1, unless the bars hardly differ."""
    centred = features - features.mean(axis=0)
    lengths = (centred**2).sum(axis=1)
    # Silence at the ends lies far from all else, and would make the rest seem alike.
    spread = float(np.minimum(lengths, np.percentile(lengths, 90)).mean())
    least = 0.003 * float((features**2).sum(axis=1).mean()) + 1e-9
    scaled: Floats = centred / max(spread, least) ** 0.5
    return scaled


def _of_top(values: Doubles) -> Doubles:
    return values / max(float(np.percentile(values, 95)), 1e-9)


def _edges(features: Floats, bar_s: float) -> list[int]:
    """The cheapest cut into sections: each steady in sound, and of a usual length if it can be."""
    total = len(features)
    sums = np.cumsum(np.vstack([np.zeros_like(features[:1]), features]), axis=0, dtype=np.float64)
    lengths = np.arange(1, min(_MAX_BARS, total) + 1)
    # The squared distances within a section are a constant less this gain.
    gains = np.zeros((total + 1, len(lengths)))
    for length in lengths:
        gains[length:, length - 1] = ((sums[length:] - sums[:-length]) ** 2).sum(axis=1) / length
    oddness = np.select([lengths % 8 == 0, lengths % 4 == 0, lengths % 2 == 0], [0, 0.3, 1], 1.5)
    size = _SECTION_COST * (1 + 0.5 * np.log2(lengths * bar_s / _TYPICAL_S) ** 2)
    costs = size + _ODD_LENGTH_COST * oddness - gains
    # A song may start and end anywhere in a phrase.
    costs[lengths, lengths - 1] -= _ODD_LENGTH_COST * oddness
    costs[total] = size - gains[total]

    best, came_from = np.zeros(total + 1), [0] * (total + 1)
    for end in range(1, total + 1):
        reach = min(end, len(lengths))
        totals = best[end - reach : end][::-1] + costs[end, :reach]
        choice = int(totals.argmin())
        best[end], came_from[end] = totals[choice], end - choice - 1
    edges = [total]
    while edges[-1]:
        edges.append(came_from[edges[-1]])
    return edges[::-1]


def _matched(edges: list[int], sound: Floats, intensity: Doubles) -> list[Passage]:
    passages: list[Passage] = []
    kinds: list[int] = []  # of each bar so far
    for start, end in pairwise(edges):
        repeats, distance = _likest(sound, start, end)
        is_repeat = distance < _SAME_SECTION
        kind = (
            Counter(kinds[repeats : repeats + end - start]).most_common()[0][0]
            if is_repeat
            else start
        )
        kinds += [kind] * (end - start)
        level = round(float(intensity[start:end].mean()), 2)
        passages.append(Passage(start, end, kind, level, repeats if is_repeat else None))
    return passages


def _likest(sound: Floats, start: int, end: int) -> tuple[int, float]:
    """The first bar of the earlier stretch that is most like these bars, and its distance.

    The stretch may run on into them, as when a chorus is played twice over the second time.
    """
    first, length = max(start - _REMEMBERED_BARS, 0), end - start
    starts = np.arange(start - first - (length + 1) // 2 + 1)
    if not len(starts):
        return 0, np.inf
    known, new = sound[first:end], sound[start:end]
    apart = (known**2).sum(axis=1)[:, None] + (new**2).sum(axis=1) - 2 * known @ new.T
    distances = apart[starts[:, None] + np.arange(length), np.arange(length)].mean(axis=1)
    return first + int(distances.argmin()), float(distances.min())


def _label(index: int) -> str:
    """A to Z, then A2 to Z2, and so on."""
    lap, letter = divmod(index, len(ascii_uppercase))
    return ascii_uppercase[letter] + (str(lap + 1) if lap else "")
