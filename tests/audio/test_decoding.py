import gc
import hashlib
import os
import struct
import subprocess
import sys
import threading
import time
from pathlib import Path

import numpy as np
import pytest

from chartkit.audio import (
    RATE_HZ,
    container,
    decode,
    decode_stereo,
    decode_while,
    graph,
    probe_duration_s,
    reading,
)
from chartkit.errors import ChartkitError
from tests.audio.files import CLICKS_S, DURATION_S, click_errors_ms, clicks, clicks_file, encoded

KINDS = ("wav", "flac", "ogg", "opus", "mp3", "m4a")
RATE = 48_000


def float_wav(samples, rate_hz=RATE):
    return encoded(samples, rate_hz, "wav", subtype="FLOAT")


def assert_on_time(audio, clicks_s=CLICKS_S, late_ms=0):
    assert click_errors_ms(audio.samples, RATE_HZ, clicks_s) == pytest.approx(late_ms, abs=0.1)


def test_the_suffixes_load_neither_numpy_nor_av():
    code = "import sys, chartkit.audio; print({'numpy', 'av'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code]).strip() == b"set()"


@pytest.mark.parametrize("kind", KINDS)
def test_a_sound_file_is_unshifted_and_needs_no_repair(put, kind, monkeypatch):
    monkeypatch.delattr(reading, "repaired_blocks")
    path = put(f"a.{kind}", clicks_file(kind))
    audio = decode(path)
    assert_on_time(audio)
    assert audio.samples.dtype == np.float32
    assert audio.duration_s == pytest.approx(DURATION_S, abs=0.025)
    assert probe_duration_s(path) == pytest.approx(DURATION_S, abs=0.1)
    assert audio.warnings == ()
    assert audio.sha256 == hashlib.sha256(clicks_file(kind)).hexdigest()


@pytest.mark.parametrize(
    ("rate_hz", "channels"), [(8000, 1), (24_000, 1), (44_100, 6), (11_025, 9), (96_000, 2)]
)
def test_any_rate_and_channel_count(put, rate_hz, channels):
    path = put("a.wav", clicks_file("wav", rate_hz, channels))
    assert_on_time(decode(path))
    stereo = decode_stereo(path)
    assert stereo.samples.shape == (DURATION_S * stereo.rate_hz, 2)
    assert click_errors_ms(*stereo) == pytest.approx(0, abs=0.1)


@pytest.mark.parametrize("kind", KINDS)
def test_tags(put, kind):
    tags = (("title", "夜に駆ける"), ("artist", "Zoë"))
    audio = decode(put(f"a.{kind}", clicks_file(kind, 24_000, 1, tags=tags)))
    assert (audio.title, audio.artist) == ("夜に駆ける", "Zoë")


def test_a_latin_1_tag_in_a_wav(put):
    data = clicks_file("wav", tags=(("title", "Caf#"),)).replace(b"Caf#", b"Caf\xe9")
    assert decode(put("a.wav", data)).title == "Café"


