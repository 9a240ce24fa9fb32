import re
from fractions import Fraction

import pytest
from hypothesis import given
from hypothesis import strategies as st

from chartkit.chart import Section, X2Window
from chartkit.preview.timeline import timeline
from chartkit.preview.view import WHOLE, part_between
from chartkit.timing import ZERO, Metre, Pause, Tempo, TempoMap
from tests.preview.charts import song_of, tone


def shown(song, part=WHOLE, **options):
    return timeline(song, song.charts, part, **options)


def lane(text, quadrant):
    return "".join(re.findall(rf"(?m)^{quadrant} [BT][LR] (.*)", text))


def test_tones_holds_and_windows_are_drawn_on_their_lanes():
    song = song_of(
        tone(0),
        tone(1.5, 1),
        tone(3, 2, hold=2),
        tone(6, 3),
        x2=[X2Window(Fraction(4), Fraction(7), 3)],
    )
    assert (
        "     1 0:01.0         2 0:03.0\n"
        "0 BL |o   .   .   .   |.   .   .   .   |\n"
        "1 TL |.   . o .   .   |.   .   .   .   |\n"
        "2 TR |.   .   .   O===|====.   .   .   |\n"
        "3 BR |.   .   .   .   |X2~~~~~~o~~~.   |\n"
    ) in shown(song)


def test_a_window_with_no_quadrant_marks_all_four():
    text = shown(song_of(tone(3), x2=[X2Window(ZERO, Fraction(2))]))
    assert all(lane(text, quadrant).startswith("|X2~~~~~~.") for quadrant in range(4))


def test_triplets_are_evenly_spaced():
    text = shown(song_of(*(tone(Fraction(n, 3)) for n in range(4))))
    assert lane(text, 0).startswith("|o o o o     .")


def test_a_pickup_is_bar_0_and_six_eight_has_two_pulses():
    timing = TempoMap(2.0, (Tempo(ZERO, 90),), (Metre(ZERO, 6, 8),))
    text = shown(song_of(tone(-0.5), tone(0, 1), timing=timing))
    assert "0 0:00.0     1 0:02.0" in text
    assert lane(text, 0) == "|.     .   o |.     .     |"


def test_sections_and_timing_changes_are_marked_and_move_the_clock():
    timing = TempoMap(
        0, (Tempo(ZERO, 120), Tempo(Fraction(4), 60)), stops=(Pause(Fraction(10), 1.0),)
    )
    text = shown(song_of(tone(12), timing=timing, sections=(Section(Fraction(4), "chorus"),)))
    assert re.search(r"60 BPM \[chorus\] +stop\n.*3 0:06.0 +4 0:11.0", text)


@pytest.mark.parametrize(("start", "end"), [("bar3", "bar4"), ("5", "9"), ("0:05.5", "0:08")])
def test_a_part_shows_its_bars_under_the_whole_songs_overview(start, end):
    song = song_of(*(tone(beat) for beat in range(40)))
    text = shown(song, part_between(start, end, song.timing))
    assert re.findall(r"(\d+) 0:\d\d\.\d", text) == ["3", "4"]
    assert re.search(r"0:00 .* 0:15.*\n +\^+\n", text)


def test_the_overview_is_darkest_where_the_chart_is_densest():
    beats = [*range(0, 32, 4), *(Fraction(n, 4) for n in range(256, 384))]
    strip = re.search(r"> medium \[(.*)\]", shown(song_of(*map(tone, beats))))[1]
    third = len(strip) // 3
    assert set(strip[2 : third - 2]) <= set(" .:")
    assert strip[third + 3 : 2 * third - 3].isspace()
    assert set(strip[2 * third + 4 : -2]) <= set("%@")


def test_a_long_rest_takes_one_line():
    text = shown(song_of(tone(0, hold=900_000), tone(900_004), timing=TempoMap.steady(9000)))
    assert "(no new notes in bars 2 to 224999)" in text
    assert len(text.splitlines()) < 30


def test_names_stay_text_and_a_pipe_gets_ascii():
    song = song_of(tone(0), title="Café \x1b[2J 波", sections=(Section(ZERO, "\x07é"),))
    assert shown(song).isascii()
    assert shown(song).startswith("Cafe \\x1b[2J ?\n")
    assert shown(song, ascii_only=False).startswith("Café \\x1b[2J 波\n")


def test_wide_glyphs_count_as_two_columns():
    text = shown(song_of(tone(0), title="波" * 40), width=31, ascii_only=False)
    assert text.splitlines()[0] == "波" * 15


def test_colour_adds_only_escapes_and_follows_the_pitch():
    song = song_of(tone(0, pitch=0), tone(1, pitch=6), tone(2, pitch=0))
    coloured = shown(song, colour=True)
    plain = re.sub(r"\x1b\[[\d;]*m", "", coloured)
    assert [line.rstrip() for line in plain.splitlines()] == shown(song).splitlines()
    first, second, third = re.findall(r"\[([\d;]+)mo\x1b", coloured)
    assert first == third != second


@given(
    st.sets(st.tuples(st.fractions(-8, 90, max_denominator=48), st.integers(0, 3)), max_size=40),
    st.sampled_from([(4, 4), (3, 4), (7, 8), (1, 16), (255, 1)]),
    st.integers(24, 160),
)
def test_every_tone_is_drawn_within_the_width(places, metre, width):
    timing = TempoMap(5.0, (Tempo(ZERO, 140),), (Metre(ZERO, *metre),))
    text = shown(song_of(*(tone(*place) for place in sorted(places)), timing=timing), width=width)
    assert max(map(len, text.splitlines())) <= width
    for quadrant in range(4):
        count, drawn = sum(q == quadrant for _, q in places), lane(text, quadrant)
        assert drawn.count("o") + 2 * drawn.count("*") <= count
        assert "*" in drawn or drawn.count("o") == count
