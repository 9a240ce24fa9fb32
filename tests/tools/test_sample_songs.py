from pathlib import Path

import numpy as np
import pytest

from chartkit.audio import decode
from chartkit.audio.decoding import RATE_HZ
from tools.render.score import DRUMS
from tools.sample_songs.scores import PIECES

FOLDER = Path(__file__).parents[2] / "sample_songs"


@pytest.mark.parametrize("piece", PIECES, ids=lambda piece: piece.title)
def test_the_recording_matches_its_score(piece):
    audio = decode(FOLDER / piece.file_name)
    assert audio.title == piece.title
    assert audio.duration_s == pytest.approx(piece.duration_s, abs=0.01)

    per_ms = RATE_HZ // 1000
    slopes = np.diff(audio.samples)
    power = (slopes[: len(slopes) // per_ms * per_ms].reshape(-1, per_ms) ** 2).mean(axis=1)
    hits_s = piece.timing.seconds_of({n.start for n in piece.notes() if n.channel == DRUMS})
    hits_ms = np.round(1000 * np.array(hits_s)).astype(int)
    lags_ms = np.arange(-30, 30)
    level = [np.log(power[hits_ms + lag] + 1e-9).mean() for lag in lags_ms]
    assert abs(lags_ms[1:][np.argmax(np.diff(level))]) <= 2


def test_the_folder_is_small():
    assert sum(path.stat().st_size for path in FOLDER.iterdir()) < 3_000_000
