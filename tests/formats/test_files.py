"""Encodings, discovery, archives and packages: what all the formats share."""

import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from chartkit import exports, formats
from chartkit.chart import AudioRef
from chartkit.errors import ChartkitError
from chartkit.formats.output import file_name
from chartkit.formats.text import Text
from tests.formats.samples import OSU, SAMPLES, SM, SSC, sample_file
from tests.formats.songs import GAMES, VERSION_1, export, refusal, song, written, zipped

LONG_SM = SM.replace("0000\n;", "0000\n" + ",\n1000\n0000\n" * 2000 + ";")


def walked(folder):
    return [path for path in folder.rglob("*") if path.is_file() and formats.is_chart(path)]


def contents(folder):
    return {
        p.relative_to(folder).as_posix(): p.read_bytes() for p in folder.rglob("*") if p.is_file()
    }


@pytest.mark.parametrize(
    ("encoding", "title"),
    [
        *(("utf-8", title) for title in ("Déjà vu", "Love☆Shine", "Кино", "★☆♪ ∞ ⚡🎵", "満潮")),
        ("utf-8-sig", "Déjà vu"),
        ("utf-16", "満潮"),
        *(("cp1252", title) for title in ("Café", "Motörhead", "Don\u2019t Stop")),
        *(
            ("cp932", title) for title in ("表ソ", "夜に駆ける", "恋")
        ),  # two end in a backslash byte
        ("cp949", "봄날"),
    ],
)
def test_a_few_letters_decide_the_encoding(tmp_path, encoding, title):
    for text in (SM, LONG_SM):
        path = written(tmp_path / "x.sm", text.replace("Tide", title), encoding)
        assert formats.read(path).chart_set.title == title


@pytest.mark.parametrize("data", [b"#TITLE:\x81 \xff;", SM.encode("utf-16-le")])
def test_bytes_that_are_no_text_are_refused(tmp_path, data):
    path = tmp_path / "x.sm"
    path.write_bytes(data)
    with pytest.raises(ChartkitError, match=r"x\.sm: is not text in a known encoding"):
        formats.read(path)


@given(st.text(st.characters(categories=["L", "N", "S"]), min_size=1))
def test_utf_8_is_never_taken_for_another_encoding(title):
    assert Text.decode(title.encode(), Path()).string == title


@pytest.mark.parametrize(
    "name", [name for name in SAMPLES if not name.endswith(("mid", "ini", "data.json"))]
)
def test_line_ends_byte_order_marks_and_capitals_change_nothing(tmp_path, name):
    path = sample_file(tmp_path, name)
    clean = formats.read(path)
    line = clean.locate(("charts", 0, "tones", 1)).line
    path = path.rename(path.with_suffix(path.suffix.upper()))
    for encoding, line_end in (("utf-8-sig", "\r\n"), ("utf-16", "\r\n"), ("utf-8", "\r")):
        reading = formats.read(written(path, SAMPLES[name].replace("\n", line_end), encoding))
        assert (reading.chart_set, reading.faults) == (clean.chart_set, ())
        assert reading.locate(("charts", 0, "tones", 1)).line == line


def test_a_folder_is_sorted_into_songs(tmp_path):
    files = {
        "a/x.sm": SM,
        "a/x.ssc": SSC,
        "a/._x.sm": "debris",
        "a/package.json": "{}",
        "a/photos.zip": "",
        "set/1.osu": OSU,
        "set/2.osu": OSU,
        "mixed/1.osu": OSU,
        "mixed/2.osu": OSU.replace("Tide", "Other"),
        "mixed/broken.chart.json": "{",
        "fnf/tide-chart.json": SAMPLES["tide-chart.json"],
        "fnf/tide-metadata.json": SAMPLES["tide-metadata.json"],
    }
    for name, text in files.items():
        written(tmp_path / name, text)
    assert [path.relative_to(tmp_path).as_posix() for path in formats.songs(walked(tmp_path))] == [
        "a/x.ssc",
        "fnf/tide-chart.json",
        "mixed/1.osu",
        "mixed/2.osu",
        "mixed/broken.chart.json",
        "set",
    ]
    assert "holds 3 songs" in refusal(tmp_path / "mixed").cause


def test_a_chart_hides_its_own_exports(tmp_path, audio):
    for format in exports.NAMES:
        export(song(4, audio=audio), format, tmp_path)
    assert formats.songs(walked(tmp_path)) == [tmp_path / "tide.chart.json"]
    copies = list(tmp_path.rglob("*.ogg"))
    assert len(copies) == 3
    assert all(map(exports.is_packaged_audio, copies))
    assert not exports.is_packaged_audio(written(tmp_path / "chartkit" / "x" / "song.ogg", ""))


def test_an_import_from_an_archive_keeps_its_audio(tmp_path, audio):
    sound = Path(audio.path).read_bytes()
    files = {"Song/a.sm": SM, "Song/TIDE.ogg": sound, "__MACOSX/Song/._a.sm": "debris"}
    chart_set = formats.load(zipped(tmp_path / "x.zip", files))
    taken = written(tmp_path / "out" / "tide.ogg", "another song")
    for _ in range(2):
        path = export(chart_set, "chartkit", tmp_path / "out").path
    assert Path(formats.load(path).audio.path).read_bytes() == sound
    assert set(contents(tmp_path / "out")) == {"tide.chart.json", "tide.ogg", "tide-2.ogg"}
    assert taken.read_bytes() == b"another song"


def test_audio_is_found_in_another_letter_case(tmp_path):
    sound = written(tmp_path / "Tide.OGG", "")
    assert formats.find_audio(AudioRef((tmp_path / "tide.ogg").as_posix())).name == sound.name
    assert formats.find_audio(AudioRef((tmp_path / "other.ogg").as_posix())) is None


