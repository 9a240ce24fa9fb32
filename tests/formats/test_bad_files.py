"""Whatever a file holds, only chartkit's own error may come out."""

import pickle
import random
import re
import zipfile

import pytest

from chartkit import exports, formats
from chartkit.chart import AudioRef
from chartkit.errors import ChartkitError
from chartkit.formats import source
from tests.formats.samples import SAMPLES, sample_file
from tests.formats.songs import READ_BACK, VERSION_1, export, refusal, song, written, zipped

ODD_VALUES = [
    *(b"0", b"-1", b"-0.0001", b"1e308", b"-1e308", b"1e-308", b"1e12", b"1000000000000", b"5e5"),
    *(
        b"NaN",
        b"Infinity",
        b"9" * 5000,
        b"9" * 400,
        b"",
        b"x",
        b"null",
        b"[]",
        b"{}",
        b'"\\ud800"',
        b"255",
    ),
]


def mutated(data, rng):
    for _ in range(rng.choice((1, 1, 2, 4))):
        at, lines = rng.randrange(len(data) + 1), data.split(b"\n")
        numbers = list(re.finditer(rb'-?\d+(\.\d+)?|"[^"\n]*"', data))
        match rng.randrange(8):
            case 0:
                data = data[:at] + rng.randbytes(1) + data[at + 1 :]
            case 1:
                data = data[:at] + data[at + rng.choice((1, 5, 40, len(data))) :]
            case 2:
                lines.insert(rng.randrange(len(lines)), rng.choice(lines))
                data = b"\n".join(lines)
            case 3:
                lines.remove(rng.choice(lines))
                data = b"\n".join(lines)
            case _ if numbers and data[:2] not in (b"MT", b"PK"):
                start, end = rng.choice(numbers).span()
                data = data[:start] + rng.choice(ODD_VALUES) + data[end:]
            case _:
                data = data[:at] + bytes([rng.choice((0, 1, 127, 128, 255))]) + data[at + 1 :]
    return data


def exercise(path, rng):
    """Whether the file could be read. If so, it is also written in some format."""
    try:
        reading = formats.read(path)
        for index, chart in enumerate(reading.chart_set.charts):
            reading.locate(("charts", index, "tones", max(len(chart.tones) - 1, 0)))
        reading.locate(("timing", "tempos", 0))
        export(formats.usable(reading), rng.choice(READ_BACK), path.parent / "out")
    except ChartkitError as error:
        assert str(error)
        return False
    return True


def seed_file(name, folder):
    """A file of our own to damage, and the chart to read afterwards."""
    if name in SAMPLES:
        path = sample_file(folder, name)
        return path, path.with_name(
            {"song.ini": "notes.chart"}.get(name, name.replace("metadata", "chart"))
        )
    if name == "chartkit":
        path = written(folder / VERSION_1.name, VERSION_1.read_text("utf-8"))
    else:
        path = export(formats.load(VERSION_1), name, folder).path
    return path, path


@pytest.mark.parametrize("name", [*SAMPLES, "chartkit", "engine", "midi", "ssc", "osu"])
def test_fuzzing(tmp_path, name, rounds=40):
    damaged, chart = seed_file(name, tmp_path)
    data, rng = damaged.read_bytes(), random.Random(name)
    assert exercise(chart, rng)
    for _ in range(rounds):
        damaged.write_bytes(mutated(data, rng))
        exercise(chart, rng)


@pytest.mark.parametrize(
    "suffix", [".sm", ".osu", ".qua", ".chart", ".mid", ".chart.json", ".json", ".osz", ".txt"]
)
@pytest.mark.parametrize("data", [b"", b"hello\n", bytes(range(256)) * 4, b"[" * 20_000], ids=len)
def test_what_is_no_chart_is_refused_by_name(tmp_path, suffix, data):
    path = tmp_path / f"x{suffix}"
    path.write_bytes(data)
    assert refusal(path).path == path


def test_nested_yaml_aliases_are_not_expanded(tmp_path):
    levels = [f"a{n + 1}: &a{n + 1} [{', '.join([f'*a{n}'] * 9)}]" for n in range(40)]
    text = "\n".join(
        ["a0: &a0 x", *levels, "Title: *a40", SAMPLES["map.qua"].replace("Title", "T")]
    )
    assert formats.load(written(tmp_path / "x.qua", text)).title == ""


