"""The chart file, version 1, field by field. Its names are the model's, so a Place is a path."""

from typing import Annotated, Any, Literal

import msgspec
from msgspec import Meta, Struct

from chartkit.chart import QUADRANTS
from chartkit.difficulty import TIERS, Tier
from chartkit.timing import MAX_BEATS

VERSION = 1


def _says(expected: str, **limits: Any) -> Meta:
    """One phrase serves the JSON Schema and the message for a slip."""
    return Meta(
        description=expected[0].upper() + expected[1:], extra={"expected": expected}, **limits
    )


_FRACTION = r"[0-9]{1,20}/[1-9][0-9]{0,19}$"
_NOTE = "[A-Ga-g][#b]?"

Beat = Annotated[
    Annotated[float, Meta(ge=-MAX_BEATS, le=MAX_BEATS)]
    | Annotated[
        str, Meta(pattern=r"^(-|-?[0-9]{1,7} *\+ *|[0-9]{1,7} +)?" + _FRACTION, max_length=64)
    ],
    _says(f'a beat such as 4, 4.25 or "4+1/3", within {MAX_BEATS:,} of 0'),
]
Length = Annotated[
    Annotated[float, Meta(ge=0, le=MAX_BEATS)]
    | Annotated[str, Meta(pattern="^([0-9]{1,7} *[+ ] *)?" + _FRACTION, max_length=64)],
    _says(f'a length in beats such as 2, 0.5 or "1/3", from 0 to {MAX_BEATS:,}'),
]
Quadrant = Annotated[int, _says("a quadrant: 0, 1, 2 or 3", ge=0, lt=QUADRANTS)]
Pitch = Annotated[str, _says('a note name such as "C", "F#" or "Bb"', pattern=f"^{_NOTE}$")]
Key = Annotated[
    str, _says('a key such as "C major" or "F# minor"', pattern=f"^{_NOTE} +[Mm](aj|in)or$")
]
Seconds = Annotated[float, _says("a time in seconds, 0 or more", ge=0, le=1e6)]
Share = Annotated[float, _says("a number from 0 to 1", ge=0, le=1)]
Level = Annotated[int, _says("a whole number, 0 or more", ge=0, le=10**9)]
Sha256 = Annotated[str, _says("64 hexadecimal digits", pattern="^[0-9a-fA-F]{64}$")]


class Item(Struct, forbid_unknown_fields=True, gc=False):
    pass


class Tempo(Item):
    """From this beat on, quarter notes a minute."""

    beat: Beat
    bpm: float


class Metre(Item):
    """A time signature, which opens a bar."""

    beat: Beat
    numerator: int
    denominator: int


class Pause(Item):
    """Time passes while the beat stands: after a note there (a stop) or before it (a delay)."""

    beat: Beat
    length_s: float


class Warp(Item):
    """Beats that take no time."""

    beat: Beat
    length_beats: Length


class Timing(Item):
    """The tempo map. The offset is the time of beat 0, which is the first bar line."""

    offset_s: float
    tempos: list[Tempo]
    metres: list[Metre] = []
    stops: list[Pause] = []
    delays: list[Pause] = []
    warps: list[Warp] = []


class Audio(Item):
    """The path is from the chart's folder, with forward slashes."""

    path: str
    sha256: Sha256 | None = None
    duration_s: Seconds | None = None


class Section(Item):
    """A part of the song, lasting until the next."""

    beat: Beat
    label: str
    intensity: Share | None = None


class Tone(Item):
    """A note. Quadrants run 0 bottom-left, 1 top-left, 2 top-right, 3 bottom-right."""

    beat: Beat
    quadrant: Quadrant
    hold_beats: Length = 0
    pitch: Pitch | None = None


class X2Window(Item):
    """Tones from the start up to, but not on, the end score double. No quadrant is all four."""

    start_beat: Beat
    end_beat: Beat
    quadrant: Quadrant | None = None


class Chart(Item):
    """A difficulty. Its timing and audio, if given, stand in place of the song's."""

    name: str
    tier: Annotated[Tier, _says("one of " + ", ".join(TIERS))]
    tones: list[Tone]
    x2: list[X2Window] = []
    level: Level | None = None
    timing: Timing | None = None
    audio: Audio | None = None


class ChartFile(Item, rename={"schema": "$schema"}):
    """A song with all its difficulties."""

    format: Annotated[Literal["chartkit"], _says('"chartkit"')]
    version: Annotated[Literal[1], _says("the number 1")]
    timing: Timing
    charts: list[Chart]
    title: str = ""
    artist: str = ""
    credit: str = ""
    audio: Audio | None = None
    preview_s: Seconds | None = None
    key: Key | None = None
    sections: list[Section] = []
    schema: str = ""


def json_schema() -> dict[str, Any]:
    return {
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        **msgspec.json.schema(ChartFile),
    }
