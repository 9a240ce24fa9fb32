"""The rules' own text, as `chartkit rule` prints it and as docs/rules.md holds it."""

import textwrap

from chartkit.difficulty import LIMITS, TIERS, Limits
from chartkit.lint.bounds import GAMES, Common, bounds
from chartkit.lint.rule import Rule
from chartkit.lint.rules import FAMILIES

_WIDTH = 100


def listing() -> str:
    """A line for each rule."""
    return "\n\n".join(
        "\n".join(
            [f"{family.title} ({family.severity}s)"]
            + [f"  {rule.code}  {rule.name:<18}  {rule.summary}" for rule in family.rules]
        )
        for family in FAMILIES
    )


def explanation(rule: Rule) -> str:
    """One rule, in Markdown that also reads well on a terminal."""
    traits = [rule.severity.capitalize()]
    if rule.needs_audio:
        traits.append("left out by `--no-audio`")
    if rule.repair:
        traits.append("`--fix` repairs it in chartkit's own files")
    if games := [game.title for game in GAMES if rule.code in game.skips]:
        traits.append(f"not applied to {' or '.join(games)} charts")
    paragraphs = [rule.summary, rule.reason, f"What to do: {rule.advice}", f"{'; '.join(traits)}."]
    blocks = [f"### {rule.code} {rule.name}", *map(_wrapped, paragraphs)]
    return "\n\n".join([*blocks, _limits_table(rule)] if rule.limits else blocks)


def page() -> str:
    blocks = [
        "# Rules",
        "<!-- Made by `chartkit rule --all > docs/rules.md`; edit src/chartkit/lint/rules. -->",
        _wrapped(
            "These are the rules of [`chartkit validate`](linting.md). `chartkit rule CODE` prints "
            "one. A *row* is the notes that start together, and a *lane* is a quadrant. A value "
            "equal to its limit passes, and [settings](linting.md#settings) can change each limit."
        ),
    ]
    for family in FAMILIES:
        rows = [
            [f"[{rule.code}](#{rule.code.lower()}-{rule.name})", rule.name, rule.summary]
            for rule in family.rules
        ]
        blocks += [f"## {family.title}", _table([["Code", "Name", "Finds"], *rows], align=False)]
        blocks += map(explanation, family.rules)
    return "\n\n".join(blocks)


def _limits_table(rule: Rule) -> str:
    """A row for each limit, and another for each game in which it differs."""
    rows = [["Limit", *TIERS]]
    for name in rule.limits:
        usual = [_value(name, LIMITS[tier], Common()) for tier in TIERS]
        rows.append([f"`{name}`", *usual])
        for game in GAMES:
            eased = [_value(name, *bounds(game, tier, {})) for tier in TIERS]
            if eased != usual and rule.code not in game.skips:
                rows.append([f"in {game.title}", *eased])
    return _table(rows, align=True)


def _value(name: str, limits: Limits, common: Common) -> str:
    return f"{(limits._asdict() | common._asdict())[name]:.3g}"


def _table(rows: list[list[str]], *, align: bool) -> str:
    widths = [max(map(len, column)) if align else 3 for column in zip(*rows, strict=True)]
    rows = [rows[0], ["-" * width for width in widths], *rows[1:]]
    return "\n".join(f"| {' | '.join(map(str.ljust, row, widths))} |" for row in rows)


def _wrapped(text: str) -> str:
    return textwrap.fill(text, _WIDTH, break_on_hyphens=False)
