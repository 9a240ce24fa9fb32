import json
import subprocess
import sys
from contextlib import contextmanager
from http.client import HTTPConnection
from urllib.parse import urlsplit

from click.testing import CliRunner

from chartkit.cli import cli
from tests.synth import BAND, song


@contextmanager
def playing(path):
    command = [sys.executable, "-m", "chartkit", "play", str(path), "--no-browser"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, encoding="utf-8") as process:
        try:
            yield urlsplit(process.stdout.readline().strip())
        finally:
            process.terminate()


def test_bare_audio_is_charted_in_memory_and_its_address_printed(tmp_path):
    audio = song(parts=BAND).write(tmp_path / "band.wav")
    with playing(audio) as url:
        assert url.hostname == "127.0.0.1"
        connection = HTTPConnection(url.netloc)
        connection.request("GET", "/song.json")
        state = json.load(connection.getresponse())
    assert all(chart["tones"] for chart in state["file"]["charts"])
    assert len(state["file"]["charts"]) == 5
    assert list(state["audio"]) == ["band.wav"]
    assert list(tmp_path.iterdir()) == [audio]


def test_a_video_is_taken_for_audio(tmp_path):
    path = tmp_path / "clip.WebM"
    path.write_bytes(b"no sound")
    assert "clip.WebM: is not audio" in CliRunner().invoke(cli, ["play", str(path)]).stderr


def test_an_unusable_chart_exits_2_and_names_the_file(tmp_path):
    path = tmp_path / "torn.chart.json"
    path.write_text('{"format": "chartkit",', "utf-8")
    result = CliRunner().invoke(cli, ["play", str(path), "--no-browser"])
    assert result.exit_code == 2
    assert "torn.chart.json" in result.stderr
