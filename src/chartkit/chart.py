"""The chart model: frozen data, which may hold faults for the linter to find."""

from collections.abc import Callable
from fractions import Fraction
from pathlib import Path
from typing import Literal, NamedTuple

from msgspec import Struct

from chartkit.colour import Key
from chartkit.difficulty import Tier
from chartkit.timing import ZERO, TempoMap

# 0 bottom-left, 1 top-left, 2 top-right, 3 bottom-right: 0 and 1 are the left hand.
QUADRANTS = 4


class Tone(Struct, frozen=True, gc=False):
    beat: Fraction
    quadrant: int
    hold_beats: Fraction = ZERO
    pitch: int | None = None  # a pitch class, C = 0


class X2Window(Struct, frozen=True):
    """Tones from `start_beat` up to, but not on, `end_beat` score double."""

    start_beat: Fraction
    end_beat: Fraction
    quadrant: int | None = None  # None is all four


class Section(Struct, frozen=True):
    """A part of the song, lasting until the next. Sections that repeat share a label."""

    beat: Fraction
    label: str
    intensity: float | None = None  # 0 to 1


class AudioRef(Struct, frozen=True):
    path: str  # absolute in memory, with forward slashes; a file holds it relative to itself
    sha256: str | None = None
    duration_s: float | None = None


class Chart(Struct, frozen=True):
    name: str
    tier: Tier  # which limits apply
    tones: tuple[Tone, ...] = ()
    x2: tuple[X2Window, ...] = ()
    level: int | None = None
    timing: TempoMap | None = None  # its own, in place of the set's
    audio: AudioRef | None = None  # likewise


class ChartSet(Struct, frozen=True):
    """A song with all its difficulties."""

    timing: TempoMap
    charts: tuple[Chart, ...] = ()
    title: str = ""
    artist: str = ""
    credit: str = ""  # who made the charts
    audio: AudioRef | None = None
    key: Key | None = None
    sections: tuple[Section, ...] = ()
    preview_s: float | None = None

    def timing_of(self, chart: Chart) -> TempoMap:
        return chart.timing or self.timing

    def audio_of(self, chart: Chart) -> AudioRef | None:
        return chart.audio or self.audio


# The way from a ChartSet to one of its items: ("charts", 2, "tones", 17), ("timing", "tempos", 0).
Place = tuple[str | int, ...]


class Source(NamedTuple):
    """Where an item was read. A song may span several files, and a binary file has no lines."""

    path: Path
    line: int | None = None


FaultKind = Literal["malformed", "duplicate", "hold-without-end", "hold-without-start", "tempo-map"]


class Fault(NamedTuple):
    """Something wrong in a file, which its reader stepped over and the model cannot show."""

    kind: FaultKind
    cause: str
    source: Source
    chart_index: int | None = None
    beat: Fraction | None = None


class Reading(Struct, frozen=True):
    """What a reader returns."""

    chart_set: ChartSet
    path: Path
    format: str  # its name in the table of formats
    locate: Callable[[Place], Source]  # falls back on the nearest enclosing item
    faults: tuple[Fault, ...] = ()
    dropped: tuple[str, ...] = ()  # what the model cannot carry, as phrases: "12 mines"
