"""`chartkit analyze`."""

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from chartkit.cli.options import timing_options
from chartkit.errors import printable
from chartkit.hints import Hints
from chartkit.timing import clock

if TYPE_CHECKING:
    from chartkit.pipeline import Song

MAX_TEMPOS_SHOWN = 8


@click.command("analyze", short_help="Find a song's tempo map, key and sections.")
@click.argument("audio", type=click.Path(readable=False, path_type=Path))
@click.option("--json", "as_json", is_flag=True, help="Print JSON, with every beat and onset.")
@timing_options
def command(audio: Path, as_json: bool, hints: Hints) -> None:
    """Find a song's tempo, offset, metre, key and sections, and say how sure the timing is."""
    from chartkit.formats.jsontext import file_bytes
    from chartkit.pipeline import listen

    song = listen(audio, hints=hints)
    for warning in song.warnings:
        click.echo(printable(f"{audio}: {warning}"), err=True)
    if as_json:
        click.echo(file_bytes(_document(song)), nl=False)
        return
    for label, text in _lines(song):
        click.echo(f"{label:<12}{printable(text)}")


def _document(song: "Song") -> dict[str, Any]:
    """The engine file's fields for a song with no charts, and what only analysis knows."""
    from chartkit.chart import ChartSet
    from chartkit.formats import engine

    analysis, grid = song.analysis, song.analysis.grid
    heard = ChartSet(
        grid.timing, (), song.title, song.artist, "", song.audio, analysis.key, analysis.sections
    )
    shared = engine.document(heard)
    onsets = analysis.onsets
    return {
        **{name: shared[name] for name in ("title", "artist", "duration_ms")},
        "bpm": grid.timing.main_bpm(analysis.duration_s),
        "offset_ms": round(grid.timing.offset_s * 1000, 3),
        "swing": round(grid.swing, 3),
        "confidence": grid.confidence,
        "doubtful": grid.doubtful,
        "alternatives": [alternative._asdict() for alternative in grid.alternatives],
        "unsure": [
            {"start_ms": round(start_s * 1000), "end_ms": round(end_s * 1000)}
            for start_s, end_s in grid.unsure_s
        ],
        **{
            name: shared[name]
            for name in ("key", "palette", "tempo", "metre", "sections", "beats_ms", "bars_ms")
        },
        "onsets": [
            {
                "time_ms": round(time_s * 1000, 1),
                "strength": round(strength, 2),
                "pitch": pitch if pitch >= 0 else None,
                "sustain_ms": round(sustain_s * 1000),
            }
            for time_s, strength, pitch, sustain_s in zip(
                onsets.time_s.tolist(),
                onsets.strength.tolist(),
                onsets.pitch.tolist(),
                onsets.sustain_s.tolist(),
                strict=True,
            )
        ],
    }


def _lines(song: "Song") -> Iterator[tuple[str, str]]:
    from chartkit.retime import summary

    analysis, grid, timing = song.analysis, song.analysis.grid, song.analysis.grid.timing

    def labelled(label: str, texts: list[str]) -> Iterator[tuple[str, str]]:
        return ((label * (not index), text) for index, text in enumerate(texts))

    def place(beat: Any) -> str:
        return f"{clock(max(timing.seconds(beat), 0)):>7}  bar {timing.bar_at(beat):<4}"

    yield (
        "song",
        f"{' - '.join(filter(None, (song.artist, song.title)))} ({clock(analysis.duration_s, 0)})",
    )
    yield "timing", summary(timing)
    if len(timing.tempos) > MAX_TEMPOS_SHOWN:
        yield "tempos", f"{len(timing.tempos)}, following the players; --json lists them"
    elif len(timing.tempos) > 1:
        yield from labelled("tempos", [f"{place(t.beat)} {t.bpm:g} BPM" for t in timing.tempos])
    yield "feel", "straight" if grid.swing == 0.5 else f"swung, off-beats at {grid.swing:.0%}"
    yield "key", str(analysis.key or "none")
    yield "confidence", f"{grid.confidence:.2f}" + " (doubtful: listen to it)" * grid.doubtful
    yield from labelled(
        "unsure", [f"{clock(start)} to {clock(end)}" for start, end in grid.unsure_s]
    )
    yield from labelled("or", [f"{name:<9} {option}" for name, option in grid.alternatives])
    sections = [
        f"{place(s.beat)} {s.label:<2} intensity {s.intensity:.2f}" for s in analysis.sections
    ]
    yield from labelled("sections", sections)
