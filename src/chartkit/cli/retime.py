"""`chartkit retime`."""

import re
from fractions import Fraction
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import click

from chartkit.cli.options import parse_metre
from chartkit.errors import ChartkitError, naming, printable

if TYPE_CHECKING:
    from chartkit.chart import ChartSet, Reading

_FRACTION = re.compile(r"[+-]?(\d{1,6}(\.\d{1,6})?|\.\d{1,6}|\d{1,6}/[1-9]\d{0,5})")


class _Changes(NamedTuple):
    """In the order in which they are made."""

    scale: Fraction | None = None
    bpm: float | None = None
    metre: tuple[int, int] | None = None
    bar_line: Fraction | None = None
    offset: float | None = None
    shift_ms: float | None = None
    from_bar: int | None = None

    @property
    def only_shift(self) -> bool:
        return self == _Changes(offset=self.offset, shift_ms=self.shift_ms)


def _parse_fraction(
    _context: click.Context, _option: click.Parameter, text: str | None
) -> Fraction | None:
    if text is not None and not _FRACTION.fullmatch(text.strip()):
        raise click.BadParameter(f"{text!r} is not a number such as 1, -0.5 or 3/2")
    return None if text is None else Fraction(text)


@click.command()
@click.argument("path", metavar="CHART", type=click.Path(path_type=Path))
@click.option("--shift-ms", type=float, metavar="MS", help="Move the notes later; earlier if < 0.")
@click.option("--offset", type=float, metavar="SECONDS", help="Move them so that bar 1 is here.")
@click.option("--bpm", type=float, help="Set the tempo. Notes keep their beats, and so move.")
@click.option("--half", is_flag=True, help="Halve the tempo. Notes stay on their sounds.")
@click.option("--double", is_flag=True, help="Double it, likewise.")
@click.option("--scale", callback=_parse_fraction, metavar="RATIO", help="Multiply it: 3/2, 2/3.")
@click.option(
    "--bar-line",
    callback=_parse_fraction,
    metavar="BEATS",
    help="Move the bar lines later; earlier if < 0. Notes stay on their sounds.",
)
@click.option("--metre", "--meter", callback=parse_metre, metavar="N/D", help="Set the metre.")
@click.option(
    "--from-bar",
    type=click.IntRange(1, 1_000_000),
    metavar="N",
    help="Apply --bpm, --metre or --bar-line from this bar on.",
)
@click.option(
    "--out",
    type=click.Path(dir_okay=False, path_type=Path),
    help="Write a new .chart.json, and leave CHART as it is.",
)
@click.option("--force", is_flag=True, help="Replace the new file if it exists.")
def command(
    path: Path,
    shift_ms: float | None,
    offset: float | None,
    bpm: float | None,
    half: bool,
    double: bool,
    scale: Fraction | None,
    bar_line: Fraction | None,
    metre: tuple[int, int] | None,
    from_bar: int | None,
    out: Path | None,
    force: bool,
) -> None:
    """Correct a chart's offset, tempo or bar lines.

    A chartkit file is edited in place, and so is the offset of a .sm or .ssc. Anything else is
    left as it is, and the corrected chart is written beside it as a chartkit file.
    """
    from msgspec.structs import replace

    from chartkit import formats, retime

    if half + double + (scale is not None) > 1:
        raise click.UsageError("Give only one of --half, --double and --scale.")
    scale = Fraction(1, 2) if half else Fraction(2) if double else scale
    changes = _Changes(scale, bpm, metre, bar_line, offset, shift_ms, from_bar)
    _check(changes, out)

    reading = formats.read(path)
    formats.usable(reading)
    old = reading.chart_set  # in the file's own order, which an edit keeps
    with naming(path):
        new = _changed(old, changes)
    formats.usable(replace(reading, chart_set=new, faults=()))
    if new == old and not out:
        click.echo(printable(f"{path}: nothing to change: {retime.summary(old.timing)}"))
        return
    written = _write(reading, new, changes, out, force=force)
    click.echo(printable(f"{'Edited' if written == reading.path else 'Wrote'} {written}"))
    click.echo(f"  was {retime.summary(old.timing)}\n  now {retime.summary(new.timing)}")
    click.echo(f"  {_moves(retime.note_moves_s(old, new))}")
    if bpm and (slip := _octave_slip(bpm / old.timing.bpm_at(0), changes)):
        click.echo(f"note: --bpm moved the notes; {slip} would keep them on their sounds", err=True)


