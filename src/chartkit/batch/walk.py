"""Finding the songs or charts in files and folder trees."""

import os
import re
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

# A hidden folder is a dot and a letter: "...And Justice for All" and ".38 Special" hold music.
_IGNORED_FOLDER = re.compile(
    r"\.[A-Za-z_].*|\..*\.part|__MACOSX|\$RECYCLE\.BIN|@eaDir|node_modules"
)


class Source(NamedTuple):
    path: Path
    branch: Path  # the way from the input folder to the one that holds this; "." for a named file


def find_sources(
    inputs: Sequence[Path],
    accept: Callable[[Path], bool],
    *,
    group: Callable[[list[Path]], list[Path]] = list,
    skip: Path | None = None,
) -> list[Source]:
    """Each named file, and the files under each named folder that `accept` takes, once each.

    `group` may merge or thin out what was found under one folder. The folder `skip` is not entered.
    A missing file or an unreadable folder is returned too, so that its job fails with the cause.
    """
    found: dict[tuple[str, str], Source] = {}
    for given in inputs:
        if os.path.isdir(given):  # noqa: PTH112 (Path.is_dir raises where access is denied)
            paths = group(sorted(_walk(given, accept, skip)))
            sources = [Source(path, path.relative_to(given).parent) for path in paths]
        else:
            sources = [Source(given, Path())]
        for source in sources:
            # Links to one file are separate songs; two ways to one folder are not.
            found.setdefault((os.path.realpath(source.path.parent), source.path.name), source)
    return list(found.values())


def _walk(root: Path, accept: Callable[[Path], bool], skip: Path | None) -> Iterator[Path]:
    seen = {os.path.realpath(skip)} - {os.path.realpath(root)} if skip else set()
    around = Path(os.path.realpath(root)).parents
    seen.update(map(str, around))  # a link to a folder above would bring in all its neighbours
    folders = deque([root])
    while folders:
        folder = folders.popleft()
        if (real := os.path.realpath(folder)) in seen:
            continue
        seen.add(real)
        try:
            with os.scandir(folder) as listing:
                entries = sorted(listing, key=lambda entry: entry.name)
        except OSError:
            yield folder
            continue
        for entry in entries:
            path = folder / entry.name
            if not os.path.isdir(path):  # noqa: PTH112
                if not entry.name.startswith("._") and accept(path):
                    yield path
            elif not _IGNORED_FOLDER.fullmatch(entry.name):
                # Links wait until last, so that a folder is known by its own name.
                (folders.append if entry.is_symlink() else folders.appendleft)(path)
