"""The fewest tempo segments that keep the beats on the sound."""

import numpy as np

from chartkit.analysis import steady
from chartkit.analysis.attacks import Doubles, attack_at, moving_mean, peak_frames
from chartkit.analysis.contest import HEARD_ATTACK, Span, contest
from chartkit.analysis.evidence import Evidence
from chartkit.analysis.follow import Followed, Run, follow
from chartkit.analysis.pulse import track
from chartkit.analysis.spectra import MEL_FPS
from chartkit.analysis.steady import ON_GRID_S, Steady

MIN_RUN_BEATS = 16

# Signs of a live take.
LIVE_ODDS_SHARE = 0.6
LIVE_WANDER_SHARE = 0.1
WANDER_S = 0.014
LIVE_SPAN_S = 12.0

# What one tempo may leave off the grid, and what it may leave for players who follow a click.
IN_SYNC_S = 0.021
STRAY_SHARE = 0.045
MAX_STRAY_BEATS = 20
PLAIN_SHARE = 0.03
PLAIN_BEATS = 8
CLICK_PROOF_S = 90.0
LOOSE_S = 0.035
LOOSE_SHARE = 0.13

MIN_EXCURSION_S = 8.0
MIN_OFF_GRID_ATTACK = 20.0  # about eight clear hits
MEET_S = 0.005  # two grids this close on a beat share it
MEET_BONUS = 4.0


def fitted_beats_s(evidence: Evidence, period_s: float) -> Doubles:
    """The beats of the fitted map, from before the audio to after it."""
    whole = steady.refined(steady.search(evidence, period_s), evidence, 0, evidence.duration_s)
    if _is_plain(whole, evidence) or not (followed := follow(evidence, track(evidence, period_s))):
        return whole.covering_s(evidence.duration_s)
    spans = _spans(whole, followed, evidence)
    if [span.grid for span in spans] == [whole]:
        return whole.covering_s(evidence.duration_s)
    parts = [
        steady.refined(grid, evidence, start_s, end_s).covering_s(evidence.duration_s)
        if grid
        else followed.beats_s
        for grid, start_s, end_s in spans
    ]
    beats_s = parts[0]
    for span, part in zip(spans[1:], parts[1:], strict=True):
        beats_s = _joined(beats_s, part, span.start_s, evidence)
    one = _one_grid(whole, beats_s, spans, evidence)
    return one.covering_s(evidence.duration_s) if one else beats_s


def _is_plain(whole: Steady, evidence: Evidence) -> bool:
    """Whether nearly every beat that the network hears is on the grid, so none need be tracked."""
    left, middle, right = evidence.beat[:-2], evidence.beat[1:-1], evidence.beat[2:]
    frames = 1 + np.flatnonzero((middle > left) & (middle >= right) & (middle > 0.3))
    peaks_s = peak_frames(evidence.beat, frames) / MEL_FPS
    strays = (whole.misses_s(peaks_s, 2) > IN_SYNC_S).sum()
    off_beats = (whole.misses_s(peaks_s) > IN_SYNC_S).sum()
    return bool(
        strays < min(PLAIN_SHARE * len(frames), PLAIN_BEATS) and off_beats < len(frames) / 8
    )


def _one_grid(
    whole: Steady, beats_s: Doubles, spans: list[Span], evidence: Evidence
) -> Steady | None:
    """A single grid that serves as well as `beats_s`, a map of several, if there is one."""
    if any(_has_other_tempo(span, whole) for span in spans):
        return None
    heard_s = beats_s[evidence.odds_at(beats_s) > 0.5]
    if _in_sync(whole, heard_s):
        return whole
    followed_s = sum(end_s - start_s for grid, start_s, end_s in spans if grid is None)
    if evidence.duration_s < CLICK_PROOF_S or followed_s < evidence.duration_s / 2:
        return None
    # Players who stay around one whole BPM for minutes were playing to a click.
    period_s = 60 / round(60 / whole.period_s)
    turn = np.angle(np.exp(2j * np.pi * heard_s / period_s).sum()) / (2 * np.pi)
    click = Steady(period_s, float(turn * period_s))
    return click if np.mean(click.misses_s(heard_s) > LOOSE_S) < LOOSE_SHARE else None


def _has_other_tempo(span: Span, grid: Steady) -> bool:
    if span.grid is None or span.end_s - span.start_s <= MIN_EXCURSION_S:
        return False
    # Dotted notes keep to the grid's divisions, at a rate that nobody would have chosen.
    on_divisions = grid.on_divisions(span.grid.beats_s(span.start_s, span.end_s)).all()
    is_whole = round(60 / span.grid.period_s, 6).is_integer()
    is_dotted = on_divisions and not is_whole and span.grid.period_s > grid.period_s
    return span.grid.differs_from(grid) and not is_dotted


