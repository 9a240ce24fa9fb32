"""The fewest tempo segments that keep the beats on the sound.

Several readings of the song compete for each half second: the best steady grid, the grid of each
long run of tracked beats, and a map that follows the track. Changing from one to another costs
more than a few bars of doubt can win, so a steady song keeps its one grid through every break.
"""

from itertools import groupby
from typing import NamedTuple

import numpy as np

from chartkit.analysis import steady
from chartkit.analysis.attacks import Doubles, attack_at, moving_mean
from chartkit.analysis.evidence import Evidence
from chartkit.analysis.follow import Followed, Run, follow
from chartkit.analysis.pulse import track
from chartkit.analysis.steady import Steady

BIN_S = 0.5
SWITCH_COST = 14.0
FOLLOW_COST_PER_S = 0.6
LIVE_FOLLOW_COST_PER_S = 0.15
LIVE_ODDS_SHARE = 0.6
LIVE_WANDER_SHARE = 0.1
WANDER_S = 0.014
LIVE_SPAN_S = 10.0
IN_SYNC_S = 0.021
STRAY_SHARE = 0.045
MAX_STRAY_BEATS = 20
CLICK_PROOF_S = 90.0
LOOSE_S = 0.035
LOOSE_SHARE = 0.15
MIN_RUN_BEATS = 16
ON_GRID_S = 0.012
SYNCOPATION_DISCOUNT = 0.8
HEARD_ATTACK = 2.0
MIN_TRUST = 0.3
MIN_EXCURSION_S = 8.0
MIN_OFF_GRID_ATTACK = 20.0  # about eight clear hits
MEET_S = 0.005  # two grids this close on a beat share it
MEET_BONUS = 4.0


class Span(NamedTuple):
    grid: Steady | None  # None follows the track
    start_s: float
    end_s: float


def fitted_beats_s(evidence: Evidence, period_s: float) -> Doubles:
    """The beats of the fitted map, from before the audio to after it."""
    whole = steady.refined(steady.search(evidence, period_s), evidence, 0, evidence.duration_s)
    followed = follow(evidence, track(evidence, period_s))
    if followed is None:
        return beats_of(whole, evidence)
    spans = _spans(whole, followed, evidence)
    if [span.grid for span in spans] == [whole]:
        return beats_of(whole, evidence)
    parts = [
        beats_of(steady.refined(grid, evidence, start_s, end_s), evidence)
        if grid
        else followed.beats_s
        for grid, start_s, end_s in spans
    ]
    beats_s = parts[0]
    for span, part in zip(spans[1:], parts[1:], strict=True):
        beats_s = _joined(beats_s, part, span.start_s, evidence)
    return beats_of(whole, evidence) if _will_do(whole, beats_s, spans, evidence) else beats_s


def beats_of(grid: Steady, evidence: Evidence) -> Doubles:
    return grid.beats_s(-2 * grid.period_s, evidence.duration_s + 2 * grid.period_s)


def _will_do(whole: Steady, beats_s: Doubles, spans: list[Span], evidence: Evidence) -> bool:
    """Whether one grid serves as well as the map of several that `beats_s` is."""
    misses_s = whole.misses_s(beats_s[evidence.odds_at(beats_s) > 0.5])
    if any(_has_other_tempo(span, whole) for span in spans):
        return False
    if (misses_s > IN_SYNC_S).sum() <= min(STRAY_SHARE * len(misses_s), MAX_STRAY_BEATS):
        return True
    # Players who stay around one whole BPM for minutes were playing to a click.
    on_a_click = round(60 / whole.period_s, 6).is_integer() and evidence.duration_s > CLICK_PROOF_S
    all_live = all(span.grid is None for span in spans)
    return on_a_click and all_live and bool(np.mean(misses_s > LOOSE_S) < LOOSE_SHARE)


def _has_other_tempo(span: Span, grid: Steady) -> bool:
    is_long = span.end_s - span.start_s > MIN_EXCURSION_S
    return is_long and span.grid is not None and _differ(span.grid, grid)


