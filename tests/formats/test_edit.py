import dataclasses
import json
from difflib import ndiff
from fractions import Fraction

import pytest
from hypothesis import given, settings
from msgspec.structs import replace

from chartkit import formats
from chartkit.chart import Tone
from chartkit.errors import ChartkitError
from tests.formats.samples import sample_file
from tests.formats.songs import VERSION_1, export, read_back, song, songs, written

# As an author might leave it: other spacing, spelling and order, a blank line, no last line end.
TEXT = (
    VERSION_1.read_text("utf-8")
    .replace('{"beat": 4, "quadrant": 3},', '\n        { "quadrant":3,  "beat":"8/2" },')
    .replace('"offset_s": 1.25', '"offset_s" : 1.250')
    .replace(" 満潮", "")
    .replace("  ", "\t")
    .rstrip()
)


def changed_lines(before, after):
    lines = ndiff(before.splitlines(keepends=True), after.splitlines(keepends=True))
    return [line[0] + line[2:].strip() for line in lines if line[0] in "+-"]


def with_easy(chart_set, **fields):
    easy, *others = chart_set.charts
    return replace(chart_set, charts=(replace(easy, **fields), *others))


@pytest.mark.parametrize(
    ("encoding", "line_end"),
    [("utf-8", "\n"), ("utf-8-sig", "\r\n"), ("utf-16", "\r\n"), ("cp1252", "\r")],
)
def test_only_the_changed_lines_change(tmp_path, encoding, line_end):
    text = TEXT.replace("\n", line_end)
    path = written(tmp_path / "a.chart.json", text, encoding)
    reading = formats.read(path)
    assert formats.edited(reading, reading.chart_set) == path.read_bytes()
    tones = reading.chart_set.charts[0].tones
    new = with_easy(
        reading.chart_set,
        tones=(*tones[:2], Tone(Fraction(7, 3), 1), Tone(Fraction(3), 2), *tones[3:]),
    )
    path.write_bytes(formats.edited(reading, new))
    after = path.read_bytes().decode(encoding)
    assert sorted(changed_lines(text, after)) == [
        '+{"beat": "2+1/3", "quadrant": 1},',
        '+{"beat": 3, "quadrant": 2},',
        '-{"beat": 2, "quadrant": 2, "hold_beats": "1/3", "pitch": "Bb"},',
    ]
    assert f'{line_end}\t\t\t\t{{"beat": 3, "quadrant": 2}},{line_end}' in after
    assert formats.read(path).chart_set == new


def test_a_changed_value_keeps_the_rest_of_its_line(tmp_path):
    reading = formats.read(written(tmp_path / "a.chart.json", TEXT))
    tones = [replace(tone, beat=tone.beat * 2) for tone in reading.chart_set.charts[0].tones]
    after = formats.edited(reading, with_easy(reading.chart_set, tones=tuple(tones))).decode()
    assert '{ "quadrant":3,\t"beat":8 },' in after


def test_notes_that_are_put_in_order_keep_their_text(tmp_path):
    text = TEXT.replace('"8/2"', '"-8/2"')
    reading = formats.read(written(tmp_path / "a.chart.json", text))
    after = formats.edited(reading, formats.usable(reading)).decode()
    assert after.index("-8/2") < after.index("-1+2/3")
    assert set(after.splitlines()) <= set(text.splitlines())


def test_new_text_that_the_encoding_lacks_is_escaped(tmp_path):
    path = written(tmp_path / "a.chart.json", TEXT, "cp1252")
    reading = formats.read(path)
    path.write_bytes(formats.edited(reading, replace(reading.chart_set, artist="満潮")))
    assert (formats.load(path).title, formats.load(path).artist) == ("Marée haute", "満潮")


@settings(max_examples=15)
@given(songs(gimmicks=True))
def test_any_edit_reads_back(tmp_path_factory, new):
    for text in (TEXT, json.dumps(json.loads(TEXT), indent=1)):
        path = written(tmp_path_factory.getbasetemp() / "edit.chart.json", text)
        path.write_bytes(formats.edited(formats.read(path), new))
        formats.save(new, fresh := path.with_name("fresh.chart.json"), force=True)
        assert formats.read(path).chart_set == formats.read(fresh).chart_set


def test_a_file_that_changed_meanwhile_is_not_edited(tmp_path):
    reading = formats.read(written(tmp_path / "a.chart.json", TEXT))
    written(reading.path, TEXT.replace("150.5", "151"))
    with pytest.raises(ChartkitError, match="has changed"):
        formats.edited(reading, reading.chart_set)


def test_other_formats_are_not_edited(tmp_path):
    reading = read_back(export(song(4), "osu", tmp_path))
    with pytest.raises(ChartkitError, match="--format chartkit"):
        formats.edited(reading, reading.chart_set)
    with pytest.raises(ChartkitError, match="offset"):
        formats.with_offsets(reading, 0.01)


def test_offsets_of_a_chart_file_change_alone(tmp_path):
    reading = formats.read(written(tmp_path / "a.chart.json", TEXT, "utf-16"))
    expected = TEXT.replace("1.250", "1.240").replace("-0.125", "-0.135")
    assert formats.with_offsets(reading, -0.01) == expected.encode("utf-16")


def test_offsets_of_a_simfile_change_alone(tmp_path):
    text = sample_file(
        tmp_path, "song.ssc", "#BPMS:0=60;", "#BPMS:0=60;#offset: 0.5 // 表\n;"
    ).read_text("utf-8")
    text = text.replace("Tide", "ソング表").replace("\n", "\r\n")
    reading = formats.read(written(tmp_path / "song.ssc", text, "cp932"))
    expected = text.replace("-1.000", "-1.0125").replace(": 0.5 ", ": 0.4875 ")
    assert formats.with_offsets(reading, 0.0125) == expected.encode("cp932")


@pytest.mark.parametrize("tag", ["", "#OFFSET:;\n"])
def test_a_missing_offset_is_added(tmp_path, tag):
    reading = formats.read(sample_file(tmp_path, "song.sm", "#OFFSET:-1.000;\n", tag))
    reading.path.write_bytes(formats.with_offsets(reading, 0.02))
    timing = dataclasses.replace(reading.chart_set.timing, offset_s=0.02)
    assert formats.load(reading.path) == replace(reading.chart_set, timing=timing)
