"""Runs the rules over one song, and places what they find."""

import os
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from chartkit import formats
from chartkit.chart import ChartSet, Reading, Source
from chartkit.errors import ChartkitError
from chartkit.files import write_atomically
from chartkit.formats.table import ARCHIVE_SUFFIXES
from chartkit.lint.finding import Finding
from chartkit.lint.notes import Hit
from chartkit.lint.rule import Rule
from chartkit.lint.rules import RULES
from chartkit.lint.settings import DEFAULTS, Settings, SettingsFinder
from chartkit.lint.song import Song

_EDITABLE_FORMAT = "chartkit"


class Linted(NamedTuple):
    findings: list[Finding]
    fixed: int = 0


def validate(
    chart: ChartSet | Path | str, *, audio: bool = True, settings: Settings | None = None
) -> list[Finding]:
    """Every finding in a chart set, or in a file, song folder or archive of any format.

    `audio=False` leaves out the rules that open the audio file. A path with no `settings` gets
    those of the nearest `chartkit.toml`. A file that cannot be parsed is a finding; one that is
    missing, or holds no four-lane chart or several songs, raises `ChartkitError`.
    """
    if not isinstance(chart, ChartSet):
        path = Path(chart)
        return lint_file(path, _with_audio(settings or SettingsFinder()(path), audio)).findings
    source = Source(Path(chart.title or "chart"))
    reading = Reading(chart, source.path, _EDITABLE_FORMAT, lambda _place: source)
    return _findings(*_hits(reading, _with_audio(settings or DEFAULTS, audio)))


def check(chart_set: ChartSet) -> list[Finding]:
    """The findings that need no file."""
    return validate(chart_set, audio=False)


def lint_file(path: Path, settings: Settings, *, fix: bool = False) -> Linted:
    try:
        reading = formats.read(path)
    except (formats.NoChartFits, formats.NotOneSong):
        raise
    except ChartkitError as error:
        if not _claims_to_be_a_chart(path):
            raise
        rule = RULES["S101"]
        return Linted([_finding(rule, error.cause, Source(error.path or path, error.line))])
    fixed = _fix(reading, settings) if fix and reading.format == _EDITABLE_FORMAT else 0
    findings = _findings(*_hits(formats.read(path) if fixed else reading, settings))
    # A song may span several files, each with ignores of its own.
    wanted = {
        file: frozenset() if file != path and settings.excludes(file) else settings.codes_for(file)
        for file in {finding.path for finding in findings}
    }
    return Linted([finding for finding in findings if finding.code in wanted[finding.path]], fixed)


def _claims_to_be_a_chart(path: Path) -> bool:
    suffixes = [suffix for format in formats.FORMATS.values() for suffix in format.suffixes]
    named = path.name.lower().endswith((*suffixes, *ARCHIVE_SUFFIXES))
    return path.is_dir() or (named and path.is_file() and os.access(path, os.R_OK))


def _with_audio(settings: Settings, audio: bool) -> Settings:
    return settings.overridden(select=(), ignore=(), strict=False, no_audio=not audio)


def _song(reading: Reading, settings: Settings) -> tuple[Song, list[Rule]]:
    def limits(index: int) -> dict[str, float]:
        path = reading.locate(("charts", index)).path if settings.per_file_limits else reading.path
        return settings.limits_for(path, reading.chart_set.charts[index].tier)

    song = Song(reading, limits, opens_audio=not settings.no_audio)
    wanted = settings.codes_for(reading.path).difference(song.game.skips)
    rules = [rule for rule in RULES.values() if rule.code in wanted]
    return song, [rule for rule in rules if song.opens_audio or not rule.needs_audio]


def _hits(reading: Reading, settings: Settings) -> tuple[Song, list[tuple[Rule, Hit]]]:
    song, rules = _song(reading, settings)
    return song, [(rule, hit) for rule in rules for hit in rule.check(song)]


def _fix(reading: Reading, settings: Settings) -> int:
    """Apply the safe repairs to the file, and return how many there were."""
    song, rules = _song(reading, settings)
    fixed = 0
    for rule in rules:
        if rule.repair and (hits := [hit for hit in rule.check(song) if hit.safe]):
            # A repair moves items, so the next rule must look afresh.
            repaired = rule.repair(song.chart_set, hits)
            song, _ = _song(replace(reading, chart_set=repaired), settings)
            fixed += len(hits)
    if fixed:
        write_atomically(reading.path, formats.edited(reading, song.chart_set), force=True)
    return fixed


def _findings(song: Song, hits: list[tuple[Rule, Hit]]) -> list[Finding]:
    """In order of difficulty, then of time."""
    editable = song.reading.format == _EDITABLE_FORMAT
    findings = []
    for rule, hit in sorted(hits, key=lambda item: _order(item[1])):
        index = _chart_index(hit)
        bar = time_s = None
        if hit.beat is not None and (timing := song.sound_timing(index)):
            bar, time_s = timing.bar_at(hit.beat), round(timing.seconds(hit.beat), 4)
        findings.append(
            replace(
                _finding(rule, hit.message, hit.source or song.reading.locate(hit.place)),
                difficulty=None if index is None else song.chart_set.charts[index].name,
                bar=bar,
                beat=hit.beat,
                time_s=time_s,
                fixable=editable and hit.safe and rule.repair is not None,
            )
        )
    return findings


def _finding(rule: Rule, message: str, source: Source) -> Finding:
    return Finding(rule.code, rule.name, rule.severity, message, rule.advice, *source)


def _chart_index(hit: Hit) -> int | None:
    return int(hit.place[1]) if len(hit.place) > 1 and hit.place[0] == "charts" else None


def _order(hit: Hit) -> tuple[int, float]:
    index = _chart_index(hit)
    return -1 if index is None else index, float("-inf") if hit.beat is None else hit.beat
