"""Songs to compose on, and ways of reading what comes out."""

from collections import defaultdict
from functools import cache

import numpy as np
from msgspec.structs import replace

from chartkit.analysis.grid import Grid, Likelihoods
from chartkit.analysis.onsets import attack_envelope
from chartkit.analysis.song import Analysis
from chartkit.analysis.spectra import MEL_FPS, compute_spectra
from chartkit.chart import AudioRef
from chartkit.lint import check
from chartkit.timing import TempoMap
from tests.synth import Sound, mix

STEADY = TempoMap.steady(120, 2.0)
FORM = "VCVC"  # of eight bars each, from bar 1
VERSE_TUNE = ((0, 69, 3), (3, 67, 1), (4, 64, 2), (6, 67, 2))  # beat, MIDI note, beats long
CHORUS_TUNE = tuple(
    (at / 2, 72 + step, 0.45) for at, step in enumerate((0, 2, 4, 7, 12, 7, 4, 2) * 2)
)


def _two_bars(part, first_beat):
    def sound(beat, voice, gain, pitch=0, beats=0.4):
        return Sound(STEADY.seconds(first_beat + beat), voice, gain, pitch, beats / 2)

    is_chorus = part == "C"
    for beat in range(8):
        yield sound(beat, "snare" if beat % 2 else "kick", 0.8 if is_chorus else 0.4)
        for offset in (0.25, 0.5, 0.75) if is_chorus else (0.5,):
            yield sound(beat + offset, "hat", 0.25 if is_chorus else 0.1)
    for bar, root in enumerate((41, 43) if is_chorus else (45, 36)):
        yield sound(4 * bar, "bass", 0.15, root, 3.8)
    for beat, pitch, beats in CHORUS_TUNE if is_chorus else VERSE_TUNE:
        yield sound(beat, "melody", 0.3, pitch, 0.95 * beats)


@cache
def pop_samples():
    """A quiet verse of long notes and a busy chorus, twice over, in C major: 68 s."""
    pairs = [part for part in FORM for _ in range(4)]
    return mix([s for at, part in enumerate(pairs) for s in _two_bars(part, 8 * at)], 68)


def heard(samples, timing=STEADY, swing=0.5):
    """An analysis whose note likelihood is the attacks, stronger on the pulse at easier tiers.

    So these tests are of the composer, and do not move when the network is trained again.
    """
    spectra = compute_spectra(samples)
    attack = np.clip(attack_envelope(spectra.mel), 0, 1) ** 0.5
    pulses = np.multiply(timing.seconds_of(timing.pulses(0, spectra.duration_s)), MEL_FPS)
    on_pulse = abs(np.arange(len(attack))[:, None] - pulses).min(axis=1) < 2
    notes = np.array([attack * np.where(on_pulse, 0.8, off) for off in (0.1, 0.25, 0.4, 0.5, 0.6)])
    return Analysis.of(spectra, Likelihoods(attack, attack, notes, attack), Grid(timing, swing))


@cache
def pop_song():
    return heard(pop_samples())


def findings(chart_set, duration_s):
    return check(replace(chart_set, title="Test", audio=AudioRef("x.ogg", None, duration_s)))


def rows(chart, start_beat=-np.inf, end_beat=np.inf):
    """The quadrants on each beat that has any."""
    found = defaultdict(list)
    for tone in chart.tones:
        if start_beat <= tone.beat < end_beat:
            found[tone.beat].append(tone.quadrant)
    return dict(found)


def needs_double_step(chart):
    """Whether no way of taking turns keeps the left foot off Right, and the right off Left."""
    feet, last = {0, 1}, None
    for lanes in rows(chart).values():
        if len(lanes) > 1:
            feet, last = {0, 1}, None
            continue
        feet = feet if lanes == last else {1 - foot for foot in feet}
        feet -= {0: {1}, 3: {0}}.get(lanes[0], set())
        last = lanes
        if not feet:
            return True
    return False
