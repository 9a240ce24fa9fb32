"""An audio file as blocks of samples: quickly where it is sound, with repairs where it is not."""

import math
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import TypeVar

import av
import av.filter
import numpy as np

from chartkit.audio.container import UNSTAMPED, Header, check_length
from chartkit.audio.repair import MIN_GAP_S, Block, Hole, block_of, repaired_blocks
from chartkit.errors import ChartkitError

T = TypeVar("T")

_BLOCK_FRAMES = 1 << 16
_MAX_ERRORS = 4  # a tag at the end of an MP3 is no frame, and does no harm


class IrregularError(Exception):
    """The file has holes, changes format, or is not as long as it says."""


def read(
    path: Path, header: Header, rate_hz: int, consume: Callable[[Iterator[Block]], T]
) -> tuple[T, tuple[str, ...]]:
    """What `consume` makes of the file's blocks, and the warnings. It may be called twice."""
    holes: list[Hole] = []
    frames = 0

    def counted(blocks: Iterator[Block]) -> Iterator[Block]:
        nonlocal frames
        frames = 0
        for block in blocks:
            frames += len(block)
            check_length(frames / rate_hz, path)
            yield block

    try:
        with suppress(IrregularError):
            result = consume(counted(regular_blocks(path, header, rate_hz)))
            return result, _warnings(header, holes, frames / rate_hz)
        result = consume(counted(repaired_blocks(path, header, rate_hz, holes)))
    except av.FFmpegError as error:
        raise ChartkitError(f"cannot be decoded: {error.strerror}", path) from error
    return result, _warnings(header, holes, frames / rate_hz)


def regular_blocks(path: Path, header: Header, rate_hz: int) -> Iterator[Block]:
    """The whole work is one FFmpeg graph, which leaves Python's other threads free to run."""
    graph = av.filter.Graph()
    graph.threads = 1
    try:
        # The scheme and the demuxer are fixed, so no name is taken for a URL or a playlist.
        source = graph.add(
            "amovie", filename=f"file:{path}", format_name=header.demuxer, streams="a:0"
        )
        convert = graph.add("aformat", sample_fmts="flt", sample_rates=str(rate_hz))
        gather = graph.add("asetnsamples", n=str(_BLOCK_FRAMES), p="0")
        sink = graph.add("abuffersink")
        graph.link_nodes(source, convert, gather, sink).configure()
    except (av.FFmpegError, UnicodeError) as error:
        raise IrregularError from error

    frames = errors = 0
    start_s = None
    while errors <= _MAX_ERRORS:
        try:
            frame = sink.pull()
        except EOFError:
            break
        except av.FFmpegError:
            errors += 1
            continue
        assert isinstance(frame, av.AudioFrame)
        block = block_of(frame)
        stamp_s = frame.time or 0.0
        start_s = stamp_s if start_s is None else start_s
        jumped = abs(stamp_s - start_s - frames / rate_hz) > MIN_GAP_S
        if jumped or not math.isfinite(np.vdot(block, block)):
            raise IrregularError
        frames += len(block)
        yield block

    if header.duration_s is None:
        whole = header.demuxer in UNSTAMPED and not errors
    else:
        slack_s = MIN_GAP_S / 2 if errors else MIN_GAP_S
        whole = abs(frames / rate_hz - header.duration_s) < slack_s and errors <= _MAX_ERRORS
    if not (frames and whole):
        raise IrregularError


def _warnings(header: Header, holes: list[Hole], duration_s: float) -> tuple[str, ...]:
    warnings = []
    if holes:
        missing_s = sum(hole.length_s for hole in holes)
        more = f" and in {len(holes) - 1} more places" if len(holes) > 1 else ""
        warnings.append(
            f"damaged at {holes[0].at_s:.1f} s{more}; {missing_s:.2f} s are taken as silence"
        )
    # These two are often joined, and FFmpeg then guesses their length.
    stated_s = None if header.demuxer in ("ogg", "mp3") else header.duration_s
    if stated_s and stated_s > duration_s + 0.25:
        warnings.append(f"truncated: it ends at {duration_s:.1f} s of a stated {stated_s:.1f} s")
    elif header.cut_short:
        warnings.append(f"truncated: it breaks off at {duration_s:.1f} s")
    return tuple(warnings)
