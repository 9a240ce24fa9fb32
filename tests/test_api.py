import os
import subprocess
import sys

import pytest

import chartkit
from tests.synth import BAND, song


def test_from_audio_to_a_saved_linted_and_exported_chart(tmp_path):
    audio = song(parts=BAND).write(tmp_path / "audio" / "tide.flac")
    assert chartkit.analyze(str(audio)).grid.timing.tempos[0].bpm == 120

    charts = chartkit.generate(audio, settings=chartkit.Settings(tiers=("easy", "medium")))
    chartkit.save(charts, tmp_path / "tide.chart.json")
    assert chartkit.load(tmp_path / "tide.chart.json") == charts
    assert chartkit.validate(tmp_path / "tide.chart.json") == []
    assert chartkit.export(charts, "engine", tmp_path).path == tmp_path / "tide.engine.json"


def test_bad_input_raises_chartkits_error(tmp_path):
    with pytest.raises(chartkit.ChartkitError, match=r"gone\.ogg"):
        chartkit.generate(tmp_path / "gone.ogg")


def test_every_public_name_resolves():
    assert [getattr(chartkit, name).__name__ for name in chartkit.__all__] == chartkit.__all__
    assert not hasattr(chartkit, "nothing")


def test_help_loads_no_heavy_library():
    script = "import sys, chartkit.cli as c; c.cli(['-h'], standalone_mode=False)"
    script += "; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert "click" in loaded
    assert not {"numpy", "av", "onnxruntime", "rich", "yaml", "matplotlib"} & set(loaded)


def test_analysis_leaves_no_telemetry_in_the_home_folder(tmp_path):
    audio, home = song(duration_s=8).write(tmp_path / "song.wav"), tmp_path / "home"
    home.mkdir()
    environment = {
        name: value for name, value in os.environ.items() if not name.startswith(("ORT_", "CI"))
    }
    environment |= dict.fromkeys(("HOME", "XDG_CACHE_HOME", "LOCALAPPDATA"), str(home))
    subprocess.run(
        [sys.executable, "-m", "chartkit", "analyze", audio], env=environment, check=True
    )
    assert list(home.rglob("*")) == []
