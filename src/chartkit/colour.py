"""Keys and hues: neighbours on the circle of fifths are neighbours in colour."""

from typing import Literal, NamedTuple

PITCH_NAMES = ("C", "C#", "D", "Eb", "E", "F", "F#", "G", "Ab", "A", "Bb", "B")
SCALES = {"major": (0, 2, 4, 5, 7, 9, 11), "minor": (0, 2, 3, 5, 7, 8, 10)}


class Key(NamedTuple):
    tonic: int  # a pitch class, C = 0
    mode: Literal["major", "minor"]

    def __str__(self) -> str:
        return f"{PITCH_NAMES[self.tonic]} {self.mode}"

    @property
    def scale(self) -> tuple[int, ...]:
        """Its seven pitch classes, from the tonic."""
        return tuple((self.tonic + step) % 12 for step in SCALES[self.mode])


def hue(pitch_class: int) -> int:
    return (150 + 30 * (7 * pitch_class % 12)) % 360


def palette(key: Key | None) -> tuple[int, ...]:
    """The hues of a key's notes in scale order; C major's where there is no key."""
    return tuple(map(hue, (key or Key(0, "major")).scale))


def tone_hue(pitch_class: int | None, quadrant: int, key: Key | None) -> int:
    """A tone with no pitch takes a note of the key's tonic seventh chord, by its quadrant."""
    return palette(key)[2 * (quadrant % 4)] if pitch_class is None else hue(pitch_class)
