"""StepMania's `#TAG:value;` syntax, with the position of everything in the file."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from chartkit.formats.source import File
from chartkit.formats.text import one_line

MAX_TAGS = 100_000

_ESCAPE_OR_COMMENT = re.compile(r"\\(.)|//[^\r\n]*")
# A `#` that opens a line ends a value whose `;` was forgotten.
_END = re.compile(r";|[\r\n][ \t]*#")


class Tag(NamedTuple):
    name: str  # in capitals
    start: int  # of the value
    end: int


class Msd:
    def __init__(self, file: File) -> None:
        self.file = file
        self.string = file.text.string
        # The same length, with comments and escapes blanked: all punctuation left is syntax.
        self.bare = _ESCAPE_OR_COMMENT.sub(
            lambda found: "__" if found[1] else " " * len(found[0]), self.string
        )
        self.is_closed = True  # false if the file ends within a value
        self.tags = list(self._tags())

    def text(self, tag: Tag | None) -> str:
        raw = self.string[tag.start : tag.end] if tag else ""
        return _ESCAPE_OR_COMMENT.sub(lambda found: found[1] or "", raw).strip()

    def line(self, tag: Tag) -> int:
        """Where the value starts, or the tag if it has none."""
        value = self.bare[tag.start : tag.end].rstrip()
        return self.file.text.line_at(tag.start + len(value) - len(value.lstrip()))

    def split(self, tag: Tag, separator: str, limit: int = -1) -> Iterator[Tag]:
        start = tag.start
        for part in self.bare[tag.start : tag.end].split(separator, limit):
            yield Tag(tag.name, start, start + len(part))
            start += len(part) + 1

    def _tags(self) -> Iterator[Tag]:
        end = 0
        for _ in range(MAX_TAGS):
            if (start := self.bare.find("#", end) + 1) == 0:
                return
            found = _END.search(self.bare, start)
            end = found.start() if found else len(self.bare)
            self.is_closed = found is not None
            if (colon := self.bare.find(":", start, end)) >= 0:
                yield Tag(self.bare[start:colon].strip().upper(), colon + 1, end)
        raise self.file.error(f"holds over {MAX_TAGS:,} tags")


def escaped(text: str) -> str:
    """Text as a value. It is kept to one line, since a `#` that opened the next would end it."""
    return re.sub(r"[\\:;#]|/(?=/)|(?<=/)/", r"\\\g<0>", one_line(text))
