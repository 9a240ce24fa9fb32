"""`chartkit preview`."""

import os
import sys
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from chartkit.errors import ChartkitError, naming, printable

if TYPE_CHECKING:
    from chartkit.chart import AudioRef, Chart, ChartSet
    from chartkit.preview.view import Part


def _output_option(name: str, suffixes: tuple[str, ...], help: str) -> Callable[[Any], Any]:
    def check(_context: click.Context, _option: click.Parameter, path: Path | None) -> Path | None:
        if path and path.suffix.lower() not in suffixes:
            raise click.BadParameter(f"{str(path)!r} does not end in {' or '.join(suffixes)}")
        return path

    file = click.Path(dir_okay=False, path_type=Path)
    return click.option(name, type=file, callback=check, help=f"{help} ({', '.join(suffixes)}).")


@click.command()
@click.argument("path", metavar="CHART", type=click.Path(path_type=Path))
@click.option(
    "--difficulty",
    "-d",
    "names",
    multiple=True,
    metavar="NAME",
    help="A chart's name or tier, or all. May be repeated.  [default: medium; all in --image]",
)
@click.option("--from", "start", metavar="PLACE", help="Start here: 65 (seconds), 1:05 or bar17.")
@click.option("--to", "end", metavar="PLACE", help="End here; a bar is included.")
@click.option("--width", type=click.IntRange(24, 400), help="Columns.  [default: the terminal's]")
@_output_option("--image", (".png", ".svg"), "Draw the song and its charts")
@_output_option("--claps", (".ogg", ".wav", ".flac"), "Write the song with a clap on each note")
@click.option(
    "--audio",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="The song, in place of the file that the chart names.",
)
@click.option("--force", is_flag=True, help="Replace an existing picture or clap track.")
def command(
    path: Path,
    names: tuple[str, ...],
    start: str | None,
    end: str | None,
    width: int | None,
    image: Path | None,
    claps: Path | None,
    audio: Path | None,
    force: bool,
) -> None:
    """Show a chart as a timeline, a picture or a clap track.

    CHART may be in any format that chartkit reads.
    """
    from chartkit import formats
    from chartkit.chart import AudioRef
    from chartkit.preview import view

    chart_set = formats.load(path)
    with naming(path):
        if not chart_set.charts:
            raise ChartkitError("has no difficulties to show")
        named = view.charts_named(chart_set, names)
        charts = named or [view.middle_chart(chart_set)]
        part = view.part_between(start, end, chart_set.timing_of(charts[0]))
        if not image and not claps:
            _print_timeline(chart_set, charts, part, width)
            return
        song = AudioRef(audio.absolute().as_posix()) if audio else chart_set.audio_of(charts[0])
        for out in filter(None, (image, claps)):
            _require_writable(out, chart_set, song, force=force)
        if claps:
            _write_claps(claps, chart_set, charts, part, song)
        if image:
            _write_picture(image, chart_set, named or list(chart_set.charts), part, song)


def _print_timeline(
    chart_set: "ChartSet", charts: "list[Chart]", part: "Part", width: int | None
) -> None:
    from shutil import get_terminal_size

    from chartkit.preview.timeline import timeline

    on_terminal = sys.stdout.isatty()
    text = timeline(
        chart_set,
        charts,
        part,
        width=width or get_terminal_size().columns,
        colour=on_terminal and not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb",
        ascii_only=not (on_terminal and sys.stdout.encoding.lower().startswith("utf")),
    )
    click.echo(text)


def _require_writable(
    out: Path, chart_set: "ChartSet", song: "AudioRef | None", *, force: bool
) -> None:
    from chartkit.formats import find_audio
    from chartkit.formats.package import require_free

    refs = {song, chart_set.audio, *(chart.audio for chart in chart_set.charts)}
    for found in (find_audio(ref) for ref in refs if ref):
        if found and found.exists() and out.exists() and out.samefile(found):
            raise ChartkitError("is the song itself; choose another name", out)
    require_free(out, force=force)


def _write_claps(
    out: Path, chart_set: "ChartSet", charts: "list[Chart]", part: "Part", song: "AudioRef | None"
) -> None:
    from chartkit import audio, formats
    from chartkit.files import write_atomically
    from chartkit.formats.text import counted
    from chartkit.preview import claps, view

    if len(charts) > 1:
        names = ", ".join(repr(chart.name) for chart in charts)
        raise ChartkitError(f"a clap track is of one difficulty; choose one of {names}")
    if song is None or not formats.find_audio(song):
        lack = f"its audio {song.path} is missing" if song else "names no audio"
        raise ChartkitError(f"{lack}, and claps need the song; give it with --audio")
    with formats.audio_of(song) as path:
        stereo = audio.decode_stereo(path)
    rows_s = set(filter(part.holds, view.note_times_s(chart_set, charts[0])))
    heard_s = set(filter(view.Part(0, len(stereo.samples) / stereo.rate_hz).holds, rows_s))
    mix = claps.with_claps(stereo, heard_s, part)
    write_atomically(out, audio.encode(*mix, out.suffix), force=True)
    if outside := len(rows_s - heard_s):
        _warn(f"no clap for {counted(outside, 'row')} outside the audio")
    click.echo(printable(f"Wrote {out}: {charts[0].name}, {counted(len(heard_s), 'clap')}"))


def _write_picture(
    out: Path, chart_set: "ChartSet", charts: "list[Chart]", part: "Part", song: "AudioRef | None"
) -> None:
    from chartkit import audio, formats
    from chartkit.files import write_atomically
    from chartkit.preview.picture import picture

    samples = None
    try:
        if song is None:
            raise ChartkitError("the chart names no audio")
        with formats.audio_of(song) as path:
            samples = audio.decode(path).samples
    except ChartkitError as error:
        _warn(f"{error}; drawing the notes alone")
    data = picture(chart_set, charts, samples, part, format=out.suffix[1:].lower())
    write_atomically(out, data, force=True)
    click.echo(printable(f"Wrote {out}"))


def _warn(message: str) -> None:
    click.echo(printable(f"warning: {message}"), err=True)
