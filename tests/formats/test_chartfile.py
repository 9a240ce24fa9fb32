import json
from fractions import Fraction
from pathlib import Path

import jsonschema
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec.structs import replace

from chartkit import formats
from chartkit.chart import AudioRef, Chart, ChartSet, Section, Tone, X2Window
from chartkit.colour import Key
from chartkit.errors import ChartkitError
from chartkit.formats.chartfile.schema import json_schema
from chartkit.timing import ZERO, Metre, Pause, Tempo, TempoMap, Warp
from tests.formats.songs import VERSION_1, refusal, song, written
from tools.chart_schema import PATH as SCHEMA_PATH

F = Fraction
TEXT = VERSION_1.read_text("utf-8")


def line_of(piece):
    return TEXT[: TEXT.index(piece)].count("\n") + 1


def test_version_1_opens_whole():
    """Neither this test nor its file may ever change: stored charts must keep opening."""
    home = VERSION_1.parent.resolve().as_posix()
    easy = (
        Tone(F(-1, 3), 0, pitch=6),
        Tone(ZERO, 1, F(3, 2)),
        Tone(F(2), 2, F(1, 3), 10),
        Tone(F(4), 3),
        Tone(F(80137, 10000), 0),
    )
    remix_timing = TempoMap(-0.125, (Tempo(ZERO, 90),), (Metre(ZERO, 3, 4),))
    assert formats.load(VERSION_1) == ChartSet(
        TempoMap(
            1.25,
            (Tempo(ZERO, 120), Tempo(F(8), 150.5)),
            (Metre(ZERO, 4, 4), Metre(F(8), 6, 8)),
            (Pause(F(2), 0.5),),
            (Pause(F(4), 0.25),),
            (Warp(F(5), F(4, 3)),),
        ),
        (
            Chart("easy", "easy", easy, (X2Window(ZERO, F(4), 2), X2Window(F(8), F(11))), 2),
            Chart(
                "Mika's remix",
                "expert",
                (Tone(F(22, 7), 3),),
                timing=remix_timing,
                audio=AudioRef(f"{home}/remix.ogg"),
            ),
        ),
        "Marée haute 満潮",
        "The Fixtures",
        "chartkit",
        AudioRef(f"{home}/audio/tide.ogg", "0123456789abcdef" * 4, 61.5),
        Key(6, "minor"),
        (Section(ZERO, "A", 0.25), Section(F(8), "B")),
        12.25,
    )


def test_saving_gives_the_same_bytes(tmp_path):
    path = written(tmp_path / "a.chart.json", TEXT)
    formats.save(formats.load(path), tmp_path / "b.chart.json")
    assert (tmp_path / "b.chart.json").read_bytes() == TEXT.encode()


@settings(max_examples=20)
@given(
    st.lists(st.fractions(-999, 999, max_denominator=10**12), max_size=20),
    st.text(),
    st.floats(-9, 9),
)
def test_any_beat_and_text_is_kept_exactly(tmp_path_factory, beats, text, offset_s):
    chart = Chart(text, "hard", tuple(Tone(beat, 1, abs(beat)) for beat in beats))
    sections = (Section(ZERO, text + "}, {"), Section(F(1), '}, {"beat": '))
    original = ChartSet(TempoMap.steady(97.3, offset_s), (chart,), text, sections=sections)
    path = tmp_path_factory.getbasetemp() / "exact.chart.json"
    formats.save(original, path, force=True)
    back = formats.read(path).chart_set
    assert back.timing.offset_s == pytest.approx(offset_s, abs=1e-13)
    assert replace(back, timing=original.timing) == original


def test_the_published_schema_is_current_and_strict():
    schema = json.loads(SCHEMA_PATH.read_bytes())
    assert schema == json_schema(), "run `python -m tools.chart_schema`"
    validator = jsonschema.Draft202012Validator(schema)
    validator.validate(json.loads(TEXT))
    for old, new in (('"quadrant": 3', '"quadrant": 4'), ('"x2"', '"x3"'), ('"1/3"', '"1/0"')):
        assert not validator.is_valid(json.loads(TEXT.replace(old, new)))


