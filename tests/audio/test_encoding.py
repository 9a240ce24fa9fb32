import io

import av
import numpy as np
import pytest
import soundfile

from chartkit.audio import RATE_HZ, decode, encode, ogg_vorbis_bytes
from chartkit.errors import ChartkitError
from tests.audio.files import CLICKS_S, click_errors_ms, clicks, clicks_file


def heard(data):
    """As a game built on libvorbis hears it."""
    assert soundfile.info(io.BytesIO(data)).subtype == "VORBIS"
    return soundfile.read(io.BytesIO(data))


def test_a_plain_vorbis_file_is_copied(put):
    assert ogg_vorbis_bytes(put("a.ogg", clicks_file("ogg"))) == clicks_file("ogg")


@pytest.mark.parametrize("kind", ["mp3", "opus", "m4a"])
def test_other_audio_is_encoded_on_the_same_timeline(put, kind):
    samples, rate_hz = heard(ogg_vorbis_bytes(put(f"a.{kind}", clicks_file(kind))))
    assert (rate_hz, samples.shape[1]) == (48_000, 2)
    assert click_errors_ms(samples, rate_hz) == pytest.approx(0, abs=0.1)


def cut_without_encoding(data):
    """As `ffmpeg -ss 0.2 -c copy` does it: the first packets lie before time 0."""
    buffer = io.BytesIO()
    with av.open(io.BytesIO(data)) as source, av.open(buffer, "w", "ogg") as cut:
        stream = cut.add_stream_from_template(source.streams.audio[0])
        for packet in source.demux():
            if packet.size:
                packet.pts = packet.dts = packet.pts - 9600
                packet.stream = stream
                cut.mux(packet)
    return buffer.getvalue()


def damaged(data):
    return data[: len(data) // 2] + bytes(500) + data[len(data) // 2 + 500 :]


@pytest.mark.parametrize("spoil", [cut_without_encoding, damaged, lambda data: data + data])
def test_a_vorbis_file_that_decoders_disagree_on_is_encoded_again(put, spoil):
    path = put("a.ogg", spoil(clicks_file("ogg")))
    analysed = decode(path)
    samples, rate_hz = heard(ogg_vorbis_bytes(path))
    assert len(samples) / rate_hz == pytest.approx(analysed.duration_s, abs=1e-3)
    ends_s = CLICKS_S[[1, -1]]
    expected_ms = click_errors_ms(analysed.samples, RATE_HZ, ends_s)
    assert click_errors_ms(samples, rate_hz, ends_s) == pytest.approx(expected_ms, abs=0.1)


def test_a_lead_in_delays_the_song(put):
    data = ogg_vorbis_bytes(put("a.ogg", clicks_file("ogg", 22_050, 1)), lead_in_s=1.25)
    assert click_errors_ms(*heard(data), CLICKS_S + 1.25) == pytest.approx(0, abs=0.1)


def test_what_is_not_audio_is_not_packaged(put):
    with pytest.raises(ChartkitError, match="not audio"):
        ogg_vorbis_bytes(put("a.ogg", b"OggS\0 and then a private letter"))


def test_the_same_samples_give_the_same_bytes():
    assert encode(clicks(8000), 8000, ".ogg") == encode(clicks(8000), 8000, ".OGG")


def test_a_long_vorbis_file_is_written():
    data = encode(np.zeros(2_200_000, np.float32), 44_100, ".ogg")
    assert soundfile.info(io.BytesIO(data)).frames == 2_200_000


def test_a_wav_clips_where_it_is_too_loud():
    data = encode(np.float32([0.5, 1.5, -1.5]), 8000, ".wav")
    assert soundfile.read(io.BytesIO(data))[0] == pytest.approx([0.5, 1, -1], abs=1e-3)


def test_an_unknown_suffix_is_refused():
    with pytest.raises(ChartkitError, match=r"only \.ogg"):
        encode(clicks(8000), 8000, ".xyz")
