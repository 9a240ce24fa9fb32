"""A chart against its audio: how late its notes are, whether they drift, and how sure that is."""

from chartkit.sync.search import Sync, measure
from chartkit.sync.sound import Sound, listen

__all__ = ["Sound", "Sync", "listen", "measure"]
