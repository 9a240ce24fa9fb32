from chartkit.colour import Key, hue, palette, tone_hue


def test_fifths_are_neighbours():
    assert (hue(0), hue(9)) == (150, 240)
    assert {(hue(pitch + 7) - hue(pitch)) % 360 for pitch in range(12)} == {30}


def test_palette_starts_on_the_tonic_and_defaults_to_c_major():
    assert palette(None) == (150, 210, 270, 120, 180, 240, 300)
    assert palette(Key(9, "minor")) == (240, 300, 150, 210, 270, 120, 180)


def test_a_tone_with_no_pitch_takes_a_hue_from_its_quadrant():
    hues = {tone_hue(None, quadrant, None) for quadrant in range(4)}
    assert len(hues) == 4
    assert hues < set(palette(None))
