"""Reading the player's side of a legacy or Psych chart: a file for each difficulty."""

import re
from collections.abc import Iterator
from typing import Any, TypeGuard

from msgspec import Struct, field

from chartkit.chart import QUADRANTS, Chart, Place, Reading
from chartkit.formats.draft import Draft, tier_of
from chartkit.formats.fnf.song import KINDS, OPPONENT, OTHER_LANES, instrumental, located
from chartkit.formats.jsontext import JsonText
from chartkit.formats.points import Point
from chartkit.formats.source import File
from chartkit.formats.timed import Snapper, TimedNote, timing_from

_STEPS_PER_BEAT = 4


class _Section(Struct, rename="camel"):
    section_notes: list[list[Any]] | None = None
    must_hit_section: bool | None = None
    section_beats: float | None = None
    length_in_steps: float | None = None
    change_bpm: bool | None = field(name="changeBPM", default=None)
    bpm: float | None = None


class _Song(Struct):
    notes: list[_Section | None]
    bpm: float
    song: str = ""
    artist: str | None = None
    format: str | None = None
    events: list[Any] | dict[str, Any] | None = None


def read(file: File) -> Reading:
    json, draft = JsonText(file, strict=False), Draft(file, "fnf-legacy")
    if b'"sectionNotes"' not in file.content or not isinstance(json.value, dict):
        raise file.error("is JSON, but not a chart of chartkit or of Friday Night Funkin'")
    root: Place = ("song",) if isinstance(json.value.get("song"), dict) else ()
    song = json.convert(_Song, root)
    timing = timing_from(list(_points(song)), draft, json.locate((*root, "bpm")).line)
    draft.dropped["event(s)"] += len(song.events or ())
    notes: list[TimedNote] = []
    places: list[Place] = []
    for at, section in enumerate(song.notes):
        if section is None:
            continue
        plays_low = section.must_hit_section or (song.format or "").startswith("psych_v1")
        for index, note in enumerate(section.section_notes or ()):
            place = (*root, "notes", at, "sectionNotes", index)
            time_ms, lane, length_ms, kind = [*note, None, None, None, None][:4]
            if not _is_number(time_ms) or not _is_number(lane):
                draft.fault("a note is not [time, lane, length]", json.locate(place).line)
            elif not 0 <= lane < 2 * QUADRANTS:
                draft.dropped[OTHER_LANES] += 1
            elif (lane < QUADRANTS) != plays_low:
                draft.dropped[OPPONENT] += 1
            else:
                end_s = (time_ms + length_ms) / 1000 if _is_number(length_ms) else None
                notes.append(TimedNote(time_ms / 1000, int(lane) % QUADRANTS, end_s, len(places)))
                places.append(place)
                draft.dropped[KINDS] += bool(kind)
    tones, indices = Snapper(timing, draft).tones(notes, lambda at: json.locate(places[at]).line)
    song_id, name = _id_and_difficulty(file, song.song)
    if tones:
        draft.add(Chart(name, tier_of(name, tones, timing), tones))
    elif draft.dropped[OPPONENT]:
        draft.unfit.append("opponent")
    audio = instrumental(draft, song_id)
    reading = draft.finish(timing, title=song.song, artist=song.artist or "", audio=audio)
    ordered = [[places[index] for index in indices]]
    return located(reading, json, ordered, lambda: json.locate((*root, "bpm")))


def _is_number(value: object) -> TypeGuard[float]:
    return isinstance(value, int | float) and abs(value) < 1e300


def _points(song: _Song) -> Iterator[Point]:
    """The tempo changes only where a section starts, and a section is a bar."""
    time_s, bpm, shape = 0.0, song.bpm, None
    for section in filter(None, song.notes):
        if section.change_bpm and section.bpm and section.bpm > 0:
            bpm = section.bpm
        beats = section.section_beats or (section.length_in_steps or 16) / _STEPS_PER_BEAT
        beats = beats if 0 < beats < 256 else 4
        if (bpm, beats) != shape:
            yield Point(time_s, bpm, round(beats))
            shape = (bpm, beats)
        time_s += beats * 60 / bpm if bpm > 0 else 0


def _id_and_difficulty(file: File, title: str) -> tuple[str, str]:
    """`bopeebo-hard.json` is the hard chart of `bopeebo`, and `bopeebo.json` the normal one."""
    stem = file.path.stem.lower()
    for song_id in (re.sub(r"\s", "-", title.strip().lower()), file.path.parent.name.lower()):
        if stem == song_id or stem.startswith(f"{song_id}-"):
            return song_id, stem[len(song_id) + 1 :] or "normal"
    song_id, _, ending = stem.rpartition("-")
    return (song_id, ending) if ending in ("easy", "hard") else (stem, "normal")
