import json
from pathlib import Path

import pytest
from click.testing import CliRunner

from chartkit.cli import cli

SM = (
    "#TITLE:Ti\x1b[31mde;\n#OFFSET:0;\n#BPMS:0=60;\n"
    "#NOTES:dance-single::Hard:15::\n1001\n2000\n3000\n0010\n,\n0000\n0100\n0000\n0000\n;\n"
)


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("a.sm").write_text(SM, encoding="utf-8")
    Path("broken.chart.json").write_text("{", encoding="utf-8")


def stats(*arguments):
    return CliRunner().invoke(cli, ["stats", *arguments])


def test_table():
    result = stats("a.sm")
    heading, _, line = result.stdout.splitlines()
    assert heading.startswith("a.sm: Ti")
    assert "\x1b" not in heading
    assert line.split()[2:] == ["5", "0:05", "1.0", "1.0", "25%", "20%", "40/20/20/20", "0%"]


def test_json_gives_the_worked_out_level_and_the_stated_one():
    (entry,) = json.loads(stats("a.sm", "--json").stdout)
    assert (entry["tier"], entry["notes"], entry["stated_level"]) == ("hard", 5, 15)
    assert entry["level"] <= 3


def test_a_bad_file_is_named_and_spoils_no_other():
    assert stats("broken.chart.json").exit_code == 2
    result = stats("broken.chart.json", "a.sm", "--json", "--jobs", "1")
    assert result.exit_code == 1
    assert "broken.chart.json" in result.stderr
    assert [entry["path"] for entry in json.loads(result.stdout)] == ["a.sm"]
