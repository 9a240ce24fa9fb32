"""Linting many files: each is a job for the batch runner, with the settings that apply to it."""

from pathlib import Path
from typing import Any, NamedTuple

from chartkit import formats
from chartkit.errors import ChartkitError
from chartkit.lint.finding import Finding
from chartkit.lint.linter import lint_file
from chartkit.lint.rules import codes
from chartkit.lint.settings import Settings, SettingsFinder, read_settings


class Job(NamedTuple):
    path: Path
    settings: Settings


class Verdict(NamedTuple):
    findings: list[Finding]
    fails: bool = False
    fixed: int = 0
    passed_over: str = ""  # why: the file is sound, but holds no chart that fits


def songs(paths: list[Path]) -> list[Path]:
    """Every file, since any of them may be what ships; a song's difficulties go as their folder."""
    chosen = set(formats.songs(paths))
    return sorted(chosen.union(path for path in paths if path.parent not in chosen))


def plan(paths: list[Path], config: Path | None, **options: Any) -> list[Job]:
    """`options` are those of `Settings.overridden`."""
    codes(options["select"] + options["ignore"])
    given = config and read_settings(config)
    if config and not given:
        raise ChartkitError("has no [tool.chartkit] table", config)
    nearest = SettingsFinder()
    jobs = []
    for path in paths:
        settings = given or nearest(path)
        if not settings.excludes(path):
            jobs.append(Job(path, settings.overridden(**options)))
    return jobs


def work(job: Job, *, fix: bool) -> Verdict:
    try:
        findings, fixed = lint_file(job.path, job.settings, fix=fix)
    except formats.NoChartFits as error:
        return Verdict([], passed_over=error.cause)
    fails = any(job.settings.strict or finding.severity == "error" for finding in findings)
    return Verdict(findings, fails, fixed)
