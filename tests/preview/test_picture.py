import colorsys
import io
from fractions import Fraction
from xml.etree import ElementTree

import numpy as np
import pytest
from matplotlib.image import imread

from chartkit.chart import Section, X2Window
from chartkit.preview.picture import picture
from chartkit.preview.view import Part
from chartkit.timing import ZERO, TempoMap
from tests.preview.charts import song_of, tone
from tests.synth import Sound, mix


def columns_with(pixels, colour):
    return np.flatnonzero((np.abs(pixels[..., :3] - colour).max(axis=2) < 0.01).any(axis=0))


def test_a_tone_has_its_hue_and_stands_under_its_sound():
    song = song_of(tone(10, pitch=9))
    samples = mix([Sound(6.0, "snare", length_s=0.03)], 10)
    pixels = imread(io.BytesIO(picture(song, song.charts, samples, Part(4, 9))))
    note = columns_with(pixels, colorsys.hsv_to_rgb(240 / 360, 0.68, 1))
    brightest = pixels[160:340, 180:, :3].sum(axis=(0, 2)).argmax() + 180
    assert note.mean() == pytest.approx(175 + 1395 * 2 / 5, abs=1.5)
    assert brightest == pytest.approx(note.mean(), abs=3)


@pytest.mark.filterwarnings("error::UserWarning")
def test_svg_keeps_names_as_text_and_is_repeatable():
    title = "$x^$ <b>& 波"
    song = song_of(
        tone(0, hold=2),
        x2=[X2Window(ZERO, Fraction(4))],
        title=title + "\x00",
        sections=(Section(ZERO, "</svg>"),),
    )
    data = picture(song, song.charts, format="svg")
    texts = {text.strip() for text in ElementTree.fromstring(data).itertext()}
    assert {title + "\\x00", "</svg>", "level 3, 1 note"} <= texts
    assert data == picture(song, song.charts, format="svg")


@pytest.mark.parametrize("tones", [(), (tone(0), tone(900_000))])
def test_the_grid_of_an_absurd_tempo_is_thinned(tones):
    song = song_of(*tones, timing=TempoMap.steady(1e6))
    assert len(picture(song, song.charts, format="svg")) < 200_000
