import numpy as np
import pytest

from chartkit.analysis.onsets import NO_PITCH
from chartkit.analysis.song import analyze
from chartkit.colour import Key
from tests.compose.songs import STEADY, pop_song
from tests.synth import BAND, Sound, mix, song


@pytest.mark.parametrize(
    "key", [Key(0, "major"), Key(6, "major"), Key(9, "minor"), Key(3, "minor")]
)
def test_key(key):
    played = song(parts=BAND, key=key)
    assert analyze(played.samples, timing=played.timing).key == key


def test_drums_alone_have_no_key_and_no_pitch():
    played = song()
    analysis = analyze(played.samples, timing=played.timing)
    assert analysis.key is None
    assert set(analysis.onsets.pitch) == {NO_PITCH}


def test_sections_start_on_bar_lines_and_repeats_share_a_label():
    sections = pop_song().sections
    assert [(section.beat, section.label) for section in sections] == [
        (0, "A"),
        (32, "B"),
        (64, "A"),
        (96, "B"),
    ]
    assert sections[1].intensity > sections[0].intensity + 0.2


def test_onsets_have_strength_pitch_and_sustain():
    notes = [(1.0, 1.0, 69, 2.0), (3.5, 0.3, 64, 0.2), (4.5, 1.0, 79, 1.0)]
    samples = mix([Sound(time_s, "melody", *rest) for time_s, *rest in notes], 7)
    onsets = analyze(samples, timing=STEADY).onsets
    strong = onsets.strength > 0.2
    assert onsets.time_s[strong] == pytest.approx([1.0, 3.5, 4.5], abs=0.02)
    assert onsets.pitch[strong].tolist() == [9, 4, 7]
    assert onsets.sustain_s[strong] == pytest.approx([2.0, 0.2, 1.0], abs=0.12)
    assert onsets.strength[strong].argmin() == 1


def test_a_drum_hit_takes_the_root_of_the_harmony():
    inverted_f = [Sound(0, "chords", 0.2, pitch, 8) for pitch in (57, 60, 65, 81)]
    drums = [Sound(time_s, voice) for time_s, voice in ((2, "kick"), (3, "snare"), (5, "hat"))]
    analysis = analyze(mix(inverted_f + drums, 8), timing=STEADY)
    assert analysis.sounds_at(np.array([2.0, 3.0, 5.0])).pitch.tolist() == [5, 5, 5]
