import json
from fractions import Fraction

from msgspec.structs import replace

from chartkit import formats, stats
from chartkit.chart import AudioRef, Chart, ChartSet, Tone, X2Window
from chartkit.formats import engine
from chartkit.timing import ZERO, Metre, Tempo, TempoMap
from tests.formats.songs import VERSION_1, export, read_back, rows, written

TONES = (Tone(Fraction(5), 0, Fraction(1, 3)), Tone(Fraction(4), 1, pitch=9))
SONG = ChartSet(
    TempoMap(0.25, (Tempo(ZERO, 120),), (Metre(ZERO, 6, 8),)),
    (Chart("easy", "easy", TONES, (X2Window(Fraction(4), Fraction(6), 2),)),),
    audio=AudioRef("tide.ogg", duration_s=3.5),
)


def test_a_game_has_nothing_left_to_work_out():
    document = engine.document(SONG)
    assert (document["format"], document["version"]) == ("chartkit-engine", 1)
    assert (document["audio"], document["duration_ms"]) == ("tide.ogg", 3500)
    assert document["tempo"] == [{"time_ms": 250, "beat": 0, "bpm": 120}]
    assert document["beats_ms"] == [250, 1000, 1750, 2500, 3250]
    assert document["bars_ms"] == [250, 1750, 3250]
    assert document["palette"] == [150, 210, 270, 120, 180, 240, 300]
    (chart,) = document["charts"]
    assert chart["level"] == stats.level(SONG.charts[0], SONG.timing)
    assert chart["tones"] == [
        {"time_ms": 2250, "beat": 4, "quadrant": 1, "hold_ms": 0, "hue": 240, "pitch": 9},
        {"time_ms": 2750, "beat": 5, "quadrant": 0, "hold_ms": 166.667, "hue": 150},
    ]
    assert chart["x2"] == [{"start_ms": 2250, "end_ms": 3250, "quadrant": 2}]


def test_the_grid_spans_the_audio_or_else_the_notes(audio):
    assert abs(engine.document(replace(SONG, audio=audio))["duration_ms"] - 6000) < 100
    assert engine.document(replace(SONG, audio=None))["beats_ms"][-1] > 2917


def test_a_chart_with_its_own_timing_repeats_the_fields():
    easy, remix = engine.document(formats.load(VERSION_1))["charts"]
    assert "tempo" not in easy
    assert (remix["tempo"][0]["bpm"], remix["bars_ms"][0], remix["audio"]) == (
        90,
        1875,
        "remix.ogg",
    )


def test_all_but_the_audios_hash_comes_back(tmp_path):
    original = formats.load(VERSION_1)
    back = read_back(export(original, "engine", tmp_path)).chart_set
    assert back.charts[0] == original.charts[0]
    assert replace(back.charts[1], level=None) == original.charts[1]
    assert back.audio.path == original.audio.path
    assert replace(back, charts=(), audio=None) == replace(original, charts=(), audio=None)


def test_a_file_with_only_the_contracts_fields_is_read(tmp_path):
    document = {
        "format": "chartkit-engine",
        "version": 1,
        "tempo": [{"time_ms": 250.0, "beat": 0, "bpm": 120.0}],
        "metre": [{"time_ms": 250.0, "numerator": 3, "denominator": 4}],
        "charts": [
            {"difficulty": "hard", "tones": [{"time_ms": 2250.0, "quadrant": 1, "hold_ms": 250}]}
        ],
    }
    (chart,) = formats.load(written(tmp_path / "any.json", json.dumps(document))).charts
    assert (chart.tier, rows(chart)) == ("hard", [(4, 1, 0.5)])
