"""From an audio file to its analysis, and on to charts. Importing this loads nothing heavy."""

import logging
import os
import sys
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from msgspec.structs import replace

from chartkit import audio
from chartkit.chart import AudioRef, ChartSet
from chartkit.compose.settings import DEFAULTS, Settings
from chartkit.errors import naming, printable
from chartkit.hints import NO_HINTS, Hints
from chartkit.timing import TempoMap

if TYPE_CHECKING:
    from chartkit.analysis.song import Analysis

_LATER_STAGES = ("analysis.fit", "analysis.song", "compose.composer")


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
    with naming(Path(path)):
        return chart(song, settings, title=title, artist=artist)


def listen(path: Path, *, hints: Hints = NO_HINTS, timing: TempoMap | None = None) -> Song:
    first_song = f"chartkit.{_LATER_STAGES[-1]}" not in sys.modules
    decoded = audio.decode_while(path, _load_later_stages) if first_song else audio.decode(path)

    from chartkit.analysis import song

    with naming(path):
        analysis = song.analyze(decoded.samples, hints=hints, timing=timing)
    ref = AudioRef(path.absolute().as_posix(), decoded.sha256, round(decoded.duration_s, 6))
    title = decoded.title or os.fsencode(path.stem).decode(errors="replace")
    return Song(analysis, ref, title, decoded.artist, decoded.warnings)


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
    import_module("chartkit.analysis.network").session()
    for stage in _LATER_STAGES:
        import_module(f"chartkit.{stage}")


def _logged(song: Song) -> Song:
    for warning in song.warnings:
        logging.getLogger(__name__).warning(printable(f"{song.audio.path}: {warning}"))
    return song
