import json
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest
from click.testing import CliRunner

from chartkit import formats
from chartkit.chart import AudioRef, Chart
from chartkit.cli import cli
from tests.formats.samples import SM
from tests.formats.songs import written
from tests.lint.charts import one, simfile, song, stream, tone, window

CLEAN = one(stream(4))
WARNED = one([tone("1/2"), tone(2)])
BROKEN = one([tone(2), tone(5), tone(5)])


@pytest.fixture(autouse=True)
def in_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def saved(chart_set, name="tide.chart.json"):
    formats.save(chart_set, name)
    return name


def validate(*arguments):
    return CliRunner().invoke(cli, ["validate", *arguments], catch_exceptions=False)


def line_of(name, text):
    lines = Path(name).read_text(encoding="utf-8").splitlines()
    return max(number for number, line in enumerate(lines, 1) if text in line)


@pytest.mark.parametrize(
    ("chart_set", "options", "code"),
    [
        (CLEAN, ["--strict"], 0),
        (WARNED, [], 0),
        (WARNED, ["--strict"], 1),
        (WARNED, ["--strict", "--ignore", "T103,P"], 0),
        (BROKEN, [], 1),
        (BROKEN, ["--select", "P", "--select", "X"], 0),
        (CLEAN, ["--select", "nonsense"], 2),
        (one(stream(4), audio=AudioRef("gone.ogg")), [], 1),
        (one(stream(4), audio=AudioRef("gone.ogg")), ["--no-audio"], 0),
    ],
)
def test_exit_code(chart_set, options, code):
    assert validate(saved(chart_set), *options).exit_code == code


def test_an_unparsable_chart_is_an_error_whatever_is_selected():
    Path("bad.chart.json").write_text('{"format": "chartkit",\n"version": }', encoding="utf-8")
    result = validate("bad.chart.json", "--select", "P")
    assert result.exit_code == 1
    assert result.stdout.startswith("bad.chart.json:2: error S101")


@pytest.mark.parametrize("name", ["gone.sm", "notes.txt", "seven.sm", "empty"])
def test_an_unusable_input_exits_2(name):
    Path("notes.txt").write_text("hello", encoding="utf-8")
    Path("seven.sm").write_text(simfile("1000000").replace("dance-", "kb7-"), encoding="utf-8")
    Path("empty").mkdir()
    result = validate(name)
    assert (result.exit_code, result.stdout) == (2, "")
    assert name in result.stderr


def test_text():
    name = saved(BROKEN)
    result = validate(name)
    assert result.stdout.splitlines() == [
        f"{name}:{line_of(name, 'quadrant')}: error S105 [*] easy, bar 2, 0:05.00: "
        "two notes are on one beat in quadrant 0",
        "    S105 duplicate-note: Remove one of them.",
    ]
    assert result.stderr.startswith("Checked 1 file: 1 error, no warnings.")


def test_repeats_are_folded_for_people_only():
    name = saved(one([tone(2 + n, n % 4, "1/8") for n in range(10)]))
    lines = validate(name).stdout.splitlines()
    assert len(lines) == 4
    assert lines[2].endswith("(and 7 more)")
    assert len(validate(name, "--no-fold").stdout.splitlines()) == 11
    assert len(json.loads(validate(name, "--output-format", "json").stdout)) == 10


def test_json():
    name = saved(BROKEN)
    (finding,) = json.loads(validate(name, "--output-format", "json").stdout)
    assert finding | {"message": "", "advice": ""} == {
        "code": "S105", "name": "duplicate-note", "severity": "error", "message": "", "advice": "",
        "path": name, "line": line_of(name, "quadrant"), "difficulty": "easy", "bar": 2,
        "beat": 5.0, "time_s": 5.0, "fixable": True,
    }  # fmt: skip
    assert json.loads(validate(saved(CLEAN, "a.chart.json"), "--output-format=json").stdout) == []


def test_sarif():
    name = saved(BROKEN, "my song.chart.json")
    document = json.loads(validate(str(Path(name).absolute()), "--output-format", "sarif").stdout)
    (run,) = document["runs"]
    (result,) = run["results"]
    assert document["version"] == "2.1.0"
    assert run["tool"]["driver"]["rules"][result["ruleIndex"]]["id"] == result["ruleId"] == "S105"
    assert result["locations"][0]["physicalLocation"] == {
        "artifactLocation": {"uri": "my%20song.chart.json"},
        "region": {"startLine": line_of(name, "quadrant")},
    }