def _differ(one: Steady, other: Steady) -> bool:
    return abs(one.period_s / other.period_s - 1) > 0.01


def _spans(whole: Steady, followed: Followed, evidence: Evidence) -> list[Span]:
    grids = _distinct([whole], followed.runs, evidence)
    spans = _choose(grids, followed, evidence, live=False)
    # A take is live if steady grids hold for little of it, or fit far worse than the track.
    held = [(grid, start_s, end_s) for grid, start_s, end_s in spans if grid]
    held_s = sum(max(end_s - start_s - LIVE_SPAN_S, 0) for _, start_s, end_s in held)
    held_odds = sum(evidence.odds_at(grid.beats_s(*span_s)).sum() for grid, *span_s in held)
    live = held_odds < LIVE_ODDS_SHARE * evidence.odds_at(followed.beats_s).sum()
    live = live or _wander(held, followed, evidence) > LIVE_WANDER_SHARE
    if len(spans) > 1:
        live = live or held_s < evidence.duration_s / 2
        # Now that each grid's extent is known, fit it to all of that.
        grids = _distinct([], [Run(*span) for span in held], evidence)
        grids = _distinct(grids, followed.runs, evidence) or [whole]
    elif not live:
        return spans
    spans = _choose(grids, followed, evidence, live=live)
    return spans if live else _without_excursions(spans, followed, evidence)


def _wander(
    held: list[tuple[Steady, float, float]], followed: Followed, evidence: Evidence
) -> float:
    """The share of clearly heard beats that lie just off their steady grid, as players' do."""
    beats_s = followed.beats_s
    clear = evidence.odds_at(beats_s) > 1
    clear &= moving_mean(attack_at(evidence.attacks, beats_s), 9) > HEARD_ATTACK / 2
    misses_s = np.zeros(len(beats_s))
    for grid, start_s, end_s in held:
        inside = (beats_s >= start_s) & (beats_s < end_s)
        misses_s[inside] = grid.misses_s(beats_s[inside])
    just_off = (misses_s > WANDER_S) & (misses_s < 4 * WANDER_S)
    return float((clear & just_off).sum() / max(clear.sum(), MIN_RUN_BEATS))


def _distinct(grids: list[Steady], runs: list[Run], evidence: Evidence) -> list[Steady]:
    """`grids`, and then that of each long run which none covers yet, the longest first."""
    for run in sorted(runs, key=lambda run: run.start_s - run.end_s):
        beats_s = run.grid.beats_s(run.start_s - 0.01, run.end_s + 0.01)
        if len(beats_s) >= MIN_RUN_BEATS and all(
            grid.misses_s(beats_s).max() > ON_GRID_S for grid in grids
        ):
            grids = [*grids, steady.refined(run.grid, evidence, run.start_s, run.end_s)]
    return grids