def _spans(whole: Steady, followed: Followed, evidence: Evidence) -> list[Span]:
    grids = _distinct([whole], followed.runs, evidence)
    spans = contest(grids, followed, evidence, live=False)
    held = [Run(grid, start_s, end_s) for grid, start_s, end_s in spans if grid]
    live = _is_live(held, followed, evidence)
    if len(spans) > 1:
        # Now that each grid's extent is known, fit it to all of that.
        grids = _distinct(_distinct([], held, evidence), followed.runs, evidence) or [whole]
    elif not live:
        return spans
    spans = contest(grids, followed, evidence, live=live)
    if live:
        return spans
    return _without_excursions(_steadied(spans, grids, followed, evidence), followed, evidence)


def _steadied(
    spans: list[Span], grids: list[Steady], followed: Followed, evidence: Evidence
) -> list[Span]:
    """Following always fits a little better, so a grid that is in sync takes its place."""
    heard_s = followed.beats_s[evidence.odds_at(followed.beats_s) > 0.5]
    kept: list[Span] = []
    for at, span in enumerate(spans):
        if span.grid is None:
            inside_s = heard_s[(heard_s >= span.start_s) & (heard_s < span.end_s)]
            beside = [other.grid for other in spans[max(at - 1, 0) : at + 2] if other.grid]
            fitting = (grid for grid in (*beside, *grids) if _in_sync(grid, inside_s))
            span = span._replace(grid=next(fitting, None))
        if kept and kept[-1].grid is span.grid:
            span = span._replace(start_s=kept.pop().start_s)
        kept.append(span)
    return kept


def _in_sync(grid: Steady, heard_s: Doubles) -> bool:
    strays = (grid.misses_s(heard_s) > IN_SYNC_S).sum()
    return bool(strays <= min(STRAY_SHARE * len(heard_s), MAX_STRAY_BEATS))


def _is_live(held: list[Run], followed: Followed, evidence: Evidence) -> bool:
    """Whether steady grids hold only briefly, or fit far worse than the track, or loosely."""
    held_s = sum(end_s - start_s for _, start_s, end_s in held)
    if held_s < evidence.duration_s / 2 or (len(held) > 3 and held_s < LIVE_SPAN_S * len(held)):
        return True
    beats_s, odds = followed.beats_s, evidence.odds_at(followed.beats_s)
    held_odds = sum(evidence.odds_at(grid.beats_s(*span_s)).sum() for grid, *span_s in held)
    if held_odds < LIVE_ODDS_SHARE * odds.sum():
        return True
    misses_s = np.zeros(len(beats_s))
    for grid, start_s, end_s in held:
        inside = (beats_s >= start_s) & (beats_s < end_s)
        misses_s[inside] = grid.misses_s(beats_s[inside])
    clear = (odds > 1) & (moving_mean(attack_at(evidence.attacks, beats_s), 9) > HEARD_ATTACK / 2)
    # A machine that speeds up leaves each grid by less than a player would, but as plainly.
    wander_s = min(WANDER_S, 6 * followed.jitter_s) if len(held) > 1 else WANDER_S
    just_off = (misses_s > wander_s) & (misses_s < 4 * WANDER_S)
    return bool((clear & just_off).sum() > LIVE_WANDER_SHARE * max(clear.sum(), MIN_RUN_BEATS))


def _distinct(grids: list[Steady], runs: list[Run], evidence: Evidence) -> list[Steady]:
    """`grids`, and then that of each long run which none covers yet, the longest first."""
    for run in sorted(runs, key=lambda run: run.start_s - run.end_s):
        beats_s = run.grid.beats_s(run.start_s - 0.01, run.end_s + 0.01)
        if len(beats_s) >= MIN_RUN_BEATS and all(
            grid.misses_s(beats_s).max() > ON_GRID_S for grid in grids
        ):
            grids = [*grids, steady.refined(run.grid, evidence, run.start_s, run.end_s)]
    return grids


def _without_excursions(spans: list[Span], followed: Followed, evidence: Evidence) -> list[Span]:
    """A song that comes back to the very grid it left has seldom really left it."""

    def keeps_to(grid: Steady, away: list[Span]) -> bool:
        beats_s = followed.beats_s
        away_s = beats_s[(beats_s >= away[0].start_s) & (beats_s < away[-1].end_s)]
        weights = np.maximum(attack_at(evidence.attacks, away_s), 0)
        off_grid = weights @ (1 - grid.on_divisions(away_s))
        new_tempo = any(_has_other_tempo(span, grid) for span in away)
        return not new_tempo and bool(off_grid < max(0.35 * weights.sum(), MIN_OFF_GRID_ATTACK))

    kept: list[Span] = []
    for span in spans:
        left = next((at for at in reversed(range(len(kept))) if kept[at].grid is span.grid), None)
        if span.grid and left is not None and keeps_to(span.grid, kept[left + 1 :]):
            span = span._replace(start_s=kept[left].start_s)
            del kept[left:]
        kept.append(span)
    return kept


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
