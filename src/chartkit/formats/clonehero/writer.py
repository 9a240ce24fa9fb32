"""Writing a song's folder: the quadrants as frets green to blue, X2 windows as star power."""

from chartkit.chart import Chart
from chartkit.difficulty import TIERS, Tier
from chartkit.formats.clonehero.song import MARKUP, SLOTS
from chartkit.formats.fitting import Fitting, Grid, easiest_first
from chartkit.formats.output import SIGNATURE, Job, Output, level_of
from chartkit.formats.sound import duration_s
from chartkit.formats.text import one_line, quoted
from chartkit.formats.ticks import stored_metres, stored_tempos

_PER_BEAT = 480
_LEVELS_PER_DOT = 3  # the game shows 0 to 6 dots


def write(job: Job) -> Output:
    song, fitting = job.chart_set, Fitting(job, ("sections", "x2"))
    slots = _in_slots(fitting.playable_charts(own_audio=False), fitting)
    charts = list(slots.values())
    grid = fitting.grid_from_zero(charts, _PER_BEAT)
    tracks = {
        f"{slot.title()}Single": _track(slots[slot], fitting, grid) for slot in reversed(slots)
    }
    end_tick = max(
        (tick + length for track in tracks.values() for tick, _, length in track), default=0
    )
    audio = song.audio_of(charts[0])
    texts = {
        "name": _plain(song.title) or job.name,
        "artist": _plain(song.artist),
        "charter": _plain(song.credit) or "chartkit",
    }
    sections = {
        "Song": [
            f'Generator = "{SIGNATURE}"',
            *(f"{key.title()} = {_in_quotes(text)}" for key, text in texts.items()),
            "Offset = 0",
            f"Resolution = {_PER_BEAT}",
            f'MusicStream = "{fitting.audio(audio, "song")}"',
        ],
        "SyncTrack": _sync_track(grid, end_tick),
        "Events": [
            f"{tick} = E {_in_quotes(f'section {_plain(label)}')}"
            for tick, label in fitting.sections(grid)
        ],
    }
    for name, track in tracks.items():
        sections[name] = [f"{tick} = {event} {length}" for tick, event, length in track]
    ini: dict[str, object] = {**texts, "delay": 0}
    ini["diff_guitar"] = min(level_of(charts[-1], song) // _LEVELS_PER_DOT, 6)
    if length_s := duration_s(audio):
        ini["song_length"] = round(length_s * 1000)
    if song.preview_s is not None:
        ini["preview_start_time"] = round(song.preview_s * 1000)
    lines = [
        line
        for name, body in sections.items()
        for line in (f"[{name}]", "{", *(f"  {text}" for text in body), "}")
    ]
    fitting.files["song.ini"] = _file(
        ["[song]", *(f"{key} = {value}" for key, value in ini.items())]
    )
    fitting.files[job.target.name] = _file(lines)
    return fitting.output()


def _in_slots(charts: list[Chart], fitting: Fitting) -> dict[Tier, Chart]:
    """Up to four charts in order of difficulty, each as near its own tier's slot as that allows."""
    charts = easiest_first(charts)
    hardest_of_tier = {chart.tier: at for at, chart in enumerate(charts) if chart.tier in SLOTS}
    ranked = sorted(range(len(charts)), key=lambda at: (at not in hardest_of_tier.values(), -at))
    for at in ranked[len(SLOTS) :]:
        fitting.leave_out(charts[at], "the game has four")
    kept = [charts[at] for at in sorted(ranked[: len(SLOTS)])]
    slots, at = {}, -1
    for placed, chart in enumerate(kept):
        at = min(max(TIERS.index(chart.tier) - 1, at + 1), len(SLOTS) - len(kept) + placed)
        slots[SLOTS[at]] = chart
        if chart.name.lower() != SLOTS[at]:
            fitting.remarks.append(f"the name {quoted(chart.name)} (now {SLOTS[at]})")
    return slots


def _track(chart: Chart, fitting: Fitting, grid: Grid) -> list[tuple[int, str, int]]:
    events = [(start, f"N {fret}", end - start) for start, fret, end in fitting.notes(chart, grid)]
    events += [(start, "S 2", end - start) for start, end in fitting.windows(chart, grid, chart.x2)]
    return sorted(events)


def _sync_track(grid: Grid, end_tick: int) -> list[str]:
    events = [
        (tick, f"TS {top}" if bottom == 4 else f"TS {top} {bottom.bit_length() - 1}")
        for tick, top, bottom in stored_metres(grid)
    ]
    tempos = stored_tempos(grid, end_tick, lambda bpm: max(round(bpm, 3), 0.001))
    events += [(tick, f"B {round(bpm * 1000)}") for tick, bpm in tempos]
    return [f"{tick} = {event}" for tick, event in sorted(events, key=lambda event: event[0])]


def _plain(text: str) -> str:
    """With look-alikes for the brackets of anything that the games would take for markup."""
    return MARKUP.sub(lambda tag: f"\u2039{tag[0][1:-1]}\u203a", one_line(text))


def _in_quotes(text: str) -> str:
    """The format has no escapes. song.ini, which overrides it, holds the text as it is."""
    return '"' + text.replace('"', "'").rstrip("\\") + '"'


def _file(lines: list[str]) -> bytes:
    return "\r\n".join([*lines, ""]).encode()
