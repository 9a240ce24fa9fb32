"""From an audio file to its analysis, and on to charts. Importing this loads nothing heavy."""

import logging
import os
import threading
from contextlib import suppress
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from msgspec.structs import replace

from chartkit.chart import AudioRef, ChartSet
from chartkit.compose.settings import DEFAULTS, Settings
from chartkit.errors import ChartkitError, printable
from chartkit.hints import NO_HINTS, Hints
from chartkit.timing import TempoMap

if TYPE_CHECKING:
    from chartkit.analysis.song import Analysis


class Song(NamedTuple):
    """An analysed audio file."""

    analysis: "Analysis"
    audio: AudioRef
    title: str  # its tag, or else its name
    artist: str
    warnings: tuple[str, ...]  # of damage that the decoder stepped over


def analyze(path: str | os.PathLike[str], *, hints: Hints = NO_HINTS) -> "Analysis":
    """Tempo map, key and sections of an audio file. Damage to the file is logged as a warning."""
    return _logged(listen(Path(path), hints=hints)).analysis


def generate(
    path: str | os.PathLike[str],
    *,
    hints: Hints = NO_HINTS,
    settings: Settings = DEFAULTS,
    timing: TempoMap | None = None,
    title: str | None = None,
    artist: str | None = None,
) -> ChartSet:
    """Chart an audio file, on `timing` if that is given. Nothing is written.

    The result holds the audio's absolute path; `save` and `export` write it relative to their file.
    """
    song = _logged(listen(Path(path), hints=hints, timing=timing))
    return chart(song, settings, title=title, artist=artist)


def listen(path: Path, *, hints: Hints = NO_HINTS, timing: TempoMap | None = None) -> Song:
    from chartkit.audio import decode

    # FFmpeg decodes without Python's lock, so the rest of the program loads meanwhile.
    loader = threading.Thread(target=_load_later_stages)
    loader.start()
    try:
        audio = decode(path)
    finally:
        loader.join()

    from chartkit.analysis import song

    try:
        analysis = song.analyze(audio.samples, hints=hints, timing=timing)
    except ChartkitError as error:
        raise ChartkitError(error.cause, path) from error
    ref = AudioRef(path.absolute().as_posix(), audio.sha256, round(audio.duration_s, 6))
    title = audio.title or os.fsencode(path.stem).decode(errors="replace")
    return Song(analysis, ref, title, audio.artist, audio.warnings)


def chart(
    song: Song, settings: Settings, *, title: str | None = None, artist: str | None = None
) -> ChartSet:
    from chartkit.compose.composer import compose

    return replace(
        compose(song.analysis, settings),
        title=title or song.title,
        artist=song.artist if artist is None else artist,
        credit="chartkit",
        audio=song.audio,
    )


def _load_later_stages() -> None:
    with suppress(Exception):  # it is raised again where the stage is used
        import_module("chartkit.analysis.network").session()
        for stage in ("analysis.fit", "analysis.song", "compose.composer"):
            import_module(f"chartkit.{stage}")


def _logged(song: Song) -> Song:
    for warning in song.warnings:
        logging.getLogger(__name__).warning(printable(f"{song.audio.path}: {warning}"))
    return song
