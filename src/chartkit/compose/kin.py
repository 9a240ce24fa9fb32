"""Which bars sound alike, and so get one rhythm."""

import numpy as np

from chartkit.analysis.attacks import Doubles
from chartkit.analysis.barlines import Ints
from chartkit.analysis.sections import Form
from chartkit.compose.slots import TICKS, Slots

# Distances are between patterns of onsets: 0 for the same, 1 for two with nothing in common.
_ALIKE = 0.012
_ALIKE_IN_A_REPEAT = 0.1  # for bars in the same place of a section and its repeat
_ALIKE_A_PHRASE_ON = 0.025
_NEVER_ALIKE = 0.35
_SOUND_WEIGHT = 0.02
_MAX_LONE_SHARE = 0.3
_REACH_BARS = 256  # how far back a bar looks, to keep the work linear
_PATTERN_TICKS = 8 * TICKS


def counterparts(form: Form) -> Ints:
    """For each bar of a section that repeats another, the bar that it repeats; else -1."""
    earlier = np.full(len(form.energy), -1)
    for passage in form.passages:
        if passage.repeats is not None:
            bars = np.arange(passage.start, passage.end)
            earlier[bars] = bars - passage.start + passage.repeats
    return earlier


def find_kin(slots: Slots, strength: Doubles, form: Form) -> Ints:
    """For each bar, a number that it shares with the bars that sound like it."""
    total = len(slots.bar_ticks)
    places, column = np.unique(slots.place % _PATTERN_TICKS, return_inverse=True)
    pattern = np.zeros((total, len(places)))
    np.add.at(pattern, (slots.bar, column), strength)
    power = (pattern**2).sum(axis=1)
    slack = 0.1 * power.mean() + 1e-12
    sound_power = (form.sound**2).sum(axis=1)
    shape = slots.bar_ticks * 4 + slots.bar_feel

    def distances(bar: int, others: Ints) -> Doubles:
        both = power[others] + power[bar]
        rhythm = (both - 2 * pattern[others] @ pattern[bar]) / (both + slack)
        sound = sound_power[others] + sound_power[bar] - 2 * form.sound[others] @ form.sound[bar]
        return np.where(shape[others] == shape[bar], rhythm + _SOUND_WEIGHT * sound, np.inf)

    # Each bar joins the nearest bar that founded a group, so that a group cannot drift.
    kin = np.arange(total)
    founders: list[int] = []
    section_start = [p.start for p in form.passages for _ in range(p.start, p.end)]
    for bar, earlier in enumerate(counterparts(form).tolist()):
        # Where the form leads a listener to expect a repeat, a rougher likeness will do.
        limits = dict.fromkeys(founders[-_REACH_BARS:], _ALIKE)
        limits |= {
            bar - lag: _ALIKE_A_PHRASE_ON for lag in (2, 4, 8) if bar - lag >= section_start[bar]
        }
        if earlier >= 0:
            limits[earlier] = _ALIKE_IN_A_REPEAT
        known = np.array(list(limits), np.int64)
        apart = distances(bar, known) / np.array(list(limits.values()))
        if len(known) and apart.min() < 1:
            kin[bar] = kin[known[apart.argmin()]]
        else:
            founders.append(bar)

    # People repeat themselves even where the band does not: only the oddest bars stay alone.
    sizes = np.bincount(kin, minlength=total)
    matches = []
    for bar in np.flatnonzero((sizes[kin] == 1) & (power > slack)).tolist():
        near = np.arange(max(bar - _REACH_BARS, 0), min(bar + _REACH_BARS, total))
        apart = np.where(near == bar, np.inf, distances(bar, near))
        matches.append((float(apart.min()), bar, int(near[apart.argmin()])))
    lone = len(matches)
    for distance, bar, nearest in sorted(matches):
        if lone <= _MAX_LONE_SHARE * total or distance > _NEVER_ALIKE:
            break
        if sizes[kin[bar]] == 1:
            lone -= 1 + (sizes[kin[nearest]] == 1)
            kin[bar] = kin[nearest]
            sizes[kin[bar]] += 1
    return kin
