"""Reading the player's side of a V-Slice chart, with the metadata file beside it."""

import re
from functools import partial
from typing import Any

from msgspec import Struct, field

from chartkit.chart import QUADRANTS, Chart, Place, Reading
from chartkit.formats.draft import Draft, optional_number, preview_s, tier_of
from chartkit.formats.fnf.song import KINDS, OPPONENT, OTHER_LANES, instrumental, located
from chartkit.formats.jsontext import JsonText
from chartkit.formats.points import Point
from chartkit.formats.source import File
from chartkit.formats.text import quoted
from chartkit.formats.timed import Snapper, TimedNote, timing_from

_NAME = re.compile(r"(.*?)(?:-chart(?:-(.+))?)?\.json", re.I | re.S)


class _Note(Struct, gc=False):
    t: float
    d: int
    length: float | None = field(name="l", default=None)
    k: str | None = None


class _Charts(Struct):
    notes: dict[str, Any]
    events: list[Any] = []


class _TimeChange(Struct):
    t: float
    bpm: float
    b: float | None = None
    n: int = 4
    d: int = 4


class _Offsets(Struct):
    instrumental: float = 0


class _PlayData(Struct, rename="camel"):
    ratings: dict[str, float] | None = None
    preview_start: float | None = None


class _Metadata(Struct, rename="camel"):
    time_changes: list[_TimeChange]
    song_name: str | None = None
    artist: str | None = None
    charter: str | None = None
    time_format: str = "ms"
    offsets: _Offsets | None = None
    play_data: _PlayData = field(default_factory=_PlayData)


def _line_of(json: JsonText, difficulty: str, index: int) -> int | None:
    return json.locate(("notes", difficulty, index)).line


def read(file: File) -> Reading:
    json, draft = JsonText(file, strict=False), Draft(file, "fnf")
    charts = json.convert(_Charts)
    song_id, variation = (_NAME.findall(file.path.name) or [("", "")])[0]
    name = f"{song_id}-metadata{'-' if variation else ''}{variation}.json"
    if metadata_file := file.near(name):
        metadata_json = JsonText(metadata_file, strict=False)
        metadata = metadata_json.convert(_Metadata)
        if metadata.time_format != "ms":
            cause = f"only times in 'ms' are read, not in {quoted(metadata.time_format)}"
            raise metadata_json.error(("timeFormat",), cause)
    else:
        metadata_json, metadata = json, _Metadata([_TimeChange(0, 120)], song_id)
        draft.fault(f"{quoted(name)}, which holds the tempo, is missing", None, "tempo-map")
    early_ms = metadata.offsets.instrumental if metadata.offsets else 0
    points = [
        # Old files open at -1. Bars run on through a change of tempo.
        Point((max(change.t, 0) - early_ms) / 1000, change.bpm, change.n, change.d, False)
        for change in metadata.time_changes
    ]
    timing = timing_from(points, draft)
    snapper = Snapper(timing, draft)
    draft.dropped["event(s)"] += len(charts.events)
    places: list[list[Place]] = []
    for difficulty in charts.notes:
        notes = []
        for index, note in enumerate(json.convert(list[_Note], ("notes", difficulty))):
            if not 0 <= note.d < QUADRANTS:
                draft.dropped[OPPONENT if 0 < note.d < 2 * QUADRANTS else OTHER_LANES] += 1
                continue
            time_s = (note.t - early_ms) / 1000
            notes.append(TimedNote(time_s, note.d, time_s + (note.length or 0) / 1000, index))
            draft.dropped[KINDS] += bool(note.k)
        tones, indices = snapper.tones(notes, partial(_line_of, json, difficulty))
        if tones:
            rating = optional_number(str((metadata.play_data.ratings or {}).get(difficulty)))
            level = None if rating is None else int(rating)
            draft.add(Chart(difficulty, tier_of(difficulty, tones, timing), tones, level=level))
            places.append([("notes", difficulty, index) for index in indices])
    reading = draft.finish(
        timing,
        title=metadata.song_name or "",
        artist=metadata.artist or "",
        credit=metadata.charter or "",
        audio=instrumental(draft, song_id, variation),
        preview_s=preview_s(metadata.play_data.preview_start, 1000),
    )
    return located(reading, json, places, lambda: metadata_json.locate(("timeChanges",)))
