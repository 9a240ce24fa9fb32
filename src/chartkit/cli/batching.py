"""What the commands that take many files share: options, progress, the report and the summary."""

import functools
import sys
import time
from collections import Counter
from collections.abc import Callable, Generator, Iterator, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TypeVar

import click

from chartkit.batch.outcome import Job, Outcome, attempt
from chartkit.batch.report import open_report
from chartkit.batch.walk import Source, find_sources
from chartkit.errors import ChartkitError, printable

J = TypeVar("J", bound=Job)
V = TypeVar("V")
Fields = Mapping[str, Any]

_INTERRUPTED = 130  # as shells report Ctrl-C
_ERASE_LINE = "\r\033[K"


@dataclass
class Batch:
    """One run of a command: `find` the sources, loop over `run`, then `finish`."""

    jobs: int | None = None
    report: Path | None = None
    scheduler: str | None = None
    timeout_s: float | None = None
    alone: bool = False  # the call names one song or chart, so its error is the call's: exit 2
    results: Counter[str] = field(default_factory=Counter)
    failures: list[ChartkitError] = field(default_factory=list)
    doubtful: list[Path] = field(default_factory=list)
    started: float = field(default_factory=time.perf_counter)

    def find(
        self,
        inputs: Sequence[Path],
        accept: Callable[[Path], bool],
        what: str,
        *,
        group: Callable[[list[Path]], list[Path]] = list,
        skip: Path | None = None,
    ) -> list[Source]:
        """See `find_sources`. `what` names the files sought, for when there are none."""
        sources = find_sources(inputs, accept, group=group, skip=skip)
        if not sources:
            raise ChartkitError(f"no {what} in {', '.join(map(str, inputs))}")
        self.alone = len(sources) == 1 and sources[0].path in inputs
        return sources

    def run(
        self, work: Callable[[J], V], jobs: Sequence[J], describe: Callable[[V], Fields]
    ) -> Iterator[tuple[J, V]]:
        """Each job that succeeds, with its value, in the order given. The loop's body may print.

        `work` is a module's function or a `partial` of one; jobs and values must pickle.
        `describe` gives a value's line of the report: its "result", maybe "doubtful", and figures.
        """
        shown = len(jobs) > 1 and sys.stderr.isatty()
        bar = click.progressbar(length=len(jobs), show_pos=True, file=sys.stderr, hidden=not shown)
        ended: dict[int, Outcome] = {}
        turn = 0
        try:
            with open_report(self.report) as report, bar, closing(self._start(work, jobs)) as ends:
                for index, outcome in ends:
                    line = report.add(jobs[index].path, _line(outcome, describe))
                    self._count(jobs[index], outcome, line)
                    ended[index] = outcome
                    if shown:
                        click.echo(_ERASE_LINE, nl=False, err=True)
                    while turn in ended:
                        if not (ready := ended.pop(turn)).error:
                            yield jobs[turn], ready.value
                        turn += 1
                    bar.update(1)
        except KeyboardInterrupt:
            if not self.alone:
                self._summarise(f"Stopped after {self.results.total()} of {len(jobs)}")
            # Not click's 1, which would say that all but the failures are done.
            raise click.exceptions.Exit(_INTERRUPTED) from None
        if self.alone and self.failures:
            raise self.failures[0]

    def finish(self, *, quiet: bool = False) -> None:
        """Print the closing summary, or with `quiet` only its lists; exit 1 if a job failed."""
        if not self.alone:
            seconds = time.perf_counter() - self.started
            self._summarise(None if quiet else f"Done in {seconds:.1f} s")
        if self.failures:
            raise click.exceptions.Exit(1)

    def _start(self, work: Callable[[J], Any], jobs: Sequence[J]) -> Generator[tuple[int, Outcome]]:
        if self.scheduler:
            from chartkit.batch.cluster import run_on_cluster

            yield from run_on_cluster(work, jobs, address=self.scheduler, timeout_s=self.timeout_s)
        elif len(jobs) == 1 and self.timeout_s is None:
            yield 0, attempt(work, jobs[0], reraise_faults=self.alone)
        elif jobs:
            from chartkit.batch.local import core_count, run_locally

            processes = self.jobs or core_count()
            yield from run_locally(work, jobs, processes=processes, timeout_s=self.timeout_s)

    def _count(self, job: Job, outcome: Outcome, fields: Fields) -> None:
        self.results[fields["result"]] += 1
        if outcome.error:
            self.failures.append(outcome.error)
        if fields.get("doubtful"):
            self.doubtful.append(job.path)

    def _summarise(self, opening: str | None) -> None:
        _list("Doubtful, worth a listen:", self.doubtful)
        _list("Failed:", self.failures)
        if opening:
            counts = [f"{count} {result}" for result, count in sorted(self.results.items())]
            click.echo(f"{opening}: {', '.join(counts)}" if counts else opening, err=True)


def _list(heading: str, items: Sequence[object]) -> None:
    if items:
        click.echo("\n  ".join([heading, *sorted(map(printable, items))]), err=True)


def _line(outcome: Outcome, describe: Callable[[Any], Fields]) -> Fields:
    failed = {"result": "failed", "error": str(outcome.error)}
    fields = failed if outcome.error else describe(outcome.value)
    return {**fields, "seconds": round(outcome.seconds, 3)}


def batch_options(function: Callable[..., None]) -> Callable[..., None]:
    """Add --jobs, --report, --scheduler and --timeout, and pass them on as `batch`."""

    @click.option(
        "--jobs",
        "-j",
        type=click.IntRange(min=1),
        metavar="N",
        help="Files to work on at once.  [default: one for each core]",
    )
    @click.option(
        "--report",
        type=click.Path(dir_okay=False, path_type=Path),
        help="Write a line of JSON for each file.",
    )
    @click.option("--scheduler", metavar="ADDRESS", help="Run on this dask cluster.")
    @click.option(
        "--timeout",
        type=click.IntRange(min=1),
        metavar="SECONDS",
        help="Give up on a file after this long.  [default: 120, and 10 for each MB]",
    )
    @functools.wraps(function)
    def with_batch(
        jobs: int | None,
        report: Path | None,
        scheduler: str | None,
        timeout: int | None,
        **others: Any,
    ) -> None:
        function(batch=Batch(jobs, report, scheduler, timeout), **others)

    return with_batch
