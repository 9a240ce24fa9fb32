"""A simfile's timing tags as a tempo map. Time that runs backwards becomes a warp."""

from collections.abc import Iterator
from fractions import Fraction
from itertools import pairwise

from chartkit.chart import Place
from chartkit.formats.draft import Draft, fraction, is_metre, number
from chartkit.formats.stepmania.msd import Msd, Tag
from chartkit.formats.text import quoted
from chartkit.timing import MAX_BEATS, ZERO, Metre, Pause, Tempo, TempoMap, Warp

ROWS_PER_BEAT = 48
MAX_ENTRIES = 100_000
_WARP_BPM = 9_999_999  # anything faster takes no time
_DEFAULT_BPM = 60.0
# A chart with any of these uses none of the song's.
SPLIT_TAGS = (
    "BPMS",
    "STOPS",
    "DELAYS",
    "WARPS",
    "TIMESIGNATURES",
    "TICKCOUNTS",
    "COMBOS",
    "SPEEDS",
    "SCROLLS",
    "FAKES",
    "LABELS",
)

Tags = dict[str, Tag]


def on_row(beat: float) -> Fraction:
    return fraction(round(beat * ROWS_PER_BEAT), ROWS_PER_BEAT)


class TimingReader:
    """Reads the timing tags of the song, or of one chart."""

    def __init__(self, msd: Msd, tags: Tags, draft: Draft) -> None:
        self.msd = msd
        self.tags = tags
        self.draft = draft
        self._lines: dict[tuple[str, Fraction], int] = {}

    def entries(self, name: str) -> Iterator[tuple[str, int]]:
        parts = self.msd.split(self.tags[name], ",", MAX_ENTRIES) if name in self.tags else ()
        for index, part in enumerate(parts):
            if index == MAX_ENTRIES:
                raise self.draft.file.error(f"#{name} has over {MAX_ENTRIES:,} entries")
            if text := self.msd.text(part):
                yield text, self.msd.line(part)

    def values(self, name: str) -> dict[Fraction, float]:
        """A list of `beat=value`, in order. Of two on one row the later holds."""
        values = {}
        for text, line in self.entries(name):
            try:
                beat, value = map(number, text.partition("=")[::2])
            except ValueError:
                cause = f"#{name} has {quoted(text)} where beat=number should be"
                self.draft.fault(cause, line, "tempo-map")
                continue
            if abs(beat) > MAX_BEATS:
                raise self.draft.file.error(f"#{name} has a beat beyond {MAX_BEATS:,}", line)
            if name == "BPMS" and value == 0:
                self.draft.fault(f"a tempo of 0 BPM at beat {beat:g}", line, "tempo-map")
            elif value:
                values[on_row(beat)] = value
                self._lines[name, on_row(beat)] = line
        return dict(sorted(values.items()))

    def spans(self, name: str, *, holds_ends: bool = False) -> list[Warp]:
        lengths = (
            (at, value - at if holds_ends else value) for at, value in self.values(name).items()
        )
        return [Warp(at, on_row(min(length, MAX_BEATS))) for at, length in lengths if length > 0]

    def tempo_map(self, offset_s: float, place: Place, *, version: float) -> TempoMap:
        stops = self.values("STOPS")
        offset_s += sum(stops.pop(beat) for beat in list(stops) if beat < 0)
        tempos, pauses, warps = _without_reversals(self._bpms(), stops)
        if warps and warps[-1].beat + warps[-1].length_beats >= MAX_BEATS:
            line = self._lines.get(("BPMS", warps[-1].beat))
            self.draft.fault(f"time never goes on after beat {warps[-1].beat}", line, "tempo-map")
        warps += self.spans("WARPS", holds_ends=version < 0.7)
        timing = TempoMap(
            offset_s,
            tuple(tempos),
            self._metres(),
            tuple(pauses),
            tuple(Pause(*delay) for delay in self.values("DELAYS").items()),
            tuple({warp.beat: warp for warp in sorted(warps)}.values()),
        )
        for field, name in (
            ("tempos", "BPMS"),
            ("stops", "STOPS"),
            ("delays", "DELAYS"),
            ("warps", "WARPS"),
        ):
            if name in self.tags:
                line = self.draft.lines[*place, field] = self.msd.line(self.tags[name])
                self.draft.lines.setdefault(place, line)
                lines = [
                    self._lines.get((name, item.beat), line) for item in getattr(timing, field)
                ]
                self.draft.item_lines[*place, field] = lines
        return timing

    def _bpms(self) -> dict[Fraction, float]:
        """The tempos from beat 0 on."""
        bpms = self.values("BPMS")
        if self.draft.format == "ssc":  # which has warps of its own, and plays any tempo
            bpms = {
                beat: _WARP_BPM if _WARP_BPM < bpm < 1e12 else bpm for beat, bpm in bpms.items()
            }
        line = self.msd.line(self.tags["BPMS"]) if "BPMS" in self.tags else None
        if not any(0 < bpm <= _WARP_BPM for bpm in bpms.values()):
            if given := self.msd.text(self.tags.get("BPMS")):
                raise self.draft.file.error(f"#BPMS has no usable tempo: {quoted(given)}", line)
            self.draft.fault("there is no tempo in #BPMS, so the game takes 60", line, "tempo-map")
            return {ZERO: _DEFAULT_BPM}
        first = bpms[max((beat for beat in bpms if beat <= 0), default=min(bpms))]
        return {ZERO: first} | {beat: bpm for beat, bpm in bpms.items() if beat > 0}

    def _metres(self) -> tuple[Metre, ...]:
        """They only place bar lines, so one that cannot be read is passed over, as in the game."""
        metres = {ZERO: Metre(ZERO, 4, 4)}
        for text, _ in self.entries("TIMESIGNATURES"):
            try:
                beat, numerator, denominator = map(number, text.split("="))
                metre = Metre(on_row(max(beat, 0)), int(numerator), int(denominator))
            except (ValueError, OverflowError):
                continue
            if is_metre(metre):
                metres[metre.beat] = metre
            else:
                self.draft.dropped["odd time signature(s)"] += 1
        return tuple(sorted(metres.values()))


