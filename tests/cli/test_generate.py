import errno
import json
import os
import shutil
from pathlib import Path

import pytest
from click.testing import CliRunner

from chartkit import formats, pipeline
from chartkit.batch import local
from chartkit.batch.outcome import attempt
from chartkit.cli import cli
from chartkit.timing import TempoMap
from tests.audio.files import encoded
from tests.synth import song

SONG = song(TempoMap.steady(124, 0.3), 12, rate_hz=48_000)


@pytest.fixture(autouse=True)
def in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def analysed(monkeypatch):
    """Runs batches in this process, and lists the songs that get analysed."""
    paths, listen = [], pipeline.listen

    def run_here(work, jobs, **_):
        return ((index, attempt(work, job)) for index, job in enumerate(jobs))

    monkeypatch.setattr(local, "run_locally", run_here)
    monkeypatch.setattr(pipeline, "listen", lambda p, **k: paths.append(p.name) or listen(p, **k))
    return paths


def put(name, gain=1, **options):
    path = Path(name)
    path.parent.mkdir(parents=True, exist_ok=True)
    kind = path.suffix[1:].lower()
    path.write_bytes(encoded(SONG.samples[:, None] * gain, SONG.rate_hz, kind, **options))
    return path


def generate(*arguments, exit_code=0):
    result = CliRunner().invoke(cli, ["generate", *arguments], catch_exceptions=False)
    assert result.exit_code == exit_code, result.output
    return result


def files(folder="."):
    paths = (path for path in Path(folder).rglob("*") if path.is_file())
    return sorted(path.relative_to(folder).as_posix() for path in paths)


def audio_name(chart):
    return Path(formats.load(chart).audio.path).name


def test_one_song_gives_five_difficulties_and_a_summary():
    put("song.flac", tags=(("title", "Tide"), ("artist", "Zoë")))
    result = generate("song.flac")
    chart_set = formats.load("song.chart.json")
    assert (chart_set.title, chart_set.artist, len(chart_set.charts)) == ("Tide", "Zoë", 5)
    lines = result.stdout.splitlines()
    assert lines[0].startswith("song.flac: 124 BPM, 4/4, offset ")
    expert = chart_set.charts[-1]
    assert lines[-2].split() == ["expert", str(len(expert.tones)), str(expert.level)]
    assert lines[-1] == "Wrote song.chart.json"


@pytest.mark.parametrize("suffix", ["wav", "flac", "ogg", "opus", "mp3", "m4a"])
def test_in_every_container_each_beat_is_within_3_ms(suffix):
    timing = pipeline.analyze(put(f"song.{suffix}")).grid.timing
    found_s = [timing.seconds(round(timing.beat_at(beat_s))) for beat_s in SONG.beats_s]
    assert found_s == pytest.approx(list(SONG.beats_s), abs=0.003)


def test_a_quiet_song_gets_the_loud_ones_chart():
    loud = pipeline.generate(put("a.wav", subtype="FLOAT"))
    quiet = pipeline.generate(put("b.wav", gain=0.002, subtype="FLOAT"))
    assert quiet.charts == loud.charts


def test_a_chart_saved_elsewhere_still_leads_to_its_audio(monkeypatch):
    chart_set = pipeline.generate(str(put("in/a.wav")))
    Path("elsewhere").mkdir()
    monkeypatch.chdir("elsewhere")
    formats.save(chart_set, "deep/a.chart.json")
    assert b'"../../in/a.wav"' in Path("deep/a.chart.json").read_bytes()


def test_options_reach_the_chart():
    put("a.wav")
    generate(
        "a.wav", "-d", "easy", "--bpm=62", "--offset=0.3", "--metre=4/4", "--title=T", "--artist=A"
    )
    chart_set = formats.load("a.chart.json")
    assert (chart_set.title, chart_set.artist) == ("T", "A")
    assert [chart.name for chart in chart_set.charts] == ["easy"]
    assert chart_set.timing == TempoMap.steady(62, 0.3)
    generate("a.wav", "--timing-from", "a.chart.json", "--out", "again")
    assert formats.load("again/a.chart.json").timing == chart_set.timing


def test_a_chart_is_kept_unless_forced_and_comes_out_the_same(analysed):
    put("a.wav")
    generate("a.wav")
    first = Path("a.chart.json").read_bytes()
    Path("a.chart.json").write_bytes(b"{ half-way through an edit")
    result = generate("a.wav")
    assert "Kept a.chart.json" in result.stderr
    assert "a.chart.json:1" in generate("a.wav", "--format", "engine", exit_code=2).stderr
    assert analysed == ["a.wav"]
    generate("a.wav", "--force")
    assert Path("a.chart.json").read_bytes() == first


def test_what_is_amiss_with_a_kept_chart_is_told_and_reported():
    def rerun():
        messages = generate("a.wav", "--report", "r").stderr
        line = json.loads(Path("r").read_bytes())
        assert (line.get("trouble") or "") in messages
        return line

    put("a.wav")
    rerun()
    assert rerun()["trouble"] is None
    put("a.wav", gain=0.5)
    assert "another version of the audio" in rerun()["trouble"]
    Path("a.chart.json").write_bytes(b"")
    line = rerun()
    assert "cannot be read" in line["trouble"]
    assert "bpm" not in line


