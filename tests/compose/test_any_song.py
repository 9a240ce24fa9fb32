"""What must hold for every song, tempo map and option."""

from fractions import Fraction
from functools import cache
from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec.structs import replace

from chartkit.analysis import network
from chartkit.analysis.grid import Grid
from chartkit.analysis.song import Analysis, analyze
from chartkit.analysis.spectra import MEL_FPS, RATE_HZ, compute_spectra
from chartkit.compose.composer import compose
from chartkit.compose.redo import Neighbours, Part, redone
from chartkit.compose.scores import Sheet
from chartkit.compose.settings import MAX_DENSITY, MIN_DENSITY, STYLES, Settings
from chartkit.difficulty import MAX_LOUD_REST_S, SILENCE_DB, TIERS
from chartkit.errors import ChartkitError
from chartkit.sync.sound import loud_frames
from chartkit.timing import ZERO, Metre, Pause, Tempo, TempoMap, Warp
from tests.compose.songs import findings, needs_double_step, pop_samples, rows
from tests.synth import BAND, Sound, mix, song

SOUNDS = {
    "pop": lambda: pop_samples()[: 40 * RATE_HZ],
    "five seconds": lambda: song(duration_s=5, parts=BAND).samples,
    "with a break": lambda: song(duration_s=36, parts=BAND, rests_s=[(9, 21)], tail_s=4).samples,
    "fast drums": lambda: song(TempoMap.steady(290), 15).samples,
    "drone": lambda: mix([Sound(0, "chords", 1, 57, 35)], 35),
    "noise": lambda: np.random.default_rng(0).normal(0, 0.1, 33 * RATE_HZ).astype(np.float32),
}


@cache
def heard(name):
    spectra = compute_spectra(SOUNDS[name]())
    return spectra, network.likelihoods(spectra)


@st.composite
def tempo_maps(draw):
    bpms = st.floats(20, 600) | st.integers(60, 240)
    beats = st.lists(
        st.integers(1, 400).map(lambda n: Fraction(n, 4)), unique=True, max_size=2
    ).map(sorted)
    metres = st.tuples(st.integers(1, 24), st.sampled_from([2, 4, 8])) | st.just((4, 4))
    return TempoMap(
        draw(st.floats(-3, 3)),
        tuple(Tempo(beat, draw(bpms)) for beat in [ZERO, *draw(beats)]),
        tuple(Metre(beat, *draw(metres)) for beat in [ZERO, *draw(beats)]),
        stops=tuple(Pause(beat, 0.3) for beat in draw(beats)),
        warps=tuple(Warp(beat, Fraction(1)) for beat in draw(beats)[:1]),
    )


@st.composite
def analyses(draw):
    grid = Grid(draw(tempo_maps()), draw(st.sampled_from([0.5, 0.5, 0.58, 2 / 3])))
    return Analysis.of(*heard(draw(st.sampled_from(list(SOUNDS)))), grid)


densities = st.floats(MIN_DENSITY, MAX_DENSITY)
options = st.builds(
    Settings,
    seed=st.integers(),
    style=st.sampled_from(STYLES),
    density=st.just(1.0) | densities | st.dictionaries(st.sampled_from(TIERS), densities),
    holds=st.booleans(),
    chords=st.booleans(),
)


@given(analyses(), options)
def test_charts_are_clean_nested_and_for_two_hands(analysis, chosen):
    made = compose(analysis, chosen)
    assert findings(made, analysis.duration_s) == []
    for easier, harder in pairwise(made.charts):
        assert set(rows(easier)) < set(rows(harder))
        assert [w.start_beat for w in easier.x2] == [w.start_beat for w in harder.x2]
    for chart in made.charts:
        holds = [(t.beat, t.beat + t.hold_beats) for t in chart.tones if t.hold_beats]
        assert chosen.holds or not holds
        for beat, lanes in rows(chart).items():
            held = sum(start < beat <= end for start, end in holds)
            assert len(lanes) + held <= 2
            assert chosen.chords or len(lanes) == 1
        if chosen.style == "pad" and chart.tier in TIERS[:3]:
            assert not needs_double_step(chart)

    loud_s = np.cumsum(loud_frames(analysis.level_db)) / MEL_FPS
    easiest, hardest = (
        np.round(np.multiply(made.timing.seconds_of(rows(made.charts[at])), MEL_FPS)).astype(int)
        for at in (0, -1)
    )
    assert np.diff([0, *loud_s[easiest], loud_s[-1]]).max() <= MAX_LOUD_REST_S
    assert all(analysis.level_db[frame : frame + 3].max() >= SILENCE_DB for frame in hardest)


@settings(max_examples=25)
@given(analyses(), options, st.sampled_from(range(5)), st.integers(1, 12), st.integers(1, 6))
def test_a_redone_part_has_playable_seams(analysis, chosen, tier, bar, bars):
    made = compose(analysis, Settings(style=chosen.style))
    old, part = made.charts[tier], Part(*map(made.timing.bar_start, (bar, bar + bars)))
    new = redone(Sheet.of(analysis), old, part, Neighbours(), chosen)
    assert [t for t in new.tones if not part.holds(t)] == [
        t for t in old.tones if not part.holds(t)
    ]
    found = findings(replace(made, charts=(replace(new, x2=()),)), analysis.duration_s)
    assert [f for f in found if f.code[0] in "SP" and "balance" not in f.name] == []


def test_a_grid_with_nowhere_to_put_notes_is_an_error():
    with pytest.raises(ChartkitError, match="too few places"):
        compose(analyze(song(duration_s=6).samples, timing=TempoMap.steady(0.5)))
