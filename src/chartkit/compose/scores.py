"""How much each slot asks for a row, at each difficulty."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from chartkit.analysis.attacks import Doubles
from chartkit.analysis.barlines import Ints
from chartkit.analysis.evidence import at_times
from chartkit.analysis.song import Analysis
from chartkit.compose.chance import chance
from chartkit.compose.kin import find_kin
from chartkit.compose.slots import Slots, find_slots, level_db_at
from chartkit.compose.taste import TASTES
from chartkit.difficulty import TIERS, Tier

PHRASE_BARS = 4
_ATTACK_POWER = 0.25
_NEIGHBOUR_WEIGHT = 0.15
_SEED_SPREAD = 0.12


@dataclass(frozen=True)
class Sheet:
    """What all difficulties are composed on. Arrays have an entry for each slot."""

    analysis: Analysis
    slots: Slots
    likelihood: Doubles  # (tiers, slots)
    attack: Doubles
    kin: Ints  # for each bar
    unit: Ints  # shared by the slots in the same place of bars that are kin
    unit_tick: Ints  # where its unit first comes
    phrase_bar: Ints  # for each bar: how far into its section it lies

    @classmethod
    def of(cls, analysis: Analysis) -> "Sheet":
        slots = find_slots(analysis)
        likelihood = np.array([at_times(row, slots.time_s) for row in analysis.note_likelihood])
        attack = np.maximum.reduce(
            [at_times(analysis.attack, slots.time_s + lag_s) for lag_s in (-0.01, 0.0, 0.015)]
        )
        strength = likelihood[2:].mean(axis=0) * np.sqrt(np.minimum(attack, 1.0))
        kin = find_kin(slots, strength, analysis.form)
        places = kin[slots.bar] * (slots.bar_ticks.max() + 1) + slots.place
        _, first, unit = np.unique(places, return_index=True, return_inverse=True)
        phrase_bar = np.concatenate([np.arange(p.end - p.start) for p in analysis.form.passages])
        return cls(
            analysis, slots, likelihood, attack, kin, unit, slots.tick[first][unit], phrase_bar
        )

    def pooled(self, values: Doubles, among: Ints | slice = slice(None)) -> Doubles:
        """Each value as the mean of its unit. `among` says which slots the values are for."""
        return _group_means(self.unit[among], values)

    @cached_property
    def presence(self) -> Doubles:
        """How plainly a sound starts on each slot: from 1 up, it may carry a row."""
        busiest = self.likelihood[-2:].max(axis=0)
        notes = busiest / max(float(np.percentile(busiest, 95)), 1e-6)
        own = np.sqrt(notes * np.minimum(self.attack, 1.0)) / 0.2
        own *= np.interp(level_db_at(self.analysis, self.slots.time_s), (-45, -30), (0.5, 1))
        return np.where(self.slots.is_open, np.minimum(self.pooled(own), 2 * own), 0.0)

    def scores(self, tier: Tier, seed: int, spread: float = _SEED_SPREAD) -> Doubles:
        slots, taste, energy = self.slots, TASTES[tier], self.analysis.form.energy
        # The neighbouring tiers are second opinions.
        weights = _NEIGHBOUR_WEIGHT ** abs(np.arange(len(TIERS)) - TIERS.index(tier))
        own = (weights @ self.likelihood + 0.01) * (self.attack + 0.02) ** _ATTACK_POWER
        # What every bar has, such as a hi-hat, says less than what this bar has of its own.
        own *= (own / _group_means(slots.place, own)) ** taste.contrast
        # A bar like no other is a fill or a break, and is charted more to the sound than to habit.
        is_lone = (np.bincount(self.kin)[self.kin] == 1)[slots.bar]
        usual = _group_means(slots.bar, own * self.attack) / _group_means(slots.bar, own)
        own[is_lone] *= ((self.attack + 0.05) / (usual + 0.05))[is_lone] ** taste.fill_freedom
        own *= energy[slots.bar] ** taste.energy_power
        own *= (self.analysis.form.intensity[slots.bar] + 0.05) ** taste.intensity_power
        own *= taste.off_pulse**slots.depth
        own[slots.place == 0] *= taste.downbeat
        score = self.pooled(own)
        luck = chance(seed, "rhythm", self.unit_tick)
        score *= 1 + spread * (luck - 0.5)
        return score


def _group_means(group: Ints, values: Doubles) -> Doubles:
    return np.bincount(group, values)[group] / np.bincount(group)[group]
