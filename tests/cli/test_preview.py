import subprocess
import sys

import numpy as np
import pytest
import soundfile
from click.testing import CliRunner

from chartkit import formats
from chartkit.chart import AudioRef
from chartkit.cli import cli
from tests import synth
from tests.preview.charts import song_of, tone


@pytest.fixture
def chart(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    audio = synth.song(duration_s=7, rests_s=[(2.5, 4)], rate_hz=44_100).write(tmp_path / "a.wav")
    song = song_of(tone(4), tone(4, 2), tone(5, 1), tone(40), audio=AudioRef(audio.as_posix()))
    formats.save(song, tmp_path / "a.chart.json")
    return tmp_path / "a.chart.json"


def preview(*arguments):
    return CliRunner().invoke(cli, ["preview", *map(str, arguments)])


def test_the_timeline_needs_neither_audio_nor_heavy_libraries(chart):
    chart.with_name("a.wav").unlink()
    command = [sys.executable, "-X", "importtime", "-m", "chartkit", "preview", chart]
    done = subprocess.run(command, capture_output=True, check=True)
    assert b"1 TL |.   .   .   .   |.   o   .   .   |" in done.stdout
    assert b"\x1b" not in done.stdout
    imported = {line.split(b"|")[-1].strip() for line in done.stderr.splitlines()}
    assert b"click" in imported
    assert not imported & {b"numpy", b"av", b"rich", b"matplotlib"}


def test_claps_are_mixed_into_the_song(chart):
    result = preview(chart, "--claps", "c.WAV")
    assert result.stdout == "Wrote c.WAV: medium, 2 claps\n"
    assert "no clap for 1 row outside the audio" in result.stderr
    samples, rate_hz = soundfile.read("c.WAV")
    assert len(samples) == 7 * rate_hz
    assert np.abs(samples[:rate_hz]).max() > 0.3
    rest = samples[round(2.75 * rate_hz) :, 0]
    assert np.argmax(np.abs(rest) > 0.01) == pytest.approx(0.25 * rate_hz, abs=2)


def test_without_its_audio_a_chart_is_drawn_but_not_clapped(chart):
    chart.with_name("a.wav").rename("moved.wav")
    assert "drawing the notes alone" in preview(chart, "--image", "p.png").stderr
    assert chart.with_name("p.png").read_bytes().startswith(b"\x89PNG")
    refused = preview(chart, "--claps", "c.ogg")
    assert refused.exit_code == 2
    assert "give it with --audio" in refused.stderr
    assert preview(chart, "--claps", "c.ogg", "--audio", "moved.wav", "--to", 4).exit_code == 0
    assert soundfile.info("c.ogg").duration == pytest.approx(4, abs=1e-4)


def test_a_file_is_replaced_only_by_force_and_the_song_never(chart):
    chart.with_name("c.wav").write_bytes(b"mine")
    assert "already exists" in preview(chart, "--claps", "c.wav").stderr
    assert chart.with_name("c.wav").read_bytes() == b"mine"
    assert preview(chart, "--claps", "c.wav", "--force").exit_code == 0
    song = chart.with_name("a.wav").read_bytes()
    assert "is the song itself" in preview(chart, "--claps", "a.wav", "--force").stderr
    assert chart.with_name("a.wav").read_bytes() == song


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["-d", "hard"], "a.chart.json: has no difficulty 'hard', only 'medium'"),
        (["--from", "9:00"], "a.chart.json: that part lies outside the song"),
        (["--image", "p.gif"], "does not end in .png or .svg"),
    ],
)
def test_bad_calls(chart, arguments, cause):
    result = preview(chart, *arguments)
    assert result.exit_code == 2
    assert cause in result.stderr