def _without_reversals(
    bpms: dict[Fraction, float], stops: dict[Fraction, float]
) -> tuple[list[Tempo], list[Pause], list[Warp]]:
    """Negative tempos and stops run up a debt of time, and beats are skipped until it is paid."""
    usual = next(bpm for bpm in bpms.values() if 0 < bpm <= _WARP_BPM)
    tempos: list[Tempo] = []
    pauses, warps = [], []
    bpm, debt_s, warp_start = usual, 0.0, None
    for beat, following in pairwise(sorted({*bpms, *stops, Fraction(MAX_BEATS)})):
        bpm = bpms.get(beat, bpm)
        usual = bpm if 0 < bpm <= _WARP_BPM else usual
        if not tempos or usual != tempos[-1].bpm:
            tempos.append(Tempo(beat, usual))
        debt_s -= stops.get(beat, 0.0)
        if debt_s < 0:
            pauses.append(Pause(beat, -debt_s))
            debt_s = 0.0
        if warp_start is None and (debt_s or bpm != usual):
            warp_start = beat
        if warp_start is None:
            continue
        length_beats = float(following - beat)
        if bpm == usual and (debt_beats := debt_s * bpm / 60) <= length_beats:
            # The game rounds the end to a row; unless it is all but on one, that would move notes.
            near_row = abs(on_row(debt_beats) - debt_beats) * 60 / bpm < 1e-4
            end = beat + (on_row(debt_beats) if near_row else Fraction(f"{debt_beats:.6f}"))
            warps.append(Warp(warp_start, end - warp_start))
            debt_s, warp_start = 0.0, None
        elif bpm <= _WARP_BPM:
            debt_s -= length_beats * 60 / bpm
    if warp_start is not None:
        warps.append(Warp(warp_start, MAX_BEATS - warp_start))
    return tempos, pauses, [warp for warp in warps if warp.length_beats]
