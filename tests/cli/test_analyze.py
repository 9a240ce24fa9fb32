import json

import pytest
from click.testing import CliRunner

from chartkit.cli import COMMANDS, cli
from chartkit.timing import TempoMap
from tests.synth import BAND, song


@pytest.fixture(scope="module")
def audio(tmp_path_factory):
    played = song(TempoMap.steady(128, 0.25), 16, parts=BAND)
    return played.write(tmp_path_factory.mktemp("analyze") / "song.wav")


def analyze(*arguments):
    return CliRunner().invoke(cli, ["analyze", *map(str, arguments)])


def test_json_has_the_map_and_its_lines(audio):
    found = json.loads(analyze(audio, "--json").stdout)
    assert found["bpm"] == 128
    assert found["tempo"] == [{"time_ms": pytest.approx(250, abs=3), "beat": 0, "bpm": 128}]
    assert found["beats_ms"] == pytest.approx([250 + 468.75 * n for n in range(34)], abs=3)
    assert found["bars_ms"] == found["beats_ms"][::4]
    assert (found["key"], found["doubtful"]) == ("C major", False)
    assert found["onsets"][0]["time_ms"] == pytest.approx(250, abs=20)


def test_each_alternative_is_picked_by_its_option(audio):
    readings = {
        alternative["name"]: json.loads(
            analyze(audio, "--json", *alternative["option"].split()).stdout
        )
        for alternative in json.loads(analyze(audio, "--json").stdout)["alternatives"]
    }
    assert {name: found["bpm"] for name, found in readings.items()} == {
        "half": 64,
        "double": 256,
        "off-beat": 128,
    }
    assert readings["half"]["offset_ms"] == pytest.approx(250, abs=3)
    assert readings["off-beat"]["offset_ms"] == pytest.approx(250 + 234.4, abs=3)


def test_text_names_tempo_key_and_confidence(audio):
    rows = dict(line.split(None, 1) for line in analyze(audio).stdout.splitlines())
    assert rows["timing"].startswith("128 BPM, 4/4, offset 0.2")
    assert rows["key"] == "C major"
    assert float(rows["confidence"]) > 0.8


@pytest.mark.parametrize(
    ("option", "cause"),
    [
        ("--bpm=0", "0 BPM is outside"),
        ("--bpm=nan", "nan BPM is outside"),
        ("--offset=inf", "out of range"),
        ("--metre=waltz", "not a metre"),
        ("--metre=4/5", "4/5"),
    ],
)
def test_an_absurd_option_is_refused(audio, option, cause):
    result = analyze(audio, option)
    assert result.exit_code == 2
    assert cause in result.stderr


def test_a_missing_file_is_named_with_its_control_characters_escaped(tmp_path):
    result = analyze(tmp_path / "gone\x1b[2J.ogg")
    assert result.exit_code == 2
    assert "gone\\x1b[2J.ogg" in result.stderr


@pytest.mark.parametrize("name", COMMANDS)
def test_every_command_has_help(name):
    assert f"{name} [OPTIONS]" in CliRunner().invoke(cli, [name, "-h"]).stdout
