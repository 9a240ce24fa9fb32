"""A rule is a code, its reason, and a generator of hits."""

from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from chartkit.chart import ChartSet
from chartkit.lint.finding import Severity
from chartkit.lint.notes import Hit, Notes
from chartkit.lint.song import Song

Check = Callable[[Song], Iterable[Hit]]
Repair = Callable[[ChartSet, list[Hit]], ChartSet]


class Rule(NamedTuple):
    code: str
    name: str
    severity: Severity
    summary: str
    reason: str
    advice: str
    check: Check
    limits: tuple[str, ...] = ()  # the settings that it reads
    needs_audio: bool = False
    repair: Repair | None = None  # for hits that are `safe`, in chartkit's own files


class Family:
    """The rules whose codes start with one letter."""

    def __init__(self, letter: str, title: str, severity: Severity = "warning") -> None:
        self.letter, self.title = letter, title
        self.severity: Severity = severity
        self.rules: list[Rule] = []

    def rule(
        self,
        code: str,
        name: str,
        *,
        summary: str,
        reason: str,
        advice: str,
        limits: tuple[str, ...] = (),
        needs_audio: bool = False,
        repair: Repair | None = None,
    ) -> Callable[[Check], Check]:
        def register(check: Check) -> Check:
            texts = (summary, reason, advice)
            self.rules.append(
                Rule(code, name, self.severity, *texts, check, limits, needs_audio, repair)
            )
            return check

        return register


def each_chart(check: Callable[[Notes], Iterable[Hit]]) -> Check:
    def check_song(song: Song) -> Iterator[Hit]:
        for notes in song.charts:
            yield from check(notes)

    return check_song
