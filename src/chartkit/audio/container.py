"""Opening an audio file, and what can be known of it without decoding."""

import io
import os
import stat
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import islice
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple

import av
from av.container import InputContainer

from chartkit.audio import ogg
from chartkit.errors import ChartkitError

MAX_DURATION_S = 2 * 60 * 60
MIN_GAP_S = 0.03  # time stamps jitter by less
# Frames follow each other with no time stamps, and the length is a guess unless a header has it.
UNSTAMPED = ("mp3", "aac")

# No playlist is among these, so a file can make FFmpeg open nothing else.
_DEMUXERS = "aac,aiff,asf,caf,flac,matroska,mov,mp3,ogg,w64,wav,wv"
_OPTIONS = {"format_whitelist": _DEMUXERS, "protocol_whitelist": "none"}
# av 19 always reads tags this way, and has no such argument.
_TAG_ERRORS: dict[str, Any] = (
    {"metadata_errors": "surrogateescape"} if av.__version__.startswith("18.") else {}
)
_AS_LATIN_1 = {0xDC00 + byte: byte for byte in range(0x80, 0x100)}


class Header(NamedTuple):
    demuxer: str
    codec: str
    rate_hz: int
    channels: int
    streams: int
    start_s: float
    duration_s: float | None  # as the file states it; None where FFmpeg only guesses
    cut_short: bool  # the file's structure shows that its end is missing
    title: str
    artist: str


def read_header(path: Path) -> Header:
    """Refuses what is not audio, or is too long."""
    with _open_file(path) as file, _open_container(file, path) as container:
        stream = container.streams.audio[0]
        codec = stream.codec_context
        demuxer = container.format.name.partition(",")[0]
        found = (stream.metadata if demuxer == "ogg" else {}) | container.metadata
        tags = {name.lower(): text for name, text in found.items()}
        tick_s = stream.time_base or 0
        start_s = float((stream.start_time or 0) * tick_s)
        length_s = float((stream.duration or 0) * tick_s or (container.duration or 0) / 1e6)
        if length_s > MAX_DURATION_S:  # headers overstate, so look for sound past the limit
            with suppress(av.FFmpegError):
                container.seek(round((start_s + MAX_DURATION_S) * 1e6))
                for packet in islice(packets(container), 2000):
                    check_length(float((packet.pts or 0) * tick_s) - start_s, path)
        guessed = demuxer in UNSTAMPED and not start_s  # an MP3 with a header starts after 0
        return Header(
            demuxer=demuxer,
            codec=codec.name,
            rate_hz=codec.sample_rate,
            channels=codec.layout.nb_channels,
            streams=len(container.streams),
            start_s=start_s,
            duration_s=length_s if length_s and not guessed else None,
            cut_short=_cut_short(file, demuxer, length_s * (codec.bit_rate or 0) / 8),
            title=_tag_text(tags.get("title", "")),
            artist=_tag_text(tags.get("artist", "")),
        )


def probe_duration_s(path: Path) -> float:
    """The length to within 0.1 s, from the packets, at a fraction of the cost of decoding."""
    total_s = 0.0
    for container, _ in parts(path):
        stream = container.streams.audio[0]
        tick_s = float(stream.time_base or 0)
        first = stream.start_time or 0
        counted = stamped = 0
        for packet in packets(container):
            counted += packet.duration or 0
            if packet.pts is not None:
                stamped = packet.pts + (packet.duration or 0) - first
            check_length(total_s + counted * tick_s, path)
        total_s += max(counted - max(first, 0), stamped) * tick_s
    return total_s


def check_length(seconds: float, path: Path) -> None:
    if seconds > MAX_DURATION_S + 0.1:
        raise ChartkitError("is longer than the limit of two hours", path)


def parts(path: Path) -> Iterator[tuple[InputContainer, bytes]]:
    """The file; or each link of an Ogg chain, with its bytes."""
    with _open_file(path) as file:
        if file.read(len(ogg.CAPTURE)) != ogg.CAPTURE:
            with _open_container(file, path) as container:
                yield container, b""
            return
        file.seek(0)
        links = ogg.links(file.read())
    for index, link in enumerate(links):
        try:
            with _open_container(io.BytesIO(link), path) as container:
                yield container, link
        except ChartkitError:
            if index == 0 or index < len(links) - 1:  # the last may be cut short in its headers
                raise


def packets(container: InputContainer) -> Iterator["av.Packet[av.AudioStream]"]:
    """Up to where the file stops making sense."""
    with suppress(av.FFmpegError):
        yield from container.demux(container.streams.audio[0])


@contextmanager
def _open_container(file: BinaryIO, path: Path) -> Iterator[InputContainer]:
    file.seek(0)
    # An ID3 tag in front of a RIFF header defeats FFmpeg's guess.
    for demuxer in (None, "mp3") if file.read(3) == b"ID3" else (None,):
        file.seek(0)
        try:
            container = av.open(file, "r", demuxer, container_options=_OPTIONS, **_TAG_ERRORS)
        except (av.FFmpegError, OSError):
            continue
        with container:
            codecs = [stream.codec_context for stream in container.streams.audio]
            if codecs and codecs[0] and codecs[0].sample_rate > 0:
                yield container
                return
    raise ChartkitError("is not audio that chartkit can read, or is badly damaged", path)


def _open_file(path: Path) -> BinaryIO:
    try:
        status = path.stat()
        if stat.S_ISDIR(status.st_mode):
            path.open("rb").close()  # raises the system's own reason
        if not stat.S_ISREG(status.st_mode):  # reading a pipe might never end
            raise ChartkitError("is not an ordinary file", path)
        if status.st_size == 0:
            raise ChartkitError("is empty", path)
        return path.open("rb")
    except OSError as error:
        raise ChartkitError(f"cannot read: {error.strerror}", path) from error


def _tag_text(text: str) -> str:
    """WAV and ID3v1 tags are Latin-1 where they are not UTF-8."""
    return text.translate(_AS_LATIN_1).strip()


def _cut_short(file: BinaryIO, demuxer: str, stated_bytes: float) -> bool:
    size = file.seek(0, os.SEEK_END)
    if demuxer == "mp3":
        return size < stated_bytes * 0.99
    if demuxer == "ogg":
        file.seek(max(size - ogg.MAX_PAGE_BYTES, 0))
        return not ogg.ends_whole(file.read())
    file.seek(0)
    start = file.read(8)
    # Programs that write to a pipe state a size of 2 GB or so.
    return start[:4] == b"RIFF" and size + 64 < int.from_bytes(start[4:], "little") < 0x7FFF0000
