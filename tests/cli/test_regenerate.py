import shutil
from pathlib import Path

import pytest
import soundfile
from click.testing import CliRunner

from chartkit import formats
from chartkit.cli import cli
from chartkit.lint import check
from tests.compose.songs import needs_double_step, pop_samples, rows

CHART = Path("pop.chart.json")


def run(arguments):
    return CliRunner().invoke(cli, arguments.split())


def charts():
    return {chart.tier: chart for chart in formats.load(CHART).charts}


@pytest.fixture(scope="module")
def charted(tmp_path_factory):
    song = tmp_path_factory.mktemp("charted") / "pop.wav"
    soundfile.write(song, pop_samples(), 24_000)
    options = ["--bpm", "120", "--offset", "2", "--style", "pad"]
    assert CliRunner().invoke(cli, ["generate", str(song), *options]).exit_code == 0
    return song.parent


@pytest.fixture(autouse=True)
def folder(charted, tmp_path, monkeypatch):
    shutil.copytree(charted, tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)


def test_only_lines_of_those_bars_change():
    CHART.write_bytes(
        CHART.read_bytes().replace(b"\n", b" \r\n").replace(b'"title":', b'"title" :')
    )
    old_lines, old = CHART.read_bytes().splitlines(keepends=True), charts()
    inside = [at for at, tone in enumerate(old["hard"].tones) if 32 <= tone.beat < 64]
    locate = formats.read(CHART).locate
    first, last = (locate(("charts", 3, "tones", inside[at])).line for at in (0, -1))

    result = run(f"regenerate {CHART} --bars 9-16 --difficulty HARD")
    assert "hard, bars 9-16" in result.stdout
    lines, new = CHART.read_bytes().splitlines(keepends=True), charts()
    assert lines[: first - 1] == old_lines[: first - 1]
    assert lines[last - len(old_lines) :] == old_lines[last:]
    assert rows(new["hard"], 32, 64) != rows(old["hard"], 32, 64)
    assert set(rows(new["medium"])) <= set(rows(new["hard"]))
    assert check(formats.load(CHART)) == []


def test_each_run_is_new_unless_it_has_a_seed():
    versions = []
    for options in ("", "", "--seed 3", "--seed 3"):
        run(f"regenerate {CHART} --bars 5-8 -d expert {options}")
        versions.append(CHART.read_bytes())
    assert len(set(versions[:3])) == 3
    assert versions[2] == versions[3]


def test_a_pad_chart_stays_one_across_the_seams():
    assert run(f"regenerate {CHART} --bars 11-14").exit_code == 0
    assert not any(needs_double_step(charts()[tier]) for tier in ("beginner", "easy", "medium"))
    assert check(formats.load(CHART)) == []


def test_options_reach_the_part():
    old = rows(charts()["expert"], 32, 64)
    run(f"regenerate {CHART} --bars 9-16 -d expert --density 0.8 --no-chords")
    new = rows(charts()["expert"], 32, 64)
    assert len(new) < len(old)
    assert {len(lanes) for lanes in new.values()} == {1}


@pytest.mark.parametrize(
    ("arguments", "told"),
    [
        ("--bars 200-210", "has only bars"),
        ("--bars 9-3", "bar 3 comes before bar 9"),
        ("--bars chorus", "not a range of bars"),
        ("--bars 1 -d insane", "not one of beginner"),
        ("--bars 1 --density hard=x", "not a factor"),
        ("--bars 1 --density 9", "outside 0.25 to 4"),
    ],
)
def test_a_bad_call_changes_nothing(arguments, told):
    before = CHART.read_bytes()
    result = run(f"regenerate {CHART} {arguments}")
    assert (result.exit_code, CHART.read_bytes()) == (2, before)
    assert told in result.stderr


def test_missing_audio_can_be_named():
    Path("pop.wav").rename("moved.wav")
    assert "--audio" in run(f"regenerate {CHART} --bars 3").stderr
    assert run(f"regenerate {CHART} --bars 3 --audio moved.wav").exit_code == 0
