"""A line of terminal cells, each with its own colour."""

import colorsys
import unicodedata
from functools import cache
from itertools import groupby

# Select Graphic Rendition codes.
PLAIN, BOLD, FAINT, GOLD = "", "1", "2", "33"


@cache
def hue_style(hue: int) -> str:
    """The nearest of the 256 colours that every terminal has."""
    red, green, blue = (round(5 * value) for value in colorsys.hsv_to_rgb(hue / 360, 0.8, 1))
    return f"1;38;5;{16 + 36 * red + 6 * green + blue}"


class Line:
    """What is written past its width is cut off."""

    def __init__(self, width: int, *, ascii_only: bool) -> None:
        self.cells = [(" ", PLAIN)] * width
        self.ascii_only = ascii_only

    def write(self, column: int, text: str, style: str = PLAIN) -> "Line":
        cells = self._cells_of(text, style)[: max(len(self.cells) - column, 0)]
        if cells and _is_wide(cells[-1][0]):
            cells.pop()
        self.cells[column : column + len(cells)] = cells
        return self

    def label(self, column: int, text: str, style: str = PLAIN) -> bool:
        """Write `text` only if it fits whole, clear of its neighbours."""
        end = column + len(self._cells_of(text, style))
        around = self.cells[max(column - 1, 0) : end + 1]
        fits = end <= len(self.cells) and all(glyph == " " for glyph, _ in around)
        if fits:
            self.write(column, text, style)
        return fits

    def text(self, *, colour: bool) -> str:
        if not colour:
            return "".join([glyph for glyph, _ in self.cells]).rstrip()
        runs = []
        for style, cells in groupby(self.cells, key=lambda cell: cell[1]):
            run = "".join(glyph for glyph, _ in cells)
            runs.append(f"\x1b[{style}m{run}\x1b[0m" if style else run)
        return "".join(runs).rstrip()

    def _cells_of(self, text: str, style: str) -> list[tuple[str, str]]:
        if text.isascii():
            return [(glyph, style) for glyph in text]
        text = unicodedata.normalize("NFKD" if self.ascii_only else "NFC", text)
        cells = []
        for glyph in (glyph for glyph in text if not unicodedata.combining(glyph)):
            if self.ascii_only:
                cells.append((glyph if glyph.isascii() else "?", style))
            else:
                cells += [(glyph, style)] + [("", style)] * _is_wide(glyph)
        return cells


def _is_wide(glyph: str) -> bool:
    return bool(glyph) and unicodedata.east_asian_width(glyph) in "WF"
