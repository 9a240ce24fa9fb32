from fractions import Fraction
from itertools import pairwise

import mido
import pytest
from hypothesis import given
from hypothesis import strategies as st

from chartkit import formats
from chartkit.chart import X2Window
from chartkit.difficulty import TIERS
from chartkit.formats import smf
from chartkit.formats.clonehero.frets import Gem, folded
from chartkit.formats.draft import Draft
from chartkit.formats.source import File
from tests.formats.samples import guitar_track, sample_file
from tests.formats.songs import VERSION_1, export, faults, read_back, refusal, rows, song, written


def test_a_chart_is_read_with_its_song_ini(tmp_path):
    reading = formats.read(sample_file(tmp_path, "notes.chart").parent)
    chart_set = reading.chart_set
    assert rows(chart_set.charts[0]) == [(1, 0, 0.5), (2, 1, 0), (2, 3, 0)]
    assert chart_set.charts[0].x2 == (X2Window(Fraction(1), Fraction(3)),)
    assert (chart_set.title, chart_set.preview_s, chart_set.sections[0].label) == (
        "Tide",
        1.5,
        "Verse",
    )
    assert (chart_set.timing.offset_s, chart_set.timing.metres) == (0.5, ((0, 6, 8),))
    assert reading.dropped == ("1 strum or tap flag",)


def test_a_delay_wins_over_the_offset(tmp_path):
    sample_file(tmp_path, "song.ini", "delay = 0", "DELAY=-250")
    assert formats.load(tmp_path).timing.offset_s == -0.25


def test_audio_is_found_by_its_reserved_name(tmp_path):
    for name in ("guitar.ogg", "Song.MP3", "preview.ogg"):
        written(tmp_path / name, "")
    reading = formats.read(sample_file(tmp_path, "notes.chart"))
    assert reading.chart_set.audio.path.endswith("/Song.MP3")
    assert "1 further audio stem" in reading.dropped


@pytest.mark.parametrize(
    ("old", "new", "line"),
    [
        ("N 1 0", "N one", 22),
        ("384 = N 1 0", "oops", 22),
        ("N 3 0", "N 1 0", 23),
        ("3 0\n}", "3 0", 17),
    ],
)
def test_a_fault_gets_its_line(tmp_path, old, new, line):
    path = sample_file(tmp_path, "notes.chart", old, new)
    assert faults(formats.read(path)) == [("duplicate" if new == "N 1 0" else "malformed", line)]


def test_a_chart_with_no_guitar_says_what_it_holds(tmp_path):
    assert "1 drums chart" in refusal(sample_file(tmp_path, "notes.chart", "Single", "Drums")).cause


@given(st.lists(st.tuples(st.sets(st.integers(-1, 4), min_size=1), st.integers(0, 3)), max_size=12))
def test_folding_loses_no_row_and_makes_no_fault(chords):
    ticks = {fret: [] for fret in range(-1, 5)}
    for row, (frets, length) in enumerate(chords):
        for fret in frets:
            ticks[fret].append((row * 48, length * 48))
    gems = [
        Gem(tick, fret, min(length, following - tick))
        for fret, notes in ticks.items()
        for (tick, length), (following, _) in pairwise([*notes, (9999, 0)])
    ]
    tones, _ = folded(gems, 192, Draft(File(VERSION_1), "clonehero"))
    sizes = [sum(tone.beat * 4 == row for tone in tones) for row in range(len(chords))]
    assert sizes == [min(len(frets), 4) for frets, _ in chords]
    for quadrant in range(4):
        lane = [tone for tone in tones if tone.quadrant == quadrant]
        assert all(a.beat + a.hold_beats < b.beat for a, b in pairwise(lane))


def test_the_hand_moves_up_for_orange_and_back_for_green():
    gems = [Gem(tick, fret, 0) for tick, fret in enumerate([0, 2, 4, 3, 2, 0, 1])]
    tones, _ = folded(gems, 192, Draft(File(VERSION_1), "clonehero"))
    assert [tone.quadrant for tone in tones] == [0, 2, 3, 2, 1, 0, 1]


def test_a_fifth_difficulty_is_reported(tmp_path):
    exported = export(song(8, tiers=TIERS), "clonehero", tmp_path)
    assert [chart.name for chart in read_back(exported).chart_set.charts] == list(TIERS[1:])
    assert "the difficulty 'beginner'" in exported.loss_line


def test_charts_of_one_tier_take_the_free_slots(tmp_path):
    exported = export(song(8, tiers=("beginner", "expert", "expert")), "clonehero", tmp_path)
    charts = read_back(exported).chart_set.charts
    assert [(c.name, len(c.tones)) for c in charts] == [("easy", 8), ("hard", 9), ("expert", 10)]


def test_markup_in_a_title_is_not_rendered(tmp_path):
    exported = export(song(8, title="<color=red>I <3 U"), "clonehero", tmp_path)
    assert read_back(exported).chart_set.title == "\u2039color=red\u203aI <3 U"


def test_notes_mid_is_read(tmp_path):
    reading = formats.read(sample_file(tmp_path, "notes.mid"))
    easy, expert = reading.chart_set.charts
    assert (rows(easy), rows(expert)) == ([(2, 1, 0)], [(1, 0, 0), (2, 2, 1)])
    assert easy.x2 == (X2Window(Fraction(1), Fraction(3)),)
    assert (reading.chart_set.timing.tempos[0].bpm, reading.dropped) == (150, ("1 drums chart",))
    assert reading.chart_set.sections[0].label == "Verse"


def test_an_open_note_needs_its_text_event(tmp_path):
    for events, count in (([], 1), ([(0, smf.TEXT, b"[ENHANCED_OPENS]")], 2)):
        track = guitar_track(b"T1 GEMS", [(0, 95, 9), (480, 96, 9)], *events)
        (tmp_path / "x.mid").write_bytes(smf.smf_bytes([track], 480))
        assert len(formats.load(tmp_path / "x.mid").charts[0].tones) == count


def test_running_status_goes_on_across_sysex_and_meta_events(tmp_path):
    track = bytes.fromhex("00 906064  00 f0 03 50ff f7  00 ff01 01 41  10 6000  10 6164  00 ff2f00")
    header = b"MThd" + bytes.fromhex("00000006 0000 0001 0040") + b"MTrk" + len(track).to_bytes(4)
    (tmp_path / "notes.mid").write_bytes(header + track)
    assert rows(formats.load(tmp_path).charts[0]) == [(0, 0, 0), (0.5, 1, 0)]
    (tmp_path / "notes.mid").write_bytes(header + track[:9])
    assert "cut short" in refusal(tmp_path).cause


def test_plain_midi_music_is_no_chart(tmp_path):
    track = mido.MidiTrack([mido.Message("note_on", note=60)])
    mido.MidiFile(tracks=[track]).save(tmp_path / "tune.mid")
    assert "plain MIDI music (1 note in 1 track)" in refusal(tmp_path / "tune.mid").cause
    assert not formats.is_chart(tmp_path / "tune.mid")
