"""Which rows are holds, and which are chords. No more than two lanes are ever down at once."""

from typing import NamedTuple

import numpy as np

from chartkit.analysis.attacks import Doubles
from chartkit.analysis.barlines import Flags, Ints
from chartkit.analysis.onsets import NO_PITCH, Onsets
from chartkit.compose.chance import chance
from chartkit.compose.scores import PHRASE_BARS, Sheet
from chartkit.compose.settings import Settings
from chartkit.compose.slots import level_db_at
from chartkit.compose.taste import TASTES
from chartkit.difficulty import Tier

_PAD_CHORD_SHARE = 0.06
_PAD_CHORD_GAP_S = 0.19  # a jump takes longer than a step
_MIN_GAP_UNDER_HOLD_S = 0.17
_RING_S = 0.1  # a sound seems to last a little past where it has faded


class Accents(NamedTuple):
    """Arrays with an entry for each row."""

    end: Ints  # the slot on which it is let go: its own, unless it is a hold
    is_chord: Flags


def find_accents(
    sheet: Sheet,
    rows: Ints,
    sounds: Onsets,
    tier: Tier,
    settings: Settings,
    clear_s: tuple[float, float] = (-np.inf, np.inf),
) -> Accents:
    """`clear_s` is the time between the notes of others that lie before and after these rows."""
    from_s, until_s = clear_s
    end = _hold_ends(sheet, rows, sounds, tier, settings, until_s) if settings.holds else rows
    if not settings.chords:
        return Accents(end, np.zeros(len(rows), bool))
    slots, taste = sheet.slots, TASTES[tier]
    share, room_s = taste.chord_share, taste.chord_gap_s
    if settings.style == "pad":
        share, room_s = min(share, _PAD_CHORD_SHARE), max(room_s, _PAD_CHORD_GAP_S)
    gaps_s = np.diff(sounds.time_s, prepend=from_s, append=until_s)
    fits = (np.minimum(gaps_s[:-1], gaps_s[1:]) >= room_s) & (end == rows)
    fits[1:] &= np.maximum.accumulate(end)[:-1] < rows[1:]

    bar = slots.bar[rows]
    loudness = 10 ** (level_db_at(sheet.analysis, sounds.time_s) / 60)
    accent = sheet.attack[rows] * loudness * sheet.analysis.form.intensity[bar]
    accent = sheet.pooled(accent * 0.55 ** slots.depth[rows], rows)
    accent *= 1 + 0.2 * chance(settings.seed, "chords", sheet.unit_tick[rows])
    opens_bar = slots.place[rows] == 0
    accent[opens_bar] *= 1.25
    accent[opens_bar & (sheet.phrase_bar[bar] % PHRASE_BARS == 0)] *= 1.25
    is_accent = accent >= np.percentile(accent, 60) if len(rows) else fits
    return Accents(end, _best(accent * (fits & is_accent), share))


def _hold_ends(
    sheet: Sheet, rows: Ints, sounds: Onsets, tier: Tier, settings: Settings, until_s: float
) -> Ints:
    slots, taste, times_s = sheet.slots, TASTES[tier], sounds.time_s
    if sheet.analysis.key is None:
        return rows
    # A hold may last until the next row, or past a few that are slow enough for one hand.
    under = taste.rows_under_hold if settings.style == "keys" else 0
    later_s = np.append(times_s, [np.inf] * (under + 2))
    room_s = later_s[1:][: len(rows)]
    passes = np.ones(len(rows), bool)
    for skipped in range(1, under + 1):
        beyond_s = later_s[skipped + 1 :][: len(rows)]
        passes &= beyond_s - _MIN_GAP_UNDER_HOLD_S >= room_s
        passes &= room_s - times_s >= _MIN_GAP_UNDER_HOLD_S
        room_s = np.where(passes, beyond_s, room_s)

    sustain_s = sheet.pooled(sounds.sustain_s, rows) + _RING_S
    sustain_s[sounds.sustain_s + _RING_S < sustain_s / 2] = 0
    latest_s = np.minimum(np.minimum(times_s + sustain_s, room_s), until_s - taste.repeat_gap_s)
    stops = np.flatnonzero((slots.depth <= 1) | (slots.step_s >= taste.min_hold_s))
    if not len(stops):
        return rows
    end = stops[np.maximum(np.searchsorted(slots.time_s[stops], latest_s + 1e-6) - 1, 0)]
    length_s = slots.time_s[end] - times_s
    is_melody = sheet.pooled(1.0 * (sounds.melody_midi != NO_PITCH), rows)
    # A hold that the next row cuts short is less of one than a hold with room to ring.
    alone_s = np.minimum(length_s, later_s[1:][: len(rows)] - times_s)
    worth = np.sqrt(np.maximum(length_s * alone_s, 0)) * np.sqrt(sustain_s) * (0.5 + is_melody)
    wanted = _best(worth * (length_s >= taste.min_hold_s), taste.hold_share)

    ends, free_from = rows.copy(), 0
    for row in np.flatnonzero(wanted).tolist():
        if rows[row] >= free_from:
            ends[row] = free_from = end[row]
    return ends


def _best(values: Doubles, share: float) -> Flags:
    """About that share of the values, the highest above 0. Ties stay together, unless too many."""
    count = round(share * len(values))
    if not count:
        return np.zeros(len(values), bool)
    order = np.argsort(-values, kind="stable")
    least = max(float(values[order[count - 1]]), 1e-9)
    best = values >= least
    if best.sum() > 1.5 * count:
        tied = np.flatnonzero(values == least)
        needed = count - int((values > least).sum())
        best[tied] = False
        best[tied[:: max(len(tied) // needed, 1)]] = True
    return best
