"""Small charts for the linter's tests. At 60 BPM with no offset, a beat is a second."""

from fractions import Fraction

from chartkit.chart import Chart, ChartSet, Tone, X2Window
from chartkit.timing import TempoMap

SECONDS = TempoMap.steady(60)


def tone(beat, quadrant=0, hold=0):
    return Tone(Fraction(beat), quadrant, Fraction(hold))


def window(start, end, quadrant=None):
    return X2Window(Fraction(start), Fraction(end), quadrant)


def stream(count, step=1, lanes=(0, 1, 2, 3), start=2):
    return [tone(start + n * Fraction(step), lanes[n % len(lanes)]) for n in range(count)]


def chart(tones, tier="easy", x2=(), **fields):
    return Chart(tier, tier, tuple(tones), tuple(x2), **fields)


def song(*charts, timing=SECONDS, title="Tide", **fields):
    return ChartSet(timing, charts, title, **fields)


def one(tones, tier="easy", x2=(), **fields):
    return song(chart(tones, tier, x2), **fields)


def simfile(*measures, slot="Easy", level=3, header="#TITLE:Tide;\n#ARTIST:Sea;\n#BPMS:0=60;\n"):
    """The text of an .sm file. A measure is its rows, with spaces between them."""
    notes = "\n,\n".join("\n".join(measure.split()) for measure in measures)
    return f"{header}#OFFSET:-2;\n#NOTES:dance-single::{slot}:{level}::\n{notes}\n;\n"


def codes_of(findings):
    return [finding.code for finding in findings]