def test_a_name_with_just_room_for_the_charts_suffix_is_charted():
    stem = "x" * (255 - len(formats.CHART_SUFFIX))
    generate(str(put(f"{stem}.wav")))
    assert audio_name(stem + formats.CHART_SUFFIX) == f"{stem}.wav"


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["silent.wav"], "silent.wav: is silent"),
        (["gone.ogg"], "gone.ogg: "),
        (["empty"], "no audio files in empty"),
        (["silent.wav", "gone.ogg", "--title", "T"], "--title is for one song"),
        (["silent.wav", "--timing-from", "x", "--bpm", "90"], "takes no timing option"),
    ],
)
def test_an_unusable_call_exits_2_and_writes_nothing(arguments, cause):
    put("silent.wav", gain=0)
    Path("empty").mkdir()
    assert cause in generate(*arguments, exit_code=2).stderr
    assert files() == ["silent.wav"]


def test_damage_is_told(caplog):
    path = put("a.wav")
    path.write_bytes(path.read_bytes()[:-200_000])
    assert "a.wav: truncated" in generate("a.wav").stderr
    pipeline.analyze(path)
    assert "a.wav: truncated" in caplog.text


def test_a_tree_is_mirrored_by_real_workers_and_a_bad_song_fails_alone():
    put("in/a.WAV"), put("in/x/b.flac")
    Path("in/bad.mp3").write_bytes(b"no music")
    result = generate("in", "--out", "in/out", "-f", "engine", "-j1", "--report", "r", exit_code=1)
    assert files("in/out") == ["a.chart.json", "a.engine.json", "x/b.chart.json", "x/b.engine.json"]
    assert "bad.mp3: is not audio" in result.stderr
    lines = [json.loads(line) for line in Path("r").read_bytes().splitlines()]
    assert sorted(line["result"] for line in lines) == ["charted", "charted", "failed"]
    assert all(0 <= line["confidence"] <= 1 for line in lines if line.get("bpm") == 124)


def test_a_resumed_run_exports_from_the_kept_chart(analysed):
    put("in/a.wav"), put("in/b.wav")
    generate("in/a.wav", "--title", "Edited")
    generate("in", "--format", "engine")
    assert analysed == ["a.wav", "b.wav"]
    assert json.loads(Path("in/a.engine.json").read_bytes())["title"] == "Edited"
    result = generate("in", "--format", "engine")
    assert (result.stdout, analysed) == ("", ["a.wav", "b.wav"])
    assert result.stderr.endswith("2 kept\n")


@pytest.mark.parametrize("format", ["sm", "clonehero", "fnf"])
def test_the_audio_in_a_package_is_not_taken_for_a_new_song(analysed, format):
    put("in/My Song.ogg")
    generate("in", "--format", format)
    before = files()
    generate("in")
    assert (files(), analysed) == (before, ["My Song.ogg"])


def test_a_full_disk_leaves_only_whole_files_and_the_run_carries_on(analysed, monkeypatch):
    put("in/a.wav"), put("in/b.wav")
    rename = Path.replace

    def until_full(path, target):
        if len(files("out")) > 1:
            raise OSError(errno.ENOSPC, "No space left on device")
        return rename(path, target)

    with monkeypatch.context() as patch:
        patch.setattr(Path, "replace", until_full)
        result = generate("in", "--out", "out", "--format", "engine", exit_code=1)
    assert "No space left" in result.stderr
    assert files("out") == ["a.chart.json"]
    generate("in", "--out", "out", "--format", "engine")
    assert len(files("out")) == 4
    assert analysed.count("a.wav") == 1


def test_a_read_only_folder_is_refused_before_any_analysis(analysed, monkeypatch):
    put("a.wav")
    monkeypatch.setattr(os, "access", lambda *_: False)
    assert "--out" in generate("a.wav", exit_code=2).stderr
    assert analysed == []


def test_songs_with_one_stem_get_a_chart_each(analysed):
    put("a.wav"), put("a.flac")
    generate(".")
    assert [audio_name(f"a.{kind}.chart.json") for kind in ("wav", "flac")] == ["a.wav", "a.flac"]
    generate("a.wav")
    assert analysed == ["a.flac", "a.wav"]


@pytest.mark.parametrize("arguments", [["."], ["a.flac"], ["a.flac", "--force"]])
def test_a_later_song_leaves_the_earlier_its_name(analysed, arguments):
    put("a.wav")
    generate("a.wav")
    put("a.flac")
    generate(*arguments)
    assert (audio_name("a.chart.json"), audio_name("a.flac.chart.json")) == ("a.wav", "a.flac")
    assert analysed == ["a.wav", "a.flac"]


def test_a_moved_library_is_not_charted_again(analysed):
    put("old/a.wav")
    generate("old", "--out", "out")
    shutil.move("old", "new")
    assert "looks for the audio at" in generate("new", "--out", "out").stderr
    assert (files("out"), analysed) == (["a.chart.json"], ["a.wav"])
    generate("new", "--out", "out", "--format", "clonehero")
    assert "a-clonehero/song.ogg" in files("out")
