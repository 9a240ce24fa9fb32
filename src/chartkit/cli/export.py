"""`chartkit export`: convert charts for an engine, a DAW or another game."""

import functools
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import click

from chartkit import exports, formats
from chartkit.cli.batching import Batch, batch_options
from chartkit.cli.inputs import chart_inputs
from chartkit.errors import naming, printable
from chartkit.exports import Exported, ExportOptions

if TYPE_CHECKING:
    from chartkit.batch.targets import Target
    from chartkit.batch.walk import Source

_DEFAULTS = ExportOptions()


class Job(NamedTuple):
    path: Path
    targets: "dict[str, Target]"  # by format


class Result(NamedTuple):
    written: list[Exported]
    kept: list[str]  # a message for each


def export_options(function: Callable[..., None]) -> Callable[..., None]:
    """Add the options of single formats, and pass them on as `options`."""

    @click.option(
        "--pack",
        default=_DEFAULTS.pack,
        show_default=True,
        metavar="NAME",
        help="sm, ssc: the pack that the songs go into.",
    )
    @click.option(
        "--steps-type",
        type=click.Choice(["dance-single", "pump-single"]),
        default=_DEFAULTS.steps_type,
        show_default=True,
        help="sm, ssc: four arrows, or the corners of a Pump pad.",
    )
    @click.option(
        "--fnf-api-version",
        default=_DEFAULTS.fnf_api_version,
        show_default=True,
        metavar="VERSION",
        help="fnf: the release of the game that the mod is for.",
    )
    @functools.wraps(function)
    def with_options(**given: Any) -> None:
        options = ExportOptions(*(given.pop(name) for name in ExportOptions._fields))
        function(options=options, **given)

    return with_options


@click.command("export", short_help="Convert charts for an engine, a DAW or another game.")
@chart_inputs
@click.option(
    "--format",
    "-f",
    "names",
    type=click.Choice(exports.NAMES, case_sensitive=False),
    multiple=True,
    default=["engine"],
    show_default=True,
    help="What to write; may be repeated.",
)
@click.option(
    "--out",
    "-o",
    type=click.Path(file_okay=False, path_type=Path),
    help="Write here, mirroring a folder's tree.  [default: beside each chart]",
)
@click.option("--force", is_flag=True, help="Replace an earlier export.")
@export_options
@batch_options
def command(
    inputs: tuple[Path, ...],
    names: tuple[str, ...],
    out: Path | None,
    force: bool,
    options: ExportOptions,
    batch: Batch,
) -> None:
    """Convert charts of any format: song.chart.json gives song.engine.json.

    `--format chartkit` imports another game's chart. What a conversion cannot carry is reported.
    """
    from chartkit.batch.debris import sweeping

    sources = batch.find(inputs, formats.is_chart, "charts", group=formats.songs, skip=out)
    jobs = _jobs(sources, names, out)
    work = functools.partial(_export, options=options, force=force)
    with sweeping(target.folder for job in jobs for target in job.targets.values()):
        for _, result in batch.run(work, jobs, _describe):
            for message in result.kept:
                click.echo(printable(message), err=True)
            for exported in result.written:
                click.echo(printable(f"Wrote {exported.path}"))
                if exported.losses:
                    click.echo(printable(f"{exported.path}: {exported.loss_line}"), err=True)
    batch.finish()


def _jobs(sources: "list[Source]", names: tuple[str, ...], out: Path | None) -> list[Job]:
    from chartkit.batch.targets import place_outputs

    placed = {
        name: place_outputs([_branched(s, name) for s in sources], out, formats.song_name)
        for name in names
    }
    return [
        Job(source.path, {name: targets[at] for name, targets in placed.items()})
        for at, source in enumerate(sources)
    ]


def _branched(source: "Source", format: str) -> "Source":
    """Only folders worth mirroring: none for a pack, which is flat, nor those inside an FNF mod."""
    if exports.is_in_pack(format):
        return source._replace(branch=Path())
    parts = source.branch.parts
    is_in_mod = parts[-3:-1] == ("data", "songs") and source.path.suffix == ".json"
    return source._replace(branch=Path(*parts[:-3])) if is_in_mod else source


def _export(job: Job, options: ExportOptions, force: bool) -> Result:
    kept, wanted = [], {}
    for name, target in job.targets.items():
        path = exports.export_path(name, target.folder, target.name, options)
        if not (path.exists() and job.path.exists()):
            wanted[name] = target
        elif path.samefile(job.path):
            kept.append(f"Kept {path}, which is the chart itself; use --out for a copy")
        elif force:
            wanted[name] = target
        else:
            is_stale = path.stat().st_mtime < job.path.stat().st_mtime
            state = "is older than its chart" if is_stale else "already exists"
            kept.append(f"Kept {path}, which {state}; --force replaces it")
    if not wanted:
        return Result([], kept)
    reading = formats.read(job.path)
    chart_set = formats.usable(reading)
    with naming(job.path):
        written = [
            exports.export(
                chart_set, name, target.folder, name=target.name, force=force, options=options
            )
            for name, target in wanted.items()
        ]
    return Result([done._replace(losses=reading.dropped + done.losses) for done in written], kept)


def _describe(result: Result) -> dict[str, Any]:
    return {
        "result": "exported" if result.written else "kept",
        "written": [str(exported.path) for exported in result.written],
        "losses": [loss for exported in result.written for loss in exported.losses],
    }
