import re
from pathlib import Path

import yaml
from click.testing import CliRunner

from chartkit import formats
from chartkit.cli import cli
from chartkit.formats.table import ARCHIVE_SUFFIXES
from chartkit.lint.bounds import GAMES
from chartkit.lint.rules import RULES
from chartkit.lint.settings import LIMIT_NAMES, read_settings

ROOT = Path(__file__).parents[2]


def rule(*arguments):
    return CliRunner().invoke(cli, ["rule", *arguments])


def test_the_rules_page_is_current():
    page = (ROOT / "docs" / "rules.md").read_text(encoding="utf-8")
    assert page == rule("--all").stdout, "run: chartkit rule --all > docs/rules.md"


def test_a_rule_is_explained_by_code_or_name():
    text = rule("p101").stdout
    assert text == rule("short-gap").stdout
    assert RULES["P101"].advice in text
    assert re.search(r"min_gap_ms` *\| 160 *\| 90 ", text)


def test_the_list_has_every_rule():
    assert re.findall(r"^  (\w+)", rule().stdout, re.M) == list(RULES)


def test_an_unknown_rule_exits_2():
    result = rule("Z999")
    assert result.exit_code == 2
    assert "no rule 'Z999'" in result.stderr


def test_every_limit_is_explained_by_a_rule():
    assert {name for rule in RULES.values() for name in rule.limits} == set(LIMIT_NAMES)


def test_games_name_real_formats_and_rules():
    assert {name for game in GAMES for name in game.formats} == set(formats.FORMATS)
    assert {code for game in GAMES for code in game.skips} <= set(RULES)


def test_the_settings_in_the_docs_load(tmp_path):
    page = (ROOT / "docs" / "linting.md").read_text(encoding="utf-8")
    path = tmp_path / "chartkit.toml"
    path.write_text(re.search(r"```toml\n(.*?)```", page, re.S)[1], encoding="utf-8")
    assert read_settings(path).per_file_limits


def test_the_hook_takes_every_kind_of_chart_and_no_other_json():
    (hook,) = yaml.safe_load((ROOT / ".pre-commit-hooks.yaml").read_text(encoding="utf-8"))
    names = ["a.chart.json", "a.engine.json", "a-chart.json", "A.SM", "a.ssc", "a.osu", "a.qua"]
    names += ["notes.chart", "x/notes.mid", *(f"a{s}" for s in ARCHIVE_SUFFIXES if s != ".zip")]
    assert all(re.search(hook["files"], name) for name in names)
    assert not any(re.search(hook["files"], name) for name in ("package.json", "a.zip", "a.ogg"))
