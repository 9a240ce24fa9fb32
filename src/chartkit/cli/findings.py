"""Findings as text, JSON, GitHub annotations and SARIF."""

import json
import os
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any
from urllib.parse import quote

import click
import msgspec

from chartkit.errors import printable
from chartkit.lint.finding import Finding
from chartkit.lint.rules import RULES
from chartkit.timing import clock

SHOWN_REPEATS = 3
SARIF_SCHEMA = "https://json.schemastore.org/sarif-2.1.0.json"
_COLOURS = {"error": "red", "warning": "yellow"}


def text_lines(findings: list[Finding], *, fold: bool) -> Iterator[str]:
    """One song's findings. Advice follows the last one shown of each rule."""
    shown = _folded(findings, fold)
    last = {finding.code: finding for finding, _ in shown}
    for finding, more in shown:
        place = f"{_path(finding)}:{finding.line}" if finding.line else _path(finding)
        label = f"{finding.severity} {finding.code}"
        yield (
            f"{click.style(printable(place), bold=True)}: "
            f"{click.style(label, fg=_COLOURS[finding.severity], bold=True)} "
            f"{'[*] ' if finding.fixable else ''}{printable(_sentence(finding, more))}"
        )
        if last[finding.code] is finding:
            yield click.style(f"    {finding.code} {finding.name}: {finding.advice}", dim=True)


def github_lines(findings: list[Finding], *, fold: bool) -> Iterator[str]:
    """Workflow commands, which GitHub Actions shows on the lines of a pull request."""
    for finding, more in _folded(findings, fold):
        fields = {
            "file": _path(finding),
            "line": finding.line,
            "title": f"chartkit {finding.code} ({finding.name})",
        }
        properties = ",".join(
            f"{key}={_escaped(str(value)).replace(':', '%3A').replace(',', '%2C')}"
            for key, value in fields.items()
            if value
        )
        message = _escaped(f"{_sentence(finding, more)}. {finding.advice}")
        yield f"::{finding.severity} {properties}::{message}"


def json_document(findings: Iterable[Finding]) -> str:
    """An array, a finding to a line."""
    lines = (
        json.dumps(msgspec.structs.asdict(finding) | {"path": _path(finding)})
        for finding in findings
    )
    body = ",\n  ".join(lines)
    return f"[\n  {body}\n]" if body else "[]"


def sarif_document(findings: Iterable[Finding]) -> str:
    from importlib.metadata import version

    rules = [
        {
            "id": rule.code,
            "name": rule.name,
            "shortDescription": {"text": rule.summary},
            "fullDescription": {"text": rule.reason},
            "help": {"text": rule.advice},
            "defaultConfiguration": {"level": rule.severity},
        }
        for rule in RULES.values()
    ]
    indices = {code: index for index, code in enumerate(RULES)}
    run = {
        "tool": {"driver": {"name": "chartkit", "version": version("chartkit"), "rules": rules}},
        "results": [_sarif_result(finding, indices[finding.code]) for finding in findings],
    }
    return json.dumps({"$schema": SARIF_SCHEMA, "version": "2.1.0", "runs": [run]}, indent=1)


STREAMED = {"text": text_lines, "github": github_lines}
WHOLE: dict[str, Callable[[Iterable[Finding]], str]] = {
    "json": json_document,
    "sarif": sarif_document,
}


def _sarif_result(finding: Finding, rule_index: int) -> dict[str, Any]:
    path = Path(_path(finding))
    uri = path.as_uri() if path.is_absolute() else quote(os.fsencode(path.as_posix()))
    location: dict[str, Any] = {"artifactLocation": {"uri": uri}}
    if finding.line:
        location["region"] = {"startLine": finding.line}
    fields = {name: getattr(finding, name) for name in ("difficulty", "bar", "beat", "time_s")}
    # Braces mark a placeholder in a SARIF message, and brackets a link.
    text = f"{_sentence(finding, 0)}. {finding.advice}".translate(_SARIF_ESCAPES)
    return {
        "ruleId": finding.code,
        "ruleIndex": rule_index,
        "level": finding.severity,
        "message": {"text": text},
        "locations": [{"physicalLocation": location}],
        "properties": {name: value for name, value in fields.items() if value is not None},
    }


_SARIF_ESCAPES = str.maketrans({"{": "{{", "}": "}}", "[": r"\[", "]": r"\]"})


def _folded(findings: list[Finding], fold: bool) -> list[tuple[Finding, int]]:
    """The first few of each rule in each difficulty; the last of those carries how many follow."""
    totals = Counter(map(_kind, findings))
    seen: Counter[tuple[object, ...]] = Counter()
    shown = []
    for finding in findings:
        kind = _kind(finding)
        seen[kind] += 1
        if not fold or seen[kind] < SHOWN_REPEATS:
            shown.append((finding, 0))
        elif seen[kind] == SHOWN_REPEATS:
            shown.append((finding, totals[kind] - SHOWN_REPEATS))
    return shown


def _kind(finding: Finding) -> tuple[object, ...]:
    return finding.path, finding.difficulty, finding.code


def _sentence(finding: Finding, more: int) -> str:
    where = [finding.difficulty] if finding.difficulty else []
    if finding.time_s is not None:
        where += [f"bar {finding.bar}", clock(finding.time_s, 2)]
    text = f"{', '.join(where)}: {finding.message}" if where else finding.message
    return f"{text} (and {more} more)" if more else text


def _path(finding: Finding) -> str:
    """From the working folder where it is inside it, which is what CI matches to its files."""
    path = finding.path
    if path.is_absolute() and path.is_relative_to(here := Path.cwd()):
        path = path.relative_to(here)
    return path.as_posix()


def _escaped(text: str) -> str:
    return printable(text.replace("%", "%25").replace("\r", "%0D").replace("\n", "%0A"))
