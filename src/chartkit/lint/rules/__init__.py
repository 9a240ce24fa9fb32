"""Every rule, in order of its family and its code. A code never changes its meaning."""

from collections.abc import Iterable

from chartkit.errors import ChartkitError
from chartkit.lint.rule import Rule
from chartkit.lint.rules import difficulties, playability, sound, structure, timing, x2

FAMILIES = tuple(
    module.FAMILY for module in (structure, timing, playability, difficulties, x2, sound)
)
RULES: dict[str, Rule] = {rule.code: rule for family in FAMILIES for rule in family.rules}


def codes(selectors: Iterable[str]) -> frozenset[str]:
    """The rules meant by codes, starts of codes, names or ALL, several to a string with commas."""
    chosen: set[str] = set()
    for selector in (word for text in selectors for word in text.replace(",", " ").split()):
        matches = {
            code
            for code, rule in RULES.items()
            if code.startswith(selector.upper()) or selector.lower() in (rule.name, "all")
        }
        if not matches:
            raise ChartkitError(f"there is no rule {selector!r}; `chartkit rule` lists them")
        chosen |= matches
    return frozenset(chosen)
