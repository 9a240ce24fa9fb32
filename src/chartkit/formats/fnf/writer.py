"""Writing a V-Slice mod: one song, in a level of its own so that Freeplay lists it."""

import re
from itertools import count

from chartkit.chart import Chart
from chartkit.formats.fitting import Fitting, Grid, easiest_first
from chartkit.formats.jsontext import file_bytes
from chartkit.formats.output import SIGNATURE, Job, Output, checksum, file_name, level_of
from chartkit.formats.points import points_of
from chartkit.formats.text import one_line, quoted
from chartkit.timing import ZERO

_PER_MS = 1000
_PREVIEW_MS = 15_000
_SCROLL_SPEEDS = {"beginner": 1.0, "easy": 1.3, "medium": 1.7, "hard": 2.2, "expert": 2.6}


def write(job: Job) -> Output:
    song, fitting = job.chart_set, Fitting(job, [])
    charts = _by_id(easiest_first(fitting.playable_charts(own_audio=False)), fitting)
    song_id, title = _song_id(job.name), one_line(song.title) or job.name
    timing = fitting.grid_from_zero(list(charts.values()), 1).timing
    fitting.audio(song.audio_of(next(iter(charts.values()))), f"songs/{song_id}/Inst")
    play_data: dict[str, object] = {
        "difficulties": list(charts),
        "characters": {"player": "bf", "girlfriend": "gf", "opponent": "dad"},
        "stage": "mainStage",
        "noteStyle": "funkin",
        "ratings": {name: level_of(chart, song) for name, chart in charts.items()},
    }
    if song.preview_s is not None:
        start_ms = round(song.preview_s * 1000)
        play_data |= {"previewStart": start_ms, "previewEnd": start_ms + _PREVIEW_MS}
    documents = {
        f"data/songs/{song_id}/{song_id}-metadata.json": {
            "version": "2.2.4",
            "songName": title,
            "artist": one_line(song.artist),
            "charter": one_line(song.credit) or "chartkit",
            "generatedBy": "chartkit",
            "timeFormat": "ms",
            "timeChanges": [
                {
                    "t": round(point.time_s * 1000, 4),
                    "b": round(timing.beat_at(point.time_s), 6),
                    "bpm": point.bpm,
                    "n": point.numerator,
                    "d": point.denominator,
                }
                for point in points_of(timing, ZERO)
            ],
            "playData": play_data,
        },
        f"data/songs/{song_id}/{song_id}-chart.json": {
            "version": "2.0.0",
            "generatedBy": "chartkit",
            "scrollSpeed": {name: _SCROLL_SPEEDS[chart.tier] for name, chart in charts.items()},
            "events": [],
            "notes": {name: _notes(chart, fitting) for name, chart in charts.items()},
        },
        f"data/levels/{song_id}.json": {
            "version": "1.0.0",
            "name": title,
            "titleAsset": "storymenu/titles/week1",
            "background": "#F9CF51",
            "visible": False,
            "songs": [song_id],
            "props": [],
        },
        job.target.name: {
            "description": SIGNATURE,
            "title": title,
            "api_version": job.options.fnf_api_version,
            "mod_version": "1.0.0",
            "license": "All Rights Reserved",
        },
    }
    fitting.files |= {name: file_bytes(document) for name, document in documents.items()}
    return fitting.output()


def _notes(chart: Chart, fitting: Fitting) -> list[dict[str, float]]:
    return [
        {"t": start / _PER_MS, "d": lane, "l": (end - start) / _PER_MS}
        if end > start
        else {"t": start / _PER_MS, "d": lane}
        for start, lane, end in fitting.notes(chart, Grid.of_time(1000 * _PER_MS))
    ]


def _slug(text: str) -> str:
    return "-".join(re.findall(r"[a-z0-9]+", text.lower()))


def _song_id(name: str) -> str:
    """Ids are shared by all mods, so one that had to drop letters gets a checksum of the name."""
    slug = file_name(_slug(name).replace("-chart", "_chart")[:60]).lower()
    is_faithful = name.isascii() and len(name) <= 60 and _slug(name)
    return slug if is_faithful else f"{slug}-{checksum(name)}"


def _by_id(charts: list[Chart], fitting: Fitting) -> dict[str, Chart]:
    """The game starts on `normal`, so that is what `medium` is called."""
    by_id: dict[str, Chart] = {}
    for chart in charts:
        slug = _slug(chart.name) or chart.tier
        slug = "normal" if slug == "medium" else slug
        ids = (slug if number == 1 else f"{slug}-{number}" for number in count(1))
        by_id[name := next(name for name in ids if name not in by_id)] = chart
        if name != chart.name.lower():
            fitting.remarks.append(f"the name {quoted(chart.name)} (now {name})")
    return by_id
