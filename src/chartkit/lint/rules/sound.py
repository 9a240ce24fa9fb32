"""The chart against what its audio sounds like."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from chartkit.chart import Place
from chartkit.difficulty import LOUD_DB, SILENCE_DB
from chartkit.errors import ChartkitError
from chartkit.lint.notes import Hit, Notes, streaks
from chartkit.lint.rule import Family
from chartkit.lint.song import Song

if TYPE_CHECKING:
    from chartkit.sync import Sound, Sync

FAMILY = Family("A", "Against the audio")

_NEAR_NOTE_S = 0.1


@FAMILY.rule(
    "A101",
    "out-of-sync",
    summary="The notes come before or after their sounds.",
    reason="A player who follows the music is judged early or late on every note. The measure is "
    "that of `chartkit sync`, and counts only where it is sure of a fault. The limit lets "
    "the 9 ms ITG convention pass.",
    advice="Correct the offset: `chartkit sync --fix`.",
    limits=("max_late_ms",),
    needs_audio=True,
)
def out_of_sync(song: Song) -> Iterator[Hit]:
    for recording in song.recordings:
        for notes, sync in recording.syncs:
            place, limit_ms = (*_timing_place(notes), "offset_s"), notes.common.max_late_ms
            if sync.fits_nowhere:
                yield Hit("the notes are out of sync at any offset: wrong tempo or audio?", place)
            elif _drifts(notes, sync):
                continue
            elif sync.confident and abs(sync.late_ms) > limit_ms:
                side = "late" if sync.late_ms > 0 else "early"
                yield Hit(f"the notes are out of sync, {abs(sync.late_ms):.0f} ms {side}", place)
            elif not sync.confident and sync.astray_ms > 2 * limit_ms:
                yield Hit(f"the notes are out of sync by {sync.astray_ms:.0f} ms or more", place)


@FAMILY.rule(
    "A102",
    "drift",
    summary="The notes drift away from their sounds as the song goes on.",
    reason="The tempo is slightly wrong, so no offset can put both ends of the song in sync.",
    advice="Correct the tempo: `chartkit retime`.",
    limits=("max_drift_ms",),
    needs_audio=True,
)
def drift(song: Song) -> Iterator[Hit]:
    for recording in song.recordings:
        for notes, sync in recording.syncs:
            if _drifts(notes, sync):
                side = "later" if sync.drift_ms > 0 else "earlier"
                message = f"the notes drift {abs(sync.drift_ms):.0f} ms {side} from first to last"
                if sync.bpm:
                    message += f"; {sync.bpm:.3f} BPM would fit"
                yield Hit(message, (*_timing_place(notes), "tempos", 0))


@FAMILY.rule(
    "A103",
    "note-in-silence",
    summary="A note lies where the audio is silent.",
    reason=f"The player has nothing to hear it by. Silence is {-SILENCE_DB:g} dB or more under the "
    f"song's loud passages, for {_NEAR_NOTE_S * 1000:g} ms on both sides of the note.",
    advice="Remove the note, or check the offset.",
    needs_audio=True,
)
def note_in_silence(song: Song) -> Iterator[Hit]:
    for recording in song.recordings:
        if recording.is_readable and isinstance(error := recording.sound, ChartkitError):
            yield Hit(f"{recording.name} has no music to check by: {error.cause}", recording.place)
    for notes, sound in _heard(song):
        silent = sound.silent(notes.rows_s, _NEAR_NOTE_S)
        for row, length in streaks(silent):
            what = "a note lies" if length == 1 else f"{length} rows lie"
            yield notes.hit(notes.rows[row], f"{what} in silence")


@FAMILY.rule(
    "A104",
    "loud-rest",
    summary="A long, loud passage has no notes.",
    reason="The player waits while the song is in full swing; often the chart was left unfinished. "
    f"Only time with peaks within {-LOUD_DB:g} dB of the song's loud passages counts, "
    "and a hold is no rest.",
    advice="Chart the passage, or cut it from the audio.",
    limits=("max_loud_rest_s",),
    needs_audio=True,
)
def loud_rest(song: Song) -> Iterator[Hit]:
    for notes, sound in _heard(song):
        limit_s = notes.common.max_loud_rest_s
        ends_s = {hold.note: hold.end_s for hold in notes.holds}
        busy_until_s = 0.0
        for note, time_s in enumerate([*notes.times_s, sound.duration_s]):
            rest_s = time_s - busy_until_s
            if rest_s > limit_s and sound.loud_s(busy_until_s, time_s) > limit_s:
                hit = notes.hit(max(note - 1, 0), f"{rest_s:.0f} s of loud music have no notes")
                yield hit._replace(beat=notes.timing.beat_at(busy_until_s))
            busy_until_s = max(busy_until_s, ends_s.get(note, time_s))


def _drifts(notes: Notes, sync: "Sync") -> bool:
    # A drift can leave the middle of the chart on any beat, so its phase is all that must be sure.
    sure = sync.confident or sync.astray_ms > 0
    return sure and abs(sync.drift_ms) > notes.common.max_drift_ms


def _heard(song: Song) -> Iterator[tuple[Notes, "Sound"]]:
    for recording in song.recordings:
        if recording.is_readable and not isinstance(recording.sound, ChartkitError):
            yield from ((notes, recording.sound) for notes in recording.charts if notes.rows)


def _timing_place(notes: Notes) -> Place:
    return ("charts", notes.index, "timing") if notes.chart.timing else ("timing",)
