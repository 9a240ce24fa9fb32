"""Reading and writing sound. Importing this package loads neither numpy nor PyAV."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from chartkit.audio.decoding import Audio, decode

__all__ = ["AUDIO_SUFFIXES", "Audio", "decode"]

AUDIO_SUFFIXES = frozenset(
    {".aac", ".aif", ".aiff", ".flac", ".m4a", ".mp3", ".oga", ".ogg", ".opus", ".wav"}
)
_MODULE_OF = {"Audio": "decoding", "decode": "decoding"}

if not TYPE_CHECKING:

    def __getattr__(name: str) -> Any:
        if name not in _MODULE_OF:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module(f"{__name__}.{_MODULE_OF[name]}"), name)
