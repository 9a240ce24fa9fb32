from collections import Counter
from fractions import Fraction
from functools import cache
from itertools import pairwise

import numpy as np
import pytest

from chartkit.compose.composer import compose
from chartkit.compose.moves import is_danceable
from chartkit.compose.settings import Settings
from chartkit.errors import ChartkitError
from chartkit.stats import figures, level, rows_of
from chartkit.timing import ZERO, Metre, Tempo, TempoMap
from tests.compose.songs import STEADY, VERSE_TUNE, heard, needs_double_step, pop_song, rows
from tests.synth import BAND, Sound, mix, song

VERSES, CHORUSES = (0, 64), (32, 96)  # their first beats


@cache
def charts(**options):
    return {chart.tier: chart for chart in compose(pop_song(), Settings(**options)).charts}


def section(chart, start):
    return {beat - start: lanes for beat, lanes in rows(chart, start, start + 32).items()}


def test_a_seed_gives_one_chart_and_another_seed_another():
    assert compose(pop_song()) == compose(pop_song())
    for tier, chart in charts().items():
        assert charts(seed=1)[tier].tones != chart.tones


def test_a_difficulty_is_the_same_alone():
    assert charts(tiers=("hard",)) == {"hard": charts()["hard"]}


def test_levels_rise_and_are_the_strain_models():
    levels = [chart.level for chart in charts().values()]
    assert levels == sorted(set(levels)) == [level(chart, STEADY) for chart in charts().values()]


@pytest.mark.parametrize("tier", ["medium", "hard", "expert"])
def test_the_chorus_is_denser_and_comes_back_the_same_or_mirrored(tier):
    chart = charts()[tier]
    first, second = (section(chart, start) for start in CHORUSES)
    assert len(first) > 1.2 * len(section(chart, VERSES[0]))
    mirrored = {beat: sorted(3 - lane for lane in lanes) for beat, lanes in first.items()}
    alike = (sum(second.get(b) == lanes for b, lanes in m.items()) for m in (first, mirrored))
    assert max(alike) >= 0.8 * len(first)


def test_easy_charts_keep_to_the_pulse_and_rest():
    for tier, least in (("beginner", 0.9), ("easy", 0.7)):
        beats = list(rows(charts()[tier]))
        assert np.mean([beat.denominator == 1 for beat in beats]) >= least
        assert max(b - a for a, b in pairwise(beats)) >= 2


def test_holds_are_on_the_long_notes():
    long_notes = {beat: beats for beat, _, beats in VERSE_TUNE}
    holds = [tone for tone in charts()["medium"].tones if tone.hold_beats]
    assert len(holds) >= 8
    on_long = [
        t for t in holds if t.beat % 64 < 32 and t.hold_beats <= long_notes.get(t.beat % 8, 0)
    ]
    assert len(on_long) >= 0.8 * len(holds)


def test_chords_are_on_accents():
    chords = [beat for beat, lanes in rows(charts()["hard"]).items() if len(lanes) > 1]
    assert len(chords) >= 8
    assert np.mean([beat.denominator == 1 for beat in chords]) >= 0.8


def test_hands_alternate_in_fast_runs():
    singles = [(b, lanes[0]) for b, lanes in rows(charts()["hard"]).items() if len(lanes) == 1]
    turns = [(p < 2) != (q < 2) for (a, p), (b, q) in pairwise(singles) if b - a <= Fraction(1, 4)]
    assert len(turns) > 50
    assert np.mean(turns) >= 0.9


def test_the_pattern_moves_with_the_melody_and_takes_its_hues():
    tune = [(0, 2, 4, 7, 5, 4, 2, -1)[at % 8] + 72 for at in range(64)]
    sounds = [Sound(STEADY.seconds(at), "melody", 1, pitch, 0.3) for at, pitch in enumerate(tune)]
    made = compose(heard(mix(sounds, 35)), Settings(chords=False))
    tones = [tone for tone in made.charts[-1].tones if tone.beat.denominator == 1]
    assert [tone.pitch for tone in tones] == [pitch % 12 for pitch in tune]
    agree = [
        (b.quadrant - a.quadrant) * (high - low) > 0
        for (a, b), (low, high) in zip(pairwise(tones), pairwise(tune), strict=True)
    ]
    assert np.mean(agree) >= 0.6  # chance gives 3 in 8, and four lanes allow 6


def test_x2_windows_are_phrases_of_the_chorus_on_busy_quadrants():
    for chart in charts().values():
        assert 1 / 6 <= figures(chart, STEADY).x2_coverage <= 0.26
        for window in chart.x2:
            assert window.start_beat % 64 >= 32
            assert window.start_beat % 8 == window.end_beat % 8 == 0
            lanes = Counter(
                t.quadrant for t in chart.tones if window.start_beat <= t.beat < window.end_beat
            )
            assert lanes[window.quadrant] >= lanes.total() // 4
        assert len({window.quadrant for window in chart.x2}) > 1


def test_density_scales_one_difficulty():
    def count(density):
        made = compose(pop_song(), Settings(density=density))
        return np.array([len(rows(chart)) for chart in made.charts])

    usual = count(1.0)
    assert count({"expert": 1.15})[-1] > usual[-1]
    assert count({"beginner": 0.6}) / usual == pytest.approx([0.6, 1, 1, 1, 1], abs=0.25)
    assert count(0.7) / usual == pytest.approx([0.7] * 5, abs=0.12)


def test_only_pad_charts_are_for_two_feet():
    for style, for_feet in (("pad", True), ("keys", False)):
        chart = charts(style=style)["medium"]
        assert needs_double_step(chart) != for_feet
        assert is_danceable([row.lanes for row in rows_of(chart, STEADY)]) == for_feet


def test_each_passage_is_straight_or_in_threes():
    sounds = [
        Sound(STEADY.seconds(beat + Fraction(part, parts)), "snare" if part else "kick", 0.8)
        for beat in range(64)
        for parts in [3 if 16 <= beat < 48 else 2]
        for part in range(parts)
    ]
    beats = rows(compose(heard(mix(sounds, 35))).charts[-1])
    assert {beat.denominator for beat in beats if 16 <= beat < 48} == {1, 3}
    assert {beat.denominator for beat in beats if not 16 <= beat < 48} == {1, 2}


@pytest.mark.parametrize(
    ("metre", "swing"), [((4, 4), 2 / 3), ((4, 4), 0.6), ((6, 8), 0.5), ((3, 4), 0.5)]
)
def test_notes_lie_on_sounds_in_any_feel(metre, swing):
    timing = TempoMap(0.5, (Tempo(ZERO, 110),), (Metre(ZERO, *metre),))
    played = song(timing, parts=BAND, swing=swing)
    made = compose(heard(played.samples, timing, swing))
    times_s = np.array(timing.seconds_of(rows(made.charts[-1])))
    sounds_s = np.unique([round(sound.time_s, 4) for sound in played.sounds])
    assert len(times_s) > 0.7 * len(sounds_s)
    assert abs(times_s[:, None] - sounds_s).min(axis=1).max() < 0.02


@pytest.mark.parametrize(
    "options",
    [{"tiers": ()}, {"tiers": ("insane",)}, {"style": "bongo"}, {"density": float("nan")}],
)
def test_settings_refuse_nonsense(options):
    with pytest.raises(ChartkitError):
        Settings(**options)
