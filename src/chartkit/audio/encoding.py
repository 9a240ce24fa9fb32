"""Writing sound: a clap track, or the song as an export carries it."""

import io
import zlib
from collections.abc import Iterable, Iterator
from itertools import chain
from pathlib import Path

import numpy as np

from chartkit.audio import ogg
from chartkit.audio.container import Header, read_header
from chartkit.audio.decoding import as_stereo, playback_rate_hz
from chartkit.audio.graph import IrregularError, regular_frames
from chartkit.audio.reading import read
from chartkit.audio.repair import Block
from chartkit.errors import ChartkitError

_FORMATS: dict[str, dict[str, object]] = {
    ".ogg": {"format": "OGG", "subtype": "VORBIS", "compression_level": 0.4},  # quality 6
    ".wav": {"format": "WAV", "subtype": "PCM_16"},
    ".flac": {"format": "FLAC", "subtype": "PCM_16"},
}
_WRITE_FRAMES = 1 << 16  # libsndfile's Vorbis encoder overflows the stack on a long write


def encode(samples: Block, rate_hz: int, suffix: str) -> bytes:
    """A file of the kind that `suffix` names, from mono or (frames, channels) samples."""
    if suffix.lower() not in _FORMATS:
        raise ChartkitError(f"cannot write {suffix!r} audio, only {', '.join(_FORMATS)}")
    block = samples if samples.ndim == 2 else samples[:, None]
    return _encoded([block], rate_hz, block.shape[1], suffix.lower())


def ogg_vorbis_bytes(path: Path, *, lead_in_s: float = 0.0) -> bytes:
    """The song on the timeline that analysis saw, after `lead_in_s` of added silence."""
    header = read_header(path)
    if not lead_in_s and _is_plain_vorbis(path, header):
        return path.read_bytes()
    rate_hz = playback_rate_hz(header)
    lead_in = np.zeros((round(lead_in_s * rate_hz), 2), np.float32)

    def consume(blocks: Iterator[Block]) -> bytes:
        return _encoded(chain([lead_in], map(as_stereo, blocks)), rate_hz, 2, ".ogg")

    return read(path, header, rate_hz, consume)[0]


def _is_plain_vorbis(path: Path, header: Header) -> bool:
    """Whether every decoder gives the same samples: not so for a cut, chained or damaged file."""
    if (header.demuxer, header.codec, header.streams) != ("ogg", "vorbis", 1):
        return False
    if header.channels > 2 or header.cut_short or not header.duration_s:
        return False
    try:
        frames = sum(frame.samples for frame in regular_frames(path, header, header.rate_hz))
    except IrregularError:
        return False
    return header.start_s == 0 and frames == round(header.duration_s * header.rate_hz)


def _encoded(blocks: Iterable[Block], rate_hz: int, channels: int, suffix: str) -> bytes:
    import soundfile

    buffer = io.BytesIO()
    with soundfile.SoundFile(buffer, "w", rate_hz, channels, **_FORMATS[suffix]) as file:
        for block in blocks:
            for start in range(0, len(block), _WRITE_FRAMES):
                file.write(block[start : start + _WRITE_FRAMES])
    data = buffer.getvalue()
    # libsndfile draws the serial number at random, and the same song should give the same bytes.
    return ogg.with_serial(data, zlib.crc32(b"%d" % len(data))) if suffix == ".ogg" else data
