import http.client
import io
import json
import shutil
import wave

import pytest

from chartkit import exports, formats
from chartkit.errors import ChartkitError
from chartkit.player import static_files
from chartkit.player.server import Server
from chartkit.player.song import Song
from tests.player.driving import serving, write_song


def get(server, path, host=None):
    connection = http.client.HTTPConnection(*server.server_address)
    try:
        connection.request("GET", path, headers={} if host is None else {"Host": host})
        response = connection.getresponse()
        return response.status, response.read()
    finally:
        connection.close()


def state(server, have=""):
    return json.loads(get(server, f"/song.json?have={have}")[1])


def audio_frames(server, name):
    status, body = get(server, "/" + state(server)["audio"][name])
    assert status == 200
    with wave.open(io.BytesIO(body)) as file:
        return file.getnframes() / file.getframerate()


def test_it_serves_the_player_the_chart_and_its_audio_on_loopback(chart):
    with serving(chart) as server:
        assert server.server_address[0] == "127.0.0.1"
        for name, path in static_files().items():
            assert get(server, f"/{name}") == (200, path.read_bytes())
        assert state(server)["file"]["charts"][0]["tones"][0]["time_ms"] == 1000
        assert audio_frames(server, "tide.wav") == 8


def test_it_serves_nothing_else(chart):
    paths = ["/tide.wav", "/tide.chart.json", "/../server.py", "/%2e%2e/server.py", "/core/"]
    with serving(chart) as server:
        for path in [*paths, "/audio/0", f"/{chart.as_posix()}"]:
            assert get(server, path)[0] == 404, path


def test_a_foreign_host_header_is_refused(chart):
    with serving(chart) as server:
        port = server.server_address[1]
        for host in (f"example.test:{port}", "localhost.example.test", "127.0.0.1@x.test", ""):
            for path in ("/", "/song.json"):
                assert get(server, path, host)[0] == 403, host
        assert get(server, "/", f"LocalHost:{port}")[0] == 200


def test_a_file_that_is_not_audio_is_not_given_away(chart):
    chart.with_name("tide.wav").write_text("my diary", "utf-8")
    with serving(chart) as server:
        status, body = get(server, "/" + state(server)["audio"]["tide.wav"])
    assert status == 422
    assert b"diary" not in body


def test_a_save_is_a_new_version_and_a_broken_one_keeps_the_last(chart):
    with serving(chart) as server:
        first = state(server)
        assert state(server, first["version"]) == {"error": ""}

        chart.write_text(chart.read_text("utf-8").replace('"easy",', '"easy"', 1), "utf-8")
        broken = state(server)
        assert broken["file"] == first["file"]
        assert broken["error"].startswith(f"{chart}:")

        chart.unlink()
        assert "no such file" in state(server, first["version"])["error"]

        write_song(chart.parent, beats=[3])
        mended = state(server, first["version"])
        assert (mended["error"], mended["audio"]) == ("", first["audio"])
        assert [tone["time_ms"] for tone in mended["file"]["charts"][0]["tones"]] == [1500]


def test_replaced_audio_gets_a_new_address(chart):
    with serving(chart) as server:
        first = state(server)
        (chart.parent / "longer").mkdir()
        longer = write_song(chart.parent / "longer", length_s=9)
        shutil.copy(longer.with_name("tide.wav"), chart.parent)
        assert state(server, first["version"])["audio"] != first["audio"]
        assert audio_frames(server, "tide.wav") == 9


def test_another_games_archive_plays_with_the_audio_in_it(chart):
    archive = exports.export(formats.load(chart), "osu", chart.parent / "out").path
    with serving(archive) as server:
        file = state(server)["file"]
        assert sorted(len(chart["tones"]) for chart in file["charts"]) == [1, 8]
        assert audio_frames(server, file["audio"]) == pytest.approx(8, abs=0.05)


def test_a_port_in_use_is_a_clear_error(chart):
    with serving(chart) as server, pytest.raises(ChartkitError, match="cannot listen on port"):
        Server(Song(chart), server.server_address[1])
