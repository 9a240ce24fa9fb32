"""`chartkit validate`."""

from collections import Counter
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from chartkit.cli.batching import Batch, batch_options
from chartkit.cli.inputs import chart_inputs
from chartkit.errors import ChartkitError, printable

if TYPE_CHECKING:
    from chartkit.lint.jobs import Verdict


@click.command()
@chart_inputs
@click.option(
    "--output-format",
    type=click.Choice(["text", "json", "github", "sarif"], case_sensitive=False),
    default="text",
    show_default=True,
)
@click.option("--select", multiple=True, metavar="RULES", help="Run only these: S,P101,off-grid.")
@click.option("--ignore", multiple=True, metavar="RULES", help="Leave these out.")
@click.option("--strict", is_flag=True, help="Fail on warnings too.")
@click.option("--no-audio", is_flag=True, help="Leave out every rule about the audio file.")
@click.option("--fix", is_flag=True, help="Make the safe repairs, in chartkit's own files.")
@click.option("--no-fold", is_flag=True, help="Show every repeat of a finding.")
@click.option(
    "--config",
    type=click.Path(dir_okay=False, path_type=Path),
    help="Use these settings in place of the nearest chartkit.toml.",
)
@batch_options
def command(
    inputs: tuple[Path, ...],
    output_format: str,
    fix: bool,
    no_fold: bool,
    config: Path | None,
    batch: Batch,
    **options: Any,
) -> None:
    """Find faults in charts of any format.

    Exits 1 if there is an error. `chartkit rule` lists and explains the rules.
    """
    from chartkit import formats
    from chartkit.cli import findings as output
    from chartkit.lint import jobs

    sources = batch.find(inputs, formats.is_chart, "charts", group=jobs.songs)
    planned = jobs.plan([source.path for source in sources], config, **options)
    kept = []
    tally: Counter[str] = Counter()
    for job, verdict in batch.run(partial(jobs.work, fix=fix), planned, _describe):
        if verdict.passed_over:
            if batch.alone:
                raise ChartkitError(verdict.passed_over, job.path)
            click.echo(printable(f"{job.path}: passed over: {verdict.passed_over}"), err=True)
            continue
        tally.update(finding.severity for finding in verdict.findings)
        tally.update(
            file=1,
            fixed=verdict.fixed,
            fixable=sum(finding.fixable for finding in verdict.findings),
            failing=verdict.fails,
        )
        if output_format in output.WHOLE:
            kept += verdict.findings
        elif verdict.findings:
            click.echo(
                "\n".join(output.STREAMED[output_format](verdict.findings, fold=not no_fold))
            )
    if output_format in output.WHOLE:
        click.echo(output.WHOLE[output_format](kept))
    click.echo(_summary(tally), err=True)
    batch.finish(quiet=True)
    if tally["failing"]:
        raise click.exceptions.Exit(1)


def _describe(verdict: "Verdict") -> dict[str, Any]:
    if verdict.passed_over:
        return {"result": "passed over", "cause": verdict.passed_over}
    counts = Counter(finding.severity for finding in verdict.findings)
    result = "invalid" if verdict.fails else "valid"
    return {"result": result, "errors": counts["error"], "warnings": counts["warning"]}


def _summary(tally: Counter[str]) -> str:
    def counted(noun: str) -> str:
        return f"{tally[noun] or 'no'} {noun}{'' if tally[noun] == 1 else 's'}"

    text = f"Checked {counted('file')}: {counted('error')}, {counted('warning')}."
    if tally["fixed"]:
        text += f" Fixed {tally['fixed']}."
    if tally["fixable"]:
        text += f" --fix repairs the {tally['fixable']} marked [*]."
    return text
