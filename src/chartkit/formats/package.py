"""Putting a writer's output on disk, whole or not at all."""

import os
import shutil
from collections.abc import Mapping
from pathlib import Path

from chartkit.errors import ChartkitError
from chartkit.files import atomic_file, write_atomically
from chartkit.formats.output import Output, checksum


def require_free(path: Path, *, force: bool) -> None:
    if not force and path.exists():
        raise ChartkitError("already exists; use --force to replace it", path)


def put(output: Output, target: Path, shape: str, *, force: bool) -> None:
    if shape == "file":
        write_atomically(target, output.files[target.name], force=force)
    elif shape == "zip":
        _put_zip(output.files, target, force=force)
    else:
        for name, data in output.shared.items():
            if not (path := target.parent.parent / name).exists():
                write_atomically(path, data, force=True)  # another worker may be writing it too
        try:
            _put_folder(output.files, target, force=force)
        except OSError as error:
            raise ChartkitError(f"cannot write: {error.strerror or error}", target) from error


def _put_zip(files: Mapping[str, bytes], target: Path, *, force: bool) -> None:
    import zipfile

    with atomic_file(target, force=force) as stream, zipfile.ZipFile(stream, "w") as archive:
        for name, data in files.items():
            member = zipfile.ZipInfo(name)  # with a fixed date: the same chart, the same bytes
            member.external_attr = 0o644 << 16
            method = zipfile.ZIP_STORED if name.endswith(".ogg") else zipfile.ZIP_DEFLATED
            archive.writestr(member, data, method, compresslevel=3)


def _put_folder(files: Mapping[str, bytes], target: Path, *, force: bool) -> None:
    """A new folder appears in one rename. One that exists keeps its other files.

    There, everything is written aside first, and `target` is the last file to be moved in.
    """
    folder = Path(os.path.realpath(target.parent))
    names = sorted(files, key=lambda name: name == target.name)
    for name in names:
        same = (folder / name).is_file() and (folder / name).read_bytes() == files[name]
        require_free(target.parent / name, force=force or same)
    # The name is fixed, so that the next run clears away what a killed one left.
    aside = folder.with_name(f".chartkit-{checksum(folder.name)}.part")
    shutil.rmtree(aside, ignore_errors=True)
    try:
        for name in names:
            (aside / name).parent.mkdir(parents=True, exist_ok=True)
            (aside / name).write_bytes(files[name])
        if not folder.exists():
            aside.rename(folder)
            return
        for name in names:
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (aside / name).replace(folder / name)
    finally:
        shutil.rmtree(aside, ignore_errors=True)
