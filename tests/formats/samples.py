"""A small chart in each foreign format, typed out as its game's editor would save it."""

from chartkit.formats import smf
from tests.formats.songs import written

SM = """#TITLE:Tide;
#ARTIST:Ann;
#MUSIC:tide.ogg;
#OFFSET:-1.000;
#BPMS:0=120;
#STOPS:;
#NOTES:
     dance-single:
     Bo:
     Hard:
     7:
     0,0,0,0,0:
1000
0200
0300
0011
,  // measure 2
0000
1000
0000
;
"""

SSC = """#VERSION:0.83;
#TITLE:Tide;
#OFFSET:-1.000;
#BPMS:0=120;
#STOPS:1=0.5;
#NOTEDATA:;
#STEPSTYPE:dance-single;
#DIFFICULTY:Easy;
#NOTES:
1000
0100
0010
0001
;
#NOTEDATA:;
#STEPSTYPE:dance-single;
#DIFFICULTY:Hard;
#BPMS:0=60;
#DELAYS:3=0.25;
#WARPS:1=1;
#TIMESIGNATURES:0=3=4;
#NOTES:
1000
0100
0010
0001
;
"""

OSU = """osu file format v14

[General]
AudioFilename: audio.mp3
Mode: 3

[Metadata]
Title:Tide
Version:Hard

[Difficulty]
CircleSize:4

[TimingPoints]
980,500,4,1,0,30,1,0
1480,-100,4,1,0,30,0,1
1980,-50,4,1,0,30,0,0

[HitObjects]
64,192,980,1,0,0:0:0:0:
300,192,1146,5,0,0:0:0:0:
192,192,1480,128,0,1730:0:0:0:0:
511,192,2017,1,0,0:0:0:0:
"""

QUA = """AudioFile: audio.mp3
Mode: Keys4
Title: Tide
DifficultyName: Hard
TimingPoints:
- Bpm: 120
  Signature: Triple
HitObjects:
- Lane: 1
- StartTime: 1500
  Lane: 2
  EndTime: 1667
- StartTime: 750
  Lane: 4
"""

CHART = """[Song]
{
  Name = "Inner"
  Offset = 0.5
  Resolution = 192
}
[SyncTrack]
{
  0 = TS 6 3
  0 = B 120000
  384 = A 1000000
}
[Events]
{
  0 = E "section Verse"
}
[ExpertSingle]
{
  192 = N 0 96
  192 = N 5 0
  192 = S 2 384
  384 = N 1 0
  384 = N 3 0
}
"""

SONG_INI = (
    "[Song]\n; a comment\nName = <b>Tide</b>\nartist=Ann\ndelay = 0\npreview_start_time = 1500\n"
)

V_SLICE = """{"version": "2.0.0", "scrollSpeed": {"hard": 2}, "events": [],
"notes": {"hard": [
{"t": 500, "d": 0},
{"t": 1000, "d": 5},
{"t": 1500, "d": 3, "l": 250}]}}
"""

METADATA = """{"version": "2.2.4", "songName": "Tide", "artist": "Ann",
"offsets": {"instrumental": 100}, "playData": {"ratings": {"hard": 4}},
"timeChanges": [{"t": -1, "bpm": 120}, {"t": 1000, "bpm": 60, "n": 3, "d": 4}]}
"""

LEGACY = """{"song": {"song": "Tide", "bpm": 120, "notes": [
{"mustHitSection": true, "sectionNotes": [[500, 4, 0],
[1500, 1, 250],
[0, -1, "Hey!", "", ""]]},
{"mustHitSection": false, "changeBPM": true, "bpm": 60, "sectionNotes": [[2000, 2, 0],
[3000, 7, 0]]}]}}
"""


def guitar_track(name, notes, *events):
    """`notes` are (start, pitch, length) in ticks."""
    track = [(0, smf.TRACK_NAME, name), *events]
    for start, pitch, length in notes:
        track.append((start, smf.NOTE_ON, bytes((pitch, 100))))
        track.append((start + length, smf.NOTE_ON, bytes((pitch, 0))))
    return track


NOTES_MID = smf.smf_bytes(
    [
        [(0, smf.TEMPO, (400_000).to_bytes(3)), (0, smf.METRE, bytes((3, 2, 24, 8)))],
        guitar_track(
            b"PART GUITAR", [(480, 96, 120), (480, 116, 960), (960, 98, 480), (960, 61, 60)]
        ),
        guitar_track(b"PART DRUMS", [(0, 96, 10)]),
        guitar_track(b"EVENTS", [], (480, smf.TEXT, b"[section Verse]")),
    ],
    480,
)

SAMPLES = {
    "song.sm": SM,
    "song.ssc": SSC,
    "map.osu": OSU,
    "map.qua": QUA,
    "notes.chart": CHART,
    "song.ini": SONG_INI,
    "notes.mid": NOTES_MID,
    "tide-chart.json": V_SLICE,
    "tide-metadata.json": METADATA,
    "tide-hard.json": LEGACY,
}
_TOGETHER = [("notes.chart", "song.ini"), ("tide-chart.json", "tide-metadata.json")]


def sample_file(folder, name, old="", new=""):
    """Write a sample, with `old` replaced, and the file that goes with it."""
    for other in next((names for names in _TOGETHER if name in names), ()):
        written(folder / other, SAMPLES[other])
    if isinstance(SAMPLES[name], bytes):
        (folder / name).write_bytes(SAMPLES[name])
        return folder / name
    assert old in SAMPLES[name]
    return written(folder / name, SAMPLES[name].replace(old, new, 1))
