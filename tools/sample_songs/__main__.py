"""Render the sample songs. Needs Debian's fluidsynth and fluid-soundfont-gm."""

import argparse
from pathlib import Path

import numpy as np
import soundfile

from tools.render.fluid import SOUNDFONTS, Synth
from tools.render.master import filtered, room

from .notation import Piece
from .scores import PIECES

RATE = 44_100
TONE_DB = np.array([-3, 0, 0, -1, 0, 1, 2, 2, 0])


def recording(piece: Piece, synth: Synth) -> np.ndarray:
    """Stereo samples, shape (n, 2)."""
    notes = []
    for note in piece.notes():
        start_s, end_s = piece.timing.seconds_of((note.start, note.start + note.length))
        notes.append(note._replace(start=start_s, length=end_s - start_s))
    pans = {
        voice.channel: voice.pan
        for passage in piece.passages
        for voice in (*passage.singers, *(part.voice for part in passage.parts))
    }
    noise = np.random.default_rng(0)
    sides = synth.play(notes, piece.duration_s, pans)
    samples = np.stack([filtered(side, room(noise, RATE, 1.3, 0.25), TONE_DB) for side in sides], 1)
    samples[-RATE:] *= np.linspace(1, 0, RATE)[:, None]
    return 0.89 * np.tanh(1.4 * samples / np.abs(samples).max())


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m tools.sample_songs", description=__doc__)
    parser.add_argument("folder", type=Path, nargs="?", default=Path("sample_songs"))
    folder = parser.parse_args().folder
    folder.mkdir(parents=True, exist_ok=True)
    synth = Synth(SOUNDFONTS["fluid"], RATE)
    for piece in PIECES:
        samples, path = recording(piece, synth), folder / piece.file_name
        with soundfile.SoundFile(path, "w", RATE, 2, compression_level=0.65) as file:
            file.title, file.artist = piece.title, "chartkit"
            for start in range(0, len(samples), RATE):  # libvorbis overflows its stack on more
                file.write(samples[start : start + RATE])
        print(f"{path}: {piece.duration_s:.1f} s")


if __name__ == "__main__":
    main()
