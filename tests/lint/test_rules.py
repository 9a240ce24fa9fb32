"""Each rule on a chart that has its fault and no other, and on the nearest chart that has none."""

from fractions import Fraction

import pytest
from hypothesis import given
from hypothesis import strategies as st

from chartkit.chart import AudioRef
from chartkit.difficulty import LIMITS, TIERS
from chartkit.lint import check, validate
from chartkit.lint.rules import RULES
from chartkit.timing import Metre, Pause, Tempo, TempoMap
from tests.lint.charts import chart, codes_of, one, simfile, song, stream, tone, window

TEN_SECONDS = AudioRef("tide.ogg", duration_s=10.0)
FOUR = stream(4)
LONG = stream(40)
SIX_EIGHT = TempoMap(0.0, (Tempo(Fraction(0), 60),), (Metre(Fraction(0), 6, 8),))


def at_180(*tones, tier):
    return one(tones, tier, timing=TempoMap.steady(180, 1.0))


# A code, a chart that triggers it, and one that does not.
IN_MEMORY = [
    ("S103", one([tone(2, 0, -1)]), one([tone(2, 0, 1)])),
    ("S105", one([tone(2), tone(2)]), one([tone(2), tone(2, 1)])),
    ("S106", one([tone(2, 0, 2), tone(3)]), one([tone(2, 0, 2), tone(3, 1)])),
    ("S107", one([tone(3), tone(2)]), one([tone(2, 3), tone(2, 0)])),
    (
        "S107",
        one(LONG, x2=[window(8, 9), window(2, 3)]),
        one(LONG, x2=[window(2, 3), window(8, 9)]),
    ),
    ("S108", one(FOUR, timing=TempoMap.steady(0)), one(FOUR, timing=TempoMap.steady(10))),
    ("S108", song(chart(FOUR, timing=TempoMap(0, ()))), song(chart(FOUR, timing=SIX_EIGHT))),
    ("S109", one([tone(2, 4)]), one([tone(2, 3)])),
    ("S109", one([tone(10**400)]), one([tone(20_000)])),
    ("S109", one([tone(30_000)]), one([tone(20_000)])),
    ("S109", one(FOUR, x2=[window(3, 2)]), one(FOUR, x2=[window(2, 3)])),
    ("S110", one([tone(11)], audio=TEN_SECONDS), one([tone(10)], audio=TEN_SECONDS)),
    ("S110", one([tone(8, 0, 3)], audio=TEN_SECONDS), one([tone(8, 0, 2)], audio=TEN_SECONDS)),
    ("T101", one([tone("2.002")]), one([tone("2.001"), tone("10/3"), tone("65/16")])),
    ("T101", one([tone("2.2")]), one([tone("2.2"), tone("2.6", 1)])),
    ("T103", one([tone("15/16")]), one([tone(1)])),
    (
        "P101",
        at_180(tone(0), tone("1/4", 1), tier="easy"),
        at_180(tone(0), tone("1/3", 1), tier="easy"),
    ),
    (
        "P101",
        at_180(tone(0), tone("1/6", 1), tier="medium"),
        at_180(tone(0), tone("1/4", 1), tier="medium"),
    ),
    (
        "P101",
        at_180(tone(0), tone("1/8", 1), tier="hard"),
        at_180(tone(0), tone("1/6", 1), tier="hard"),
    ),
    (
        "P102",
        at_180(tone(0), tone("1/12"), tier="expert"),
        at_180(tone(0), tone("1/8"), tier="expert"),
    ),
    ("P102", one([tone(2, 0, 1), tone(3)]), one([tone(2, 0, "3/4"), tone(3)])),
    ("P103", one(stream(10, "1/8")), one(stream(9, "1/8"))),
    ("P104", one(stream(5, "1/4", [2])), one(stream(4, "1/4", [2]))),
    ("P105", one(stream(3, 0), "medium"), one(stream(3, 0), "hard")),
    ("P106", at_180(tone(0, 0, "3/4"), tier="easy"), at_180(tone(0, 0, 1), tier="easy")),
    ("P106", at_180(tone(0, 0, "1/6"), tier="hard"), at_180(tone(0, 0, "1/4"), tier="hard")),
    (
        "P107",
        one([tone(2, 0, 2), tone(2, 1, 2), tone(3, 2)]),
        one([tone(2, 0, 2), tone(2, 1, 1), tone(3, 2)]),
    ),
    ("P108", one(stream(40, "1/6"), "easy"), one(stream(40, "1/6"), "medium")),
    ("P109", one(stream(80, "1/3", [0, 1, 2, 3, 0])), one(stream(80, "1/3"))),
    ("D101", song(chart(FOUR), chart(FOUR, "hard")), song(chart(FOUR), chart(stream(5), "hard"))),
    (
        "D102",
        song(chart(stream(10)), chart(stream(40, "1/4"), "medium")),
        song(chart(stream(10)), chart(stream(40, "1/4"), "hard")),
    ),
    ("D103", one(FOUR, title=" "), one(FOUR, artist="")),
    ("D104", one([]), one([tone(2)])),
    ("D104", song(), one([tone(2)])),
    ("X101", one(LONG, x2=[window(2, 3, 1)]), one(LONG, x2=[window(2, 4, 1)])),
    ("X101", one(LONG, x2=[window(0, 2)]), one(LONG, x2=[window(0, 3)])),
    (
        "X102",
        one(LONG, x2=[window(2, 8), window(6, 12, 1)]),
        one(LONG, x2=[window(2, 8, 0), window(6, 12, 1), window(8, 12, 0)]),
    ),
    ("X103", one(LONG, x2=[window("1.5", 4)]), one(LONG, x2=[window("1.5", 6)], timing=SIX_EIGHT)),
    ("X103", one(LONG, x2=[window(2, "4.25")]), one(LONG, x2=[window(2, 4)])),
    ("X104", one(LONG, x2=[window(2, 30)]), one(LONG, x2=[window(2, 20, 0), window(2, 20, 1)])),
    ("X105", one(LONG), one(stream(31))),
]

