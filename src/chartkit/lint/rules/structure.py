"""What breaks a game. These are the only errors."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from pathlib import Path

from chartkit.chart import QUADRANTS
from chartkit.errors import ChartkitError
from chartkit.lint import repairs
from chartkit.lint.notes import SLACK_S, Hit, Notes, gaps, under
from chartkit.lint.rule import Family, each_chart
from chartkit.lint.song import Song
from chartkit.timing import MAX_BEATS, MAX_SECONDS, clock

FAMILY = Family("S", "Structure", "error")

_DECODERS_DIFFER_S = 0.06  # on where an MP3 starts and ends


@FAMILY.rule(
    "S101",
    "unparsable",
    summary="The file cannot be read as a chart.",
    reason="No game loads it, and no other rule can look at it. This rule cannot be switched off.",
    advice="Correct the file at this place.",
)
def unparsable(_song: Song) -> Iterator[Hit]:
    yield from ()  # a file that became a Song was parsed: the linter reports the others itself


@FAMILY.rule(
    "S102",
    "malformed",
    summary="A row or a value is malformed.",
    reason="Games skip it or misread it, so a note is lost or later ones move.",
    advice="Correct the line, or remove it.",
)
def malformed(song: Song) -> Iterator[Hit]:
    return _reader_faults(song, "malformed")


@FAMILY.rule(
    "S103",
    "hold-without-end",
    summary="A hold has no end, or ends before it starts.",
    reason="StepMania deletes the note, and Quaver refuses the chart.",
    advice="End the hold, or make it a tap.",
)
def hold_without_end(song: Song) -> Iterator[Hit]:
    yield from _reader_faults(song, "hold-without-end")
    for notes in song.charts:
        for tone in notes.impossible:
            if notes.chart.tones[tone].hold_beats < 0:
                yield notes.tone_hit(tone, "a hold ends before it starts")


@FAMILY.rule(
    "S104",
    "hold-without-start",
    summary="A hold ends that never started.",
    reason="The note that was meant to open it is missing, or is in another lane.",
    advice="Start the hold, or remove its end.",
)
def hold_without_start(song: Song) -> Iterator[Hit]:
    return _reader_faults(song, "hold-without-start")


@FAMILY.rule(
    "S105",
    "duplicate-note",
    summary="Two notes are on one beat in one lane.",
    reason="One press collects one of them, so the other is a certain miss. `--fix` removes a note "
    "only where the two are the same in hold and pitch.",
    advice="Remove one of them.",
    repair=repairs.without_items,
)
def duplicate_note(song: Song) -> Iterator[Hit]:
    yield from _reader_faults(song, "duplicate")
    for notes in song.charts:
        tones = notes.chart.tones
        for at, first in notes.duplicates:
            hit = notes.tone_hit(at, f"two notes are on one beat in quadrant {tones[at].quadrant}")
            yield hit._replace(safe=tones[at] == tones[first])


@FAMILY.rule(
    "S106",
    "note-inside-hold",
    summary="A note or another hold starts inside a hold of its own lane.",
    reason="The key is already down, so one of the two must be missed.",
    advice="Shorten the hold, or move the note to another lane.",
)
@each_chart
def note_inside_hold(notes: Notes) -> Iterator[Hit]:
    for hold, following in notes.holds_and_next:
        if (overlap_s := hold.end_s - notes.times_s[following]) > SLACK_S:
            yield notes.hit(
                following,
                f"a note in quadrant {notes.lanes[following]} starts "
                f"{overlap_s * 1000:.0f} ms before the hold in that quadrant ends",
            )


@FAMILY.rule(
    "S107",
    "out-of-order",
    summary="Tones or X2 windows are not in order of time, in a chartkit or engine file.",
    reason="An engine walks the list once and misses what comes late. After an edit by hand it is "
    "also the sign of a mistyped beat. Other games sort as they load.",
    advice="Correct the beat, or move the line to its place.",
    repair=repairs.in_order,
)
@each_chart
def out_of_order(notes: Notes) -> Iterator[Hit]:
    if notes.game.own:
        for at in under(gaps(notes.written_beats), 0):
            before = notes.written_beats[at]
            yield notes.tone_hit(at + 1, f"a tone is listed after a later one, on beat {before:g}")
        for at, window in enumerate(notes.chart.x2[1:], 1):
            if window.start_beat < notes.chart.x2[at - 1].start_beat:
                yield notes.window_hit(at, "an X2 window is listed after a later one")


@FAMILY.rule(
    "S108",
    "bad-tempo-map",
    summary="The tempo map cannot turn beats into times.",
    reason="A tempo of zero, an impossible metre or changes out of order leave every note without "
    "a time. The notes of such a chart are not checked until its map is sound.",
    advice="Correct this entry of the tempo map.",
)
def bad_tempo_map(song: Song) -> Iterator[Hit]:
    yield from _reader_faults(song, "tempo-map")
    for owner, faults in song.timing_faults.items():
        for fault in faults:
            yield Hit(fault.cause, (*owner, *fault.place))


@FAMILY.rule(
    "S109",
    "impossible-value",
    summary="A note or an X2 window is in no quadrant, runs backwards, or lies hours away.",
    reason="A game has nowhere to draw it, or waits for it without end.",
    advice="Correct the value.",
)
@each_chart
def impossible_value(notes: Notes) -> Iterator[Hit]:
    for at in notes.impossible:
        tone = notes.chart.tones[at]
        if not 0 <= tone.quadrant < QUADRANTS:
            yield notes.tone_hit(at, f"a note is in quadrant {tone.quadrant}; they are 0 to 3")
        elif tone.hold_beats >= 0:
            yield notes.tone_hit(at, f"a note lies beyond beat {MAX_BEATS:,}")
    for note in _outside(notes, -MAX_SECONDS, MAX_SECONDS):
        yield notes.hit(note, f"a note lies over {MAX_SECONDS // 3600} hours from the song's start")
    for at, window in enumerate(notes.chart.x2):
        if at not in notes.windows:
            backwards = window.end_beat < window.start_beat
            cause = "ends before it starts" if backwards else "has an impossible beat or quadrant"
            yield notes.window_hit(at, f"an X2 window {cause}")


@FAMILY.rule(
    "S110",
    "note-outside-audio",
    summary="A note starts before the audio, or ends after it.",
    reason="A game that follows the audio's clock never reaches it. With `--no-audio`, only the "
    "length that a chartkit file itself states is used.",
    advice="Remove the note, or check the offset and the audio file.",
)
def note_outside_audio(song: Song) -> Iterator[Hit]:
    for recording in song.recordings:
        end_s = recording.ref.duration_s if song.game.own else None
        if song.opens_audio and not isinstance(recording.duration_s, ChartkitError):
            end_s = recording.duration_s
        if end_s is None:
            continue
        for notes in recording.charts:
            for note in _outside(notes, -_DECODERS_DIFFER_S, end_s + _DECODERS_DIFFER_S):
                early = notes.times_s[note] < 0
                where = "before the audio starts" if early else f"past its end at {clock(end_s)}"
                yield notes.hit(note, f"a note is outside the audio, {where}")


@FAMILY.rule(
    "S111",
    "audio-missing",
    summary="The audio file is not there, or is not audio.",
    reason="Games drop such a song from their list, or play it in silence.",
    advice="Put the audio where the chart says, or correct its name.",
    needs_audio=True,
)
def audio_missing(song: Song) -> Iterator[Hit]:
    if song.game.needs_audio and song.charts and not song.recordings:
        yield Hit("the song has no audio file", ("audio",))
    for recording in song.recordings:
        if not recording.found:
            yield Hit(f"the audio file {recording.name} is missing", recording.place)
        elif isinstance(error := recording.duration_s, ChartkitError):
            yield Hit(f"the audio file {recording.name}: {error.cause}", recording.place)


@FAMILY.rule(
    "S112",
    "audio-letter-case",
    summary="The audio's name differs from the file's in letter case.",
    reason="It plays on Windows and macOS, and is missing on Linux, Android and the web.",
    advice="Write the name as the file has it.",
    needs_audio=True,
    repair=repairs.with_real_audio_names,
)
def audio_letter_case(song: Song) -> Iterator[Hit]:
    for recording in song.recordings:
        named = Path(recording.ref.path).parts
        found = recording.found.parts if recording.found else named
        # As text: Windows paths compare equal whatever their case.
        if first := next((at for at, part in enumerate(named) if part != found[at]), None):
            yield Hit(
                f"the audio is named {'/'.join(named[first:])}, "
                f"but the file is {'/'.join(found[first:])}",
                recording.place,
            )


@FAMILY.rule(
    "S113",
    "audio-changed",
    summary="The audio file has changed since the chart was made.",
    reason="Another edit or encoding of a song starts at another time, and then every note is off. "
    "The chart keeps the file's SHA-256, which also changes when only its tags are edited.",
    advice="Restore the audio; or check with `chartkit sync`, then put in the new sha256.",
    needs_audio=True,
)
def audio_changed(song: Song) -> Iterator[Hit]:
    for recording in song.recordings:
        made_for = recording.ref.sha256
        if made_for and recording.is_readable and (now := recording.sha256()) != made_for.lower():
            yield Hit(f"{recording.name} has changed; its sha256 is now {now}", recording.place)


def _reader_faults(song: Song, kind: str) -> Iterator[Hit]:
    for fault in song.reading.faults:
        if fault.kind == kind:
            place = () if fault.chart_index is None else ("charts", fault.chart_index)
            beat = None if fault.beat is None or abs(fault.beat) > MAX_BEATS else float(fault.beat)
            yield Hit(fault.cause, place, beat, fault.source)


def _outside(notes: Notes, start_s: float, end_s: float) -> list[int]:
    first, end = bisect_left(notes.times_s, start_s), bisect_right(notes.times_s, end_s)
    overhanging = (hold.note for hold in notes.holds if hold.end_s > end_s)
    return sorted({*range(first), *overhanging, *range(end, len(notes.times_s))})