def _check(changes: _Changes, out: Path | None) -> None:
    if changes._replace(from_bar=None) == _Changes():
        raise click.UsageError("Say what to change, such as --shift-ms 12, --bpm 128 or --half.")
    if changes.offset is not None and changes.shift_ms is not None:
        raise click.UsageError("Give only one of --offset and --shift-ms.")
    if changes.from_bar and {changes.scale, changes.offset, changes.shift_ms} != {None}:
        raise click.UsageError("--from-bar goes only with --bpm, --metre and --bar-line.")
    if out and out.suffix.lower() != ".json":
        raise click.UsageError("--out names a .chart.json; `chartkit export` writes other formats.")


def _changed(chart_set: "ChartSet", changes: _Changes) -> "ChartSet":
    from chartkit import retime

    scale, bpm, metre, bar_line, offset_s, shift_ms, from_bar = changes
    if from_bar and from_bar > (last := retime.last_bar(chart_set)):
        raise ChartkitError(f"has no bar {from_bar}: its last note is in bar {last}")
    if scale is not None:
        chart_set = retime.scaled(chart_set, scale)
    if bpm is not None:
        chart_set = retime.with_bpm(chart_set, bpm, from_bar=from_bar)
    if metre:
        chart_set = retime.with_metre(chart_set, metre, from_bar=from_bar)
    if bar_line:
        chart_set = retime.with_bar_lines_moved(chart_set, bar_line, from_bar=from_bar)
    if offset_s is not None:
        shift_ms = 1000 * (offset_s - chart_set.timing.offset_s)
    return retime.shifted(chart_set, shift_ms / 1000) if shift_ms else chart_set


def _write(
    reading: "Reading", new: "ChartSet", changes: _Changes, out: Path | None, *, force: bool
) -> Path:
    from chartkit import formats
    from chartkit.files import write_atomically

    path = reading.path
    if not out and not formats.is_packed(reading):
        if changes.only_shift and formats.FORMATS[reading.format].offset_editable:
            shift_s = new.timing.offset_s - reading.chart_set.timing.offset_s
            write_atomically(path, formats.with_offsets(reading, shift_s), force=True)
            return path
        if reading.format == "chartkit":
            write_atomically(path, formats.edited(reading, new), force=True)
            return path
    out = out or path.absolute().parent / (
        formats.song_name(path.absolute()) + formats.CHART_SUFFIX
    )
    formats.save(new, out, force=force)
    if reading.format != "chartkit":
        lost = f"; not carried over: {'; '.join(reading.dropped)}" if reading.dropped else ""
        note = f"note: {path} is as it was{lost}. `chartkit export` converts the new file back."
        click.echo(printable(note), err=True)
    return out


def _moves(moves_s: list[float]) -> str:
    least_ms, most_ms = (round(1000 * pick(moves_s, default=0), 1) + 0.0 for pick in (min, max))
    if least_ms == most_ms == 0:
        return "every note keeps its time"
    if least_ms == most_ms:
        return f"every note comes {abs(most_ms):g} ms {'later' if most_ms > 0 else 'earlier'}"
    return f"notes move by {least_ms:+g} to {most_ms:+g} ms"


def _octave_slip(ratio: float, changes: _Changes) -> str | None:
    """The option that was probably meant, where a new BPM is half or twice the old."""
    if changes.scale is None and changes.from_bar is None:
        for option, factor in (("--half", 0.5), ("--double", 2)):
            if abs(ratio / factor - 1) < 0.01:
                return option
    return None