@pytest.mark.parametrize(
    ("name", "old", "new"),
    [
        ("song.sm", "0=120", "0=0"),
        ("song.sm", "0=120", "0=1e308"),
        ("song.sm", "0=120", "0=120,1e12=90"),
        ("map.osu", "192,192,1480", "192,192,1e12"),
        ("map.qua", "StartTime: 1500", "StartTime: 1e12"),
        ("notes.chart", "B 120000", "B 0"),
        ("notes.chart", "384 = N 1", "192000000000000 = N 1"),
        ("tide-chart.json", "1500", "1e15"),
        ("tide-hard.json", "1500", "1e15"),
    ],
)
def test_absurd_values_are_refused_with_their_line(tmp_path, name, old, new):
    text = SAMPLES[name]
    path = written(sample_file(tmp_path, name), text.replace(old, new, 1))
    assert refusal(path).line == text[: text.index(old)].count("\n") + 1


def test_an_archive_that_unpacks_past_the_limit_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(source, "MAX_UNPACKED_BYTES", source.MB)
    path = zipped(tmp_path / "x.osz", {"a.osu": SAMPLES["map.osu"], "b.bin": bytes(2 * source.MB)})
    assert "unpacks to over 1 MB" in refusal(path).cause


def test_a_member_is_not_unpacked_past_its_declared_size(tmp_path):
    path = zipped(tmp_path / "x.osz", {"a.osu": bytes(1_000_000)})
    path.write_bytes(
        path.read_bytes().replace((10**6).to_bytes(4, "little"), (9).to_bytes(4, "little"))
    )
    assert "cannot be unpacked" in refusal(path).cause
    with zipfile.ZipFile(path, "w", zipfile.ZIP_BZIP2) as archive:
        archive.writestr("a.osu", SAMPLES["map.osu"])
    assert "other than deflate" in refusal(path).cause


def test_an_import_writes_only_into_the_output_folder(tmp_path, audio):
    with formats.audio_of(audio) as path:
        sound = path.read_bytes()
    text = SAMPLES["map.osu"].replace("audio.mp3", "../../escaped.ogg")
    home = tmp_path / "a" / "b"
    home.mkdir(parents=True)
    archive = zipped(home / "x.osz", {"a.osu": text, "../../escaped.ogg": sound, "/abs.ogg": sound})
    export(formats.load(archive), "chartkit", home / "out")
    files = {path.name for path in tmp_path.rglob("*") if path.is_file()}
    assert files == {"x.osz", "tide.chart.json"}


@pytest.mark.parametrize("format", ["sm", "osu", "clonehero", "quaver", "fnf", "html"])
def test_a_file_that_is_not_audio_is_never_packed(tmp_path, format):
    notes = written(tmp_path / "diary.ogg", "private " * 100)
    with pytest.raises(ChartkitError, match="diary"):
        exports.export(song(8, audio=AudioRef(notes.as_posix())), format, tmp_path / "out")
    assert not (tmp_path / "out").exists()


def test_a_file_that_is_not_audio_is_never_unpacked(tmp_path):
    text = SAMPLES["map.osu"].replace("audio.mp3", "run.bat")
    archive = zipped(tmp_path / "x.osz", {"a.osu": text, "run.bat": "echo hello"})
    with pytest.raises(ChartkitError, match=r"run\.bat"):
        export(formats.load(archive), "chartkit", tmp_path / "out")
    assert not (tmp_path / "out").exists()


def test_a_refusal_survives_the_way_back_from_a_worker(tmp_path):
    error = refusal(written(tmp_path / "x.osu", SAMPLES["map.osu"].replace("Size:4", "Size:7")))
    copy = pickle.loads(pickle.dumps(error))
    assert (type(copy), str(copy)) == (formats.NoChartFits, str(error))


def test_a_small_file_cannot_ask_for_a_huge_export(tmp_path):
    chart = "#NOTES:dance-single::Edit:1::" + "\n," * 6000 + "1000;"
    assert (
        "too many beats" in refusal(written(tmp_path / "x.sm", "#BPMS:0=900;" + chart * 90)).cause
    )
    assert "over 2,000,000 lines" in refusal(written(tmp_path / "x.osu", "a\n" * 2_000_001)).cause
