import pytest

from chartkit import formats
from chartkit.errors import ChartkitError
from chartkit.lint import Settings, validate
from tests.lint.charts import codes_of, one, stream, tone

FAULTY = one([tone("1/2", 3), *stream(2, "1/16")])  # T103, then P101


def found(tmp_path, settings, name="chartkit.toml", encoding="utf-8"):
    (tmp_path / name).write_text(settings, encoding=encoding)
    path = tmp_path / "pack" / "[1] old" / "tide.chart.json"
    formats.save(FAULTY, path, force=True)
    return codes_of(validate(path))


@pytest.mark.parametrize(
    ("settings", "expected"),
    [
        ("", ["T103", "P101"]),
        ('select = ["P"]', ["P101"]),
        ('ignore = ["short-gap"]', ["T103"]),
        ('select = ["t1", "P"]\nignore = ["P101"]', ["T103"]),
        ('[tool.chartkit]\nignore = ["T"]', ["P101"]),
        ('[per-file-ignores]\n"*.chart.json" = ["T"]', ["P101"]),
        ('[per_file_ignores]\n"pack/**/tide.*" = ["T"]', ["P101"]),
        ('[per-file-ignores]\n"pack/[1] old/" = ["ALL"]', []),
        ('[per-file-ignores]\n"other/*" = ["T"]', ["T103", "P101"]),
        ("[limits]\nmin-lead-in-s = 0.5\nmin_gap_ms = 50", []),
        ("[limits.hard]\nmin_gap_ms = 50", ["T103", "P101"]),
        ("[limits]\nmin_gap_ms = 200\n[limits.easy]\nmin_gap_ms = 50", ["T103"]),
        ("[limits.easy]\nmin_gap_ms = 200\n[per-file-limits.pack]\nmin_gap_ms = 50", ["T103"]),
    ],
)
def test_settings(tmp_path, settings, expected):
    assert found(tmp_path, settings) == expected


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_as_windows_saves_them(tmp_path, encoding):
    assert found(tmp_path, 'ignore = ["T"]\n', encoding=encoding) == ["P101"]


def test_the_nearest_file_with_settings_wins(tmp_path):
    assert found(tmp_path, '[tool.chartkit]\nignore = ["T"]', "pyproject.toml") == ["P101"]
    assert found(tmp_path, '[project]\nname = "chartkit-songs"', "pack/pyproject.toml") == ["P101"]
    assert found(tmp_path, 'ignore = ["P"]', "pack/chartkit.toml") == ["T103"]


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ("select = [", "bad settings"),
        ('selct = ["P"]', "selct"),
        ('select = ["Q9"]', "no rule 'Q9'"),
        ("[limits]\nmin_gap = 3", "no limit 'min_gap'"),
        ("[limits.insane]\nmax_chord = 3", "no tier 'insane'"),
        ("[limits]\nmax_chord = nan", "max_chord must be a number from 0"),
        ('[limits]\nmax_chord = "two"', "max_chord must be a number"),
    ],
)
def test_a_slip_names_the_file_and_the_cause(tmp_path, settings, cause):
    with pytest.raises(ChartkitError, match=cause) as caught:
        found(tmp_path, settings)
    assert caught.value.path == tmp_path / "chartkit.toml"


def test_settings_from_python():
    assert codes_of(validate(FAULTY, settings=Settings(select=("T",)))) == ["T103"]
