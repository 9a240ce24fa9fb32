"""An audio file as blocks of samples: quickly where it is sound, with repairs where it is not."""

import math
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import TypeVar

import av
import numpy as np

from chartkit.audio.container import Header, check_length
from chartkit.audio.graph import IrregularError, regular_frames
from chartkit.audio.repair import Block, Hole, block_of, repaired_blocks
from chartkit.errors import ChartkitError

T = TypeVar("T")


def read(
    path: Path,
    header: Header,
    rate_hz: int,
    consume: Callable[[Iterator[Block]], T],
    started: Iterator[av.AudioFrame] | None = None,
) -> tuple[T, tuple[str, ...]]:
    """What `consume` makes of the file's blocks, and the warnings. It may be called twice.

    `started` is the file's `regular_frames`, where those are already under way.
    """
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
            regular = started or regular_frames(path, header, rate_hz)
            result = consume(counted(_finite_blocks(regular)))
            return result, _warnings(header, holes, frames / rate_hz)
        result = consume(counted(repaired_blocks(path, header, rate_hz, holes)))
    except av.FFmpegError as error:
        raise ChartkitError(f"cannot be decoded: {error.strerror}", path) from error
    return result, _warnings(header, holes, frames / rate_hz)


def _finite_blocks(frames: Iterator[av.AudioFrame]) -> Iterator[Block]:
    for block in map(block_of, frames):
        if not math.isfinite(np.vdot(block, block)):
            raise IrregularError
        yield block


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
