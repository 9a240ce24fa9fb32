import numpy as np
import pytest
import soundfile

from chartkit.chart import AudioRef


@pytest.fixture(scope="session")
def audio(tmp_path_factory):
    """Six seconds of Ogg Vorbis."""
    path = tmp_path_factory.mktemp("audio") / "tide.ogg"
    soundfile.write(path, 0.3 * np.sin(np.arange(6 * 22050) / 8), 22050)
    return AudioRef(path.as_posix())
