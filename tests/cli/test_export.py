import json
import os

import pytest
from click.testing import CliRunner

from chartkit import formats
from chartkit.cli import cli
from tests.formats.samples import SM, sample_file
from tests.formats.songs import song, written


@pytest.fixture
def run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return lambda *arguments: CliRunner().invoke(cli, ["export", *map(str, arguments)])


def test_the_engine_file_is_the_default(run, tmp_path):
    formats.save(song(8), "tide.chart.json")
    result = run("tide.chart.json")
    assert (result.exit_code, result.stdout, result.stderr) == (0, "Wrote tide.engine.json\n", "")
    assert json.loads((tmp_path / "tide.engine.json").read_bytes())["title"] == "Tide"


def test_an_import_reports_its_losses_in_one_line(run, tmp_path):
    sample_file(tmp_path, "song.sm", "1000", "1MML")
    result = run("song.sm", "--format", "chartkit", "--out", "out")
    (line,) = result.stderr.splitlines()
    assert line.endswith("song.chart.json: not carried over: 2 mines; 1 lift")
    assert '"path": "../tide.ogg"' in (tmp_path / "out" / "song.chart.json").read_text("utf-8")


def test_an_earlier_export_is_kept_unless_forced(run, tmp_path):
    formats.save(song(8), "tide.chart.json")
    old = written(tmp_path / "tide.mid", "old")
    os.utime(old, (0, 0))
    assert "is older than its chart" in run("tide.chart.json", "-f", "midi").stderr
    assert old.read_bytes() == b"old"
    assert run("tide.chart.json", "-f", "midi", "--force").exit_code == 0
    assert old.read_bytes().startswith(b"MThd")


def test_a_chart_is_never_written_over_itself(run):
    formats.save(song(8), "tide.chart.json")
    assert "the chart itself" in run("tide.chart.json", "-f", "chartkit", "--force").stderr


def test_a_batch_keeps_namesakes_apart_and_a_bad_file_fails_alone(run, tmp_path):
    for name, text in (("a.sm", SM), ("b.sm", SM), ("c.sm", "rubbish")):
        written(tmp_path / "in" / name, text)
    arguments = ("in", "-f", "ssc", "--pack", "Mine", "--steps-type", "pump-single", "--jobs", "1")
    result = run(*arguments)
    assert result.exit_code == 1
    assert "c.sm:1: is not a simfile" in result.stderr
    made = sorted(path.relative_to(tmp_path / "in").as_posix() for path in tmp_path.rglob("*.ssc"))
    assert made == ["Mine/a/a.ssc", "Mine/b/b.ssc"]
    assert "pump-single" in (tmp_path / "in" / made[0]).read_text("utf-8")
    (tmp_path / "in" / "c.sm").unlink()
    again = run(*arguments)
    assert (again.exit_code, again.stdout) == (0, "")


def test_a_mod_is_imported_without_its_inner_folders(run, tmp_path):
    formats.save(song(8), "tide.chart.json")
    run("tide.chart.json", "-f", "fnf")
    assert run("tide-fnf", "-f", "chartkit", "-o", "out").exit_code == 0
    assert len(formats.load(tmp_path / "out" / "tide.chart.json").charts) == 2


def test_the_page_is_written_even_without_audio(run, tmp_path):
    formats.save(song(8), "tide.chart.json")
    assert "the audio (none is named)" in run("tide.chart.json", "-f", "html").stderr
    assert '"title":"Tide"' in (tmp_path / "tide.html").read_text("utf-8")


def test_an_unusable_input_exits_2(run, tmp_path):
    sample_file(tmp_path, "map.osu", "Size:4", "Size:7")
    formats.save(song(tiers=()), "empty.chart.json")
    for arguments, said in (
        (["map.osu"], "map.osu: no chart fits four quadrants; it holds 1 osu!mania 7K chart"),
        (["gone.sm"], "gone.sm: no such file"),
        (["empty.chart.json", "-f", "osu"], "empty.chart.json: has no notes"),
    ):
        result = run(*arguments)
        assert result.exit_code == 2
        assert said in result.stderr


def test_a_nested_library_becomes_one_pack(run, tmp_path):
    for name in ("Old/A/a.sm", "Old/B/b.sm", "New/C/c.sm"):
        written(tmp_path / "in" / name, SM)
    assert run("in", "-f", "ssc", "-f", "engine", "-o", "out", "-j", "1").exit_code == 0
    pack = tmp_path / "out" / "chartkit"
    assert sorted(path.name for path in pack.iterdir()) == ["Pack.ini", "a", "b", "c"]
    assert (tmp_path / "out" / "Old" / "A" / "a.engine.json").exists()
