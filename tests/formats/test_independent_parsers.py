"""Other people's parsers must find every exported note within 1 ms of its time."""

import json
import shutil
import subprocess
from dataclasses import replace
from fractions import Fraction
from pathlib import Path

import mido
import pytest
import rosu_pp_py
import yaml

from chartkit.exports import ExportOptions
from chartkit.timing import Pause
from tests.formats.songs import CHANGING, assert_same_notes, export, members, song, timed

PARSERS = Path(__file__).with_name("parsers")
TITLE = 'Re: "満潮"; a // b \\ #1'
TIMING = replace(CHANGING, stops=(Pause(Fraction(6), 0.37),), delays=(Pause(Fraction(40), 0.21),))
OSU_EARLY_S = 0.020


@pytest.fixture(scope="module")
def original(audio):
    """Some three minutes long."""
    return song(1400, TIMING, title=TITLE, audio=audio)


def ask_node(*paths):
    if not shutil.which("node") or not (PARSERS / "node_modules").is_dir():
        pytest.skip("needs node, and `npm ci --prefix tests/formats/parsers`")
    command = ["node", PARSERS / "notes.mjs", *paths]
    return json.loads(subprocess.run(command, capture_output=True, check=True).stdout)


def in_seconds(notes, late_s=0.0):
    return [(lane, start / 1000 + late_s, end / 1000 + late_s) for lane, start, end in notes]


@pytest.mark.filterwarnings("ignore:.*(pkg_resources|declare_namespace)")
@pytest.mark.parametrize(
    ("format", "steps_type", "columns"),
    [("sm", "dance-single", [0, 1, 2, 3]), ("ssc", "pump-single", [0, 1, 3, 4])],
)
def test_simfile(tmp_path, original, format, steps_type, columns):
    import simfile
    from simfile.notes import NoteData, NoteType
    from simfile.timing import TimingData
    from simfile.timing.engine import TimingEngine

    options = ExportOptions(steps_type=steps_type)
    parsed = simfile.open(str(export(original, format, tmp_path, options=options).path))
    assert parsed.title == TITLE
    assert [(c.stepstype, c.difficulty) for c in parsed.charts] == [
        (steps_type, "Easy"),
        (steps_type, "Challenge"),
    ]
    engine = TimingEngine(TimingData(parsed, parsed.charts[0]))
    notes = []
    for note in sorted(NoteData(parsed.charts[0]), key=lambda note: (note.column, note.beat)):
        time_s = float(engine.time_at(note.beat))
        if note.note_type is NoteType.TAIL:
            notes[-1] = (*notes[-1][:2], time_s)
        else:
            notes.append((columns.index(note.column), time_s, time_s))
    assert_same_notes(notes, timed(original))
    assert "SyncOffset=NULL" in (tmp_path / "chartkit" / "Pack.ini").read_text("utf-8")


def test_rosu_pp(tmp_path, original):
    files = members(export(original, "osu", tmp_path).path)
    beatmaps = [rosu_pp_py.Beatmap(bytes=d) for name, d in files.items() if name.endswith(".osu")]
    assert [(b.mode, b.cs, b.n_objects, b.n_holds) for b in beatmaps] == [
        (rosu_pp_py.GameMode.Mania, 4, 1400, 280),
        (rosu_pp_py.GameMode.Mania, 4, 1401, 281),
    ]


def test_osu_parsers_and_scan_chart(tmp_path, original):
    files = members(export(original, "osu", tmp_path).path)
    easy = tmp_path / "easy.osu"
    easy.write_bytes(next(data for name, data in files.items() if "[easy]" in name))
    beatmap, folder = ask_node(easy, export(original, "clonehero", tmp_path).path.parent)

    assert_same_notes(in_seconds(beatmap["notes"], OSU_EARLY_S), timed(original))
    chart = original.charts[0]
    in_x2 = [any(w.start_beat <= t.beat < w.end_beat for w in chart.x2) for t in chart.tones]
    assert beatmap["kiai"] == in_x2

    for index, slot in enumerate(("easy", "expert")):
        assert_same_notes(in_seconds(folder["notes"][slot]), timed(original, index))
    assert folder["playable"]
    assert not {"misalignedTimeSignature", "invalidIni", "noAudio", "badChart"} & {
        *folder["issues"]
    }
    assert beatmap["title"] == folder["title"] == TITLE


def test_mido(tmp_path, original):
    midi = mido.MidiFile(export(original, "midi", tmp_path).path, charset="utf-8")
    assert [track.name for track in midi.tracks] == [TITLE, "easy", "expert"]
    assert [m.key for m in midi.tracks[0] if m.type == "key_signature"] == ["D#m"]
    del midi.tracks[2]
    notes, time_s = [], 0.0
    for message in midi:
        time_s += message.time
        if message.type == "note_on":
            notes.append((message.note - 60, time_s))
    assert_same_notes(notes, [note[:2] for note in timed(original)])


def test_yaml(tmp_path):
    qua = yaml.safe_load(
        members(export(song(60, title=TITLE), "quaver", tmp_path).path)["easy.qua"]
    )
    assert (qua["Title"], qua["Mode"]) == (TITLE, "Keys4")
    notes = [
        (n["Lane"] - 1, n["StartTime"], n.get("EndTime", n["StartTime"])) for n in qua["HitObjects"]
    ]
    assert_same_notes(in_seconds(notes), timed(song(60)))
