"""The song's difficulties, taken together."""

from collections.abc import Iterator
from itertools import pairwise

from chartkit.difficulty import MAX_STEP_ROWS_PER_S, TIERS
from chartkit.lint.notes import Hit, Notes
from chartkit.lint.rule import Family, each_chart
from chartkit.lint.song import Song

FAMILY = Family("D", "The set")


@FAMILY.rule(
    "D101",
    "no-harder",
    summary="A difficulty is no harder than the one below it.",
    reason="It has neither more notes nor more rows, so the names mislead. Often two charts were "
    "swapped, or one was copied and never finished. In other games' files, a higher level given "
    "by the author counts as harder while the notes are within a fifth.",
    advice="Add to the harder chart, or swap the two names.",
)
def no_harder(song: Song) -> Iterator[Hit]:
    for below, above in _steps(song):
        if len(above.rows) > len(below.rows) or len(above.tones) > len(below.tones):
            continue
        rated_higher = (above.chart.level or 0) > (below.chart.level or 0)
        # Fewer notes in harder patterns is a style; the very same notes are not.
        if (
            rated_higher
            and not song.game.own
            and len(above.tones) >= 0.8 * len(below.tones)
            and (above.beats, above.lanes) != (below.beats, below.lanes)
        ):
            continue
        yield above.chart_hit(
            f"it has {len(above.tones)} notes, and {below.chart.name} has {len(below.tones)}"
        )


@FAMILY.rule(
    "D102",
    "difficulty-jump",
    summary="A difficulty is far harder than the one just below it.",
    reason="A player who has outgrown one cannot yet play the next. A jump is over "
    f"`max_step_ratio` times the rows, and over {MAX_STEP_ROWS_PER_S:g} more rows a second.",
    advice="Bring the two closer, or add a difficulty between them.",
    limits=("max_step_ratio",),
)
def difficulty_jump(song: Song) -> Iterator[Hit]:
    for below, above in _steps(song):
        ratio = len(above.rows) / len(below.rows)
        if (
            TIERS.index(above.chart.tier) == TIERS.index(below.chart.tier) + 1
            and ratio > above.common.max_step_ratio
            and above.rows_per_s - below.rows_per_s > MAX_STEP_ROWS_PER_S
        ):
            yield above.chart_hit(f"it has {ratio:.1f} times the rows of {below.chart.name}")


@FAMILY.rule(
    "D103",
    "missing-metadata",
    summary="The song has no title, or no artist in a game that lists songs by artist.",
    reason="Players find a song by these. chartkit's files and exports need only a title, "
    "since untagged audio gives no artist.",
    advice="Fill it in.",
)
def missing_metadata(song: Song) -> Iterator[Hit]:
    generated = song.chart_set.credit == "chartkit"
    for field in ("title",) if generated else song.game.metadata:
        if not getattr(song.chart_set, field).strip():
            yield Hit(f"the song has no {field}", (field,))


@FAMILY.rule(
    "D104",
    "no-notes",
    summary="A difficulty has no notes, or the song has no difficulty.",
    reason="Games list it, and the player then waits through the song with nothing to do.",
    advice="Chart it, or remove it.",
)
def no_notes(song: Song) -> Iterator[Hit]:
    if not song.chart_set.charts:
        yield Hit("the song has no difficulty", ("charts",))
    yield from each_chart(_if_empty)(song)


def _if_empty(notes: Notes) -> Iterator[Hit]:
    if not notes.chart.tones:
        yield notes.chart_hit("it has no notes")


def _steps(song: Song) -> Iterator[tuple[Notes, Notes]]:
    """Each chart after the one in the nearest tier below that has the same audio."""
    ladders: dict[str | None, dict[int, list[Notes]]] = {}
    for notes in song.charts:
        if notes.rows:
            audio = song.chart_set.audio_of(notes.chart)
            ladder = ladders.setdefault(audio.path if audio else None, {})
            ladder.setdefault(TIERS.index(notes.chart.tier), []).append(notes)
    for ladder in ladders.values():
        for below, above in pairwise(sorted(ladder)):
            # Where a tier has several charts, no one of them is "the next", so none is compared.
            if len(ladder[below]) == len(ladder[above]) == 1:
                yield ladder[below][0], ladder[above][0]
