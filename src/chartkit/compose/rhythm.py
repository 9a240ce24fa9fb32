"""Which slots get a row, at each difficulty. Each keeps all the rows of the one below."""

import math
from itertools import pairwise

import numpy as np

from chartkit.analysis.attacks import Doubles
from chartkit.analysis.barlines import Flags, Ints
from chartkit.analysis.spectra import MEL_FPS
from chartkit.compose.scores import PHRASE_BARS, Sheet
from chartkit.compose.settings import Settings
from chartkit.compose.spacing import Spacing
from chartkit.compose.taste import TASTES
from chartkit.difficulty import (
    MAX_LOUD_REST_S,
    MAX_STEP_RATIO,
    MAX_STEP_ROWS_PER_S,
    TIERS,
    Tier,
)
from chartkit.errors import ChartkitError
from chartkit.sync.sound import loud_frames

_KEENNESS = 1.2  # people chart more rows than the likelihoods on the grid add up to
_MIN_STEP = 1.15  # the least ratio of rows between a difficulty and the one below
_MAX_STEP = 0.9 * MAX_STEP_RATIO
_SMALL_STEP_PER_S = 0.7 * MAX_STEP_ROWS_PER_S
_PLAYED_BEFORE_A_REST = 0.65  # of a phrase's last bar
_SOFT_PASSAGE_DB = 15  # music this far under what the linter calls loud gets some notes too
_MAX_REST_S = 0.4 * MAX_LOUD_REST_S


