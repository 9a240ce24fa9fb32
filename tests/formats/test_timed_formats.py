"""osu!mania, Quaver and Friday Night Funkin': the formats that give times in milliseconds."""

import json
from fractions import Fraction

import pytest

from chartkit import exports, formats
from chartkit.chart import X2Window
from tests.formats.samples import LEGACY, OSU, sample_file
from tests.formats.songs import (
    assert_same_notes,
    export,
    faults,
    refusal,
    rows,
    song,
    timed,
    written,
)


def test_osu_times_snap_to_their_beats_unless_they_are_off_the_grid(tmp_path):
    reading = formats.read(sample_file(tmp_path, "map.osu"))
    (chart,) = reading.chart_set.charts
    assert reading.chart_set.timing.offset_s == pytest.approx(1.0)
    assert rows(chart) == [(0, 0, 0), (1 / 3, 2, 0), (1, 1, 0.5), (2.074, 3, 0)]
    assert (chart.name, chart.x2) == ("Hard", (X2Window(Fraction(1), Fraction(2)),))
    assert reading.dropped == ("1 scroll effect",)
    assert reading.locate(("charts", 0, "tones", 2)).line == 22


def test_old_osu_files_play_later(tmp_path):
    assert formats.load(sample_file(tmp_path, "map.osu", "v14", "v4")).timing.offset_s == 1.024


def test_a_timing_point_off_the_grid_starts_a_new_one(tmp_path):
    points = "980,500\n1700,0.001,4,1,0,0,1,0\n1817,400,3"
    chart_set = formats.load(sample_file(tmp_path, "map.osu", "980,500,4,1,0,30,1,0", points))
    assert rows(chart_set.charts[0])[-1] == (1.75 + 0.5, 3, 0)
    assert chart_set.timing.seconds(2.25) == pytest.approx(2.037)
    assert chart_set.timing.metres[-1] == (1.75, 3, 4)


@pytest.mark.parametrize(
    ("name", "old", "new", "held"),
    [
        ("map.osu", "Size:4", "Size:7", "osu!mania 7K"),
        ("map.osu", "Mode: 3", "Mode: 1", "taiko"),
        ("map.qua", "Keys4", "2", "Keys7"),
    ],
)
def test_other_modes_say_what_they_hold(tmp_path, name, old, new, held):
    error = refusal(sample_file(tmp_path, name, old, new))
    assert isinstance(error, formats.NoChartFits)
    assert held in error.cause


@pytest.mark.parametrize(
    ("name", "old", "new", "fault"),
    [
        ("map.osu", "1146", "soon", ("malformed", 21)),
        ("map.osu", "1730:", "1000:", ("hold-without-end", 22)),
        ("map.osu", "1480,-100,4,1,0,30,0", "1480,0,4,1,0,30,1", ("tempo-map", 16)),
        ("map.qua", "Lane: 4", "Lane: 9", ("malformed", 13)),
        ("map.qua", "1667", "1500", ("hold-without-end", 10)),
        ("map.qua", "Bpm: 120", "Bpm: 0", ("tempo-map", 5)),
        ("tide-hard.json", "3000", '"x"', ("malformed", 6)),
    ],
)
def test_a_fault_gets_its_line(tmp_path, name, old, new, fault):
    assert faults(formats.read(sample_file(tmp_path, name, old, new))) == [fault]


def test_bad_syntax_gets_its_line(tmp_path):
    assert refusal(sample_file(tmp_path, "map.qua", "Tide", "Tide: a: b")).line == 3
    assert refusal(sample_file(tmp_path, "tide-chart.json", "1500", '"x"')).line == 5


def test_the_difficulties_of_a_folder_are_one_song(tmp_path):
    written(tmp_path / "a.osu", OSU.replace("980,500", "980,250"))
    written(tmp_path / "b.osu", OSU.replace("Hard", "Mika's Easy"))
    written(tmp_path / "c.osu", OSU.replace("Size:4", "Size:7"))
    written(tmp_path / "._a.osu", "debris")
    reading = formats.read(tmp_path)
    easy, hard = reading.chart_set.charts
    assert (easy.tier, easy.timing, hard.timing.tempos[0].bpm) == ("easy", None, 240)
    assert reading.dropped == ("2 scroll effects", "1 osu!mania 7K chart")
    assert reading.locate(("charts", 1, "tones", 0)) == (tmp_path / "a.osu", 20)


