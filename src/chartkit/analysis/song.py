"""All that chartkit hears in a song."""

from dataclasses import dataclass, field
from functools import cached_property

from chartkit.analysis import network
from chartkit.analysis.attacks import Doubles, attack_strength
from chartkit.analysis.barlines import Bars
from chartkit.analysis.fit import fit_grid, grid_of
from chartkit.analysis.grid import Grid, Likelihoods
from chartkit.analysis.key import find_key
from chartkit.analysis.onsets import Onsets, attack_envelope, describe_onsets, find_onsets_s
from chartkit.analysis.pitch import Partials
from chartkit.analysis.sections import Form, find_form, sections_of
from chartkit.analysis.spectra import Floats, Spectra, compute_spectra
from chartkit.chart import Section
from chartkit.colour import Key
from chartkit.hints import NO_HINTS, Hints
from chartkit.timing import TempoMap


@dataclass(frozen=True, eq=False)
class Analysis:
    """`grid`, `key`, `sections` and `onsets` are the results; the composer reads the rest too."""

    grid: Grid
    key: Key | None
    duration_s: float
    bars: Bars = field(repr=False)
    form: Form = field(repr=False)
    partials: Partials = field(repr=False)
    attack: Floats = field(repr=False)  # (frames,) at MEL_FPS
    level_db: Floats = field(repr=False)  # likewise
    fine_attack: Floats = field(repr=False)  # see `attack_strength`
    note_likelihood: Floats = field(repr=False)  # (tiers, frames)

    @classmethod
    def of(cls, spectra: Spectra, likelihoods: Likelihoods, grid: Grid) -> "Analysis":
        """Hear key and form on a grid that is already fitted."""
        bars = Bars.of(grid.timing, spectra.duration_s)
        partials = Partials.of(spectra.semitones)
        attack = attack_envelope(spectra.mel)
        return cls(
            grid=grid,
            key=find_key(partials),
            duration_s=spectra.duration_s,
            bars=bars,
            form=find_form(spectra, attack, partials, bars),
            partials=partials,
            attack=attack,
            level_db=spectra.level_db,
            fine_attack=attack_strength(spectra),
            note_likelihood=likelihoods.notes,
        )

    @cached_property
    def sections(self) -> tuple[Section, ...]:
        return sections_of(self.form, self.bars)

    @cached_property
    def onsets(self) -> Onsets:
        return self.sounds_at(find_onsets_s(self.attack))

    def sounds_at(self, times_s: Doubles) -> Onsets:
        """What starts at each of these times."""
        is_tonal = self.key is not None
        return describe_onsets(times_s, self.attack, self.partials, self.bars, is_tonal=is_tonal)


def analyze(
    samples: Floats, *, hints: Hints = NO_HINTS, timing: TempoMap | None = None
) -> Analysis:
    """`samples` is mono at 24 kHz. With `timing`, that tempo map is used and none is fitted."""
    spectra = compute_spectra(samples)
    likelihoods = network.likelihoods(spectra)
    grid = (
        grid_of(spectra, likelihoods, timing) if timing else fit_grid(spectra, likelihoods, hints)
    )
    return Analysis.of(spectra, likelihoods, grid)
