"""Reading the lead guitar of a notes.mid."""

import re

from chartkit.chart import Chart, Reading, Section, X2Window
from chartkit.formats import smf
from chartkit.formats.clonehero.frets import GREEN, OPEN, ORANGE, Gem, folded
from chartkit.formats.clonehero.song import SLOTS, SongIni
from chartkit.formats.draft import Draft, fraction
from chartkit.formats.source import File
from chartkit.formats.text import quoted

_GREEN_PITCHES = dict(zip(SLOTS, (60, 72, 84, 96), strict=True))
_STAR_POWER, _OLD_STAR_POWER, _TAP_FLAG = 116, 103, 104
_GUITAR_NAMES = ("PART GUITAR", "T1 GEMS")
_NOT_A_PART = ("EVENTS", "BEAT", "VENUE", "ANIM", "TRIGGERS")
_SECTION = re.compile(r"\[?(?:section[ _]|prc_)(.*)")


def read(file: File) -> Reading:
    midi, draft = smf.Smf(file), Draft(file, "notes.mid")
    ini = SongIni(draft)
    timing = midi.timing(ini.delay_s(), draft)
    named = [(midi.name(track).upper(), track) for track in midi.tracks]
    guitars = [track for name, track in named if name in _GUITAR_NAMES]
    parts = [name for name, _ in named if name.startswith("PART ") and name not in _GUITAR_NAMES]
    draft.unfit += [quoted(part.removeprefix("PART ").lower())[1:-1] for part in parts]
    if not guitars and not parts:  # Frets on Fire gave its one track any name
        guitars = [t for name, t in named if name not in _NOT_A_PART and smf.notes_of(t)][-1:]
    for track in guitars[:1]:
        _add_charts(midi, track, draft)
    sections = [
        Section(fraction(tick, midi.per_beat), found[1].rstrip("]"))
        for name, track in named
        for tick, text in midi.texts(track if name == "EVENTS" else [], smf.TEXT, smf.MARKER)
        if (found := _SECTION.match(text))
    ]
    return draft.finish(timing, sections=tuple(sections), **ini.song({}))


def _add_charts(midi: smf.Smf, track: list[smf.Event], draft: Draft) -> None:
    notes, per_beat = smf.notes_of(track), midi.per_beat
    has_opens = any("ENHANCED_OPENS" in text for _, text in midi.texts(track, smf.TEXT))
    star_pitch = _STAR_POWER if any(n.pitch == _STAR_POWER for n in notes) else _OLD_STAR_POWER
    x2 = tuple(
        X2Window(fraction(note.start, per_beat), fraction(max(note.end, note.start + 1), per_beat))
        for note in notes
        if note.pitch == star_pitch
    )
    flags = {
        _TAP_FLAG,
        *(green + ORANGE + step for green in _GREEN_PITCHES.values() for step in (1, 2)),
    }
    draft.dropped["strum or tap flag(s)"] += sum(note.pitch in flags for note in notes)
    for slot, green in _GREEN_PITCHES.items():
        gems = [
            # The games take anything shorter than a twelfth note for a tap.
            Gem(start, pitch - green, end - start if 3 * (end - start) > per_beat else 0)
            for start, pitch, end, _ in notes
            if (OPEN if has_opens else GREEN) <= pitch - green <= ORANGE
        ]
        if gems:
            draft.add(Chart(slot, slot, folded(gems, per_beat, draft)[0], x2))
