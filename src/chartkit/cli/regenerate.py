"""`chartkit regenerate`."""

import functools
import re
from pathlib import Path
from typing import TYPE_CHECKING

import click
from click.core import ParameterSource

from chartkit.cli.composing import composing_options
from chartkit.compose.settings import Settings
from chartkit.errors import ChartkitError, naming, printable

if TYPE_CHECKING:
    from chartkit.analysis.song import Analysis
    from chartkit.chart import AudioRef
    from chartkit.regenerate import Redone
    from chartkit.timing import TempoMap

_BARS = re.compile(r"(\d{1,6})(?:\s*(-|\.\.|:|\N{EN DASH})\s*(\d{1,6})?)?")


def _parse_bars(
    _context: click.Context, _option: click.Parameter, text: str
) -> tuple[int | None, int | None]:
    if text.strip().lower() == "all":
        return None, None
    if not (found := _BARS.fullmatch(text.strip())):
        raise click.BadParameter(f"{text!r} is not a range of bars such as 17-24, 17, 17- or all")
    first = int(found[1])
    last = int(found[3]) if found[3] else None if found[2] else first
    if last is not None and last < first:
        raise click.BadParameter(f"bar {last} comes before bar {first}")
    return first, last


@click.command()
@click.argument("path", metavar="CHART", type=click.Path(path_type=Path))
@click.option(
    "--bars",
    required=True,
    callback=_parse_bars,
    metavar="FROM-TO",
    help="The bars to redo, as `preview` numbers them: 17-24, 17, 17- or all.",
)
@composing_options(seed_help="The same seed gives the same notes.  [default: new ones each run]")
@click.option(
    "--audio",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="The song, in place of the file that the chart names.",
)
def command(
    path: Path, bars: tuple[int | None, int | None], settings: Settings, audio: Path | None
) -> None:
    """Compose some bars of a chart again.

    CHART is a chartkit file, edited in place: only the tones in those bars change. The new ones
    are as dense as the rest of their difficulty, and are for a pad if the rest is.
    """
    from chartkit import formats
    from chartkit.chart import AudioRef
    from chartkit.files import write_atomically
    from chartkit.regenerate import Request, regenerate

    reading = formats.read(path)
    formats.usable(reading)
    old = reading.chart_set  # in the file's own order, which an edit keeps
    formats.edited(reading, old)  # refuses another game's file before the audio is heard
    source_of = click.get_current_context().get_parameter_source
    given = (source_of(name) is not ParameterSource.DEFAULT for name in ("seed", "style"))
    song = AudioRef(audio.absolute().as_posix()) if audio else None
    heard = functools.cache(_heard)
    with naming(path):
        new, report = regenerate(
            old,
            Request(*bars, settings, *given),
            lambda chart: heard(song or old.audio_of(chart), old.timing_of(chart)),
        )
    if new != old:
        write_atomically(reading.path, formats.edited(reading, new), force=True)
    click.echo(printable(f"Edited {path}" if new != old else f"{path}: nothing changed"))
    for redone in report:
        _tell(redone)


def _heard(song: "AudioRef | None", timing: "TempoMap") -> "Analysis":
    from chartkit import formats, pipeline

    if song is None or not formats.find_audio(song):
        lack = f"its audio {song.path} is missing" if song else "names no audio"
        raise ChartkitError(f"{lack}, and composing needs the song; give it with --audio")
    with formats.audio_of(song) as path:
        heard = pipeline.listen(path, timing=timing)
    changed = song.sha256 not in (None, heard.audio.sha256)
    for warning in (*heard.warnings, *["has changed since the chart was made"] * changed):
        click.echo(printable(f"warning: {song.path}: {warning}"), err=True)
    return heard.analysis


def _tell(redone: "Redone") -> None:
    from chartkit.formats.text import counted

    (first, last), name = redone.bars, redone.chart.name
    bars = f"bar {first}" if first == last else f"bars {first}-{last}"
    notes = counted(redone.notes_after, "note")
    click.echo(printable(f"  {name}, {bars}: {notes} in place of {redone.notes_before:,}"))
    for finding in redone.findings:
        click.echo(printable(f"{finding.severity}: {name}: {finding.message}"), err=True)
