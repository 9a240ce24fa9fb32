"""`chartkit sync`."""

import json
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from chartkit.batch.walk import Source
from chartkit.cli.batching import Batch, batch_options
from chartkit.cli.inputs import chart_inputs
from chartkit.errors import printable

if TYPE_CHECKING:
    from chartkit.lint.offsets import Measured

_VERDICTS = {
    "ITG": "in sync by the 9 ms ITG convention",
    "late": "the notes are late",
    "early": "the notes are early",
    "drifts": "the notes drift",
    "unsure": "unsure; listen with `chartkit preview --claps`",
}


@click.command()
@chart_inputs
@click.option("--json", "as_json", is_flag=True, help="Print an array of measurements.")
@click.option(
    "--fix",
    is_flag=True,
    help="Correct the offset in place, in .sm, .ssc and chartkit files, where confident.",
)
@click.option(
    "--null", "to_null", is_flag=True, help="With --fix, also move charts off the ITG convention."
)
@batch_options
def command(
    inputs: tuple[Path, ...], as_json: bool, fix: bool, to_null: bool, batch: Batch
) -> None:
    """Measure charts against their audio: lateness, drift and confidence.

    Lateness is positive where the notes come after the sound.
    """
    from msgspec import to_builtins

    from chartkit import formats
    from chartkit.lint.jobs import songs

    if to_null and not fix:
        raise click.UsageError("--null goes with --fix")
    sources = batch.find(inputs, formats.is_chart, "charts", group=songs)
    work = partial(_work, fix=fix, to_null=to_null, alone=batch.alone)
    measured: list[Measured] = []
    for source, results in batch.run(work, sources, _describe):
        measured += results
        if not results:
            click.echo(printable(f"{source.path}: passed over: no chart in it fits"), err=True)
        for result in () if as_json else results:
            click.echo(printable(_line(result, named=len(results) > 1)))
    if as_json:
        click.echo(json.dumps(to_builtins(measured), indent=2))
    batch.finish()


def _work(source: Source, *, fix: bool, to_null: bool, alone: bool) -> list["Measured"]:
    from chartkit.formats import NoChartFits
    from chartkit.lint.offsets import sync_file

    try:
        return sync_file(source.path, fix=fix, to_null=to_null)
    except NoChartFits:
        if alone:
            raise
        return []


def _describe(results: list["Measured"]) -> dict[str, Any]:
    if not results:
        return {"result": "passed over"}
    main = results[0]
    return {
        "result": "fixed" if main.fixed_ms else main.verdict.replace("drifts", "drifting"),
        "doubtful": main.verdict == "unsure",
        **{name: getattr(main, name) for name in ("late_ms", "drift_ms", "confidence", "fixed_ms")},
    }


def _line(result: "Measured", *, named: bool) -> str:
    place = f"{result.path} ({', '.join(result.difficulties)})" if named else result.path
    text = (
        f"{place}: late {result.late_ms:+.1f} ms, drift {result.drift_ms:+.0f} ms, "
        f"confidence {result.confidence:.2f}: {_VERDICTS.get(result.verdict, result.verdict)}"
    )
    if result.fitting_bpm:
        text += f"; {result.fitting_bpm:.3f} BPM would fit"
    if result.fixed_ms:
        side = "later" if result.fixed_ms > 0 else "earlier"
        text += f"; fixed, now {abs(result.fixed_ms):.0f} ms {side}"
    return f"{text}; not fixed: {result.not_fixed}" if result.not_fixed else text
