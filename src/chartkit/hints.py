"""What an author already knows of a song's timing."""

from dataclasses import dataclass

from chartkit.errors import ChartkitError
from chartkit.timing import MAX_SECONDS

MIN_HINT_BPM = 20
MAX_HINT_BPM = 600


@dataclass(frozen=True)
class Hints:
    """Each fixes one thing, and leaves the rest to be found."""

    bpm: float | None = None
    offset_s: float | None = None  # the time of a bar line
    metre: tuple[int, int] | None = None
    near_bpm: float | None = None  # roughly the tempo, which may still vary

    def __post_init__(self) -> None:
        for bpm in (self.bpm, self.near_bpm):
            if bpm is not None and not MIN_HINT_BPM <= bpm <= MAX_HINT_BPM:
                raise ChartkitError(f"{bpm:g} BPM is outside {MIN_HINT_BPM} to {MAX_HINT_BPM}")
        if self.bpm and self.near_bpm:
            raise ChartkitError("give an exact tempo or a rough one, not both")
        if self.offset_s is not None and not abs(self.offset_s) <= MAX_SECONDS:
            raise ChartkitError(f"an offset of {self.offset_s:g} s is out of range")
        if self.metre is not None and not (1 <= self.metre[0] <= 24 and self.metre[1] in (2, 4, 8)):
            top, bottom = self.metre
            raise ChartkitError(f"the metre {top}/{bottom} is not 1 to 24 over 2, 4 or 8")


NO_HINTS = Hints()
