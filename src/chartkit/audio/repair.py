"""Decoding a damaged or joined file so that each sound keeps its time.

FFmpeg drops what it cannot decode, which would make all that follows early. A first pass finds
those holes, and a second decodes with silence in them.
"""

import math
from collections.abc import Iterator
from pathlib import Path
from statistics import median
from typing import Any, NamedTuple, cast

import av
import numpy as np
from av.container import InputContainer
from numpy.typing import NDArray

from chartkit.audio import ogg
from chartkit.audio.container import MIN_GAP_S, UNSTAMPED, Header, check_length, packets, parts
from chartkit.errors import ChartkitError

Block = NDArray[np.float32]  # (frames, channels)

_NEIGHBOURS = 25  # packets on each side of a gap, whose median evens that jitter out
_MAX_MP3_FRAME_BYTES = 2881
_LAME_PADDING = 1152  # the fewest samples that the encoder adds, at both ends together
_TAGS = (b"ID3", b"TAG", b"APETAGEX", b"LYRICSBEGIN")


class Hole(NamedTuple):
    at_s: float
    length_s: float


class _Packet(NamedTuple):
    seconds: float  # of sound that it gave
    stamp_s: float | None
    size: int
    page: int  # its Ogg page's number
    is_tag: bool


class _Plan(NamedTuple):
    gaps_s: dict[int, float]  # what is missing before each packet that follows a hole
    false: set[int]  # packets of noise that happened to decode


def repaired_blocks(path: Path, header: Header, rate_hz: int, holes: list[Hole]) -> Iterator[Block]:
    """The file's sound. What was filled in is added to `holes`."""
    plans = _plan(path, header)
    position_s, given = 0.0, 0
    for (container, _), plan in zip(parts(path), plans, strict=True):
        resampler, kind = av.AudioResampler(), None
        for index, (_, frames) in enumerate(_decoded(container)):
            gap_s = plan.gaps_s.get(index, 0.0)
            for frame in () if index in plan.false else frames:
                like = frame.format.name, frame.layout.name, frame.sample_rate
                blocks = []
                if gap_s or like != kind:
                    blocks = _resampled(resampler, None)
                    resampler, kind = av.AudioResampler("flt", None, rate_hz, 1 << 15), like
                if gap_s:
                    holes.append(Hole(position_s, gap_s))
                    position_s, gap_s = position_s + gap_s, 0.0
                    missing = round(position_s * rate_hz) - given - sum(map(len, blocks))
                    blocks.append(np.zeros((max(missing, 0), 1), np.float32))
                position_s += frame.samples / frame.sample_rate
                blocks += _resampled(resampler, _finite(frame))
                given += sum(map(len, blocks))
                yield from blocks
        rest = _resampled(resampler, None)
        given += sum(map(len, rest))
        yield from rest


def block_of(frame: av.AudioFrame) -> Block:
    """A view of a frame of interleaved floats."""
    return _samples(frame).reshape(-1, frame.layout.nb_channels)


def _samples(frame: av.AudioFrame) -> NDArray[Any]:
    count = frame.samples * frame.layout.nb_channels
    return np.frombuffer(cast(bytes, frame.planes[0]), f"f{frame.format.bytes}", count)


def _resampled(resampler: av.AudioResampler, frame: av.AudioFrame | None) -> list[Block]:
    return [block_of(resampled) for resampled in resampler.resample(frame)]


def _finite(frame: av.AudioFrame) -> av.AudioFrame:
    """Silence for NaN and the like, before the resampler can spread it."""
    frame.pts = None
    if frame.format.name in ("flt", "dbl"):
        samples = _samples(frame)
        samples[~(np.abs(samples) < 2**32)] = 0
    return frame


def _decoded(
    container: InputContainer,
) -> Iterator[tuple["av.Packet[av.AudioStream]", list[av.AudioFrame]]]:
    for packet in packets(container):
        try:
            frames = packet.decode()
        except av.FFmpegError:
            frames = []
        yield packet, frames


