"""FluidSynth through its C library, so that a soundfont is loaded once for many clips."""

import ctypes
import ctypes.util
from collections.abc import Iterable
from ctypes import c_double, c_int, c_void_p
from pathlib import Path

import numpy as np

from .score import DRUMS, Note

SOUNDFONTS = {
    "fluid": Path("/usr/share/sounds/sf2/FluidR3_GM.sf2"),
    "musescore": Path("/usr/share/sounds/sf3/MuseScore_General_Lite.sf3"),
    "tim": Path("/usr/share/sounds/sf2/TimGM6mb.sf2"),
}
BLOCK = 64  # FluidSynth takes events only between blocks of this many samples


class Synth:
    def __init__(self, soundfont: Path, rate: int) -> None:
        self.rate = rate
        self.lib = lib = ctypes.CDLL(ctypes.util.find_library("fluidsynth"))
        lib.new_fluid_settings.restype = lib.new_fluid_synth.restype = c_void_p
        for level in (2, 3):  # warnings about stolen voices and substituted drum kits
            lib.fluid_set_log_function(level, None, None)
        settings = c_void_p(lib.new_fluid_settings())
        lib.fluid_settings_setnum(settings, b"synth.sample-rate", c_double(rate))
        for switch in (b"reverb.active", b"chorus.active", b"lock-memory"):
            lib.fluid_settings_setint(settings, b"synth." + switch, 0)
        self.synth = c_void_p(lib.new_fluid_synth(settings))
        if lib.fluid_synth_sfload(self.synth, bytes(soundfont), 1) < 0:
            raise FileNotFoundError(soundfont)

    def play(
        self, notes: Iterable[Note], duration_s: float, pans: dict[int, int] | None = None
    ) -> np.ndarray:
        """Stereo samples, shape (2, n), of notes timed in seconds."""
        lib, synth = self.lib, self.synth
        lib.fluid_synth_system_reset(synth)
        for channel, pan in (pans or {}).items():
            lib.fluid_synth_cc(synth, channel, 10, pan)
        blocks = int(duration_s * self.rate) // BLOCK + 1
        out = np.zeros((2, blocks * BLOCK), np.float32)
        left, right = c_void_p(out[0].ctypes.data), c_void_p(out[1].ctypes.data)
        done = 0

        def advance(block: int) -> None:
            nonlocal done
            if (count := c_int(block * BLOCK - done)).value > 0:
                lib.fluid_synth_write_float(synth, count, left, done, 1, right, done, 1)
                done += count.value

        programs: dict[int, int] = {}
        for block, on, note in self._events(notes):
            if block >= blocks:
                break
            advance(block)
            if not on:
                lib.fluid_synth_noteoff(synth, note.channel, note.pitch)
                continue
            if programs.get(note.channel) != note.program:
                programs[note.channel] = note.program
                lib.fluid_synth_program_change(synth, note.channel, note.program)
            lib.fluid_synth_noteon(synth, note.channel, note.pitch, min(127, note.velocity))
        advance(blocks)
        return out[:, : int(duration_s * self.rate)]

    def _events(self, notes: Iterable[Note]) -> list[tuple[int, bool, Note]]:
        events = []
        next_start: dict[tuple[int, int], int] = {}
        for note in sorted(notes, reverse=True):
            start = round(note.start * self.rate / BLOCK)
            length_s = max(note.length, 0.25 if note.channel == DRUMS else 0.03)
            end = start + round(length_s * self.rate / BLOCK)
            # A note's release must not cut short the next one of its pitch.
            end = min(end, next_start.get((note.channel, note.pitch), end))
            if end > start:
                next_start[note.channel, note.pitch] = start
                events += [(start, True, note), (end, False, note)]
        return sorted(events)
