from fractions import Fraction

import pytest
from hypothesis import given, settings
from msgspec.structs import replace

from chartkit import exports, formats
from chartkit.chart import Chart, Tone
from chartkit.timing import ZERO, TempoMap
from tests.formats.songs import (
    GAMES,
    READ_BACK,
    assert_same_notes,
    export,
    read_back,
    song,
    songs,
    timed,
    tones,
)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("trips")


@settings(max_examples=25)
@given(songs())
def test_notes_keep_their_times_and_beats(folder, original):
    for format in READ_BACK:
        reading = read_back(export(original, format, folder))
        assert reading.faults == ()
        back = formats.usable(reading)
        back = replace(back, charts=tuple(sorted(back.charts, key=lambda chart: chart.name)))
        for index, chart in enumerate(original.charts):
            assert_same_notes(timed(back, index), timed(original, index), 0.0002)
            # The bar that is counted as the first may differ.
            shift = back.charts[index].tones[0].beat - chart.tones[0].beat
            assert [(t.beat - shift, t.hold_beats) for t in back.charts[index].tones] == [
                (t.beat, t.hold_beats) for t in chart.tones
            ], format


@settings(max_examples=25)
@given(songs(gimmicks=True))
def test_notes_keep_their_times_through_stops_delays_and_warps(folder, original):
    for format in READ_BACK:
        exported = export(original, format, folder)
        back = formats.usable(read_back(exported))
        back = replace(back, charts=tuple(sorted(back.charts, key=lambda chart: chart.name)))
        # An .sm has no warps, and the map that stands in for them can leave a note between rows.
        within_s = 0.021 if format == "sm" and original.timing.warps else 0.0015
        for index in range(2):
            assert_same_notes(timed(back, index), timed(original, index), within_s)


@pytest.mark.parametrize("format", READ_BACK)
def test_no_drift_over_an_hour(tmp_path, format):
    chart = Chart("hard", "hard", tones(40, Fraction(150), ZERO), level=1)
    original = replace(song(timing=TempoMap.steady(100.00049, 0.3)), charts=(chart,))
    back = formats.usable(read_back(export(original, format, tmp_path)))
    assert_same_notes(timed(back), timed(original), 0.0003)


@pytest.mark.parametrize("format", READ_BACK)
def test_a_charts_own_timing_holds(tmp_path, format):
    original = song(24, TempoMap.steady(120, 1))
    own = replace(original.charts[1], timing=TempoMap.steady(157, 1.31))
    original = replace(original, charts=(original.charts[0], own))
    exported = export(original, format, tmp_path)
    back = formats.usable(read_back(exported))
    assert_same_notes(timed(back, 1), timed(original, 1), 0.0053 if format == "sm" else 0.001)
    assert ("by up to 5." in exported.loss_line) == (format == "sm")


@pytest.mark.parametrize("offset_s", [0, 0.004, 0.2, -0.3])
@pytest.mark.parametrize("format", ["midi", "clonehero", "fnf"])
def test_a_song_that_starts_at_once(tmp_path, format, offset_s):
    chart = Chart(
        "hard", "hard", tones(20, start=Fraction(2, 3) if offset_s < 0 else ZERO), level=1
    )
    original = replace(song(timing=TempoMap.steady(120, offset_s)), charts=(chart,))
    back = formats.usable(read_back(export(original, format, tmp_path)))
    assert_same_notes(timed(back), timed(original))


@pytest.mark.parametrize("format", READ_BACK)
@pytest.mark.parametrize(
    "title",
    ['a; b: c // d "e" \\', "one\n#NOTES:two\r\n[HitObjects]", "満潮の歌", "CON", "null", "../x"],
)
def test_a_title_stays_text(tmp_path, format, title):
    exported = exports.export(song(8, title=title, artist=title), format, tmp_path)
    back = read_back(exported).chart_set
    assert back.title.split() == back.artist.split() == title.split()
    assert len(back.charts[0].tones) == 8
    for path in tmp_path.rglob("*"):
        assert not set(path.name) & set('<>:"\\|?*\r\n')
        assert path.name.partition(".")[0].upper() not in ("CON", "")


@pytest.mark.parametrize("format", GAMES)
def test_a_package_holds_audio_metadata_and_preview(tmp_path, format, audio):
    exported = export(song(8, audio=audio), format, tmp_path)
    back = read_back(exported).chart_set
    assert (back.title, back.artist, back.credit, back.preview_s) == ("Tide", "Ann", "Bo", 2.5)
    assert back.audio.path.startswith(tmp_path.as_posix())
    with formats.audio_of(back.audio) as packed, formats.audio_of(audio) as source:
        assert packed.read_bytes() == source.read_bytes()
    assert "audio" not in exported.loss_line


@pytest.mark.parametrize("format", ["engine", "midi", "osu", "clonehero"])
def test_x2_windows_come_back(tmp_path, format):
    original = song()
    exported = export(original, format, tmp_path)
    reading = read_back(exported)
    assert formats.FORMATS[reading.format].has_x2

    def spans_s(chart_set):
        windows = chart_set.charts[0].x2
        return chart_set.timing.seconds_of(b for w in windows for b in (w.start_beat, w.end_beat))

    assert spans_s(reading.chart_set) == pytest.approx(spans_s(original), abs=0.0002)
    keeps_quadrant = reading.chart_set.charts[0].x2[0].quadrant == 2
    assert keeps_quadrant != ("quadrants of X2" in exported.loss_line)


@pytest.mark.parametrize("format", GAMES)
def test_losses_are_reported(tmp_path, format):
    faulty = (Tone(ZERO, 0, Fraction(2)), Tone(Fraction(1), 0), Tone(Fraction(1), 0, pitch=3))
    chart = replace(song().charts[0], tones=faulty)
    exported = export(replace(song(), charts=(chart, Chart("void", "hard"))), format, tmp_path)
    for phrase in (
        "pitches",
        "the key",
        "X2 window",
        "1 duplicate",
        "1 hold end",
        "'void'",
        "audio",
    ):
        assert phrase in exported.loss_line
    held, tap = read_back(exported).chart_set.charts[0].tones
    assert 0 < held.hold_beats < tap.beat - held.beat
