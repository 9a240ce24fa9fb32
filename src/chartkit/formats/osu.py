"""osu!mania with four keys: a .osu for each difficulty, zipped as an .osz."""

import math
import re
import unicodedata
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator
from fractions import Fraction

from chartkit.chart import QUADRANTS, Chart, Reading, X2Window
from chartkit.difficulty import Tier
from chartkit.formats.draft import Draft, named_apart, number, optional_number, preview_s, tier_of
from chartkit.formats.fitting import Fitting, Grid
from chartkit.formats.losses import PICTURES, NoChartFits
from chartkit.formats.output import Job, Output, file_name
from chartkit.formats.points import Point
from chartkit.formats.source import File
from chartkit.formats.text import decimal, one_line, quoted
from chartkit.formats.timed import Snapper, TimedNote, timing_from

EARLY_S = 0.020  # maps are timed this much before the sound
_OLD_VERSION_LATE_S = 0.024  # the game adds this to files before version 5
_MODES = {0: "osu!standard", 1: "osu!taiko", 2: "osu!catch"}
_MANIA = 3
_FIELD_WIDTH = 512
_TAP, _SLIDER, _SPINNER, _HOLD = 1, 2, 8, 128
_SAMPLE_SUFFIXES = (".wav", ".ogg", ".mp3")
_KIAI, _NO_BAR_LINE = 1, 8
# How strictly hits are judged, and how fast health drains.
_STRICTNESS: dict[Tier, float] = {"beginner": 5, "easy": 6, "medium": 7, "hard": 7.5, "expert": 8}

Lines = list[tuple[int, str]]


def read(file: File) -> Reading:
    version, sections = _sections(file)
    draft = Draft(file, "osu")
    fields, field_lines = {}, {}
    for line, text in (*sections["general"], *sections["metadata"], *sections["difficulty"]):
        key, _, value = text.partition(":")
        fields[key.strip().lower()], field_lines[key.strip().lower()] = value.strip(), line

    def whole(key: str, default: str) -> int:
        try:
            return round(number(fields.get(key, default)))
        except ValueError as error:
            raise file.error(f"{key}: {error}", field_lines[key]) from error

    if (mode := whole("mode", "0")) != _MANIA:
        raise NoChartFits([_MODES.get(mode, f"mode {mode:g}")], file.path)
    if (keys := whole("circlesize", "5")) != QUADRANTS:
        raise NoChartFits([f"osu!mania {keys:g}K"], file.path)
    late_s = EARLY_S + (_OLD_VERSION_LATE_S if version < 5 else 0)
    points, kiai = _timing_points(sections["timingpoints"], late_s, draft)
    timing = timing_from(points, draft, next((line for line, _ in sections["timingpoints"]), 1))
    snapper = Snapper(timing, draft)
    notes = list(_notes(sections["hitobjects"], late_s, draft))
    tones, tone_lines = snapper.tones(notes)
    windows, window_lines = [], []
    for start_s, end_s, line in kiai:
        start = snapper.beat(start_s, line)
        song_end = Fraction(math.floor(tones[-1].beat) + 1) if tones else start
        end = song_end if end_s is None else snapper.beat(end_s, line)
        if end > start:
            windows.append(X2Window(start, end))
            window_lines.append(line)
    # An event that names a file: the background, a video, a storyboard's sprite.
    draft.dropped[PICTURES] += sum(
        '"' in text and not text.startswith(("Sample", "5")) for _, text in sections["events"]
    )
    name = fields.get("version") or "Normal"
    chart = Chart(name, tier_of(fields.get("version", ""), tones, timing), tones, tuple(windows))
    draft.item_lines[*draft.add(chart, field_lines.get("version", 1), tone_lines), "x2"] = (
        window_lines
    )
    for field, key in (("title", "title"), ("artist", "artist"), ("audio", "audiofilename")):
        draft.lines[field,] = field_lines.get(key, 1)
    return draft.finish(
        timing,
        title=fields.get("titleunicode") or fields.get("title", ""),
        artist=fields.get("artistunicode") or fields.get("artist", ""),
        credit=fields.get("creator", ""),
        audio=file.audio(fields.get("audiofilename", "")),
        preview_s=preview_s(optional_number(fields.get("previewtime")), 1000),
    )


def _sections(file: File) -> tuple[int, dict[str, Lines]]:
    lines = [(at, text) for at, text in enumerate(map(str.strip, file.text.lines()), 1) if text]
    heading = re.match(r"osu file format v(\d{1,4})", lines[0][1], re.I) if lines else None
    if not heading:
        raise file.error("does not start with 'osu file format v14'", lines[0][0] if lines else 1)
    sections: dict[str, Lines] = defaultdict(list)
    name = ""
    for line, text in lines[1:]:
        if "//" in text and (name != "metadata" or text.startswith("//")):
            text = text.partition("//")[0].strip()
        if text.startswith("[") and text.endswith("]"):
            name = text[1:-1].strip().lower()
        elif text:
            sections[name].append((line, text))
    return int(heading[1]), sections


