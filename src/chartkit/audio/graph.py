"""Decoding a sound file as one FFmpeg graph. It needs neither numpy nor Python's lock."""

import gc
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from queue import Empty, Queue

import av
import av.filter

from chartkit.audio.container import MIN_GAP_S, UNSTAMPED, Header

_BLOCK_FRAMES = 1 << 17
_BLOCKS_AHEAD = 32
_MAX_ERRORS = 4  # a tag at the end of an MP3 is no frame, and does no harm


class IrregularError(Exception):
    """The file has holes, changes format, or is not as long as it says."""


def regular_frames(path: Path, header: Header, rate_hz: int) -> Iterator[av.AudioFrame]:
    """Long frames of interleaved floats."""
    graph = av.filter.Graph()
    graph.threads = 1
    given = errors = 0
    start_s = None
    try:
        # The scheme and the demuxer are fixed, so no name is taken for a URL or a playlist.
        file = {"filename": f"file:{path}", "format_name": header.demuxer}
        graph.link_nodes(
            graph.add("amovie", None, **file, streams="a:0", dec_threads="1"),
            graph.add("asetnsamples", n="8192", p="0"),  # the resampler is slow on short frames
            graph.add("aformat", sample_fmts="flt", sample_rates=str(rate_hz)),
            graph.add("asetnsamples", n=str(_BLOCK_FRAMES), p="0"),
            graph.add("abuffersink"),
        ).configure()
        while errors <= _MAX_ERRORS:
            try:
                frame = graph.pull()
            except EOFError:
                break
            except av.FFmpegError:
                errors += 1
                continue
            assert isinstance(frame, av.AudioFrame)
            stamp_s = frame.time or 0.0
            start_s = stamp_s if start_s is None else start_s
            if abs(stamp_s - start_s - given / rate_hz) > MIN_GAP_S:
                raise IrregularError
            given += frame.samples
            yield frame
    except (av.FFmpegError, UnicodeError) as error:
        raise IrregularError from error
    finally:
        # A graph is a reference cycle with no `close`, and holds the file open until collected.
        del graph
        gc.collect(1)

    if header.duration_s is None:
        whole = header.demuxer in UNSTAMPED and not errors
    else:
        slack_s = MIN_GAP_S / 2 if errors else MIN_GAP_S
        whole = abs(given / rate_hz - header.duration_s) < slack_s and errors <= _MAX_ERRORS
    if not (given and whole):
        raise IrregularError


@contextmanager
def running_ahead(frames: Iterator[av.AudioFrame]) -> Iterator[Iterator[av.AudioFrame]]:
    """The same frames, which another thread starts to decode at once."""
    ready: Queue[av.AudioFrame | Exception | None] = Queue(_BLOCKS_AHEAD)
    unwanted = threading.Event()

    def produce() -> None:
        try:
            for frame in frames:
                if unwanted.is_set():
                    break
                ready.put(frame)
            ready.put(None)
        except Exception as error:
            ready.put(error)

    def consume() -> Iterator[av.AudioFrame]:
        while (item := ready.get()) is not None:
            if isinstance(item, Exception):
                raise item
            yield item

    thread = threading.Thread(target=produce, daemon=True)
    thread.start()
    try:
        yield consume()
    finally:
        unwanted.set()
        with suppress(Empty):
            while True:  # makes room for whatever the thread is still to put
                ready.get_nowait()
        thread.join()
