"""The linter: `validate` returns the findings of the rules in `chartkit.lint.rules`."""

from chartkit.lint.finding import Finding
from chartkit.lint.linter import check, validate
from chartkit.lint.settings import Settings

__all__ = ["Finding", "Settings", "check", "validate"]
