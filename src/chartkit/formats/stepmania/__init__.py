"""StepMania and ITGmania: .sm and .ssc."""

from chartkit.formats.stepmania.reader import read, with_offsets

__all__ = ["read", "with_offsets"]
