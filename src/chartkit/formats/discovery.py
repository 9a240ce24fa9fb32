"""Which files are charts, and which of them make up one song."""

import re
from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from chartkit.errors import ChartkitError
from chartkit.formats.output import SIGNATURE, file_name
from chartkit.formats.source import File
from chartkit.formats.table import ARCHIVE_SUFFIXES, FORMATS, Format, identify

MAX_PACKAGE_DEPTH = 3  # of a chart in a mod: data/songs/<id>/

_RANKS = {name: rank for rank, name in enumerate(FORMATS)}
_ARCHIVE_RANK = _RANKS["engine"] - 0.5  # from here on, files that may be exports of a neighbour
_SUFFIX = re.compile(r"(\.chart|\.engine|-chart)?\.json$|\.\w{1,5}$", re.I)

Found = tuple[File, Format]


def song_name(path: Path) -> str:
    """What to call the files made from this chart: `song` for `song.chart.json`."""
    if path.is_dir():
        return path.resolve().name
    if path.name.lower() in ("notes.chart", "notes.mid"):
        return path.parent.resolve().name
    return _SUFFIX.sub("", path.name)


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


def package_of(path: Path) -> tuple[Path, str] | None:
    """If `path` lies in a folder that chartkit exported: where it was exported to, and as what."""
    targets = [f.target.split("/") for f in FORMATS.values() if f.target and f.shape == "folder"]
    for root in path.absolute().parents[: MAX_PACKAGE_DEPTH + 1]:
        for *above, folder, target in targets:
            name = root.name.removesuffix(folder.removeprefix("{name}"))
            if root.name == folder.format(name=name):
                with (
                    suppress(OSError, IndexError),
                    (root / target.format(name=name)).open("rb") as f,
                ):
                    if SIGNATURE.encode() in f.read(256):
                        return root.parents[len(above)], name
    return None


def group(found: Iterable[Found], *, packed: bool = False) -> list[list[Found]]:
    """The files of each song: its difficulties, or the best of its copies in several formats.

    Difficulties that are `packed` in one archive are one song, whatever their titles.
    """
    by_song: dict[object, list[Found]] = defaultdict(list)
    for file, format in found:
        name: object = song_name(file.path).casefold()
        if format.song and packed and format.shape == "zip":
            name = None
        elif format.song and (shared := _shared_name(file, format.song)):
            name = shared
        by_song[file.path.parent, name].append((file, format))
    songs = []
    for files in by_song.values():
        best = min((format for _, format in files), key=lambda format: _RANKS[format.name])
        files = [entry for entry in files if entry[1] is best]
        songs += [files] if best.song else [[entry] for entry in files]
    return songs


def _shared_name(file: File, pattern: bytes) -> bytes | None:
    with suppress(ChartkitError):  # its reader will say why it cannot be read
        found = re.search(pattern, File(file.path, file.store).content)
        return found[1].strip(b" \r'\"").lower() if found else None
    return None


def songs(paths: Iterable[Path]) -> list[Path]:
    """One path for each song among `paths`, which are all the chart files of some folders.

    A folder that holds the difficulties of one song stands for them. An `.ssc` hides its `.sm`,
    and a chart hides what was exported from it, so that a second run sees what the first saw.
    """
    by_folder: dict[Path, list[Path]] = defaultdict(list)
    for path in paths:
        by_folder[path.parent].append(path)
    ranks: dict[Path, float] = {}
    for folder, members in by_folder.items():
        formats = {path: format_of(File(path)) for path in members}
        ranks |= {path: _ARCHIVE_RANK for path, format in formats.items() if not format}
        groups = group((File(path), format) for path, format in formats.items() if format)
        for files in groups:
            whole_folder = len(groups) == 1 and len(files) > 1
            for file, format in files:
                ranks[folder if whole_folder else file.path] = _RANKS[format.name]
    homes = {
        path: (path.absolute().parent, file_name(song_name(path)).casefold()) for path in ranks
    }
    best: dict[tuple[Path, str], float] = {}
    for path, home in homes.items():
        best[home] = min(ranks[path], best.get(home, ranks[path]))

    def is_derived(path: Path) -> bool:
        if ranks[path] >= _ARCHIVE_RANK and best[homes[path]] < ranks[path]:
            return True
        package = package_of(path)
        return package is not None and (package[0], package[1].casefold()) in best

    return sorted(path for path in ranks if not is_derived(path))
