"""Quaver with four keys: a .qua, which is YAML, for each difficulty, zipped as a .qp."""

from collections.abc import Iterator
from itertools import islice
from typing import Any

import yaml

from chartkit.chart import QUADRANTS, Chart, Reading
from chartkit.formats.draft import MAX_NOTES, Draft, number, optional_number, preview_s, tier_of
from chartkit.formats.fitting import Fitting, Grid
from chartkit.formats.jsontext import inline
from chartkit.formats.losses import PICTURES, NoChartFits
from chartkit.formats.output import Job, Output, file_name
from chartkit.formats.points import Point
from chartkit.formats.source import File
from chartkit.formats.text import decimal, one_line, quoted
from chartkit.formats.timed import Snapper, TimedNote, timing_from

_MAX_DEPTH = 16
_MAX_EVENTS = 4 * MAX_NOTES
_MODES = {"1": "Keys4", "2": "Keys7"}
_LINE = None  # the key under which a mapping keeps its own line
_LOADER = yaml.CBaseLoader if yaml.__with_libyaml__ else yaml.BaseLoader

Mapping = dict[str | None, Any]


def _document(file: File) -> Mapping:
    """The YAML as text, lists and mappings, built from the parser's events.

    That is several times faster than loading, keeps lines, and leaves a title such as `null` as
    text. An alias shares its anchor's value, so nested ones cost nothing.
    """
    items: list[Any] = []
    outer: list[tuple[list[Any], Any]] = []
    anchors: dict[str, Any] = {}
    events: Iterator[Any] = iter(_LOADER(file.text.string).get_event, None)
    for event in islice(events, _MAX_EVENTS):
        kind = type(event)
        if kind is yaml.ScalarEvent:
            items.append(event.value)
        elif kind is yaml.MappingStartEvent or kind is yaml.SequenceStartEvent:
            if len(outer) == _MAX_DEPTH:
                raise file.error("nests too deeply", event.start_mark.line + 1)
            outer.append((items, event))
            items = []
            continue
        elif kind is yaml.MappingEndEvent or kind is yaml.SequenceEndEvent:
            value: Any = items
            items, event = outer.pop()
            if kind is yaml.MappingEndEvent:
                pairs = iter(value)
                value = {k: v for k, v in zip(pairs, pairs, strict=True) if type(k) is str}
                value[_LINE] = event.start_mark.line + 1
            items.append(value)
        else:
            if kind is yaml.AliasEvent:
                items.append(anchors.get(event.anchor))
            continue
        if event.anchor:
            anchors[event.anchor] = items[-1]
    if outer:
        raise file.error(f"holds over {_MAX_EVENTS:,} values")
    if not items or not isinstance(items[0], dict):
        raise file.error("is not a Quaver map: it has no fields", 1)
    return items[0]


def read(file: File) -> Reading:
    try:
        qua = _document(file)
    except yaml.MarkedYAMLError as error:
        mark = error.context_mark if "simple key" in str(error.context) else error.problem_mark
        raise file.error(f"bad YAML: {error.problem}", mark.line + 1 if mark else None) from error
    except (yaml.YAMLError, ValueError) as error:
        raise file.error(f"bad YAML: {str(error).splitlines()[0]}") from error
    draft = Draft(file, "quaver")
    if not (mode := _text(qua, "Mode")):
        raise file.error("is not a Quaver map: it has no Mode", 1)
    mode = _MODES.get(mode, mode)
    has_scratch = _text(qua, "HasScratchKey").lower() == "true"
    if mode.lower() != "keys4" or has_scratch:
        raise NoChartFits([quoted(mode)[1:-1] + ("+1" if has_scratch else "")], file.path)
    timing = timing_from(list(_points(qua, draft)), draft, _line_of(file, "TimingPoints"))
    tones, lines = Snapper(timing, draft).tones(_notes(qua, draft))
    for name in ("SliderVelocities", "ScrollSpeedFactors", "TimingGroups"):
        if isinstance(effects := qua.get(name), list | dict):
            draft.dropped["scroll effect(s)"] += len(effects) - isinstance(effects, dict)
    draft.dropped[PICTURES] += sum(bool(qua.get(key)) for key in ("BackgroundFile", "BannerFile"))
    name = _text(qua, "DifficultyName")
    tier = tier_of(name, tones, timing)
    draft.add(Chart(name or tier, tier, tones), _line_of(file, "DifficultyName"), lines)
    for field, key in (("title", "Title"), ("artist", "Artist"), ("audio", "AudioFile")):
        draft.lines[field,] = _line_of(file, key)
    return draft.finish(
        timing,
        title=_text(qua, "Title"),
        artist=_text(qua, "Artist"),
        credit=_text(qua, "Creator"),
        audio=file.audio(_text(qua, "AudioFile")),
        preview_s=preview_s(optional_number(_text(qua, "SongPreviewTime")), 1000),
    )


