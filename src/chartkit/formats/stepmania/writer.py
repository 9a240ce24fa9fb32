"""Writing a song's folder in a pack, as .sm or .ssc."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from fractions import Fraction
from pathlib import Path

from chartkit.chart import Chart
from chartkit.formats.fitting import Fitting, Grid, Note
from chartkit.formats.output import Job, Output, level_of
from chartkit.formats.points import bar_before, change_beats, points_of, tempo_map_of
from chartkit.formats.source import File
from chartkit.formats.stepmania.msd import escaped
from chartkit.formats.stepmania.notes import LAYOUTS, MEASURE_BEATS
from chartkit.formats.stepmania.pack import FIRST_LINE, PACK_INI, SLOTS, bias_s
from chartkit.formats.stepmania.timing import ROWS_PER_BEAT
from chartkit.formats.text import decimal
from chartkit.timing import ZERO, Metre, Tempo, TempoMap

_MEASURE_ROWS = MEASURE_BEATS * ROWS_PER_BEAT
_PREVIEW_LENGTH_S = 15
_MAX_DESCRIPTION = 255


def write(job: Job) -> Output:
    song, is_ssc = job.chart_set, job.target.suffix == ".ssc"
    fitting = Fitting(job, ["sections"] if is_ssc else [])
    charts = fitting.playable_charts(own_audio=is_ssc)
    timing = fitting.common_timing(charts)
    # An .sm has one timing. Other charts' notes need a row at every time, which a pause denies.
    is_split = any(song.timing_of(chart) != timing for chart in charts)
    flatten = not is_ssc and (is_split or bool(timing.warps))
    sharing = [chart for chart in charts if not is_ssc or song.timing_of(chart) == timing]
    grid = _grid(timing, sharing, fitting, flatten)
    if is_split and not is_ssc:
        fitting.remarks.append("the difficulties' own timings")
    early_s = bias_s(File(job.target))
    music = fitting.audio(song.audio_of(charts[0]), "song")
    tags = {"VERSION": "0.83"} if is_ssc else {}
    tags |= {"TITLE": escaped(song.title or job.name), "ARTIST": escaped(song.artist)}
    tags |= {"CREDIT": escaped(song.credit), "MUSIC": music, "SELECTABLE": "YES"}
    if song.preview_s is not None:
        tags |= {"SAMPLESTART": _number(song.preview_s), "SAMPLELENGTH": _number(_PREVIEW_LENGTH_S)}
    tags |= _timing_tags(grid, early_s)
    if is_ssc and song.sections:
        tags["LABELS"] = ",\n".join(
            f"{_number(row / ROWS_PER_BEAT)}={escaped(label.replace(',', ' ').replace('=', ' '))}"
            for row, label in fitting.sections(grid)
        )
    blocks = [FIRST_LINE, _written(tags)]
    taken = set()
    for chart in charts:
        slot = "Edit" if chart.tier in taken else SLOTS[chart.tier]
        taken.add(chart.tier)
        fields = {
            "STEPSTYPE": job.options.steps_type,
            "DESCRIPTION": escaped(chart.name[:_MAX_DESCRIPTION]),
            "DIFFICULTY": slot,
            "METER": str(max(level_of(chart, song), 1)),
        }
        own = grid
        if is_ssc and song.timing_of(chart) != timing:
            own = _grid(song.timing_of(chart), [chart], fitting, flatten=False)
            fields |= _timing_tags(own, early_s)
        if (own_music := fitting.audio(song.audio_of(chart), "song")) != music:
            fields["MUSIC"] = own_music
        data = "\n,\n".join(_measures(fitting.notes(chart, own), job.options.steps_type))
        if is_ssc:
            blocks.append(_written({"NOTEDATA": "", **fields, "NOTES": f"\n{data}\n"}))
        else:
            heading = "".join(f"     {value}:\n" for value in (*fields.values(), "0,0,0,0,0"))
            blocks.append(f"#NOTES:\n{heading}{data}\n;\n")
    fitting.files[job.target.name] = "\n".join(blocks).encode()
    return fitting.output(_pack_files(job.target, fitting))


def _pack_files(target: Path, fitting: Fitting) -> dict[str, bytes]:
    """A Pack.ini, unless there is one, or there are songs whose sync it would change."""
    if File(target).near("../Pack.ini"):
        return {}
    songs = (path for path in target.parent.parent.glob("[!.]*") if path != target.parent)
    # Another worker writes its Pack.ini before its song, so the second look is the one that counts.
    if any(map(Path.is_dir, songs)) and not File(target).near("../Pack.ini"):
        fitting.remarks.append("the sync setting (a Pack.ini would move this pack's other songs)")
        return {}
    return {"Pack.ini": PACK_INI}


def _grid(timing: TempoMap, charts: list[Chart], fitting: Fitting, flatten: bool) -> Grid:
    """The map with no negative beat and every change on a row."""
    beats = change_beats(timing)
    first_beat = min(
        fitting.first_beat(c for c in charts if fitting.chart_set.timing_of(c) == timing),
        Fraction(timing.beat_at(fitting.first_note_s(charts)) + 1e-6),
    )
    start = bar_before(timing, min(first_beat, *beats))
    if flatten or any(ROWS_PER_BEAT % beat.denominator for beat in (start, *beats)):
        fitting.tempo_only(timing)
        if start in dict(timing.stops):  # the first point would come after a note there
            start = timing.bar_start(timing.bar_at(start) - 1)
        return Grid(tempo_map_of(points_of(timing, start)), ROWS_PER_BEAT)
    tempos = [
        Tempo(ZERO, timing.tempos[0].bpm),
        *(t._replace(beat=t.beat - start) for t in timing.tempos[1:]),
    ]
    metres = [m._replace(beat=m.beat - start) for m in timing.metres]
    opening = Metre(ZERO, *timing.metres[0][1:])
    metres[:1] = [opening, metres[0]] if metres[0].beat % opening.bar_beats else [opening]
    shifted = TempoMap(
        timing.seconds(start) - dict(timing.delays).get(start, 0.0),
        tuple(tempos),
        tuple(metres),
        tuple(stop._replace(beat=stop.beat - start) for stop in timing.stops),
        tuple(delay._replace(beat=delay.beat - start) for delay in timing.delays),
        tuple(warp._replace(beat=warp.beat - start) for warp in timing.warps),
    )
    return Grid(shifted, ROWS_PER_BEAT, source=timing, shift_beats=-start)


def _timing_tags(grid: Grid, early_s: float) -> dict[str, str]:
    timing = grid.timing
    lists: dict[str, Sequence[tuple[Fraction, float | Fraction]]] = {
        "BPMS": timing.tempos,
        "STOPS": timing.stops,
        "DELAYS": timing.delays,
        "WARPS": timing.warps,
    }
    tags = {"OFFSET": _number(early_s - timing.offset_s)}
    for name, items in lists.items():
        if items or name == "STOPS":
            tags[name] = ",\n".join(f"{_number(beat)}={_number(value)}" for beat, value in items)
    metres = (f"{_number(m.beat)}={m.numerator}={m.denominator}" for m in timing.metres)
    return tags | {"TIMESIGNATURES": ",\n".join(metres)}


def _measures(notes: list[Note], steps_type: str) -> Iterator[str]:
    """Each with as few rows as hold its notes."""
    layout = LAYOUTS[steps_type]
    columns = {quadrant: column for column, quadrant in enumerate(layout)}
    measures: dict[int, dict[int, list[str]]] = defaultdict(dict)

    def put(row: int, quadrant: int, symbol: str) -> None:
        measure, row = divmod(row, _MEASURE_ROWS)
        measures[measure].setdefault(row, ["0"] * len(layout))[columns[quadrant]] = symbol

    for start, quadrant, end in notes:
        put(start, quadrant, "2" if end > start else "1")
        if end > start:
            put(end, quadrant, "3")
    for measure in range(max(measures, default=0) + 1):
        rows = measures.get(measure, {})
        step = math.gcd(ROWS_PER_BEAT, *rows)
        lines = ["0" * len(layout)] * (_MEASURE_ROWS // step)
        for row, cells in rows.items():
            lines[row // step] = "".join(cells)
        yield "\n".join(lines)


def _number(value: float | Fraction) -> str:
    return decimal(float(value), 6, at_least=3)


def _written(tags: dict[str, str]) -> str:
    return "".join(f"#{name}:{value};\n" for name, value in tags.items())
