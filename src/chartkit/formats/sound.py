"""A chart's audio. In memory its path is absolute; in a file, relative to that file."""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import cache
from itertools import count
from pathlib import Path

from msgspec.structs import replace

from chartkit.chart import AudioRef, ChartSet
from chartkit.errors import ChartkitError
from chartkit.files import write_atomically
from chartkit.formats.source import DISK, MAX_UNPACKED_BYTES, File, locate_file


def _file_of(ref: AudioRef) -> File | None:
    return locate_file(Path(ref.path).absolute())


def find_audio(ref: AudioRef) -> Path | None:
    """Where the audio really is, which may be in another letter case or inside an archive."""
    file = _file_of(ref)
    return file.path if file else None


@contextmanager
def audio_of(ref: AudioRef) -> Iterator[Path]:
    """The audio as a file on disk, which lasts until the block ends if it was in an archive."""
    file = _file_of(ref)
    if file is None:
        raise ChartkitError("the chart's audio is missing", Path(ref.path))
    if file.store is DISK:
        yield file.path
        return
    from tempfile import TemporaryDirectory

    with TemporaryDirectory(prefix="chartkit-") as folder:
        path = Path(folder, "audio" + _plain_suffix(file.path))
        path.write_bytes(file.store.read(file.path, MAX_UNPACKED_BYTES))
        try:
            yield path
        except ChartkitError as error:
            if error.path != path:
                raise
            raise ChartkitError(error.cause, file.path) from error


def _plain_suffix(path: Path) -> str:
    return path.suffix.lower() if path.suffix[1:].isalnum() and len(path.suffix) < 8 else ""


def duration_s(ref: AudioRef | None) -> float | None:
    """The audio's length as stored, else as probed; None where neither can be had."""
    if ref is None or ref.duration_s is not None or not find_audio(ref):
        return ref.duration_s if ref else None
    from chartkit.audio import probe_duration_s

    with suppress(ChartkitError), audio_of(ref) as path:
        return probe_duration_s(path)
    return None


def relative_path(ref: AudioRef, folder: Path) -> str:
    """The shortest way from `folder` to the audio that the file system will really follow."""
    audio = Path(ref.path)
    if not audio.is_absolute():
        return ref.path
    real_folder, real_home = os.path.realpath(folder), os.path.realpath(audio.parent)
    ways = []
    for home, start in (
        (audio.parent, folder),
        (audio.parent, real_folder),
        (real_home, real_folder),
    ):
        with suppress(ValueError):  # on Windows there is no way to another drive
            way = os.path.relpath(home, start)
            if os.path.realpath(os.path.normpath(Path(real_folder, way))) == real_home:
                ways.append(Path(way, audio.name))
    return min(ways, key=lambda way: len(way.parts), default=audio).as_posix()


def with_audio(chart_set: ChartSet, change: Callable[[AudioRef], AudioRef]) -> ChartSet:
    """The set with `change` applied, once, to each distinct audio reference."""
    change = cache(change)
    charts = (
        replace(chart, audio=chart.audio and change(chart.audio)) for chart in chart_set.charts
    )
    return replace(
        chart_set, audio=chart_set.audio and change(chart_set.audio), charts=tuple(charts)
    )


def unpacked(chart_set: ChartSet, folder: Path, name: str) -> ChartSet:
    """The set with any audio that lies in an archive copied to `folder`, as `name.ogg` or so."""

    def unpack(ref: AudioRef) -> AudioRef:
        file = _file_of(ref) if Path(ref.path).is_absolute() else None
        if file is None:
            return ref
        if file.store is DISK:
            return replace(ref, path=file.path.as_posix())
        from chartkit.audio import probe_duration_s

        with audio_of(ref) as path:
            probe_duration_s(path)  # refuses what is not audio
            data = path.read_bytes()
        for number in count(1):
            target = folder / f"{name}{f'-{number}' if number > 1 else ''}{path.suffix or '.audio'}"
            if not target.exists():
                write_atomically(target, data, force=False)
                break
            if target.stat().st_size == len(data) and target.read_bytes() == data:
                break
        return replace(ref, path=target.absolute().as_posix())

    return with_audio(chart_set, unpack)