IN_FILES = [
    ("S101", "tide.chart.json", '{"format": "chartkit", ', None),
    ("S102", "tide.sm", simfile("1000 01 0010 0001"), simfile("1000 0100 0010 0001")),
    ("S103", "tide.sm", simfile("1000 0200 0000 0001"), simfile("1000 0200 0300 0001")),
    ("S104", "tide.sm", simfile("1000 0000 0300 0001"), simfile("1000 0200 0300 0001")),
    (
        "D103",
        "tide.sm",
        simfile("1000", header="#TITLE:Tide;\n#BPMS:0=60;\n"),
        simfile("1000"),
    ),
]
AGAINST_AUDIO = {"S111", "S112", "S113", "A101", "A102", "A103", "A104"}  # in test_audio_rules.py


def test_every_rule_has_a_case():
    covered = {case[0] for case in IN_MEMORY + IN_FILES} | AGAINST_AUDIO | {"T102"}
    assert covered == set(RULES)


@pytest.mark.parametrize(("code", "faulty", "sound"), IN_MEMORY, ids=[c[0] for c in IN_MEMORY])
def test_rule(code, faulty, sound):
    assert code in codes_of(check(faulty))
    assert set(codes_of(check(faulty))) - {"P103"} <= {code}  # a spike on easy is also a run
    assert check(sound) == []


@pytest.mark.parametrize(
    ("code", "name", "faulty", "sound"), IN_FILES, ids=[c[0] for c in IN_FILES]
)
def test_rule_in_a_file(tmp_path, code, name, faulty, sound):
    path = tmp_path / name
    path.write_text(faulty, encoding="utf-8")
    assert codes_of(validate(path, audio=False)) == [code]
    if sound:
        path.write_text(sound, encoding="utf-8")
        assert validate(path, audio=False) == []


def test_a_split_chord_is_not_also_a_short_gap():
    fast = TempoMap.steady(300, 1.0)
    assert codes_of(check(one([tone(0), tone("1/16", 1)], "expert", timing=fast))) == ["T102"]
    assert check(one([tone(0), tone("1/8", 1)], "expert", timing=fast)) == []


def test_a_generated_chart_needs_no_artist_in_any_format(tmp_path):
    header = "#TITLE:Tide;\n#CREDIT:chartkit;\n#BPMS:0=60;\n"
    (tmp_path / "tide.sm").write_text(simfile("1000", header=header), encoding="utf-8")
    assert validate(tmp_path / "tide.sm", audio=False) == []


def test_only_structure_rules_are_errors():
    assert all((rule.severity == "error") == code.startswith("S") for code, rule in RULES.items())


def test_a_finding_says_where_and_what_to_do():
    (finding,) = check(one([tone(2), tone(65), tone(65)], x2=[window(2, 3)]))
    assert (finding.difficulty, finding.bar, finding.beat, finding.time_s) == ("easy", 17, 65, 65)
    assert (finding.severity, finding.advice) == ("error", "Remove one of them.")


def test_a_burst_is_one_finding():
    (finding,) = check(one(stream(6, "1/16")))
    assert finding.message == "6 rows are 62 ms apart; easy needs 90 ms"


def test_gaps_are_in_time_not_beats():
    stop = TempoMap(0.0, (Tempo(Fraction(0), 60),), stops=(Pause(Fraction(2), 0.5),))
    assert check(one(stream(2, "1/16"), timing=stop)) == []


@pytest.mark.parametrize(("level", "expected"), [(3, ["P108"]), (12, [])])
def test_a_high_level_makes_the_slot_only_a_name(tmp_path, level, expected):
    path = tmp_path / "stamina.sm"
    measure = "1000 0100 0010 0001 " * 8
    path.write_text(simfile(*[measure] * 3, slot="Beginner", level=level), encoding="utf-8")
    assert [c for c in codes_of(validate(path, audio=False)) if c == "P108"] == expected


def test_no_limit_tightens_with_the_tier():
    for name in LIMITS["easy"]._fields:
        values = [getattr(LIMITS[tier], name) for tier in TIERS]
        assert values == sorted(values, reverse=not name.startswith("max_")), name


BEATS = st.fractions(-8, 64, max_denominator=48) | st.sampled_from([10**7, -(10**400)])
TONES = st.builds(tone, BEATS, st.integers(-1, 4), st.just(0) | BEATS)
WINDOWS = st.builds(window, BEATS, BEATS, st.none() | st.integers(-1, 4))
CHARTS = st.builds(chart, st.lists(TONES), st.sampled_from(TIERS), st.lists(WINDOWS, max_size=4))


@given(st.lists(CHARTS, max_size=3), st.sampled_from([0.0, 1e-3, 120.0, 1e7, float("nan")]))
def test_any_chart_is_judged_and_order_changes_only_the_order_rule(charts, bpm):
    def found(charts):
        findings = check(song(*charts, timing=TempoMap.steady(bpm), audio=TEN_SECONDS))
        return sorted(finding.code for finding in findings if finding.code != "S107")

    unique = [list({(t.beat, t.quadrant): t for t in c.tones}.values()) for c in charts]
    forwards = [chart(tones, c.tier, c.x2) for tones, c in zip(unique, charts, strict=True)]
    assert found(forwards) == found([chart(c.tones[::-1], c.tier, c.x2) for c in forwards])