def choose_rows(sheet: Sheet, settings: Settings) -> dict[Tier, Ints]:
    """The slots of every difficulty, whichever are asked for: one comes out the same alone."""
    slots = sheet.slots
    if slots.is_open.sum() < len(TIERS):
        raise ChartkitError("too few places on the grid have any sound to chart")
    heard = sheet.presence >= 1
    playing_s = float(np.minimum(np.diff(slots.time_s[heard]), _MAX_REST_S).sum())
    targets = _targets(sheet, heard, playing_s, settings)
    chosen = np.zeros(len(slots.tick), bool)
    rows: dict[Tier, Ints] = {}
    for tier, target, ceiling in zip(TIERS, targets, [*targets[1:], math.inf], strict=True):
        below = int(chosen.sum())
        most = min(ceiling / _MIN_STEP**0.5, _most_above(below, playing_s) if below else math.inf)
        spacing = Spacing(tier, slots.time_s[chosen].tolist())
        scores = sheet.scores(tier, settings.seed)
        usual = suits(sheet, tier, settings)
        take_best(sheet, scores, usual, chosen, spacing, min(target, most), most)
        if not below:
            break_rests(sheet, scores, slots.is_open, chosen, spacing)
        least = below + max(below // 20, 1)
        if chosen.sum() < least:  # the song has too few plain onsets to tell the two apart
            spacing.relax()
            take_best(sheet, sheet.presence, slots.is_open, chosen, spacing, least, least)
        rows[tier] = np.flatnonzero(chosen)
    return rows


def suits(sheet: Sheet, tier: Tier, settings: Settings) -> Flags:
    """The slots with a sound, on divisions slow enough for the tier and its density."""
    slots, taste, leeway = sheet.slots, TASTES[tier], max(settings.density_of(tier), 1)
    suited: Flags = (slots.step_s * leeway >= taste.finest_step_s) | (slots.depth == 0)
    suited &= sheet.presence * leeway**2 >= 1
    if taste.rests:
        ends_phrase = sheet.phrase_bar[slots.bar] % PHRASE_BARS == PHRASE_BARS - 1
        suited &= ~ends_phrase | (slots.place < _PLAYED_BEFORE_A_REST * slots.bar_ticks[slots.bar])
    return suited


def take_best(
    sheet: Sheet,
    scores: Doubles,
    allowed: Flags,
    chosen: Flags,
    spacing: Spacing,
    target: float,
    most: float,
) -> None:
    """Add to `chosen`, best first, until `spacing` holds about `target` rows.

    Slots that tie are one place in bars that sound alike, and are taken together if that stays
    within `most`. If not, the same bars of each phrase get them.
    """
    slots = sheet.slots
    free = np.flatnonzero(allowed & ~chosen)
    turn = np.array([0, 2, 1, 3])[sheet.phrase_bar[slots.bar[free]] % PHRASE_BARS]
    free = free[np.lexsort((turn, -scores[free]))]
    ties = np.flatnonzero(np.diff(scores[free], prepend=np.inf, append=-np.inf)).tolist()
    order, times_s, rows = free.tolist(), slots.time_s[free].tolist(), spacing.times_s
    at_start, taken = len(rows), []
    for first, end in pairwise(ties):
        overshoot = len(rows) + end - first - target
        if len(rows) > at_start and overshoot > target - len(rows) and len(rows) > 0.9 * target:
            break
        stop = math.inf if target + overshoot <= most else target
        for at in range(first, end):
            if len(rows) + 1 > stop:
                break
            if spacing.add(times_s[at]):
                taken.append(order[at])
        if len(rows) + 1 > target:
            break
    chosen[taken] = True


def _targets(sheet: Sheet, heard: Flags, playing_s: float, settings: Settings) -> list[float]:
    """How many rows each difficulty should have: rising in even steps, whatever was asked."""
    least, most = np.array([(t.least_rows_per_s, t.most_rows_per_s) for t in TASTES.values()]).T
    expected = _KEENNESS * sheet.likelihood[:, heard].sum(axis=1)
    usual = np.clip(expected, least * playing_s, most * playing_s).tolist()
    # A sparse song has no expert's worth of onsets. The lower tiers give way less than the top.
    supply = max(int(heard.sum()), len(TIERS))
    squeeze = min(supply / max(usual[-1], 1), 1)
    factors = [settings.density_of(tier) for tier in TIERS]
    targets = [
        rows * squeeze ** (0.4 + 0.15 * at) * factor
        for at, (rows, factor) in enumerate(zip(usual, factors, strict=True))
    ]
    # The difficulty that the author moved most has its way, and the others make room.
    moved = max(range(len(TIERS)), key=lambda at: abs(math.log(factors[at])))
    for at in range(moved + 1, len(TIERS)):
        targets[at] = min(
            max(targets[at], targets[at - 1] * _MIN_STEP), _most_above(targets[at - 1], playing_s)
        )
    for at in range(moved - 1, -1, -1):
        above = targets[at + 1]
        targets[at] = max(
            targets[at], min(above / _MAX_STEP, above - _SMALL_STEP_PER_S * playing_s)
        )
    room = max(float(suits(sheet, TIERS[-1], settings).sum()), supply)
    for at in reversed(range(len(TIERS))):
        targets[at] = max(min(targets[at], room), at + 1)
        room = min(targets[at] / _MIN_STEP, targets[at] - 1)
    return targets


def _most_above(rows: float, playing_s: float) -> float:
    """The most rows that the next difficulty may have, and be no jump."""
    return max(rows * _MAX_STEP, rows + _SMALL_STEP_PER_S * playing_s)


def break_rests(
    sheet: Sheet, scores: Doubles, allowed: Flags, chosen: Flags, spacing: Spacing
) -> None:
    """Put a row into every long rest during which the band plays on."""
    slots = sheet.slots
    loud_s = np.cumsum(loud_frames(sheet.analysis.level_db + _SOFT_PASSAGE_DB)) / MEL_FPS
    heard_s, rows_s = (
        loud_s.take(np.multiply(times_s, MEL_FPS).astype(np.int64), mode="clip")
        for times_s in (slots.time_s, spacing.times_s)
    )
    edges_s = np.concatenate([[0.0], rows_s, loud_s[-1:]])
    for at in np.flatnonzero(np.diff(edges_s) > _MAX_REST_S).tolist():
        start_s, end_s = edges_s[at : at + 2]
        while end_s - start_s > _MAX_REST_S:
            low, high = np.searchsorted(heard_s, start_s + np.array([0.3, 0.9]) * _MAX_REST_S)
            start_s += 0.6 * _MAX_REST_S
            for slot in (low + np.argsort(-scores[low:high], kind="stable")).tolist():
                if allowed[slot] and spacing.add(float(slots.time_s[slot])):
                    chosen[slot], start_s = True, heard_s[slot]
                    break
