"""One file as the rules see it: its charts, and the audio that they name, each opened once."""

from collections.abc import Callable, Mapping
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from chartkit import audio, formats
from chartkit.chart import AudioRef, Place, Reading
from chartkit.errors import ChartkitError
from chartkit.lint.bounds import game_of
from chartkit.lint.notes import Notes
from chartkit.timing import TempoMap, TimingFault

if TYPE_CHECKING:
    from chartkit.sync import Sound, Sync


class Song:
    def __init__(
        self,
        reading: Reading,
        chosen_limits: Callable[[int], Mapping[str, float]],  # for the chart at an index
        *,
        opens_audio: bool,
    ) -> None:
        self.reading, self.chart_set = reading, reading.chart_set
        self.game = game_of(reading.format)
        self.has_x2 = formats.FORMATS[reading.format].has_x2
        self.opens_audio = opens_audio

        # Each tempo map with its faults, by the place that holds it.
        self.timing_faults = {_owner(None): list(self.chart_set.timing.faults())}
        self.charts: list[Notes] = []  # only those whose tempo map is sound
        for index, chart in enumerate(self.chart_set.charts):
            if chart.timing:
                self.timing_faults[_owner(index)] = list(chart.timing.faults())
            if timing := self.sound_timing(index):
                self.charts.append(Notes(index, chart, timing, self.game, chosen_limits(index)))

    def sound_timing(self, index: int | None) -> TempoMap | None:
        """A chart's tempo map, or with no index the song's, unless it has faults."""
        own = None if index is None else self.chart_set.charts[index].timing
        faults: list[TimingFault] = self.timing_faults[_owner(index if own else None)]
        return None if faults else own or self.chart_set.timing

    @cached_property
    def recordings(self) -> list["Recording"]:
        recordings: dict[AudioRef, Recording] = {}
        if ref := self.chart_set.audio:
            recordings[ref] = Recording(ref, ("audio",))
        for notes in self.charts:
            if ref := self.chart_set.audio_of(notes.chart):
                place = ("charts", notes.index, "audio")
                recordings.setdefault(ref, Recording(ref, place)).charts.append(notes)
        return list(recordings.values())


class Recording:
    """An audio file with the charts that play to it. What cannot be had is the error itself."""

    def __init__(self, ref: AudioRef, place: Place) -> None:
        self.ref, self.place, self.name = ref, place, Path(ref.path).name
        self.charts: list[Notes] = []

    @cached_property
    def found(self) -> Path | None:
        return formats.find_audio(self.ref)

    @cached_property
    def duration_s(self) -> float | ChartkitError:
        try:
            with formats.audio_of(self.ref) as path:
                return audio.probe_duration_s(path)
        except ChartkitError as error:
            return error

    @property
    def is_readable(self) -> bool:
        return not isinstance(self.duration_s, ChartkitError)

    def sha256(self) -> str:
        with formats.audio_of(self.ref) as path:
            return audio.sha256_of(path)

    @cached_property
    def sound(self) -> "Sound | ChartkitError":
        from chartkit.sync import listen

        try:
            with formats.audio_of(self.ref) as path:
                return listen(path)
        except ChartkitError as error:
            return error

    @cached_property
    def syncs(self) -> list[tuple[Notes, "Sync"]]:
        """A measurement for each tempo map, with the first chart that uses it."""
        if not self.is_readable or isinstance(self.sound, ChartkitError):
            return []
        from chartkit.sync import measure

        groups: dict[TempoMap, list[Notes]] = {}
        for notes in self.charts:
            if notes.rows:
                groups.setdefault(notes.timing, []).append(notes)
        return [
            (group[0], measure([notes.rows_s for notes in group], timing, self.sound))
            for timing, group in groups.items()
        ]


def _owner(index: int | None) -> Place:
    return ("timing",) if index is None else ("charts", index, "timing")