@pytest.mark.parametrize("format", GAMES)
def test_force_replaces_the_export_and_nothing_else(tmp_path, format):
    exported = export(song(4), format, tmp_path)
    banner = written(exported.path.with_name("banner.png"), "mine")
    before = contents(tmp_path)
    with pytest.raises(ChartkitError, match="already exists"):
        exports.export(song(8), format, tmp_path, name="tide")
    export(song(8), format, tmp_path)
    assert set(contents(tmp_path)) == set(before)
    assert contents(tmp_path) != before
    export(song(4), format, tmp_path)
    assert (contents(tmp_path), banner.read_bytes()) == (before, b"mine")


def test_an_authors_file_in_the_way_is_kept(tmp_path):
    written(tmp_path / "tide-clonehero" / "song.ini", "mine")
    with pytest.raises(ChartkitError, match=r"song\.ini: already exists"):
        exports.export(song(4), "clonehero", tmp_path, name="tide")
    assert contents(tmp_path) == {"tide-clonehero/song.ini": b"mine"}


def test_a_killed_export_leaves_no_package_and_the_next_clears_up(tmp_path):
    script = f"""
import os, pathlib, sys
from chartkit import exports, formats
write, written = pathlib.Path.write_bytes, []
def dying(path, data):
    written.append(write(path, data))
    if len(written) == 2:
        os._exit(9)
pathlib.Path.write_bytes = dying
exports.export(formats.load({str(VERSION_1)!r}), "fnf", sys.argv[1], name="tide")
"""
    assert subprocess.run([sys.executable, "-c", script, tmp_path]).returncode == 9
    assert [path.name[:10] for path in tmp_path.iterdir()] == [".chartkit-"]
    exports.export(song(4), "fnf", tmp_path, name="tide")
    assert [path.name for path in tmp_path.iterdir()] == ["tide-fnf"]


def test_names_stay_apart_and_are_safe_everywhere():
    texts = [
        "a:b",
        "a?b",
        "a_b",
        "a b",
        "a\nb",
        "a b.",
        "nul.x",
        "",
        "..",
        "長" * 99 + "1",
        "長" * 99 + "2",
    ]
    names = [file_name(text) for text in texts]
    assert len(set(names)) == len(texts)
    assert all(len(name.encode()) < 220 and name.strip(". ") == name != "" for name in names)
    assert "_nul.x" in names
    assert [file_name(name) for name in names[:-2]] == names[:-2]


def test_reading_imports_nothing_heavy(tmp_path):
    paths = [str(VERSION_1), *(str(sample_file(tmp_path, name)) for name in ("song.sm", "map.osu"))]
    script = f"""
import sys
from chartkit import formats
for path in {paths!r}:
    formats.load(path)
sys.exit(" ".join({{"numpy", "av", "yaml"}}.intersection(sys.modules)) or 0)
"""
    assert subprocess.run([sys.executable, "-c", script]).returncode == 0


def test_names_from_other_systems_lead_to_the_audio(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    files = {"a.osu": OSU.replace("audio.mp3", "夜に駆ける.ogg"), "xxxxxxxxxx.ogg": ""}
    path = zipped(Path("x.osz"), files)
    path.write_bytes(path.read_bytes().replace(b"x" * 10, "夜に駆ける".encode("cp932")))
    assert formats.find_audio(formats.load(path).audio).name == "夜に駆ける.ogg"
    written(tmp_path / "cafe\u0301.ogg", "")
    assert formats.find_audio(AudioRef("caf\xe9.ogg"))


def test_a_chart_in_an_archive_sees_nothing_outside_it(tmp_path):
    written(tmp_path / "tide.ogg", "")
    written(tmp_path / "Pack.ini", "SyncOffset=ITG")
    chart_set = formats.load(
        zipped(tmp_path / "x.zip", {"a.sm": SM.replace("tide.ogg", "../tide.ogg")})
    )
    assert (chart_set.timing.offset_s, formats.find_audio(chart_set.audio)) == (1, None)


@pytest.mark.parametrize(
    ("name", "old", "new"),
    [
        ("song.sm", "#MUSIC", "#BANNER:bn.png;#BACKGROUND:;#MUSIC"),
        ("map.osu", "[TimingPoints]", '[Events]\n0,0,"bg.jpg",0,0\n2,100,200\n[TimingPoints]'),
        ("map.qua", "Mode", "BackgroundFile: bg.jpg\nBannerFile: ''\nMode"),
    ],
)
def test_pictures_are_reported_as_lost(tmp_path, name, old, new):
    assert "1 picture or video" in formats.read(sample_file(tmp_path, name, old, new)).dropped


@pytest.mark.parametrize(
    ("name", "old", "new"),
    [
        ("map.qua", "Lane: 4", "Lane: 4\n  EndTime:"),
        ("tide-hard.json", '"notes": [', '"events": {}, "notes": [{"sectionNotes": null},'),
    ],
)
def test_an_empty_field_costs_no_note(tmp_path, name, old, new):
    clean = formats.read(sample_file(tmp_path, name)).chart_set
    reading = formats.read(sample_file(tmp_path, name, old, new))
    assert (len(reading.chart_set.charts[0].tones), reading.faults) == (
        len(clean.charts[0].tones),
        (),
    )


@pytest.mark.skipif(sys.platform == "win32", reason="no name there holds a backslash")
@pytest.mark.parametrize("name", ["AC\\DC.ogg", "AC/DC.ogg"])
def test_a_backslash_is_part_of_a_name_or_else_a_separator(tmp_path, name):
    audio = written(tmp_path / name, "")
    chart_set = formats.load(sample_file(tmp_path, "map.osu", "audio.mp3", "AC\\DC.ogg"))
    assert formats.find_audio(chart_set.audio) == audio.resolve()
