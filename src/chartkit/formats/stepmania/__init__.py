"""StepMania and ITGmania: .sm and .ssc."""

from chartkit.formats.stepmania.reader import read, with_offsets
from chartkit.formats.stepmania.writer import write

__all__ = ["read", "with_offsets", "write"]
