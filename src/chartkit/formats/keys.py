"""Note names and keys as people write them."""

from chartkit.colour import PITCH_NAMES, Key

PITCHES: dict[str | None, int] = {
    letter + sign: (PITCH_NAMES.index(letter.upper()) + step) % 12
    for letter in "ABCDEFGabcdefg"
    for sign, step in (("", 0), ("#", 1), ("b", -1))
}


def key_named(name: str) -> Key | None:
    tonic, _, mode = name.partition(" ")
    if tonic not in PITCHES or mode.strip().lower() not in ("major", "minor"):
        return None
    return Key(PITCHES[tonic], "major" if "aj" in mode.lower() else "minor")
