import hashlib
import shutil

import pytest

from chartkit import formats
from chartkit.chart import AudioRef
from chartkit.lint import Settings, validate
from chartkit.lint.linter import lint_file
from chartkit.timing import TempoMap
from tests import synth
from tests.lint.charts import codes_of, one, simfile, stream, tone, window

TIMING = TempoMap.steady(120, 0.25)
PLAYED = [*stream(46), *stream(12, start=58)]  # the band rests from beat 48 to beat 58
X2 = [window(4, 8)]


@pytest.fixture(scope="module")
def audio(tmp_path_factory):
    song = synth.song(TIMING, 36.0, parts=("drums", "bass"), rests_s=[(24.2, 29.2)])
    return song.write(tmp_path_factory.mktemp("audio") / "Tide.wav")


def found(audio, tones=PLAYED, timing=TIMING, sha256=None):
    return validate(one(tones, x2=X2, timing=timing, audio=AudioRef(audio.as_posix(), sha256)))


def test_a_sound_chart_has_no_finding(audio):
    assert found(audio, sha256=hashlib.sha256(audio.read_bytes()).hexdigest()) == []


def test_missing_audio_is_one_error(audio):
    assert codes_of(found(audio.with_name("gone.wav"))) == ["S111"]


def test_a_file_that_is_not_audio(tmp_path):
    (tmp_path / "tide.ogg").write_bytes(b"not a sound")
    assert codes_of(found(tmp_path / "tide.ogg")) == ["S111"]


def test_a_simfile_needs_audio_and_a_chart_file_does_not(tmp_path):
    (tmp_path / "tide.sm").write_text(simfile("1000"), encoding="utf-8")
    assert codes_of(validate(tmp_path / "tide.sm")) == ["S111"]
    assert validate(one([tone(2)])) == []


def test_letter_case_is_found_and_fixed(audio, tmp_path):
    shutil.copy(audio, tmp_path)
    path = tmp_path / "tide.chart.json"
    formats.save(one(PLAYED, x2=X2, timing=TIMING, audio=AudioRef("tide.WAV")), path)
    structure = Settings(select=("S",))
    (finding,) = validate(path, settings=structure)
    assert (finding.code, finding.fixable) == ("S112", True)
    assert finding.message == "the audio is named tide.WAV, but the file is Tide.wav"
    assert lint_file(path, structure, fix=True) == ([], 1)
    assert '"Tide.wav"' in path.read_text(encoding="utf-8")


def test_changed_audio(audio):
    assert codes_of(found(audio, sha256="0" * 64)) == ["S113"]


def test_the_audios_real_length_counts(audio):
    assert codes_of(found(audio, [*PLAYED, tone(80)])) == ["S110"]


def test_out_of_sync(audio):
    (finding,) = found(audio, timing=TempoMap.steady(120, 0.29))
    assert finding.code == "A101"
    assert finding.message in {f"the notes are out of sync, {ms} ms late" for ms in range(38, 43)}
    assert found(audio, timing=TempoMap.steady(120, 0.241)) == []  # the ITG convention


def test_far_out_of_sync_though_the_beat_is_unsure(audio):
    assert "A101" in codes_of(found(audio, timing=TempoMap.steady(120, 0.42)))


def test_a_tempo_that_fits_nowhere(audio):
    (finding,) = found(audio, stream(40), TempoMap.steady(107, 0.25))
    assert (finding.code, "any offset" in finding.message) == ("A101", True)


def test_drift(audio):
    (finding,) = found(audio, timing=TempoMap.steady(120.3, 0.25))
    assert finding.code == "A102"
    assert "earlier" in finding.message


def test_notes_in_silence_are_one_finding(audio):
    (finding,) = found(audio, [*PLAYED[:46], *stream(3, start=53), *PLAYED[46:]])
    assert (finding.code, finding.beat, finding.message) == ("A103", 53, "3 rows lie in silence")


def test_silent_audio_is_a_warning(tmp_path):
    silence = synth.song(TIMING, 36.0, parts=()).write(tmp_path / "tide.wav")
    assert codes_of(found(silence)) == ["A103"]


def test_a_loud_passage_needs_notes_or_a_hold(tmp_path):
    audio = synth.song(TIMING, 36.0).write(tmp_path / "tide.wav")
    (finding,) = found(audio, stream(16))
    assert (finding.code, finding.beat) == ("A104", pytest.approx(17))
    assert found(audio, [*stream(15), tone(17, 3, 50)]) == []