def _timing_points(
    lines: Lines, late_s: float, draft: Draft
) -> tuple[list[Point], list[tuple[float, float | None, int]]]:
    """The tempo points, and each kiai's start, end and line."""
    points, switches = [], {}
    for line, text in lines:
        parts = [part.strip() for part in text.split(",")]
        parts += ["", "", "4", "", "", "", "1", "0"][len(parts) :]
        try:
            time_s, beat_ms = number(parts[0]) / 1000 + late_s, float(parts[1])
            metre, is_tempo, effects = int(parts[2]) or 4, parts[6] == "1", int(parts[7])
        except ValueError:
            draft.fault(f"the timing point {quoted(text)} is not time,beatLength,...", line)
            continue
        if is_tempo and not beat_ms < 0:
            if not beat_ms > 0:
                draft.fault(f"a beat cannot last {parts[1][:20]} ms", line, "tempo-map")
                continue
            # Editors store 60000/BPM to 12 digits or so: 180 should come back as 180.
            points.append(
                Point(time_s, round(60_000 / beat_ms, 8), metre, 4, not effects & _NO_BAR_LINE)
            )
        else:
            draft.dropped["scroll effect(s)"] += beat_ms != -100
        if not is_tempo or time_s not in switches:  # at one time, an inherited point wins
            switches[time_s] = (effects & _KIAI, line)
    kiai: list[tuple[float, float | None, int]] = []
    for time_s, (is_on, line) in sorted(switches.items()):
        was_on = bool(kiai) and kiai[-1][1] is None
        if is_on and not was_on:
            kiai.append((time_s, None, line))
        elif was_on and not is_on:
            kiai[-1] = (kiai[-1][0], time_s, kiai[-1][2])
    return points, kiai


def _notes(lines: Lines, late_s: float, draft: Draft) -> Iterator[TimedNote]:
    for line, text in lines:
        parts = text.split(",", 6)
        try:
            x, time_ms, kind = number(parts[0]), number(parts[2]), int(parts[3])
            end_ms = number(parts[5].partition(":")[0]) if kind & _HOLD else time_ms
            if not kind & (_TAP | _SLIDER | _SPINNER | _HOLD):
                raise ValueError
        except (ValueError, IndexError):
            draft.fault(f"the note {quoted(text)} is not x,y,time,type,...", line)
            continue
        if end_ms < time_ms:
            draft.fault("a hold ends before it starts", line, "hold-without-end")
        if kind & (_SLIDER | _SPINNER):
            draft.dropped["length(s) of sliders and spinners"] += 1
        if text.endswith(_SAMPLE_SUFFIXES):
            draft.dropped["keysound(s)"] += 1
        quadrant = int(min(max(x, 0), _FIELD_WIDTH - 1)) * QUADRANTS // _FIELD_WIDTH
        yield TimedNote(time_ms / 1000 + late_s, quadrant, end_ms / 1000 + late_s, line)


def write(job: Job) -> Output:
    song, fitting = job.chart_set, Fitting(job, ["x2"])
    grid = Grid.of_time(1000, EARLY_S)
    title, artist = one_line(song.title) or job.name, one_line(song.artist)
    creator = one_line(song.credit) or "chartkit"
    for chart in named_apart(fitting.playable_charts(own_audio=True)):
        strictness = _STRICTNESS[chart.tier]
        lines = [
            "osu file format v14",
            "\n[General]",
            f"AudioFilename: {fitting.audio(song.audio_of(chart), 'audio')}",
            "AudioLeadIn: 0",
            f"PreviewTime: {-1 if song.preview_s is None else round(song.preview_s * 1000)}",
            "Countdown: 0",
            f"Mode: {_MANIA}",
            "\n[Metadata]",
            f"Title:{_romanised(title)}",
            f"TitleUnicode:{title}",
            f"Artist:{_romanised(artist)}",
            f"ArtistUnicode:{artist}",
            f"Creator:{creator}",
            f"Version:{one_line(chart.name)}",
            "Source:",
            "Tags:",
            "\n[Difficulty]",
            f"HPDrainRate:{strictness}",
            f"CircleSize:{QUADRANTS}",
            f"OverallDifficulty:{strictness}",
            "ApproachRate:5",
            "SliderMultiplier:1.4",
            "SliderTickRate:1",
            "\n[TimingPoints]",
            *_point_lines(chart, fitting, grid),
            "\n[HitObjects]",
        ]
        for start, quadrant, end in fitting.notes(chart, grid):
            x = (2 * quadrant + 1) * _FIELD_WIDTH // (2 * QUADRANTS)
            kind = f"{_HOLD},0,{end}:" if end > start else f"{_TAP},0,"
            lines.append(f"{x},192,{start},{kind}0:0:0:0:")
        stem = file_name(
            f"{artist[:30]} - {title[:50]} ({creator[:20]}) [{chart.name}]".lstrip(" -")
        )
        fitting.add_file(stem, ".osu", "\n".join([*lines, ""]).replace("\n", "\r\n").encode())
    return fitting.output()


def _romanised(text: str) -> str:
    """Without accents where that is all it takes; chartkit cannot romanise other scripts."""
    plain = re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFKD", text))
    return plain if plain.isascii() else text


def _point_lines(chart: Chart, fitting: Fitting, grid: Grid) -> list[str]:
    """Every point restates the kiai flag, and an inherited point switches it."""
    edges = [edge for span in fitting.windows(chart, grid, chart.x2) for edge in span]
    lines = []
    for point in fitting.own_points(chart):
        time_ms = round((point.time_s - EARLY_S) * 1000, 3)
        bar_beats, rest = divmod(4 * point.numerator, point.denominator)
        if point.denominator != 4:
            fitting.remarks.append("the denominators of metres")
        effects = bisect_right(edges, time_ms) % 2 | (0 if point.opens_bar else _NO_BAR_LINE)
        beat_ms = decimal(60_000 / point.bpm, 12)
        lines.append((time_ms, 0, f"{beat_ms},{bar_beats + bool(rest)},1,0,30,1,{effects}"))
    lines += [(edge, 1, f"-100,4,1,0,30,0,{bisect_right(edges, edge) % 2}") for edge in set(edges)]
    return [f"{decimal(time_ms, 3)},{rest}" for time_ms, _, rest in sorted(lines)]