def _line_of(file: File, key: str) -> int:
    return file.text.line_at(file.text.string.find(f"\n{key}:") + 1)


def _text(fields: Mapping, key: str, default: str = "") -> str:
    value = fields.get(key, default)
    return value if isinstance(value, str) else ""


def _entries(qua: Mapping, key: str, draft: Draft) -> Iterator[Mapping]:
    entries = qua.get(key) or []
    if not isinstance(entries, list):
        raise draft.file.error(f"{key} is not a list", _line_of(draft.file, key))
    for entry in entries:
        if isinstance(entry, dict):
            yield entry
        else:
            draft.fault(f"an item of {key} has no fields", _line_of(draft.file, key))


def _points(qua: Mapping, draft: Draft) -> Iterator[Point]:
    for entry in _entries(qua, "TimingPoints", draft):
        try:
            time_s = number(_text(entry, "StartTime", "0")) / 1000
            bpm = float(
                _text(entry, "Bpm", "0").lower().replace(".inf", "inf").replace(".nan", "nan")
            )
        except ValueError:
            draft.fault("a timing point's StartTime or Bpm is not a number", entry[_LINE])
            continue
        signature = _text(entry, "Signature").lower().replace("triple", "3")
        numerator = int(optional_number(signature) or 4)
        # The game keeps a tempo as a 32-bit float, in which 197 may be 196.999985.
        bpm = round(bpm, 2) if abs(round(bpm, 2) - bpm) < 1e-7 * bpm else bpm
        yield Point(time_s, bpm, numerator, 4, _text(entry, "Hidden").lower() != "true")


def _notes(qua: Mapping, draft: Draft) -> Iterator[TimedNote]:
    lanes = {str(quadrant + 1): quadrant for quadrant in range(QUADRANTS)}
    for entry in _entries(qua, "HitObjects", draft):
        line = entry[_LINE]
        if "Type" in entry and _text(entry, "Type").lower() in ("mine", "1"):
            draft.dropped["mine(s)"] += 1
            continue
        try:
            time_ms = number(_text(entry, "StartTime", "0"))
            end_ms = number(_text(entry, "EndTime")) if entry.get("EndTime") else 0
        except ValueError as error:
            draft.fault(f"a note's time: {error}", line)
            continue
        if (quadrant := lanes.get(lane := _text(entry, "Lane"))) is None:
            draft.fault(f"a note's Lane is {quoted(lane)}, not 1 to 4; the nearest is taken", line)
            quadrant = min(max(round(optional_number(lane) or 0), 1), QUADRANTS) - 1
        if 0 < end_ms <= time_ms:
            draft.fault("a hold does not end after it starts", line, "hold-without-end")
        if entry.get("KeySounds"):
            draft.dropped["keysound(s)"] += 1
        yield TimedNote(time_ms / 1000, quadrant, end_ms / 1000 if end_ms > 0 else None, line)


def write(job: Job) -> Output:
    song, fitting = job.chart_set, Fitting(job, [])
    for chart in fitting.playable_charts(own_audio=True):
        texts = {
            "AudioFile": fitting.audio(song.audio_of(chart), "audio"),
            "Title": song.title or job.name,
            "Artist": song.artist,
            "Creator": song.credit or "chartkit",
            "DifficultyName": chart.name,
        }
        # A JSON string is also a quoted YAML one.
        lines = [f"{key}: {inline(one_line(text))}" for key, text in texts.items()]
        if song.preview_s is not None:
            lines.append(f"SongPreviewTime: {round(song.preview_s * 1000)}")
        lines += ["MapId: -1", "MapSetId: -1", "Mode: Keys4", "TimingPoints:"]
        for point in fitting.own_points(chart):
            lines += [
                f"- StartTime: {decimal(point.time_s * 1000, 3)}",
                f"  Bpm: {decimal(point.bpm, 9)}",
            ]
            if 4 * point.numerator == 3 * point.denominator:
                lines.append("  Signature: Triple")
            if (point.numerator, point.denominator) not in ((3, 4), (4, 4)):
                fitting.remarks.append("metres other than 3/4 and 4/4")
            if not point.opens_bar:
                lines.append("  Hidden: true")
        lines += ["SliderVelocities: []", "HitObjects:"]
        for start, quadrant, end in fitting.notes(chart, Grid.of_time(1000)):
            tail = f"\n  EndTime: {end}" if end > max(start, 0) else ""
            lines.append(f"- StartTime: {start}\n  Lane: {quadrant + 1}{tail}")
        fitting.add_file(file_name(chart.name), ".qua", "\n".join([*lines, ""]).encode())
    return fitting.output()
