"""Bytes to text and back, and line numbers."""

import re
from bisect import bisect_right
from dataclasses import dataclass
from functools import cached_property
from math import inf
from pathlib import Path

from chartkit.errors import ChartkitError

# What editors and the games' own tools save. A wider choice only adds wrong guesses.
ENCODINGS = ["utf_8", "utf_16", "utf_32", "cp932", "cp949", "cp1252"]
LINE_END = re.compile(r"\r\n?|\n")
_NOT_IN_A_LINE = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028\u2029\ud800-\udfff\ufeff\ufffe\uffff]+")
_BOM = "\ufeff"


@dataclass(frozen=True)
class Text:
    data: bytes
    string: str  # with no byte order mark, and the file's own line ends
    encoding: str
    has_bom: bool

    @classmethod
    def decode(cls, data: bytes, path: Path) -> "Text":
        from charset_normalizer import from_bytes

        # A chart's only words are at its top, and its English tags tell nothing of their language.
        fits = from_bytes(
            data,
            cp_isolation=ENCODINGS,
            steps=1,
            chunk_size=1024,
            threshold=inf,
            language_threshold=inf,
            preemptive_behaviour=False,
        )
        if not fits or (b"\0" in data[:2] and not fits[0].bom):  # UTF-16 needs its mark
            raise ChartkitError("is not text in a known encoding; save it as UTF-8", path)
        # The library ranks by looks, but UTF-8 is never valid by chance, however odd the title.
        match = min(fits, key=lambda fit: fit.encoding != "utf_8")
        return cls(data, str(match), match.encoding, match.bom)

    def lines(self) -> list[str]:
        return split_lines(self.string)

    def line_at(self, position: int) -> int:
        return bisect_right(self._line_starts, position) + 1

    @property
    def line_end(self) -> str:
        found = LINE_END.search(self.string)
        return found.group() if found else "\n"

    def replaced(self, changes: list[tuple[int, int, str]]) -> bytes:
        """The file's bytes with each `string[start:end]` replaced; the others are copied."""
        codec = self.encoding
        if codec in ("utf_16", "utf_32"):
            codec += "_le" if self.data.startswith(b"\xff") else "_be"
        pieces, position, copied = [], 0, 0
        byte = len(_BOM.encode(codec)) if self.has_bom else 0
        for start, end, new in sorted(changes):
            byte += len(self.string[position:start].encode(codec))
            pieces += [self.data[copied:byte], new.encode(codec)]
            copied = byte = byte + len(self.string[start:end].encode(codec))
            position = end
        return b"".join([*pieces, self.data[copied:]])

    @cached_property
    def _line_starts(self) -> list[int]:
        return [found.end() for found in LINE_END.finditer(self.string)]


def split_lines(string: str) -> list[str]:
    """Unlike `str.splitlines`, this counts lines as editors do."""
    return string.replace("\r\n", "\n").replace("\r", "\n").split("\n")


def one_line(text: str) -> str:
    """Someone's text, with nothing left in it that a parser could take for the end of a line."""
    return _NOT_IN_A_LINE.sub(" ", text).strip()


def quoted(value: object) -> str:
    """A piece of someone's file, short and safe to print."""
    text = str(value)
    return repr(text if len(text) <= 60 else text[:57] + "...")


def counted(count: int, singular: str, plural: str = "") -> str:
    return f"{count:,} {singular if count == 1 else plural or singular + 's'}"


def decimal(value: float, places: int, *, at_least: int = 0) -> str:
    """A plain decimal with `at_least` to `places` digits after the point."""
    whole, _, part = f"{round(value, places) + 0.0:.{places}f}".partition(".")
    return f"{whole}.{part.rstrip('0').ljust(at_least, '0')}".rstrip(".")


def shifted_decimal(number: str, shift: float) -> str:
    """`number` plus `shift`, with no fewer decimal places than it had."""
    places = min(len(number.partition(".")[2]), 12)
    return decimal(float(number or 0) + shift, max(places, 6), at_least=places)
