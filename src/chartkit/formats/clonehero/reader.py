"""Reading the lead guitar of a .chart."""

import re
from collections import defaultdict
from collections.abc import Iterator

from chartkit.chart import Chart, Reading, Section, X2Window
from chartkit.difficulty import Tier
from chartkit.formats.clonehero.frets import OPEN, ORANGE, Gem, folded
from chartkit.formats.clonehero.song import SLOTS, SongIni
from chartkit.formats.draft import Draft, fraction, number
from chartkit.formats.source import File
from chartkit.formats.text import quoted
from chartkit.formats.ticks import require_tick, timing_from_ticks
from chartkit.timing import TempoMap

_EVENT = re.compile(
    r"([0-9]{1,18})\s*=\s*([A-Za-z]+)\s*(?:([0-9]{1,18})(?:\s+([0-9]{1,18}))?$|(.*))"
)
_TRACK = re.compile(r"(?:easy|medium|hard|expert)(\w{1,24})")
_FLAGS, _OPEN_FRET, _STAR_POWER = (5, 6), 7, 2

Lines = list[tuple[int, str]]
# The line, the tick, the kind, its two numbers where it has them, and else its text.
Event = tuple[int, int, str, int | None, int | None, str]


def read(file: File) -> Reading:
    draft = Draft(file, "clonehero")
    sections, headings = _sections(file, draft)
    own, own_lines = {}, {}
    for line, text in sections["song"]:
        key, _, value = map(str.strip, text.partition("="))
        own[key.lower()], own_lines[key.lower()] = re.sub(r'^"|"$', "", value), line

    def figure(key: str, default: str) -> float:
        try:
            return number(own.get(key) or default)
        except ValueError as error:
            line = own_lines.get(key, headings.get("song", 1))
            cause = f"{key}: {error}" if own.get(key) else "[Song] has no Resolution"
            raise file.error(cause, line) from error

    if not 1 <= (per_beat := int(figure("resolution", ""))) <= 1_000_000:
        raise file.error("the Resolution is not from 1 to 1,000,000", own_lines["resolution"])
    ini = SongIni(draft)
    timing = _timing(sections["synctrack"], per_beat, ini.delay_s() or figure("offset", "0"), draft)
    draft.lines["timing",] = headings.get("synctrack", 1)
    for slot in SLOTS:
        if lines := sections.pop(f"{slot}single", None):
            _add_chart(slot, lines, headings[f"{slot}single"], per_beat, draft)
    draft.unfit += [found[1] for name in sections if (found := _TRACK.fullmatch(name))]
    labels = []
    for _, tick, _, _, _, text in _events(sections["events"], per_beat, draft):
        if found := re.match(r'"?\[?(?:section[ _]|prc_)(.*)', text):
            labels.append(Section(fraction(tick, per_beat), found[1].rstrip('"]')))
        else:
            draft.dropped["lyric(s) or other event(s)"] += 1
    return draft.finish(timing, sections=tuple(labels), **ini.song(own))


def _sections(file: File, draft: Draft) -> tuple[dict[str, Lines], dict[str, int]]:
    """Each section's lines, and the line of its heading."""
    sections: dict[str, Lines] = defaultdict(list)
    headings: dict[str, int] = {}
    name = None
    for line, text in enumerate(map(str.strip, file.text.lines()), 1):
        if text.startswith("[") and text.endswith("]"):
            headings[name := text[1:-1].strip().lower()] = line
        elif text == "}":
            name = None
        elif name is not None and text not in ("{", ""):
            sections[name].append((line, text))
    if name is not None:
        draft.fault(f"the file ends inside the section {quoted(name)}", headings[name])
    return sections, headings


def _events(lines: Lines, per_beat: int, draft: Draft) -> Iterator[Event]:
    for line, text in lines:
        if found := _EVENT.match(text):
            tick, kind, first, second, rest = found.groups()
            require_tick(max(int(tick), int(second or 0)), per_beat, draft, line)
            numbers = int(first) if first else None, int(second) if second else None
            yield line, int(tick), kind.upper(), *numbers, rest or ""
        else:
            draft.fault(f"{quoted(text)} is not of the form `tick = event`", line)


def _timing(lines: Lines, per_beat: int, offset_s: float, draft: Draft) -> TempoMap:
    tempos, metres, tempo_lines = [], [], {}
    for line, tick, kind, first, second, text in _events(lines, per_beat, draft):
        if kind in ("B", "TS") and first is None:
            draft.fault(f"{kind} needs a whole number, not {quoted(text)}", line, "tempo-map")
        elif kind == "B" and first is not None:
            tempos.append((tick, first / 1000))
            tempo_lines[fraction(tick, per_beat)] = line
        elif kind == "TS" and first is not None:
            metres.append((tick, first, 2 ** min(2 if second is None else second, 16)))
    timing = timing_from_ticks(tempos, metres, per_beat, offset_s, draft)
    draft.item_lines["timing", "tempos"] = [tempo_lines.get(t.beat, 1) for t in timing.tempos]
    return timing


def _add_chart(slot: Tier, lines: Lines, heading: int, per_beat: int, draft: Draft) -> None:
    gems, windows = [], []
    for line, tick, kind, fret, length, text in _events(lines, per_beat, draft):
        if kind not in ("N", "S"):
            continue
        if fret is None or length is None:
            cause = f"{kind} needs two whole numbers, not {quoted(text or fret)}"
            draft.fault(cause, line, "malformed", fraction(tick, per_beat))
        elif kind == "S":
            if fret == _STAR_POWER:
                # A phrase of no length holds the notes on its own tick.
                windows.append((tick, tick + max(length, 1), line))
        elif fret <= ORANGE or fret == _OPEN_FRET:
            gems.append(Gem(tick, OPEN if fret == _OPEN_FRET else fret, length, line))
        else:
            draft.dropped["strum or tap flag(s)" if fret in _FLAGS else "note(s) of no fret"] += 1
    if gems:
        tones, tone_lines = folded(gems, per_beat, draft)
        windows.sort()
        x2 = tuple(X2Window(fraction(a, per_beat), fraction(b, per_beat)) for a, b, _ in windows)
        place = draft.add(Chart(slot, slot, tones, x2), heading, tone_lines)
        draft.item_lines[*place, "x2"] = [line for _, _, line in windows]
