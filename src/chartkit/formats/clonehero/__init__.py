"""Clone Hero and YARG: a folder with song.ini, the audio, and notes.chart or notes.mid."""

from chartkit.formats.clonehero.reader import read
from chartkit.formats.clonehero.writer import write

__all__ = ["read", "write"]
