"""Reading and writing sound. Importing this package loads neither numpy nor PyAV.

Time 0 is the first sample that FFmpeg decodes, as it is in a browser.
"""

from collections.abc import Callable
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from chartkit.audio.container import probe_duration_s
    from chartkit.audio.decoding import Audio, Stereo, decode, decode_stereo
    from chartkit.audio.encoding import encode, ogg_vorbis_bytes

__all__ = [
    "AUDIO_SUFFIXES",
    "RATE_HZ",
    "Audio",
    "Stereo",
    "decode",
    "decode_stereo",
    "decode_while",
    "encode",
    "is_audio",
    "ogg_vorbis_bytes",
    "probe_duration_s",
    "sha256_of",
]

RATE_HZ = 24_000  # of the samples that `decode` gives
AUDIO_SUFFIXES = frozenset(
    {".aac", ".aif", ".aiff", ".flac", ".m4a", ".mp3", ".oga", ".ogg", ".opus", ".wav", ".wma"}
)
_MODULE_OF = {
    "probe_duration_s": "container",
    **dict.fromkeys(("Audio", "Stereo", "decode", "decode_stereo"), "decoding"),
    **dict.fromkeys(("encode", "ogg_vorbis_bytes"), "encoding"),
}


def decode_while(path: Path, meanwhile: Callable[[], object]) -> "Audio":
    """`decode`, on another core while this thread calls `meanwhile` and loads numpy."""
    from chartkit.audio.container import read_header
    from chartkit.audio.graph import regular_frames, running_ahead

    header = read_header(path)
    with running_ahead(regular_frames(path, header, RATE_HZ)) as frames:
        meanwhile()
        from chartkit.audio.decoding import finish_decoding

        return finish_decoding(path, header, frames)


def is_audio(path: Path) -> bool:
    """By its name alone."""
    return path.suffix.lower() in AUDIO_SUFFIXES


def sha256_of(path: Path) -> str:
    import hashlib

    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


if not TYPE_CHECKING:

    def __getattr__(name: str) -> Any:
        if name not in _MODULE_OF:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module(f"{__name__}.{_MODULE_OF[name]}"), name)