def test_names_stay_text():
    name = saved(song(Chart("50%\n::stop-commands::\x1b[2J", "easy")), "a,b.chart.json")
    (line,) = validate(name, "--output-format", "github").stdout.splitlines()
    assert line.startswith("::warning file=a%2Cb.chart.json,line=")
    assert "::50%25%0A::stop-commands::\\x1b[2J: it has no notes" in line
    assert "50%\\n::stop-commands::\\x1b[2J: it has no notes" in validate(name).stdout


def test_fix_makes_safe_repairs_and_keeps_the_rest_of_the_text():
    tones = [tone(3, 1), tone(2), tone(4, 2), tone(4, 2), tone(6, 3), tone(6, 3, 1)]
    path = Path(saved(one(tones, x2=[window(2, 2), window(8, 9)])))
    path.write_bytes(path.read_bytes().replace(b"\n", b"\r\n").replace(b'"title":', b'"title" :'))
    before = path.read_bytes().splitlines(keepends=True)

    result = validate(str(path), "--fix", "--output-format", "json")

    assert "Fixed 3." in result.stderr
    assert [finding["code"] for finding in json.loads(result.stdout)] == ["S105", "X101"]
    (chart,) = formats.read(path).chart_set.charts
    assert chart.tones == (tone(2), tone(3, 1), tone(4, 2), tone(6, 3), tone(6, 3, 1))
    assert chart.x2 == (window(8, 9),)
    assert set(path.read_bytes().splitlines(keepends=True)) <= set(before)


def test_fix_leaves_other_games_files_alone():
    text = simfile("1000 0200 0000 0001")
    Path("tide.sm").write_text(text, encoding="utf-8")
    assert validate("tide.sm", "--fix", "--no-audio").exit_code == 1
    assert Path("tide.sm").read_text(encoding="utf-8") == text


def test_a_folder_is_linted_whole_with_each_files_own_settings():
    saved(WARNED, "pack/a/tide.chart.json")
    saved(WARNED, "pack/b/tide.chart.json")
    saved(BROKEN, "pack/drafts/tide.chart.json")
    Path("pack/a/tide.sm").write_text(simfile("1000 0300"), encoding="utf-8")
    Path("pack/7.sm").write_text(simfile("1000000").replace("dance-", "kb7-"), encoding="utf-8")
    Path("chartkit.toml").write_text('exclude = ["drafts"]\nno-audio = true', encoding="utf-8")
    Path("pack/b/chartkit.toml").write_text('ignore = ["T"]', encoding="utf-8")

    result = validate("pack", "--output-format", "json", "--jobs", "1")

    found = [(finding["path"], finding["code"]) for finding in json.loads(result.stdout)]
    assert found == [("pack/a/tide.chart.json", "T103"), ("pack/a/tide.sm", "S104")]
    assert result.exit_code == 1
    assert "7.sm: passed over" in result.stderr


def test_no_audio_imports_nothing_heavy():
    script = (
        "import sys; from chartkit.cli import cli;"
        f"cli(['validate', '--no-audio', {saved(WARNED)!r}], standalone_mode=False);"
        "sys.exit(' '.join({'numpy', 'av', 'rich'} & set(sys.modules)) or 0)"
    )
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr


def test_a_fault_that_costs_the_only_chart_fails_a_folder():
    written(Path("pack/a/a.sm"), SM.replace("     Bo:\n", ""))
    result = validate("pack", "--no-audio")
    assert result.exit_code == 1
    assert "a.sm:7: error S101 #NOTES has 5 of its 6 fields" in result.stdout


def test_a_zipped_pack_is_not_called_broken():
    with zipfile.ZipFile("pack.zip", "w") as archive:
        archive.writestr("a/a.sm", SM)
        archive.writestr("b/b.sm", SM)
    result = validate("pack.zip")
    assert (result.exit_code, result.stdout) == (2, "")
    assert "holds 2 songs ('a.sm', 'b.sm'): unpack it first" in result.stderr
