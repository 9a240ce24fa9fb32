"""The three pieces. Each `Piece` has the exact tempo map and notes of its recording."""

from fractions import Fraction

from chartkit.colour import Key
from chartkit.timing import ZERO, Metre, Tempo, TempoMap
from tools.render.band import CLAP, HAT, KICK, OPEN_HAT, RIDE, SNARE, STICK
from tools.render.score import Note

from .notation import Part, Passage, Piece, Voice

ONCE = "x..............."  # a hit on the bar line alone
TAMBOURINE = 54


def _neon_tide() -> Piece:
    lead, bell = Voice(0, 81, 104), Voice(1, 11, 127, pan=76)
    bass, keys, pad = Voice(2, 38, 92, 33), Voice(3, 4, 60, 57, 44), Voice(4, 50, 48, 55, 84)
    pluck = Part(Voice(5, 46, 66, 57, 92), "x.", (0, 2, 3, 2))
    floor = {KICK: "x...", HAT: "..x."}
    verse = (
        "E5:3 E5:1 D5:1 C5:2 A4:1 | C5:3 A4:3 r:2 | G4:1 C5:2 E5:2 G5:2 E5:1 | D5:6 r:2 |"
        "E5:3 E5:1 D5:1 C5:2 A4:1 | C5:3 F5:3 E5:2 | E5:1 D5:2 C5:2 D5:2 E5:1 | B4:6 r:2"
    )
    chorus = (
        "A5:3 G5:3 F5:2 | G5:3 D5:3 G5:2 | E5:1 A5:2 E5:2 D5:1 C5:2 | E5:4 r:1 C5:1 E5:1 G5:1 |"
        "A5:3 G5:3 F5:2 | G5:3 A5:3 B5:2 | C6:2 B5:1 A5:2 E5:2 A5:1 | Ab5:4 B5:2 r:2"
    )
    chorus_chords = "F G Am C F G Am E"
    held, off_beat_bass = Part(pad, ONCE, legato=1), Part(bass, "..x.", (0,), 0.6)
    full = (Part(bass, "x.", (0, 3), 0.7), Part(keys, "x..x..x...x.x...", legato=0.7), held)
    party = {KICK: "x...", CLAP: "....x...", HAT: "x,.,", OPEN_HAT: "..x."}
    return Piece(
        "Neon Tide",
        Key(9, "minor"),
        TempoMap.steady(126, 0.5),
        (
            Passage("Am F C G", (pluck, held), floor, fill=True),
            Passage(
                "Am F C G Am F C G",
                (off_beat_bass, pluck, held),
                floor | {CLAP: "....x..."},
                verse,
                (bell,),
                crash=True,
                fill=True,
            ),
            Passage(chorus_chords, full, party, chorus, (lead,), crash=True, fill=True),
            Passage(chorus_chords, (*full, pluck), party, chorus, (lead, bell), True, True),
            Passage("Am", (Part(bass, ONCE, (0,)), held), {KICK: ONCE}, "A5:8", (bell,), True),
        ),
        kit=24,
    )