def _choose(
    grids: list[Steady], followed: Followed, evidence: Evidence, *, live: bool
) -> list[Span]:
    bins = int(evidence.duration_s / BIN_S) + 1
    whole = grids[0]

    def binned(beats_s: Doubles, values: Doubles) -> Doubles:
        where = np.clip(beats_s / BIN_S, 0, bins - 1).astype(np.intp)
        return np.asarray(np.bincount(where, values, bins), np.float64)

    readings = [*(beats_of(grid, evidence) for grid in grids), followed.beats_s]
    fits = np.array([binned(beats_s, evidence.fit_at(beats_s)) for beats_s in readings])
    gains = fits - fits[0]
    middles_s = (np.arange(bins) + 0.5) * BIN_S
    heard = [
        np.interp(middles_s, beats_s, moving_mean(attack_at(evidence.attacks, beats_s), 9))
        for beats_s in readings
    ]
    for at, beats_s in enumerate(readings[1:], 1):
        # A lead counts for less where it is only syncopation, or the network guessing in a break.
        on_divisions = np.interp(middles_s, beats_s, moving_mean(_on_divisions(whole, beats_s), 13))
        syncopated = np.clip((on_divisions - 0.55) / 0.3, 0, 1)
        if at < len(grids) and _differ(grids[at], whole):
            syncopated *= heard[0] > 0.5 * heard[at]  # or the old beat is simply gone
        trust = np.clip(heard[at] / HEARD_ATTACK, MIN_TRUST, 1)
        trust *= 1 - SYNCOPATION_DISCOUNT * syncopated
        gains[at] *= np.where(moving_mean(gains[at], 13) > 0, trust, 1)
    if live:
        gains[-1] = fits[-1] - fits[0]
    gains[-1] -= (LIVE_FOLLOW_COST_PER_S if live else FOLLOW_COST_PER_S) * BIN_S

    totals = np.zeros((bins + 1, len(readings)))
    totals[0, 1:] = -1.0  # a tie goes to the whole song's grid
    for at, gain in enumerate(gains.T):
        totals[at + 1] = np.maximum(totals[at], totals[at].max() - SWITCH_COST) + gain
    path = [int(totals[-1].argmax())]
    for before in totals[-2:0:-1]:
        stays = before[path[-1]] >= before.max() - SWITCH_COST
        path.append(path[-1] if stays else int(before.argmax()))

    spans, start_s = [], 0.0
    for reading, taken in groupby(reversed(path)):
        end_s = start_s + len(list(taken)) * BIN_S
        spans.append(Span([*grids, None][reading], start_s, end_s))
        start_s = end_s
    return spans


def _without_excursions(spans: list[Span], followed: Followed, evidence: Evidence) -> list[Span]:
    """A song that comes back to the very grid it left has not left it, unless by a new tempo."""
    kept: list[Span] = []
    for span in spans:
        left = next((at for at in reversed(range(len(kept))) if kept[at].grid is span.grid), None)
        if span.grid and left is not None:
            start_s, beats_s = kept[left].end_s, followed.beats_s
            away_s = beats_s[(beats_s >= start_s) & (beats_s < span.start_s)]
            weights = np.maximum(attack_at(evidence.attacks, away_s), 0)
            off_grid = weights @ (1 - _on_divisions(span.grid, away_s))
            new_tempo = any(_has_other_tempo(other, span.grid) for other in kept[left:])
            if not new_tempo and off_grid < max(0.35 * weights.sum(), MIN_OFF_GRID_ATTACK):
                span = span._replace(start_s=kept[left].start_s)
                del kept[left:]
        kept.append(span)
    return kept


def _on_divisions(grid: Steady, times_s: Doubles) -> Doubles:
    """1 for each time on a sixteenth or a triplet of the grid, else 0."""
    misses_s = np.minimum(grid.misses_s(times_s, 4), grid.misses_s(times_s, 3))
    return (misses_s < ON_GRID_S).astype(np.float64)


def _joined(early_s: Doubles, late_s: Doubles, near_s: float, evidence: Evidence) -> Doubles:
    """One reading up to a beat near `near_s`, and another from there on.

    They meet on a shared beat where there is one; otherwise one odd beat lies between them.
    """
    centre = int(np.searchsorted(early_s, near_s))
    lasts = np.arange(max(centre - 8, 1), min(centre + 8, len(early_s)))
    nearest = np.rint(np.interp(early_s[lasts], late_s, np.arange(len(late_s)))).astype(np.intp)
    gaps_s = early_s[lasts] - late_s[nearest]
    late_fits = np.cumsum(evidence.fit_at(late_s[nearest[0] : nearest[-1] + 1]))
    scores = np.cumsum(evidence.fit_at(early_s[lasts])) - late_fits[nearest - nearest[0]]
    scores += MEET_BONUS * np.exp(-abs(gaps_s) / (2 * MEET_S))
    best = int(scores.argmax())
    shift_s = gaps_s[best] if abs(gaps_s[best]) <= MEET_S else 0.0
    return np.concatenate([early_s[: lasts[best] + 1], late_s[nearest[best] + 1 :] + shift_s])
