import json
import re
import shutil
from pathlib import Path

import pytest
from click.testing import CliRunner

from chartkit import formats
from chartkit.chart import AudioRef
from chartkit.cli import cli
from chartkit.timing import TempoMap
from tests import synth
from tests.lint.charts import chart, one, song, stream


@pytest.fixture(scope="module")
def audio(tmp_path_factory):
    played = synth.song(TempoMap.steady(120, 0.25), 20.0, parts=("drums", "bass"))
    return played.write(tmp_path_factory.mktemp("audio") / "tide.wav")


@pytest.fixture(autouse=True)
def beside_the_audio(audio, tmp_path, monkeypatch):
    shutil.copy(audio, tmp_path)
    monkeypatch.chdir(tmp_path)


def simfile(late_ms, bpm=120, name="tide.sm"):
    notes = ",\r\n".join(["1000\r\n0100\r\n0010\r\n0001\r\n"] * 9)
    text = (
        f"#TITLE:Marée;\r\n#MUSIC:tide.wav;\r\n#OFFSET:{-0.25 - late_ms / 1000:.3f}; // by ear\r\n"
        f"#BPMS:0={bpm};\r\n#NOTES:dance-single::Easy:3::\r\n{notes};\r\n"
    )
    Path(name).write_bytes(text.encode("cp1252"))
    return Path(name)


def sync(*arguments):
    return CliRunner().invoke(cli, ["sync", *map(str, arguments)], catch_exceptions=False)


def measured(*arguments):
    return json.loads(sync(*arguments, "--json").stdout)


def test_measuring_changes_nothing():
    before = (path := simfile(40)).read_bytes()
    (result,) = measured(path)
    assert result["late_ms"] == pytest.approx(40, abs=2)
    assert (result["verdict"], result["difficulties"]) == ("late", ["Easy"])
    assert path.read_bytes() == before


def test_fix_changes_only_the_offset_and_only_once():
    before = (path := simfile(-63)).read_bytes()
    assert "; fixed, now 6" in sync(path, "--fix").stdout
    after = path.read_bytes()
    offset = re.search(rb"#OFFSET:(.*?);", after)[1]
    assert float(offset) == pytest.approx(-0.25, abs=0.0021)
    assert after == before.replace(b"-0.187", offset)
    assert sync(path, "--fix").stdout.endswith(": in sync\n")
    assert path.read_bytes() == after


def test_fix_of_a_chart_file():
    late = one(stream(32), timing=TempoMap.steady(120, 0.3), audio=AudioRef("tide.wav"))
    formats.save(late, "tide.chart.json")
    sync("tide.chart.json", "--fix")
    assert formats.load("tide.chart.json").timing.offset_s == pytest.approx(0.25, abs=0.0021)


def test_the_itg_convention_is_noted_and_kept_unless_asked():
    before = (path := simfile(-9)).read_bytes()
    assert "9 ms ITG convention" in sync(path, "--fix").stdout
    assert path.read_bytes() == before
    (result,) = measured(path, "--fix", "--null")
    assert (result["itg"], result["fixed_ms"]) == (True, pytest.approx(9, abs=2))


@pytest.mark.parametrize(("bpm", "why"), [(120.6, "drift"), (97, "not confident")])
def test_what_an_offset_cannot_mend_is_left(bpm, why):
    before = (path := simfile(30, bpm)).read_bytes()
    (result,) = measured(path, "--fix")
    assert why in result["not_fixed"]
    assert path.read_bytes() == before


def test_tempo_maps_that_disagree_are_measured_apart_and_left():
    own = chart(stream(24), timing=TempoMap.steady(120, 0.25))
    both = song(
        own, chart(stream(32), "hard"), timing=TempoMap.steady(120, 0.3), audio=AudioRef("tide.wav")
    )
    formats.save(both, "tide.chart.json")
    hard, easy = measured("tide.chart.json", "--fix")
    assert (hard["verdict"], easy["verdict"]) == ("late", "in sync")
    assert "different corrections" in hard["not_fixed"]


def test_a_chart_with_no_audio_fails_alone():
    simfile(0)
    formats.save(one(stream(32), audio=AudioRef("gone.ogg")), "gone.chart.json")
    assert sync("gone.chart.json").exit_code == 2
    result = sync(".", "--jobs", "1")
    assert result.exit_code == 1
    assert result.stdout.endswith(": in sync\n")
    assert "gone.ogg" in result.stderr
