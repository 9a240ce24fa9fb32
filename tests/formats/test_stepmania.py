import pytest
from msgspec.structs import replace

from chartkit import formats
from chartkit.exports import ExportOptions
from tests.formats.samples import SM, sample_file
from tests.formats.songs import (
    assert_same_notes,
    export,
    faults,
    read_back,
    refusal,
    rows,
    song,
    timed,
    written,
)


def times_s(chart_set, index=0):
    return pytest.approx(sorted(start for _, start, _ in timed(chart_set, index)))


def test_a_simfile_is_read(tmp_path):
    reading = formats.read(sample_file(tmp_path, "song.sm"))
    (chart,) = reading.chart_set.charts
    assert (chart.name, chart.tier, chart.level) == ("Hard", "hard", 7)
    assert rows(chart) == [(0, 0, 0), (1, 1, 1), (3, 2, 0), (3, 3, 0), (16 / 3, 0, 0)]
    assert reading.chart_set.timing.offset_s == 1
    assert reading.locate(("charts", 0, "tones", 4)).line == 19
    assert (reading.faults, reading.dropped) == ((), ())


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("#ARTIST:Ann;", "stray text\n  #artist: Ann // who?; #BPMS:0=1;\n"),
        ("#OFFSET:-1.000;", "#OFFSET:-0.75;#FREEZES:-1=0.25;#X:;"),
        ("0200", "  02[12]00  "),
        ("0011", "00{1|s|0|0}1"),
        ("Hard", "maniac"),
        (",  //", ",,  //"),
        ("0000\n;\n", "0000"),
    ],
)
def test_ways_of_saying_the_same(tmp_path, old, new):
    clean = formats.read(sample_file(tmp_path, "song.sm")).chart_set
    reading = formats.read(
        written(tmp_path / "song.sm", SM.replace(old, new).replace("#STOPS:;", ""))
    )
    assert (reading.chart_set, reading.faults) == (clean, ())


def test_split_timing_takes_only_the_offset_from_the_song(tmp_path):
    reading = formats.read(sample_file(tmp_path, "song.ssc"))
    assert times_s(reading.chart_set, 0) == [1, 1.5, 2.5, 3]
    assert times_s(reading.chart_set, 1) == [1, 2, 3.25]
    assert reading.dropped == ("1 note that a warp skips",)


@pytest.mark.parametrize(
    ("timing", "expected_s"),
    [
        ("0=120,0.5=-120,1.5=120;#STOPS:", [1, 1.5, 1.5, 8 / 3]),
        ("0=120,0.5=99999999,2=120;#STOPS:", [1, 1.75, 1.75, 35 / 12]),
        ("0=120;#STOPS:0.5=-0.5", [1, 2, 2, 19 / 6]),
        ("0=120,1=-120,1.5=120;#STOPS:1=1", [1, 1.5, 3, 3, 25 / 6]),
    ],
)
def test_time_that_runs_backwards_is_a_warp(tmp_path, timing, expected_s):
    path = sample_file(tmp_path, "song.sm", "0=120;\n#STOPS:", timing)
    assert times_s(formats.load(path)) == expected_s


def test_what_cannot_be_carried_is_counted(tmp_path):
    text = SM.replace("1000\n0200", "1MMF\n0400").replace("#STOPS:", "#FAKES:5=1")
    text += "#NOTES:dance-double::Hard:1::\n00000000;\n#NOTES:pump-single::Hard:1::\n10101\n;"
    reading = formats.read(written(tmp_path / "x.sm", text))
    assert set(reading.dropped) == {
        "2 mines",
        "1 fake note",
        "1 note that #FAKES leaves unjudged",
        "1 roll, read as holds",
        "1 centre note",
        "1 dance-double chart",
    }
    pump = reading.chart_set.charts[1]
    assert (pump.name, rows(pump)) == ("Hard (pump)", [(0, 0, 0), (0, 3, 0)])


@pytest.mark.parametrize(
    ("old", "new", "fault"),
    [
        ("0011", "001", ("malformed", 16)),
        ("0011", "00x1", ("malformed", 16)),
        ("0300", "0000", ("hold-without-end", 14)),
        ("0200", "0000", ("hold-without-start", 15)),
        ("0=120", "0=120,\n4=fast", ("tempo-map", 6)),
        ("0=120", "0=120,4=0", ("tempo-map", 5)),
        ("#STOPS:;", "#NOTES:dance-single:Easy;", ("malformed", 6)),
    ],
)
def test_a_fault_gets_its_line(tmp_path, caplog, old, new, fault):
    path = sample_file(tmp_path, "song.sm", old, new)
    assert faults(formats.read(path)) == [fault]
    assert formats.load(path).charts[0].tones
    assert f"song.sm:{fault[1]}: " in caplog.text


def test_a_file_with_no_four_lane_chart_says_what_it_holds(tmp_path):
    error = refusal(sample_file(tmp_path, "song.sm", "single", "double"))
    assert isinstance(error, formats.NoChartFits)
    assert "1 dance-double chart" in error.cause


def test_a_second_chart_of_a_tier_is_an_edit_and_keeps_its_name(tmp_path):
    original = song(8)
    original = replace(
        original, charts=(*original.charts, replace(original.charts[0], name="a: b"))
    )
    exported = export(original, "sm", tmp_path)
    assert "     a\\: b:\n     Edit:\n" in exported.path.read_text("utf-8")
    assert [c.name for c in read_back(exported).chart_set.charts] == ["easy", "expert", "a: b"]


def test_an_itg_pack_gets_its_nine_ms_and_gives_them_back(tmp_path):
    ini = written(tmp_path / "Mine" / "Pack.ini", "[Group]\nVersion=1\nSyncOffset=ITG\n")
    exported = export(song(8), "ssc", tmp_path, options=ExportOptions(pack="Mine"))
    assert "ITG" in ini.read_text("utf-8")
    assert_same_notes(timed(read_back(exported).chart_set), timed(song(8)), 1e-5)
    ini.unlink()
    assert timed(formats.load(exported.path))[0][1] == pytest.approx(
        timed(song(8))[0][1] - 0.009, abs=1e-5
    )


def test_the_sync_of_someone_elses_pack_is_left_alone(tmp_path):
    written(tmp_path / "chartkit" / "Old" / "old.sm", SM)
    assert "sync setting" in export(song(8), "sm", tmp_path).loss_line
    assert not (tmp_path / "chartkit" / "Pack.ini").exists()
