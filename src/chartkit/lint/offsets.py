"""The work of `chartkit sync`: measures one file against its audio, and corrects its offset."""

from functools import cache
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from chartkit import formats
from chartkit.chart import AudioRef, Chart, Reading
from chartkit.errors import ChartkitError
from chartkit.files import write_atomically
from chartkit.formats.source import File
from chartkit.formats.stepmania.pack import bias_s
from chartkit.lint.bounds import Common
from chartkit.stats import rows_of
from chartkit.timing import TempoMap

IN_SYNC_MS = 2.0
ITG_LATE_MS = -9.0
_ITG_SPREAD_MS = 3.0
_AGREEMENT_MS = 4.0  # among the tempo maps of one file, which are all moved together


class Measured(Struct, frozen=True):
    """The difficulties of a file that share a tempo map and their audio."""

    path: str
    difficulties: list[str]
    late_ms: float
    drift_ms: float
    confidence: float
    verdict: str  # "in sync", "ITG", "late", "early", "drifts" or "unsure"
    itg: bool
    fitting_bpm: float | None
    fixed_ms: float = 0.0  # how much later the notes now are than when they were measured
    not_fixed: str | None = None  # why


def sync_file(path: Path, *, fix: bool = False, to_null: bool = False) -> list[Measured]:
    """The measurements, that of the most notes first. `to_null` fixes ITG-synced files too."""
    reading = formats.read(path)
    results = _measure(reading)
    main = results[0]
    settled = ("in sync",) if to_null else ("in sync", "ITG")
    if not fix or all(result.verdict in settled for result in results):
        return results
    why = _reason_to_leave(results)
    if not why and main.verdict not in settled:
        shift_ms = float(-round(main.late_ms))
        try:
            data = formats.with_offsets(reading, shift_ms / 1000)
        except ChartkitError as error:
            why = error.cause
        else:
            write_atomically(reading.path, data, force=True)
            return [replace(result, fixed_ms=shift_ms) for result in results]
    return [replace(result, not_fixed=why) for result in results]


def _measure(reading: Reading) -> list[Measured]:
    from chartkit.sync import Sound, listen, measure

    @cache
    def sound_of(ref: AudioRef) -> Sound:
        with formats.audio_of(ref) as audio:
            return listen(audio)

    chart_set = formats.usable(reading)
    groups: dict[tuple[AudioRef, TempoMap], list[Chart]] = {}
    for chart in filter(lambda chart: chart.tones, chart_set.charts):
        if not (ref := chart_set.audio_of(chart)):
            raise ChartkitError("has no audio to be measured against", reading.path)
        groups.setdefault((ref, chart_set.timing_of(chart)), []).append(chart)
    if not groups:
        raise ChartkitError("has no notes to measure", reading.path)

    # Where Pack.ini declares the convention, the reader has undone it already.
    may_be_itg = reading.format in ("sm", "ssc") and not bias_s(File(reading.locate(()).path))
    results = []
    for (ref, timing), charts in sorted(groups.items(), key=lambda group: -_notes(group[1])):
        rows_s = [[row.time_s for row in rows_of(chart, timing)] for chart in charts]
        sync = measure(rows_s, timing, sound_of(ref))
        if not sync.confident:
            verdict = "unsure"
        elif abs(sync.drift_ms) > Common().max_drift_ms:
            verdict = "drifts"
        elif abs(sync.late_ms) <= IN_SYNC_MS:
            verdict = "in sync"
        elif may_be_itg and abs(sync.late_ms - ITG_LATE_MS) <= _ITG_SPREAD_MS:
            verdict = "ITG"
        else:
            verdict = "late" if sync.late_ms > 0 else "early"
        names = [chart.name for chart in charts]
        figures = sync.late_ms, sync.drift_ms, sync.confidence
        bpm = sync.bpm if verdict == "drifts" else None
        results.append(Measured(str(reading.path), names, *figures, verdict, verdict == "ITG", bpm))
    return results


def _notes(charts: list[Chart]) -> int:
    return sum(len(chart.tones) for chart in charts)


def _reason_to_leave(results: list[Measured]) -> str | None:
    main = results[0]
    if main.verdict == "unsure":
        return "the measurement is not confident"
    if any(result.verdict == "drifts" for result in results):
        return "no offset can correct a drift; see `chartkit retime`"
    if any(abs(result.late_ms - main.late_ms) > _AGREEMENT_MS for result in results):
        return "its difficulties have tempo maps that need different corrections"
    return None
