"""Which files are charts, and which of them make up one song."""

import re
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path

from chartkit.errors import ChartkitError
from chartkit.formats.source import File
from chartkit.formats.table import ARCHIVE_SUFFIXES, FORMATS, Format, identify

_RANKS = {name: rank for rank, name in enumerate(FORMATS)}
_SUFFIX = re.compile(r"(\.chart|\.engine|-chart)?\.json$|\.\w{1,5}$", re.I)

Found = tuple[File, Format]


def song_name(path: Path) -> str:
    """What to call the files made from this chart: `song` for `song.chart.json`."""
    path = path.absolute()
    if path.is_dir():
        return path.resolve().name
    name = _SUFFIX.sub("", path.name)
    by_folder = name.lower() == "notes" and not path.name.lower().endswith(".json")
    return path.parent.resolve().name if by_folder else name


def format_of(file: File) -> Format | None:
    """The format of a file met in a folder, where anything may lie."""
    if file.path.name.startswith("._"):
        return None
    try:
        return identify(file)
    except ChartkitError:
        return None


def is_chart(path: Path) -> bool:
    """Whether a file met in a folder should be read. A plain `.zip` is read only if named."""
    if path.name.lower().endswith(ARCHIVE_SUFFIXES):
        return path.suffix.lower() != ".zip" and not path.name.startswith("._")
    return format_of(File(path)) is not None


def group(found: Iterable[Found], *, by_title: bool = True) -> list[list[Found]]:
    """The files of each song: its difficulties, or the best of its copies in several formats.

    An archive is one song whatever its difficulties' titles, so there `by_title` is false.
    """
    by_song: dict[object, list[Found]] = defaultdict(list)
    for file, format in found:
        name: object = song_name(file.path).casefold()
        if format.title:
            title = re.search(format.title, file.data) if by_title else None
            name = title and title[1].strip().lower()
        by_song[file.path.parent, name].append((file, format))
    songs = []
    for files in by_song.values():
        best = min((format for _, format in files), key=lambda format: _RANKS[format.name])
        files = [entry for entry in files if entry[1] is best]
        songs += [files] if best.title else [[entry] for entry in files]
    return songs


def songs(paths: Iterable[Path]) -> list[Path]:
    """One path for each song among `paths`, which are all the chart files of some folders.

    A folder that holds the difficulties of one song stands for them. A chart hides what was
    exported from it, and an `.ssc` hides its `.sm`.
    """
    by_folder: dict[Path, list[Path]] = defaultdict(list)
    for path in paths:
        by_folder[path.parent].append(path)
    chosen = []
    for folder, members in by_folder.items():
        formats = {path: format_of(File(path)) for path in members}
        groups = group((File(path), format) for path, format in formats.items() if format)
        if len(groups) == 1 and len(groups[0]) > 1:
            kept = [folder]
        else:
            kept = [file.path for files in groups for file, _ in files]
        names = {song_name(path).casefold() for path in kept}
        archives = [path for path, format in formats.items() if not format]
        chosen += kept + [path for path in archives if song_name(path).casefold() not in names]
    return sorted(chosen)
