from pathlib import Path

import pytest
from click.testing import CliRunner

from chartkit import formats
from chartkit.cli import cli

TYPED = (
    b'{"format": "chartkit", "version": 1,   "title": "Tide", "artist": "",\r\n'
    b' "timing": {"offset_s": 0.500, "tempos": [{"beat": 0, "bpm": 120}]},\r\n'
    b' "charts": [{"name": "hard", "tier": "hard", "tones": [\r\n'
    b'\t{"quadrant": 1,  "beat": 8},\r\n'
    b'\t{"quadrant": 2,  "beat": 3, "hold_beats": 1}]}]}\r\n'
)
SM = (
    b"#TITLE:Tide;\n#OFFSET:-0.500;\n#BPMS:0=120;\n// mine\n"
    b"#NOTES:dance-single::Hard:5::\n0000\n1000\nM000\n0010\n;\n"
)


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("a.chart.json").write_bytes(TYPED)
    Path("b.sm").write_bytes(SM)


def retime(arguments):
    return CliRunner().invoke(cli, ["retime", *arguments.split()])


@pytest.mark.parametrize(
    ("options", "edits", "told"),
    [
        ("--shift-ms -12", {"0.500": "0.488"}, "every note comes 12 ms earlier"),
        ("--offset 0.75", {"0.500": "0.750"}, "every note comes 250 ms later"),
        ("--bpm 125", {"120": "125"}, "notes move by -160 to -60 ms"),
        ("--bpm 240", {"120": "240"}, "--double would keep them on their sounds"),
        ("--bpm 120", {}, "nothing to change"),
        (
            "--half",
            {"120": "60", ": 8": ": 4", ": 3": ": 1.5", 'beats": 1': 'beats": 0.5'},
            "every note keeps its time",
        ),
        ("--bar-line 1", {"0.500": "1", ": 8": ": 7", ": 3": ": 2"}, "offset 1.000 s"),
    ],
)
def test_only_the_numbers_change_in_a_typed_file(options, edits, told):
    result = retime(f"a.chart.json {options}")
    assert result.exit_code == 0
    assert told in result.output
    expected = TYPED.decode()
    for old, new in edits.items():
        expected = expected.replace(old, new)
    assert Path("a.chart.json").read_bytes() == expected.encode()


def test_out_leaves_the_chart_alone():
    assert retime("a.chart.json --double --out new/c.chart.json").exit_code == 0
    assert formats.load("new/c.chart.json").timing.bpm_at(0) == 240
    assert Path("a.chart.json").read_bytes() == TYPED


def test_the_offset_of_a_simfile_is_edited_in_place():
    assert retime("b.sm --shift-ms 9").exit_code == 0
    assert Path("b.sm").read_bytes() == SM.replace(b"-0.500", b"-0.509")


def test_any_other_change_to_a_simfile_goes_to_a_new_file():
    result = retime("b.sm --double")
    assert "not carried over: 1 mine" in result.stderr
    assert Path("b.sm").read_bytes() == SM
    assert [tone.beat for tone in formats.load("b.chart.json").charts[0].tones] == [2, 6]
    assert "already exists" in retime("b.sm --half").stderr
    assert formats.load("b.chart.json").timing.bpm_at(0) == 240


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("", "Say what to change"),
        ("--half --double", "only one of"),
        ("--offset 1 --shift-ms 2", "only one of"),
        ("--half --from-bar 2", "goes only with"),
        ("--bpm 0", "a.chart.json: cannot be retimed so: a tempo of 0 BPM"),
        ("--bpm 0.002", "6 hours"),
        ("--shift-ms nan", "out of range"),
        ("--scale 1/0", "is not a number"),
        ("--scale 0", "cannot be multiplied"),
        ("--metre 4/5", "4/5 is not a metre"),
        ("--bpm 90 --from-bar 9", "its last note is in bar 3"),
        ("--half --out c.sm", "chartkit export"),
    ],
)
def test_a_bad_call_changes_nothing(options, cause):
    result = retime(f"a.chart.json {options}")
    assert result.exit_code == 2
    assert cause in result.stderr
    assert Path("a.chart.json").read_bytes() == TYPED
