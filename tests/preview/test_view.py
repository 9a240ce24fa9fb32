import pytest

from chartkit.chart import Chart, ChartSet
from chartkit.errors import ChartkitError
from chartkit.preview.view import charts_named, middle_chart, part_between
from chartkit.timing import TempoMap
from tests.preview.charts import tone

TIMING = TempoMap.steady(120, 1.0)
SONG = ChartSet(
    TIMING,
    (
        Chart("Novice", "easy", (tone(0),)),
        Chart("Blank", "medium"),
        Chart("Expert", "hard", (tone(0),)),
        Chart("Insane", "expert", (tone(0),)),
    ),
)


@pytest.mark.parametrize(
    ("text", "time_s"),
    [("65", 65), ("1:05.5", 65.5), (" 12.5 S", 12.5), ("1:00:02", 3602), ("Bar 3", 5), ("b0", -1)],
)
def test_places(text, time_s):
    assert part_between(text, None, TIMING).start_s == pytest.approx(time_s, abs=1e-5)


@pytest.mark.parametrize(("start", "end"), [("soon", None), ("nan", None), ("9", "3"), (None, "0")])
def test_bad_places(start, end):
    with pytest.raises(ChartkitError, match=r"not a place|nothing from"):
        part_between(start, end, TIMING)


def test_a_name_comes_before_a_tier():
    assert [chart.name for chart in charts_named(SONG, ["EXPERT", "easy"])] == ["Novice", "Expert"]
    assert charts_named(SONG, ["all", "easy"]) == list(SONG.charts)
    with pytest.raises(ChartkitError, match="no difficulty 'x', only 'Novice', 'Blank'"):
        charts_named(SONG, ["x"])


def test_the_default_is_the_chart_with_notes_nearest_to_medium():
    assert middle_chart(SONG).name == "Expert"
