"""Standard MIDI files as lists of events.

Guitar games' files break the standard in ways that strict parsers refuse, and a chart has tens of
thousands of events, so these are plain tuples.
"""

import struct
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from chartkit.formats.draft import MAX_NOTES, Draft
from chartkit.formats.source import File
from chartkit.formats.ticks import require_tick, timing_from_ticks
from chartkit.timing import TempoMap

NOTE_OFF, NOTE_ON, CONTROL = 0x80, 0x90, 0xB0
# The kinds of meta events, which lie below every status byte.
TEXT, TRACK_NAME, MARKER, END, TEMPO, METRE, KEY = 0x01, 0x03, 0x06, 0x2F, 0x51, 0x58, 0x59
US_PER_MINUTE = 60_000_000

_META, _SYSEX = 0xFF, (0xF0, 0xF7)
_LENGTHS = {0x80: 2, 0x90: 2, 0xA0: 2, 0xB0: 2, 0xC0: 1, 0xD0: 1, 0xE0: 2}  # of channel events
_HEADER = struct.Struct(">4sIHHH")

Event = tuple[int, int, bytes]  # tick, kind (with no channel), data


class MidiNote(NamedTuple):
    start: int
    pitch: int
    end: int
    velocity: int


class Smf:
    def __init__(self, file: File) -> None:
        self.file = file
        data = file.data
        if len(data) < _HEADER.size or not data.startswith(b"MThd"):
            raise file.error("is not a MIDI file")
        _, length, _, count, self.per_beat = _HEADER.unpack_from(data)
        if not 0 < self.per_beat < 0x8000:
            raise file.error("counts time in frames, or not at all; a chart needs beats")
        self.tracks: list[list[Event]] = []
        self._room = 4 * MAX_NOTES
        at = 8 + length
        while len(self.tracks) < count:
            end = at + 8 + int.from_bytes(data[at + 4 : at + 8])
            if end > len(data):
                raise file.error(f"is cut short in track {len(self.tracks) + 1} of {count}")
            if data[at : at + 4] == b"MTrk":
                self.tracks.append(self._events(data[at + 8 : end], at + 8))
            at = end

    def _events(self, data: bytes, origin: int) -> list[Event]:
        events: list[Event] = []
        at, tick, running, size = 0, 0, 0, len(data)
        try:
            for _ in range(self._room):
                if at == size:
                    break
                if (delta := data[at]) < 0x80:
                    at += 1
                else:
                    delta, at = _varying(data, at)
                tick += delta
                if (status := data[at]) < 0xF0:
                    if status >= 0x80:  # else it runs on, even across meta and SysEx events
                        running, at = status & 0xF0, at + 1
                    kind, length = running, _LENGTHS[running]
                elif status == _META:
                    kind, (length, at) = data[at + 1] & 0x7F, _varying(data, at + 2)
                    if kind == END:
                        break
                elif status in _SYSEX:
                    kind, (length, at) = status, _varying(data, at + 1)
                else:
                    raise IndexError
                if (end := at + length) > size:
                    raise IndexError
                events.append((tick, kind, data[at:end]))
                at = end
        except LookupError:
            raise self.file.error(f"has a broken event near byte {origin + at:,}") from None
        self._room -= len(events)
        if self._room <= 0:
            raise self.file.error(f"holds over {4 * MAX_NOTES:,} events")
        return events

    def texts(self, track: list[Event], *kinds: int) -> Iterator[tuple[int, str]]:
        for tick, kind, data in track:
            if kind in kinds:
                yield tick, data.decode(errors="replace").strip()

    def name(self, track: list[Event]) -> str:
        return next(self.texts(track, TRACK_NAME), (0, ""))[1]

    def timing(self, offset_s: float, draft: Draft) -> TempoMap:
        """From all tracks, since not every file keeps its tempos in the first."""
        events = [event for track in self.tracks for event in track if event[1] in (TEMPO, METRE)]
        for track in filter(None, self.tracks):
            require_tick(track[-1][0], self.per_beat, draft)
        tempos = [
            (tick, bpm_of(int.from_bytes(d[:3]))) for tick, kind, d in events if kind == TEMPO
        ]
        metres = [(tick, d[0], 2 ** d[1]) for tick, kind, d in events if kind == METRE and d[1:]]
        return timing_from_ticks(tempos, metres, self.per_beat, offset_s, draft)


def bpm_of(us_per_beat: int) -> float:
    return US_PER_MINUTE / us_per_beat if us_per_beat else 0.0


def notes_of(track: list[Event]) -> list[MidiNote]:
    """In order of their starts. A note that is struck again, or never let go, ends there."""
    notes = []
    sounding: dict[int, tuple[int, int]] = {}
    for tick, kind, data in track:
        if kind in (NOTE_ON, NOTE_OFF):
            pitch, velocity = data
            is_struck = kind == NOTE_ON and velocity
            if (began := sounding.pop(pitch, None)) and not (is_struck and began[0] == tick):
                notes.append(MidiNote(began[0], pitch, tick, began[1]))
            if is_struck:
                sounding[pitch] = (tick, velocity)
    notes += [MidiNote(tick, pitch, tick, velocity) for pitch, (tick, velocity) in sounding.items()]
    return sorted(notes)


def _varying(data: bytes, at: int) -> tuple[int, int]:
    value = 0
    for end in range(at, at + 4):
        value = value << 7 | data[end] & 0x7F
        if data[end] < 0x80:
            return value, end + 1
    raise IndexError


def _as_varying(value: int) -> bytes:
    groups = [value & 0x7F]
    while value := value >> 7:
        groups.append(value & 0x7F | 0x80)
    return bytes(reversed(groups))


def smf_bytes(tracks: Iterable[Iterable[Event]], per_beat: int) -> bytes:
    """A type 1 file. Events on one tick go by kind: meta events, then note-offs, then note-ons."""
    chunks = []
    for track in tracks:
        body, now = bytearray(), 0
        for tick, kind, data in sorted(track, key=lambda event: event[:2]):
            body += _as_varying(tick - now)
            body += (
                bytes((kind,)) if kind >= 0x80 else bytes((_META, kind)) + _as_varying(len(data))
            )
            body += data
            now = tick
        body += bytes((0, _META, END, 0))
        chunks.append(b"MTrk" + len(body).to_bytes(4) + body)
    return _HEADER.pack(b"MThd", 6, 1, len(chunks), per_beat) + b"".join(chunks)
