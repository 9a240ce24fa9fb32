"""Changing a chart file in place: what did not change keeps its text, byte for byte."""

from collections import defaultdict, deque
from collections.abc import Iterator
from itertools import pairwise
from typing import Any, NamedTuple

from chartkit.chart import ChartSet, Reading
from chartkit.formats import chartfile
from chartkit.formats.chartfile.values import fields_of
from chartkit.formats.jsontext import JsonText, Span, inline, laid_out
from chartkit.formats.source import File
from chartkit.formats.text import LINE_END


class _Member(NamedTuple):
    text: str
    place: int | None  # its index in the old text, or None if it is new


def edited(reading: Reading, chart_set: ChartSet) -> bytes:
    file = File(reading.path)
    if chartfile.read(file).chart_set != reading.chart_set:
        raise file.error("has changed since it was read; nothing was written")
    json = JsonText(file, strict=True)
    old = fields_of(reading.chart_set, file.path.parent)
    new = _Editor(json).value(json.root, old, chartfile.readable_fields(chart_set, file.path))
    return file.text.replaced([(json.root.start, json.root.end, new)])


class _Editor:
    """Compares the old and the new as chartkit would write them, and patches the author's text."""

    def __init__(self, json: JsonText) -> None:
        self.json = json
        self.string = json.string
        self.line_end = json.file.text.line_end
        self.ascii_only = not json.file.text.encoding.startswith("utf")

    def value(self, span: Span, old: Any, new: Any) -> str:
        if old == new:
            return self.string[span.start : span.end]
        members = self.json.members(span)
        if members and isinstance(old, dict) and isinstance(new, dict):
            return self._joined(span, self._fields(members, old, new))
        if members and isinstance(old, list) and isinstance(new, list) and new:
            return self._joined(span, list(self._items(members, old, new)))
        return self._fresh(new, span)

    def _fields(self, spans: list[Span], old: dict[str, Any], new: dict[str, Any]) -> list[_Member]:
        fields = {}
        for index, span in enumerate(spans):
            key = str(span.key)
            if key in new or key not in old:
                value = self.value(span, old.get(key), new.get(key))
                fields[key] = _Member(self.string[span.head : span.start] + value, index)
        order = list(fields)
        for previous, key in pairwise(["", *new]):
            if key not in fields and new[key] != old.get(key):
                fields[key] = _Member(f"{inline(key)}: {self._fresh(new[key], spans[0])}", None)
                order.insert(order.index(previous) + 1 if previous in order else len(order), key)
        return [fields[key] for key in order]

    def _items(self, spans: list[Span], old: list[Any], new: list[Any]) -> Iterator[_Member]:
        """An item is matched with its equal, a chart with its namesake; the rest pair in order."""

        def identity(item: dict[str, Any]) -> str:
            return str(item.get("name", item))

        places: dict[str, deque[int]] = defaultdict(deque)
        for index, item in enumerate(old):
            places[identity(item)].append(index)
        matches = [same.popleft() if (same := places[identity(item)]) else None for item in new]
        spare = set(range(len(old))).difference(matches)
        previous = -1
        for item, match in zip(new, matches, strict=True):
            if match is None and previous + 1 in spare:
                match = previous + 1
                spare.remove(match)
            if match is None:
                yield _Member(self._fresh(item, spans[0]), None)
            else:
                yield _Member(self.value(spans[match], old[match], item), match)
                previous = match

    def _joined(self, span: Span, members: list[_Member]) -> str:
        """Each old member keeps the gap that stood before it; a new one gets the commonest."""
        spans = self.json.members(span)
        opening = self.string[span.start : spans[0].head]
        gaps = [self.string[before.end : after.head] for before, after in pairwise(spans)]
        usual = max(dict.fromkeys(gaps), key=gaps.count, default="," + (opening[1:] or " "))
        pieces = [opening, members[0].text]
        for member in members[1:]:
            pieces += [gaps[member.place - 1] if member.place else usual, member.text]
        return "".join(pieces) + self.string[spans[-1].end : span.end]

    def _fresh(self, value: object, beside: Span) -> str:
        """New text, indented like the line on which `beside` starts."""
        lead = self.string[max(beside.head - 200, 0) : beside.head]
        line = LINE_END.split(lead)[-1]
        indent = line[: len(line) - len(line.lstrip())]
        return laid_out(value, indent, ascii_only=self.ascii_only).replace("\n", self.line_end)
