"""What notes.chart and notes.mid share: the slots, song.ini and the audio beside them."""

import re
from collections.abc import Mapping
from typing import Any

from chartkit.chart import AudioRef
from chartkit.difficulty import Tier
from chartkit.formats.draft import Draft, number, optional_number, preview_s
from chartkit.formats.ini import read_ini

SLOTS: tuple[Tier, ...] = ("easy", "medium", "hard", "expert")
# What the games draw as rich text.
MARKUP = re.compile(
    r"</?(b|i|u|s|br|sub|sup|color|colour|size|align|alpha|font|mark|link|sprite|#\w+)(=[^<>]*)?>",
    re.I,
)
_AUDIO = re.compile(
    r"(song|guitar|rhythm|bass|keys|drums(_\d)?|vocals(_\d)?)\.(ogg|opus|mp3|wav|aiff?)", re.I
)


class SongIni:
    """song.ini, which overrides what the chart's own file says."""

    def __init__(self, draft: Draft) -> None:
        self.draft = draft
        self.file = draft.file.near("song.ini")
        self.fields = read_ini(self.file)

    def text(self, key: str) -> str:
        return self.fields.get(key, ("", 0))[0]

    def delay_s(self) -> float:
        try:
            return number(self.text("delay").strip('"') or "0") / 1000
        except ValueError as error:
            file = self.file or self.draft.file
            raise file.error(f"delay: {error}", self.fields["delay"][1]) from error

    def song(self, own: Mapping[str, str]) -> dict[str, Any]:
        """The fields of a ChartSet. `own` is the [Song] section of a .chart."""

        def plain(*keys: str) -> str:
            given = [*map(self.text, keys), own.get(keys[0], "")]
            return MARKUP.sub("", next(filter(None, given), ""))

        preview_ms = optional_number(self.text("preview_start_time"))
        return {
            "title": plain("name"),
            "artist": plain("artist"),
            "credit": plain("charter", "frets"),
            "audio": self._audio(own.get("musicstream", "")),
            "preview_s": preview_s(preview_ms, 1000)
            if preview_ms is not None
            else preview_s(optional_number(own.get("previewstart")) or None),
        }

    def _audio(self, named: str) -> AudioRef | None:
        """The games find audio by its name, and mix all the stems; a chart here has one file."""
        file = self.draft.file
        stems = sorted(filter(_AUDIO.fullmatch, file.neighbours()), key=_stem_rank)
        self.draft.dropped["further audio stem(s)"] += len(stems[1:])
        return file.audio(stems[0] if stems else named or "song.ogg")


def _stem_rank(name: str) -> tuple[bool, bool]:
    return not name.lower().startswith("song."), not name.lower().startswith("guitar.")