def _paper_lanterns() -> Piece:
    piano, flute = Voice(0, 0, 124), Voice(1, 73, 74, pan=78)
    bass, guitar = Voice(2, 32, 86, 36), Voice(3, 24, 52, 53, 42)
    strings = Part(Voice(4, 48, 46, 55, 86), ONCE, legato=1)
    waltz = (Part(bass, ONCE, (0,), 0.7), Part(guitar, "....x...x...", legato=0.6))
    harp = Part(Voice(5, 46, 52, 48, 90), "x.", (0, 2, 3, 4, 3, 2))
    light = {KICK: ONCE, HAT: "....x...x..."}
    lively = {KICK: ONCE, STICK: "....x...x...", RIDE: "x...x.,.x..."}
    opening = "A5:3 G5:1 F5:2 | C5:4 F5:2 | D5:2 F5:2 Bb5:2 | A5:6 |"
    question = opening + "G5:3 A5:1 Bb5:2 | E5:2 G5:2 C6:2 | A5:2 G5:1 F5:1 E5:1 F5:1 | G5:4 C5:2 |"
    theme = question + opening + "Bb5:3 A5:1 G5:2 | E5:2 D5:2 E5:2"
    theme_chords = "F F Bb F Gm C7 F C7 F F Bb F Gm C7"
    middle = (
        "D5:1 E5:1 F5:2 A5:2 | C#5:1 D5:1 E5:2 A5:2 | F5:1 G5:1 A5:2 D6:2 | C6:4 A5:2 |"
        "D6:3 C6:1 Bb5:2 | C6:3 Bb5:1 A5:2 | B5:2 G5:1 A5:1 B5:2 | C6:4 C5:2"
    )
    closing = (Part(bass, ONCE, (0,)), Part(guitar, ONCE), strings)
    return Piece(
        "Paper Lanterns",
        Key(5, "major"),
        TempoMap(1.0, (Tempo(ZERO, 144),), (Metre(ZERO, 3, 4),)),
        (
            Passage(
                theme_chords + " F F", waltz, light, theme + "| F5:6 | r:2 F5:2 E5:2", (piano,)
            ),
            Passage("Dm A7 Dm F7 Bb F G7 C7", (*waltz, harp), light, middle, (flute,)),
            Passage(theme_chords, (*waltz, harp, strings), lively, theme, (piano, flute)),
            Passage("F", closing, {KICK: ONCE, RIDE: ONCE}, "F5:6", (piano, flute)),
        ),
        pickup=(Note(-1, 0.9, piano.channel, 72, piano.velocity, piano.program),),
    )


def _second_wind() -> Piece:
    piano, lead = Voice(0, 0, 124), Voice(1, 29, 86, pan=72)
    bass, guitar = Voice(2, 33, 84, 31), Voice(3, 27, 60, 52, 38)
    organ = Part(Voice(4, 16, 50, 57, 90), ONCE, legato=1)
    walking = (Part(bass, "x.....x.x.......", (0,)), Part(guitar, "x.", (0, 2, 3, 4), 1.8))
    running = (Part(bass, "x.", (0,), 0.8), Part(guitar, "x...x.x...x.x.x.", legato=0.8), organ)
    slow = {KICK: "x.....x.x.......", STICK: "....x...", HAT: "x.,."}
    rock = {KICK: "x.......x.x.....", SNARE: "....x...", HAT: "x.,."}
    open_rock = {KICK: rock[KICK], SNARE: rock[SNARE], RIDE: "x.,.", TAMBOURINE: "....x..."}
    theme = (
        "F#5:2 A5:2 F#5:1 E5:1 D5:2 | E5:3 C#5:1 A4:4 | D5:2 F#5:2 B5:2 A5:1 F#5:1 | G5:6 r:2 |"
        "F#5:2 A5:2 D6:3 A5:1 | C#6:2 B5:1 A5:1 E5:4 | G5:2 F#5:1 G5:1 B5:2 G5:2 | A5:6 r:2"
    )
    theme_chords = "D A Bm G D A G A"
    chase = (
        "B4:1 D5:1 F#5:2 F#5:1 E5:1 D5:2 | G5:3 F#5:3 D5:2 | A4:1 D5:1 F#5:2 A5:2 F#5:2 |"
        "E5:6 r:2 | B4:1 D5:1 F#5:2 B5:2 A5:2 | G5:3 A5:3 B5:2 | G5:2 F#5:1 E5:2 F#5:1 G5:2 |"
        "A5:4 C#6:2 E5:2"
    )
    tag = "B5:3 A5:3 G5:2 | A5:3 E5:3 A5:2 | G5:1 A5:1 B5:2 D6:2 B5:2 | C#6:3 B5:3 C#6:2"
    closing = (Part(bass, ONCE, (0,)), Part(guitar, ONCE), organ)
    return Piece(
        "Second Wind",
        Key(2, "major"),
        TempoMap(0.5, (Tempo(ZERO, 108), Tempo(Fraction(32), 138))),
        (
            Passage(theme_chords, walking, slow, theme, (piano,), fill=True),
            Passage("Bm G D A Bm G Em A", running, rock, chase, (lead,), crash=True, fill=True),
            Passage(theme_chords, running, open_rock, theme, (lead, piano), crash=True),
            Passage("G A G A", running, open_rock, tag, (lead, piano), crash=True, fill=True),
            Passage("D", closing, {KICK: ONCE}, "D6:8", (lead, piano), crash=True),
        ),
    )


PIECES = (_neon_tide(), _paper_lanterns(), _second_wind())
