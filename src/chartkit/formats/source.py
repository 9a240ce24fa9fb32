"""Files to read, on disk or in an archive. A member's path runs through its archive's."""

import os
import stat
import unicodedata
from collections import defaultdict
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path, PurePosixPath

from chartkit.chart import AudioRef, Source
from chartkit.errors import ChartkitError
from chartkit.formats.text import Text, quoted

MB = 1024 * 1024
MAX_CHART_BYTES = 32 * MB  # of one chart file, and of all those in an archive
MAX_UNPACKED_BYTES = 512 * MB
MAX_MEMBERS = 10_000
MAX_LINES = 2_000_000
_UTF8_NAME = 0x800


class Disk:
    def names(self, folder: Path) -> list[str]:
        try:
            return sorted(os.listdir(folder))  # noqa: PTH208 - names, not paths, are wanted
        except (OSError, ValueError):
            return []

    def find(self, folder: Path, name: str) -> Path | None:
        """The entry called `name`, else one that Windows or macOS would take for it."""
        path = folder / name
        # Where the file system ignores case, only a listing shows the true name.
        if os.path.lexists(path) and not os.path.lexists(folder / name.swapcase()):
            return path
        return self._listed(folder, name)

    def _listed(self, folder: Path, name: str) -> Path | None:
        wanted = _folded(name)
        names = [other for other in self.names(folder) if _folded(other) == wanted]
        return folder / (name if name in names else names[0]) if names else None

    def read(self, path: Path, limit: int) -> bytes:
        try:
            status = path.stat()
            if not stat.S_ISREG(status.st_mode):
                raise ChartkitError("is not a file", path)
            _require_size(status.st_size, limit, path)
            return path.read_bytes()
        except OSError as error:
            raise ChartkitError(f"cannot read: {error.strerror or error}", path) from error


class Archive(Disk):
    """A zip, read in memory: nothing is ever written under a member's name."""

    def __init__(self, path: Path) -> None:
        import zipfile

        self.path = path
        try:
            with zipfile.ZipFile(path) as archive:
                members = [member for member in archive.infolist() if not member.is_dir()]
        except Exception as error:  # zipfile lets many kinds out of a damaged file
            raise ChartkitError(f"is not a readable zip archive: {error}", path) from error
        if len(members) > MAX_MEMBERS:
            raise ChartkitError(f"holds over {MAX_MEMBERS:,} files", path)
        if sum(member.file_size for member in members) > MAX_UNPACKED_BYTES:
            raise ChartkitError(f"unpacks to over {MAX_UNPACKED_BYTES // MB} MB", path)
        self.members: dict[Path, zipfile.ZipInfo] = {}
        self._names: dict[Path, dict[str, None]] = defaultdict(dict)
        for member in members:
            name = member.filename
            if not name.isascii() and not member.flag_bits & _UTF8_NAME:
                with suppress(ChartkitError):  # a picture's odd name is no reason to refuse a song
                    name = Text.decode(name.encode("cp437", "replace"), path).string
            parts = PurePosixPath(name.replace("\\", "/").lstrip("/")).parts
            if parts and len(parts) < 32 and ".." not in parts and ":" not in parts[0][:2]:
                folder = path
                for part in parts:
                    self._names[folder][part] = None
                    folder /= part
                self.members[folder] = member

    def names(self, folder: Path) -> list[str]:
        return sorted(self._names.get(folder, ()))

    def find(self, folder: Path, name: str) -> Path | None:
        return self._listed(folder, name)

    def read(self, path: Path, limit: int) -> bytes:
        import zipfile

        member = self.members.get(path)
        if member is None:
            raise ChartkitError("is not a file", path)
        _require_size(member.file_size, limit, path)
        # Other methods unpack without bound, whatever size the archive declares.
        if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise ChartkitError("is compressed by a method other than deflate", path)
        try:
            with zipfile.ZipFile(self.path) as archive, archive.open(member) as stream:
                return stream.read(member.file_size)
        except Exception as error:
            raise ChartkitError(f"cannot be unpacked: {quoted(error)}", path) from error


def _folded(name: str) -> str:
    return unicodedata.normalize("NFC", name).casefold()


def _require_size(size: int, limit: int, path: Path) -> None:
    if size > limit:
        raise ChartkitError(f"is larger than the limit of {limit // MB} MB", path)


DISK = Disk()


@dataclass(frozen=True)
class File:
    """What a reader is given: one file, and the way to those near it."""

    path: Path
    store: Disk = DISK

    @cached_property
    def data(self) -> bytes:
        return self.store.read(self.path, MAX_CHART_BYTES)

    @cached_property
    def text(self) -> Text:
        if max(self.data.count(b"\n"), self.data.count(b"\r")) > MAX_LINES:
            raise self.error(f"has over {MAX_LINES:,} lines")
        return Text.decode(self.data, self.path)

    @cached_property
    def content(self) -> bytes:
        """For a quick search: the name as a first line, then the bytes, even if they are UTF-16."""
        return os.fsencode(self.path.name.lower()) + b"\n" + self.data.replace(b"\0", b"")

    def at(self, line: int | None) -> Source:
        return Source(self.path, line)

    def error(self, cause: str, line: int | None = None) -> ChartkitError:
        return ChartkitError(cause, self.path, line)

    def near(self, relative: str) -> "File | None":
        """The file at a path from this one's folder, in any letter case."""
        climbs_on_disk = relative.startswith("..") and self.store is DISK
        path: Path | None = self._folder if climbs_on_disk else self.path.parent
        for part in relative.split("/"):
            path = path and (path.parent if part == ".." else self.store.find(path, part))
        return File(path, self.store) if path else None

    def neighbours(self) -> list[str]:
        return [name for name in self.store.names(self.path.parent) if not name.startswith("._")]

    def audio(self, reference: str) -> AudioRef | None:
        """A reference from this file to its audio, made absolute."""
        if not reference.strip():
            return None
        joined = self._folder / reference.replace("\0", "")
        if not os.path.lexists(joined):  # only then is a backslash taken for Windows' separator
            joined = self._folder / reference.replace("\\", "/").replace("\0", "")
        path = Path(os.path.normpath(joined))
        if isinstance(self.store, Archive) and self.store.path.resolve() not in path.parents:
            path = self._folder / path.name  # a downloaded archive has no business outside itself
        return AudioRef(path.as_posix())

    @cached_property
    def _folder(self) -> Path:
        return Path(os.path.realpath(self.path.parent))


def locate_file(path: Path) -> File | None:
    """The file at an absolute path, in any letter case; the path may run through an archive."""
    store = DISK
    found = next((folder for folder in path.parents if os.path.exists(folder)), Path())  # noqa: PTH110
    for part in path.relative_to(found).parts:
        if store is DISK and found.is_file():
            try:
                store = Archive(found)
            except ChartkitError:
                return None
        if (entry := store.find(found, part)) is None:
            return None
        found = entry
    is_file = found in store.members if isinstance(store, Archive) else found.is_file()
    return File(found, store) if is_file else None