def test_the_length_of_a_headerless_vbr_mp3_is_counted(put):
    samples = clicks(RATE)
    samples[: RATE // 5] = 0  # the first frames suggest a low bit rate, and so a long song
    path = put("a.mp3", encoded(samples, RATE, "mp3", header=False, variable=True))
    audio = decode(path)
    assert_on_time(audio, late_ms=1105 / 48)
    assert audio.duration_s == pytest.approx(DURATION_S, abs=0.06)
    assert probe_duration_s(path) == pytest.approx(audio.duration_s, abs=0.01)
    assert audio.warnings == ()


@pytest.mark.parametrize("noise", [False, True])
@pytest.mark.parametrize(
    ("kind", "options"),
    [
        *((kind, {}) for kind in KINDS[1:]),
        ("mp3", {"variable": True}),
    ],
)
def test_sound_after_a_damaged_stretch_keeps_its_time(put, kind, options, noise):
    data = bytearray(clicks_file(kind, **options))
    start, size = len(data) * 2 // 5, len(data) // 20
    data[start : start + size] = np.random.default_rng(1).bytes(size) if noise else bytes(size)
    audio = decode(put(f"a.{kind}", data))
    assert_on_time(audio, CLICKS_S[[0, 1, -3, -2, -1]])
    assert len(audio.warnings) == 1
    assert "damaged at" in audio.warnings[0]


@pytest.mark.parametrize("kind", KINDS[:5])
def test_a_truncated_file_gives_what_is_there_and_says_so(put, kind):
    data = clicks_file(kind)
    audio = decode(put(f"a.{kind}", data[: len(data) * 9 // 10]))
    assert 6 < audio.duration_s < 7.3
    assert_on_time(audio, CLICKS_S[:6])
    assert [warning.partition(":")[0] for warning in audio.warnings] == ["truncated"]


@pytest.mark.parametrize("links", [1, 2])
def test_decoding_ahead_gives_the_same_samples(put, links):
    path, calls = put("a.ogg", clicks_file("ogg") * links), []
    ahead = decode_while(path, lambda: calls.append("meanwhile"))
    np.testing.assert_array_equal(ahead.samples, decode(path).samples)
    assert calls == ["meanwhile"]


def test_decoding_ahead_stops_when_the_caller_fails(put, monkeypatch):
    monkeypatch.setattr(graph, "_BLOCK_FRAMES", 100)  # so that the queue fills
    threads = threading.active_count()
    with pytest.raises(ZeroDivisionError):
        decode_while(put("a.wav", clicks_file("wav")), lambda: time.sleep(0.05) or 1 / 0)
    assert threading.active_count() == threads


@pytest.mark.skipif(sys.platform != "linux", reason="counts the files in /proc")
@pytest.mark.parametrize("links", [1, 2])
def test_no_file_is_left_open(put, links):
    path = put("a.ogg", clicks_file("ogg") * links)
    gc.collect()
    gc.disable()
    try:
        before = set(Path("/proc/self/fd").iterdir())
        decode(path)
        assert set(Path("/proc/self/fd").iterdir()) == before
    finally:
        gc.enable()


def test_an_inverted_channel_gives_the_same_samples(put):
    in_phase = decode(put("a.wav", float_wav(clicks(RATE))))
    opposed = decode(put("b.wav", float_wav(clicks(RATE) * np.float32([1, -1]))))
    np.testing.assert_array_equal(opposed.samples, in_phase.samples)


def test_sound_in_one_channel_only(put):
    assert_on_time(decode(put("a.wav", float_wav(clicks(RATE) * np.float32([0, 1])))))


@pytest.mark.parametrize("value", [np.nan, np.inf, -1e38])
def test_samples_that_are_no_number_are_silence(put, value):
    samples = clicks(RATE)
    samples[5::1000] = 0
    clean = decode(put("a.wav", float_wav(samples)))
    samples[5::1000] = value
    np.testing.assert_allclose(
        decode(put("b.wav", float_wav(samples))).samples, clean.samples, atol=1e-6
    )


@pytest.mark.skipif(sys.platform != "linux", reason="other systems forbid these names")
@pytest.mark.parametrize(
    "name", ["Live: a.ogg", "concat:a|b.ogg", "it's [a];b,c=%d\\", "\udce9.ogg"]
)
def test_a_name_is_only_a_name(put, name, monkeypatch):
    monkeypatch.chdir(put(name, clicks_file("ogg")).parent)
    assert_on_time(decode(Path(name)))


@pytest.mark.parametrize(
    "text",
    [
        "ffconcat version 1.0\nfile other.mp3\n",
        "#EXTM3U\n#EXT-X-TARGETDURATION:8\n#EXTINF:8,\nother.mp3\n#EXT-X-ENDLIST\n",
    ],
)
@pytest.mark.parametrize("name", ["list.ogg", "list.m3u8"])
def test_a_playlist_opens_nothing(put, text, name):
    put("other.mp3", clicks_file("mp3"))
    with pytest.raises(ChartkitError, match="not audio"):
        decode(put(name, text.encode()))


@pytest.mark.parametrize(
    "second", [("ogg",), ("ogg", 22_050, 1), ("opus",)], ids=["alike", "other rate", "other codec"]
)
def test_a_chained_ogg_is_whole(put, second):
    path = put("a.ogg", clicks_file("ogg") + clicks_file(*second))
    audio = decode(path)
    assert_on_time(audio, np.concatenate([CLICKS_S, CLICKS_S + DURATION_S]))
    assert audio.warnings == ()
    assert probe_duration_s(path) == pytest.approx(2 * DURATION_S, abs=0.1)


@pytest.mark.parametrize("second", [(), (22_050, 1)], ids=["alike", "other rate"])
def test_joined_mp3s_are_whole(put, second):
    audio = decode(put("a.mp3", clicks_file("mp3") + clicks_file("mp3", *second)))
    assert_on_time(audio)
    assert audio.duration_s == pytest.approx(2 * DURATION_S, abs=0.15)
    late_ms = click_errors_ms(audio.samples, RATE_HZ, CLICKS_S + DURATION_S)
    assert np.ptp(late_ms) < 0.2
    assert audio.warnings == ()


def test_an_id3_tag_before_a_riff_wrapped_mp3(put):
    frames = clicks_file("mp3", header=False)
    frames = frames[frames.index(b"\xff\xfb") :]
    fmt = struct.pack("<HHIIHHHHIHHH", 0x55, 2, RATE, 16_000, 1, 0, 12, 1, 2, 384, 1, 0)
    chunks = b"WAVEfmt " + struct.pack("<I", len(fmt)) + fmt
    chunks += b"data" + struct.pack("<I", len(frames)) + frames
    tag = b"ID3\3\0\0\0\0\x08\0" + bytes(1024)
    # Padding that the tag's stated size leaves out.
    for padding in (b"", bytes(100)):
        data = tag + padding + b"RIFF" + struct.pack("<I", len(chunks)) + chunks
        audio = decode(put("a.mp3", data))
        assert_on_time(audio, late_ms=1105 / 48)
        assert audio.warnings == ()


def test_a_tag_at_the_end_of_an_mp3_is_no_damage(put):
    audio = decode(put("a.mp3", clicks_file("mp3") + b"LYRICSBEGIN" + b"la " * 300))
    assert_on_time(audio)
    assert audio.warnings == ()


def test_a_quiet_song_is_the_loud_one_scaled(put):
    loud = decode(put("a.wav", float_wav(clicks(RATE))))
    quiet = decode(put("b.wav", float_wav(clicks(RATE) / 4096)))
    np.testing.assert_array_equal(quiet.samples * 4096, loud.samples)


def padded(seconds):
    samples = clicks(8000, 1)
    samples[round(seconds * 8000) :] = 0
    return float_wav(samples, 8000)


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda: b"", "is empty"),
        (lambda: b"Dear diary,\n" * 500, "not audio"),
        (lambda: np.random.default_rng(0).bytes(100_000), "audio"),
        (lambda: clicks_file("wav")[:44], "audio"),
        (lambda: float_wav(clicks(RATE) * 0), "is silent"),
        (lambda: float_wav(clicks(RATE) * 5e-5), "is silent"),
        (lambda: float_wav(clicks(RATE) * 0 + 0.5), "is silent"),
        (lambda: float_wav(clicks(RATE)[: 3 * RATE]), "too short: it has 3 s"),
        (lambda: padded(4.5), "too short: it has 4.5 s"),
    ],
)
@pytest.mark.parametrize("name", ["a.mp3", "a.wav"])
def test_what_has_no_tempo_is_refused_with_the_cause(put, make, cause, name):
    path = put(name, make())
    with pytest.raises(ChartkitError, match=cause) as raised:
        decode(path)
    assert raised.value.path == path


def test_a_peak_just_over_the_limit_in_one_channel_is_not_silence(put):
    faint = clicks(RATE) * np.float32([0, 10 ** (-79 / 20) / 0.8])
    assert decode(put("a.wav", float_wav(faint))).duration_s == DURATION_S


def test_five_seconds_are_enough(put):
    assert decode(put("a.wav", padded(5))).duration_s == DURATION_S


def test_a_missing_file_a_folder_and_a_pipe_are_refused(tmp_path):
    paths = [tmp_path / "missing.ogg", tmp_path]
    if hasattr(os, "mkfifo"):
        os.mkfifo(tmp_path / "pipe.ogg")
        paths.append(tmp_path / "pipe.ogg")
    for path in paths:
        with pytest.raises(ChartkitError, match=r"cannot read|not an ordinary file"):
            decode(path)


def test_over_two_hours_is_refused_before_decoding(put, monkeypatch):
    monkeypatch.delattr(reading, "regular_frames")
    path = put("a.wav", encoded(np.zeros((7201 * 100, 1)), 100, "wav"))
    with pytest.raises(ChartkitError, match="two hours"):
        decode(path)


def test_a_header_that_overstates_the_length_is_not_believed(put):
    data = bytearray(clicks_file("flac"))
    data[22:26] = (3 * 3600 * RATE).to_bytes(4, "big")
    path = put("a.flac", data)
    assert container.read_header(path).duration_s > container.MAX_DURATION_S
    assert_on_time(decode(path))


@pytest.mark.parametrize("kind", [*KINDS, "aac"])
def test_a_mangled_file_raises_only_our_own_error(put, kind):
    generator = np.random.default_rng(2)
    whole = np.frombuffer(clicks_file(kind, 24_000, 1), np.uint8)
    decoded = 0
    for reach in (60, 200, 200, 4000, len(whole), len(whole)):
        data = whole.copy()
        data[generator.integers(0, reach, 3)] = generator.integers(0, 256, 3)
        try:
            samples = decode(put(f"a.{kind}", data.tobytes())).samples
        except ChartkitError:
            continue
        assert np.isfinite(samples).all()
        decoded += 1
    assert decoded