@pytest.mark.parametrize(
    ("old", "new", "said"),
    [
        (
            '4, "quadrant": 3}',
            '4, "quadrant": 7}',
            "charts[0].tones[3].quadrant: expected a quadrant",
        ),
        ('"hold_beats": 1.5', '"hold_beat": 1.5', "'hold_beat'; did you mean 'hold_beats'?"),
        ('"hold_beats": 1.5', '"hold_beats": -1', "hold_beats: expected a length"),
        ('"hold_beats": 1.5', '"beat" : 1.5', "'beat' is given twice"),
        ('"bpm": 150.5', '"bpm": "150"', 'timing.tempos[1].bpm: expected a number, not "150"'),
        ('"bpm": 150.5', '"bpm": 0', "0 BPM"),
        ('"bpm": 150.5', '"bpm": NaN', "nan BPM"),
        ('{"beat": 4, "quadrant": 3}', '{"beat": 4}', "'quadrant' is missing"),
        ('{"beat": 4, "quadrant": 3},', '{"beat": 4, "quadrant": 3}', "comma is missing"),
        ('8.0137, "quadrant": 0}', '8.0137, "quadrant": 0},', "comma follows the last"),
        ("8.0137", "1e12", "beat: expected a beat"),
        ("8.0137", "900000", "beyond 6 hours"),
        ('"3+1/7"', '"-3 1/7"', "beat: expected a beat"),
        ('"3+1/7"', '"99999999999/7"', "is not within"),
        ('"Bb"', '"H"', "pitch: expected a note name"),
        ('"tier": "easy"', '"tier": "simple"', "one of beginner, easy"),
        ('"level": 2', "level: 2", "bad JSON"),
        ('"version": 1', '"version": 2, "lyrics": []', "version 2, from a newer chartkit"),
    ],
)
def test_a_slip_gets_its_line_and_field(tmp_path, old, new, said):
    error = refusal(written(tmp_path / "a.chart.json", TEXT.replace(old, new, 1)))
    assert said in error.cause
    assert error.line == line_of(old)


def test_beats_may_be_typed_in_several_ways(tmp_path):
    for typed in ("22/7", "3 1/7", "3 + 1/7"):
        path = written(tmp_path / "a.chart.json", TEXT.replace("3+1/7", typed))
        assert formats.load(path).charts[1].tones[0].beat == F(22, 7)


def test_a_faulty_chart_is_read_as_it_stands_and_loaded_in_order(tmp_path):
    path = written(tmp_path / "a.chart.json", TEXT.replace("8.0137", "-2"))
    reading = formats.read(path)
    assert reading.chart_set.charts[0].tones[4].beat == formats.load(path).charts[0].tones[0].beat
    assert reading.locate(("charts", 0, "tones", 4)) == (path, line_of("8.0137"))
    assert reading.locate(("charts", 1, "level")).line == line_of('"name": "Mika') - 1


def test_a_chart_that_would_not_open_is_not_saved(tmp_path):
    with pytest.raises(ChartkitError, match="quadrant"):
        formats.save(
            replace(song(), charts=(Chart("x", "easy", (Tone(ZERO, 7),)),)), tmp_path / "a.json"
        )
    assert not list(tmp_path.iterdir())


def test_an_existing_chart_is_replaced_only_with_force(tmp_path):
    path = written(tmp_path / "a.chart.json", "hours of edits")
    with pytest.raises(ChartkitError, match="already exists"):
        formats.save(song(), path)
    assert path.read_bytes() == b"hours of edits"


@pytest.mark.parametrize(
    ("target", "way"), [("songs/a", "a.ogg"), ("out/b/a", "../../songs/a.ogg")]
)
def test_the_audio_path_leads_from_the_saved_file(tmp_path, monkeypatch, target, way):
    monkeypatch.chdir(tmp_path)
    sound = written(tmp_path / "songs" / "a.ogg", "")
    formats.save(song(4, audio=AudioRef(sound.as_posix())), f"{target}.chart.json")
    assert json.loads(Path(f"{target}.chart.json").read_bytes())["audio"]["path"] == way
    assert formats.find_audio(formats.load(f"{target}.chart.json").audio).samefile(sound)


def test_the_audio_path_holds_through_a_linked_folder(tmp_path):
    (tmp_path / "far" / "away").mkdir(parents=True)
    try:
        (tmp_path / "link").symlink_to(tmp_path / "far" / "away", target_is_directory=True)
    except OSError:
        pytest.skip("this account may not make links")
    sound = written(tmp_path / "a.ogg", "")
    path = tmp_path / "link" / "a.chart.json"
    formats.save(song(4, audio=AudioRef(sound.as_posix())), path)
    assert (path.parent / json.loads(path.read_bytes())["audio"]["path"]).samefile(sound)
