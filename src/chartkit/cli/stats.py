"""`chartkit stats`."""

import json
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import click

from chartkit.batch.walk import Source
from chartkit.cli.batching import Batch, batch_options
from chartkit.errors import naming, printable
from chartkit.timing import clock

if TYPE_CHECKING:
    from chartkit.chart import Chart
    from chartkit.stats import Figures

_COLUMNS: "dict[str, Callable[[Figures], str]]" = {
    "level": lambda f: str(f.level),
    "notes": lambda f: str(f.notes),
    "length": lambda f: clock(f.length_s, 0),
    "mean/s": lambda f: f"{f.mean_notes_per_s:.1f}",
    "peak/s": lambda f: f"{f.peak_notes_per_s:.1f}",
    "chords": lambda f: f"{f.chord_share:.0%}",
    "holds": lambda f: f"{f.hold_share:.0%}",
    "lanes %": lambda f: "/".join(f"{100 * share:.0f}" for share in f.lane_shares),
    "X2": lambda f: f"{f.x2_coverage:.0%}",
}


class _Song(NamedTuple):
    title: str
    artist: str
    charts: "list[tuple[Chart, Figures]]"  # the charts without their tones


@click.command()
@click.argument(
    "inputs", metavar="CHART|DIR...", nargs=-1, required=True, type=click.Path(path_type=Path)
)
@click.option("--json", "as_json", is_flag=True, help="Print JSON: an entry for each difficulty.")
@batch_options
def command(inputs: tuple[Path, ...], as_json: bool, batch: Batch) -> None:
    """Show each difficulty's level, density and balance.

    CHART may be in any format that chartkit reads. The level is worked out from the notes, on the
    scale of StepMania's charts, whatever level the file states.
    """
    from chartkit import formats

    sources = batch.find(inputs, formats.is_chart, "charts", group=formats.songs)
    entries = []
    for source, song in batch.run(partial(_work, alone=batch.alone), sources, _describe):
        if song is None:
            click.echo(printable(f"{source.path}: passed over: no chart in it fits"), err=True)
        elif as_json:
            entries += _entries(source.path, song)
        else:
            click.echo(_table(source.path, song) + ("" if batch.alone else "\n"))
    if as_json:
        click.echo(json.dumps(entries, indent=2))
    batch.finish(quiet=True)


def _work(source: Source, *, alone: bool) -> _Song | None:
    from msgspec.structs import replace

    from chartkit import formats
    from chartkit.stats import figures

    try:
        song = formats.load(source.path)
    except formats.NoChartFits:
        if alone:
            raise
        return None
    with naming(source.path):
        charts = [(replace(c, tones=()), figures(c, song.timing_of(c))) for c in song.charts]
    return _Song(song.title, song.artist, charts)


def _describe(song: _Song | None) -> dict[str, Any]:
    if song is None:
        return {"result": "passed over"}
    return {"result": "measured", "levels": [figures.level for _, figures in song.charts]}


def _entries(path: Path, song: _Song) -> list[dict[str, Any]]:
    from msgspec.structs import asdict

    return [
        {
            "path": str(path),
            "title": song.title,
            "artist": song.artist,
            "difficulty": chart.name,
            "tier": chart.tier,
            **{name: _rounded(value) for name, value in asdict(figures).items()},
            "stated_level": chart.level,
        }
        for chart, figures in song.charts
    ]


def _rounded(value: Any) -> Any:
    return list(map(_rounded, value)) if isinstance(value, tuple) else round(value, 4)


def _table(path: Path, song: _Song) -> str:
    rows = [["difficulty", *_COLUMNS]]
    rows += (
        [printable(chart.name), *(cell(figures) for cell in _COLUMNS.values())]
        for chart, figures in song.charts
    )
    name_width, *widths = (max(map(len, column)) for column in zip(*rows, strict=True))
    header, *lines = (
        "  ".join([name.ljust(name_width), *map(str.rjust, cells, widths)]) for name, *cells in rows
    )
    title = " - ".join(filter(None, (song.title, song.artist)))
    return "\n".join([printable(f"{path}: {title}" if title else path), header, *lines])
