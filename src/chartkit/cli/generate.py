"""`chartkit generate`."""

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from chartkit import exports, formats
from chartkit.cli.batching import Batch, batch_options
from chartkit.cli.composing import composing_options
from chartkit.cli.export import export_options
from chartkit.cli.options import timing_options
from chartkit.compose.settings import Settings
from chartkit.errors import printable
from chartkit.hints import NO_HINTS, Hints

if TYPE_CHECKING:
    from chartkit.batch.charting import Charted


@click.command("generate", short_help="Chart songs in five difficulties.")
@click.argument(
    "inputs",
    nargs=-1,
    required=True,
    metavar="AUDIO|DIR...",
    type=click.Path(readable=False, path_type=Path),
)
@click.option(
    "--out",
    "-o",
    type=click.Path(file_okay=False, path_type=Path),
    help="Write here, mirroring each folder's tree.  [default: beside the audio]",
)
@click.option(
    "--format",
    "-f",
    "export_formats",
    multiple=True,
    type=click.Choice(exports.NAMES, case_sensitive=False),
    help="Also write this export; repeat it for several.",
)
@click.option("--force", is_flag=True, help="Replace charts and exports that exist.")
@click.option("--title", help="In place of the audio's tag.")
@click.option("--artist", help="In place of the audio's tag.")
@timing_options
@click.option(
    "--timing-from",
    type=click.Path(path_type=Path),
    metavar="CHART",
    help="Use this chart's tempo map.",
)
@composing_options(seed_help="Another seed gives another chart.")
@export_options
@batch_options
def command(
    inputs: tuple[Path, ...],
    out: Path | None,
    export_formats: tuple[str, ...],
    force: bool,
    title: str | None,
    artist: str | None,
    hints: Hints,
    timing_from: Path | None,
    settings: Settings,
    options: exports.ExportOptions,
    batch: Batch,
) -> None:
    """Chart songs in five difficulties: song.ogg gives song.chart.json.

    A chart that exists is kept, so the same command carries on where a stopped run left off.
    """
    from chartkit.batch.charting import Request, chart_song, is_song
    from chartkit.batch.debris import sweeping
    from chartkit.batch.targets import place_outputs

    if timing_from and hints != NO_HINTS:
        raise click.UsageError("--timing-from gives the whole tempo map; it takes no timing option")
    sources = batch.find(inputs, is_song, "audio files", skip=out)
    if len(sources) > 1 and (title or timing_from):
        option = "--title" if title else "--timing-from"
        raise click.UsageError(f"{option} is for one song, and there are {len(sources)}")
    timing = formats.load(timing_from).timing if timing_from else None
    unique_formats = tuple(dict.fromkeys(export_formats))
    request = Request(hints, settings, timing, title, artist, unique_formats, options, force)

    targets = place_outputs(sources, out, lambda path: path.stem)
    with sweeping(target.folder for target in targets):
        for target, charted in batch.run(partial(chart_song, request=request), targets, _describe):
            for warning in filter(None, (charted.trouble, *charted.warnings)):
                _say(f"{target.path}: {warning}", err=True)
            _show(target.path, charted, in_full=len(targets) == 1)
    batch.finish()


def _describe(charted: "Charted") -> dict[str, Any]:
    line: dict[str, Any] = {
        "result": "charted" if charted.doubt else "kept",
        "chart": str(charted.chart_path),
    }
    if timing := charted.timing:
        line["bpm"] = timing.tempos[0].bpm
        line["tempo_changes"] = len(timing.tempos) - 1
        line["offset_s"] = round(timing.offset_s, 6)
    if doubt := charted.doubt:
        line |= {"confidence": doubt.confidence, "doubtful": doubt.doubtful}
        line["warnings"] = charted.warnings
    else:
        line["trouble"] = charted.trouble
    return line


def _show(song: Path, charted: "Charted", *, in_full: bool) -> None:
    from chartkit.retime import summary

    written = charted.exported
    if not (charted.doubt and charted.timing):
        _say(f"Kept {charted.chart_path}, which already exists; --force replaces it", err=True)
    elif in_full:
        written = (charted.chart_path, *written)
        _say(f"{song}: {summary(charted.timing)}, confidence {charted.doubt.confidence:.2f}")
        _say(f"  {'difficulty':<10} {'notes':>6} {'level':>6}")
        for name, notes, level in charted.difficulties:
            _say(f"  {name:<10} {notes:>6} {level:>6}")
        if charted.doubt.doubtful:
            _say("The timing is doubtful: listen to it with `chartkit preview --claps`.", err=True)
            for name, option in charted.doubt.alternatives:
                _say(f"  {name}: {option} --force", err=True)
    else:
        counts = "/".join(str(notes) for _, notes, _ in charted.difficulties)
        levels = "/".join(str(level) for _, _, level in charted.difficulties)
        _say(f"{charted.chart_path}: {summary(charted.timing)}, notes {counts}, levels {levels}")
    for path in written:
        _say(f"Wrote {path}")


def _say(text: str, *, err: bool = False) -> None:
    click.echo(printable(text), err=err)
