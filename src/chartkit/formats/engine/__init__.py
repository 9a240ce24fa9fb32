"""The engine file: all that a game needs, with no tempo arithmetic left to do."""

from chartkit.formats.engine.reader import read
from chartkit.formats.engine.writer import document, write

__all__ = ["document", "read", "write"]