def test_quaver_leaves_zeros_out(tmp_path):
    reading = formats.read(sample_file(tmp_path, "map.qua", "Title: Tide", "Title: null"))
    assert rows(reading.chart_set.charts[0]) == [(0, 0, 0), (1.5, 3, 0), (3, 1, 1 / 3)]
    assert (reading.chart_set.title, reading.chart_set.timing.metres[0].numerator) == ("null", 3)


def test_quaver_mines_are_not_notes(tmp_path):
    reading = formats.read(sample_file(tmp_path, "map.qua", "Lane: 4", "Lane: 4\n  Type: Mine"))
    assert (len(reading.chart_set.charts[0].tones), reading.dropped) == (2, ("1 mine",))


def test_v_slice_takes_its_tempo_and_offset_from_the_metadata(tmp_path):
    reading = formats.read(sample_file(tmp_path, "tide-chart.json"))
    assert rows(reading.chart_set.charts[0]) == [(1, 0, 0), (2.5, 3, 0.25)]
    assert_same_notes(timed(reading.chart_set), [(0, 0.4, 0.4), (3, 1.4, 1.65)])
    assert (reading.chart_set.charts[0].level, reading.dropped) == (4, ("1 opponent note",))
    assert reading.locate(("charts", 0, "tones", 1)).line == 5


def test_whose_note_it_is_in_legacy_and_psych_charts(tmp_path):
    legacy = formats.load(written(tmp_path / "tide-hard.json", LEGACY + "\0\0junk"))
    assert (legacy.charts[0].name, rows(legacy.charts[0])) == ("hard", [(3, 1, 0.5), (5, 3, 0)])
    psych = json.loads(LEGACY)["song"] | {"format": "psych_v1"}
    chart = formats.load(written(tmp_path / "tide.json", json.dumps(psych))).charts[0]
    assert (chart.name, rows(chart)) == ("normal", [(3, 1, 0.5), (4, 2, 0)])


def test_a_legacy_mod_leads_to_its_audio(tmp_path):
    for name in ("tide-easy", "tide"):
        written(tmp_path / "data" / "tide" / f"{name}.json", LEGACY)
    sound = written(tmp_path / "songs" / "tide" / "Inst.ogg", "")
    chart_set = formats.load(tmp_path)
    assert [chart.name for chart in chart_set.charts] == ["easy", "normal"]
    assert formats.find_audio(chart_set.audio).samefile(sound)


def test_a_mod_has_all_that_the_game_asks_for(tmp_path, audio):
    mod = export(song(8, tiers=("medium", "hard"), audio=audio), "fnf", tmp_path).path.parent
    files = {path.relative_to(mod).as_posix(): path for path in mod.rglob("*.*")}
    assert len(files) == 5
    assert {"_polymod_meta.json", "songs/tide/Inst.ogg"} < set(files)
    assert json.loads(files["data/levels/tide.json"].read_bytes())["songs"] == ["tide"]
    metadata = json.loads(files["data/songs/tide/tide-metadata.json"].read_bytes())
    chart = json.loads(files["data/songs/tide/tide-chart.json"].read_bytes())
    assert metadata["playData"]["difficulties"] == list(chart["notes"]) == ["normal", "hard"]
    assert metadata["timeChanges"][0]["t"] == 0


def test_songs_with_no_latin_letters_get_ids_of_their_own(tmp_path):
    for name in ("満潮", "干潮"):
        exports.export(song(4), "fnf", tmp_path, name=name)
    assert len({path.name for path in tmp_path.glob("*/data/songs/*")}) == 2


@pytest.mark.parametrize(
    ("time_ms", "snaps"), [(1144, False), (1145, True), (1147, True), (1148, False)]
)
def test_only_what_rounding_explains_is_snapped(tmp_path, time_ms, snaps):
    """A third of a beat is at 1146.67 ms."""
    chart_set = formats.load(sample_file(tmp_path, "map.osu", "1146", str(time_ms)))
    beat = chart_set.charts[0].tones[1].beat
    assert beat == (Fraction(1, 3) if snaps else Fraction(time_ms - 980, 500))
