"""The song that `chartkit play` serves, read again whenever its chart or its audio is saved."""

import hashlib
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

from chartkit import formats
from chartkit.chart import AudioRef, ChartSet
from chartkit.errors import ChartkitError
from chartkit.formats import engine

_Stamp = list[tuple[Path, int, int]]


class Song:
    """The last good state of a chart, and why the one on disk is not good, if it is not."""

    def __init__(self, path: Path, load: Callable[[Path], ChartSet] = formats.load) -> None:
        """Raises ChartkitError unless the chart can be played at first."""
        self._path = path
        self._load = load
        self._lock = threading.Lock()
        self._error = ""
        self._stamps = {path: _stamp(path)}
        self._take(load(path))

    @property
    def title(self) -> str:
        return str(self._file["title"])

    def state(self, have: str) -> dict[str, Any]:
        """What the page needs: all of it, or just the error if it has this version already."""
        with self._lock:
            self._refresh()
            if have == self._version:
                return {"error": self._error}
            urls = {name: url for url, (name, _) in self._audio.items()}
            song = {"file": self._file, "audio": urls, "version": self._version}
            return song | {"error": self._error}

    def audio(self, url: str) -> bytes | None:
        """The audio behind one of the state's URLs.

        It is decoded here and sent as WAV, so that every browser hears the timeline that was
        charted, and a chart that names some other kind of file gives nothing of it away.
        """
        from chartkit.audio import decode_stereo, encode

        if (entry := self._audio.get(url)) is None:
            return None
        with formats.audio_of(entry[1]) as path:
            stereo = decode_stereo(path)
        return encode(stereo.samples, stereo.rate_hz, ".wav")

    def _refresh(self) -> None:
        if (stamps := {path: _stamp(path) for path in self._stamps}) == self._stamps:
            return
        self._stamps = stamps
        try:
            self._take(self._load(self._path))
        except (ChartkitError, OSError) as error:
            self._error = str(error)
        else:
            self._error = ""

    def _take(self, chart_set: ChartSet) -> None:
        if not chart_set.charts:
            raise ChartkitError("holds no difficulty to play", self._path)
        file = engine.document(chart_set)
        audio = {}
        for chart, fields in zip(chart_set.charts, file["charts"], strict=True):
            ref = chart_set.audio_of(chart)
            if ref and (found := formats.find_audio(ref)):
                stamp = self._stamps[found] = _stamp(found)
                # A new URL is what tells the page to load the audio again.
                mark = hashlib.sha256(repr((found, stamp)).encode()).hexdigest()[:16]
                audio[f"audio/{mark}"] = fields.get("audio", file["audio"]), ref
        self._file = file
        self._audio: dict[str, tuple[str, AudioRef]] = audio
        self._version = str(time.time_ns())


def _stamp(path: Path) -> _Stamp:
    """What changes when a file, or any file in a folder, is saved."""
    stamp = []
    for file in sorted(path.rglob("[!.]*")) if path.is_dir() else [path]:
        with suppress(OSError):  # gone, perhaps only while an editor saves it
            status = file.stat()
            stamp.append((file, status.st_mtime_ns, status.st_size))
    return stamp
