"""Friday Night Funkin': V-Slice mods, and the charts of the legacy and Psych engines."""

from chartkit.formats.fnf.reader import read
from chartkit.formats.fnf.writer import write

__all__ = ["read", "write"]