def _plan(path: Path, header: Header) -> list[_Plan]:
    """One for each part of the file."""
    plans = []
    sound_s = 0.0
    for container, link in parts(path):
        found = []
        for packet, frames in _decoded(container):
            seconds = sum(frame.samples / frame.sample_rate for frame in frames)
            check_length(sound_s := sound_s + seconds, path)
            stamp_s = frames[0].time if frames else None
            page = ogg.page_number(link, packet.pos or 0)
            is_tag = not frames and bytes(packet).startswith(_TAGS)
            found.append(_Packet(seconds, stamp_s, packet.size, page, is_tag))
        if header.demuxer in UNSTAMPED:
            false = _false_frames(found)
            for index in false:
                found[index] = found[index]._replace(seconds=0)
            plans.append(_Plan(_gaps_by_size(found, header), false))
        else:
            plans.append(_Plan(_gaps_by_stamp(found), set()))
    missing_s = sum(sum(plan.gaps_s.values()) for plan in plans)
    if missing_s >= 4 * sound_s:
        raise ChartkitError("holds no audio, or is too damaged to decode", path)
    return plans


def _gaps_by_stamp(found: list[_Packet]) -> dict[int, float]:
    indices, leads_s = [], []  # how far each stamp is ahead of the sound decoded so far
    position_s = 0.0
    for index, packet in enumerate(found):
        if packet.stamp_s is not None:
            indices.append(index)
            leads_s.append(packet.stamp_s - position_s)
        position_s += packet.seconds

    gaps: dict[int, float] = {}
    steps = [i for i in range(1, len(leads_s)) if abs(leads_s[i] - leads_s[i - 1]) > MIN_GAP_S]
    for last, step, following in zip([0, *steps], steps, [*steps[1:], len(leads_s)], strict=False):
        before = leads_s[max(step - _NEIGHBOURS, last) : step]
        after = leads_s[step : min(step + _NEIGHBOURS, following)]
        gap_s = median(after) - median(before)
        if gap_s > MIN_GAP_S:
            gaps[_first_after_lost_page(found, indices[step])] = gap_s
        elif gaps and gap_s < -MIN_GAP_S and step - last < _NEIGHBOURS:
            index, wrong_s = gaps.popitem()  # that was a few wrong stamps
            if wrong_s + gap_s > MIN_GAP_S:
                gaps[index] = wrong_s + gap_s
    return gaps


def _first_after_lost_page(found: list[_Packet], index: int) -> int:
    """FFmpeg 9 stamps the first Ogg page after a hole as if nothing were missing."""
    pages = 0
    for earlier in range(index, max(index - 600, 0), -1):
        step = found[earlier].page - found[earlier - 1].page
        if step > 1:
            return next(i for i in range(earlier, index + 1) if found[i].seconds)
        if (pages := pages + step) > 1:
            break
    return index


def _false_frames(found: list[_Packet]) -> set[int]:
    """Beside a hole, and unlike either neighbour. The frames at the ends are trimmed, not false."""
    false = set()
    for index in range(3, len(found) - 3):
        beside = found[index - 1].seconds, found[index + 1].seconds
        if 0 in beside and found[index].seconds not in beside:
            false.add(index)
    return false


def _gaps_by_size(found: list[_Packet], header: Header) -> dict[int, float]:
    """With no stamps, the bytes that gave no sound tell how much is missing."""
    oversize = _MAX_MP3_FRAME_BYTES if header.demuxer == "mp3" else 8192
    good = [packet for packet in found if packet.seconds and packet.size <= oversize]
    if not good:
        return {}
    frame_s = median(packet.seconds for packet in good)
    frame_bytes = sum(packet.size for packet in good) / len(good)

    lost: dict[int, float] = {}  # in frames
    junk, sounded, tagged = 0.0, False, False
    for index, packet in enumerate(found):
        if not packet.seconds:
            tagged = tagged or (packet.is_tag and not junk)  # the seam of two joined files
            junk += packet.size
            continue
        if packet.size > oversize:
            junk += packet.size - frame_bytes
        if junk and sounded and not tagged:
            lost[index] = junk / frame_bytes
        junk, sounded, tagged = 0.0, True, False

    # At a variable bit rate that is rough, and a header's count of frames is exact.
    scale = 1.0
    if header.duration_s and lost:
        written = math.ceil((header.duration_s + _LAME_PADDING / header.rate_hz) / frame_s - 1e-3)
        decoded_s = header.start_s + sum(packet.seconds for packet in found)
        stated = written - math.ceil(decoded_s / frame_s - 1e-3)
        if 0 <= stated < 4 * sum(lost.values()) + 2:
            scale = stated / sum(lost.values())
    gaps, exact, whole = {}, 0.0, 0
    for index, frames in lost.items():
        exact += frames * scale
        if round(exact) > whole:
            gaps[index], whole = (round(exact) - whole) * frame_s, round(exact)
    return gaps
