"""Where each source's outputs go, so that no two sources share a name."""

import unicodedata
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from itertools import count, takewhile
from pathlib import Path
from typing import NamedTuple

from chartkit.batch.walk import Source


class Target(NamedTuple):
    path: Path  # the source
    folder: Path
    name: str  # for its outputs: `stem`, or `full_name` where another source has that stem too
    stem: str  # "a"
    full_name: str  # "a.mp3"; no other target's name or full name


def place_outputs(
    sources: Sequence[Source], out: Path | None, stem_of: Callable[[Path], str]
) -> list[Target]:
    """Outputs go beside their source, or to the same branch of `out`."""
    paths = [source.path for source in sources]
    stems = [stem_of(path) for path in paths]
    folders = _mirrored(sources, stems, out) if out else [path.parent for path in paths]
    taken = Counter(map(_key, folders, stems))
    targets = []
    for path, folder, stem in zip(paths, folders, stems, strict=True):
        numbered = (path.name if n == 1 else f"{n}-{path.name}" for n in count(1))
        full_name = next(name for name in numbered if _key(folder, name) not in taken)
        taken[_key(folder, full_name)] = 1
        name = stem if taken[_key(folder, stem)] == 1 else full_name
        targets.append(Target(path, folder, name, stem, full_name))
    return targets


def _mirrored(sources: Sequence[Source], stems: Sequence[str], out: Path) -> list[Path]:
    """Where a/song.ogg and b/song.ogg would meet in `out`, each keeps its folder."""
    folders = [out / source.branch for source in sources]
    meeting = defaultdict(list)
    for index, source in enumerate(sources):
        meeting[_key(folders[index], stems[index] + source.path.suffix)].append(index)
    for indices in (indices for indices in meeting.values() if len(indices) > 1):
        homes = [sources[index].path.parent.resolve().parts for index in indices]
        same = takewhile(lambda parts: len(set(parts)) == 1, zip(*homes, strict=False))
        shared = max(len(list(same)), 1)  # a drive is never a folder's name
        if len(set(homes)) > 1:
            for index, home in zip(indices, homes, strict=True):
                folders[index] = out.joinpath(*home[shared:])
    return folders


def _key(folder: Path, name: str) -> str:
    """Equal for names that are one file to Windows or macOS."""
    return unicodedata.normalize("NFC", str(folder.absolute() / name)).casefold()
