"""What the linter reports."""

from pathlib import Path
from typing import Literal

from msgspec import Struct

Severity = Literal["error", "warning"]


class Finding(Struct, frozen=True, gc=False):
    """One fault. An error breaks a game; a warning is for the author to judge."""

    code: str
    name: str
    severity: Severity
    message: str
    advice: str  # what to do
    path: Path
    line: int | None = None
    difficulty: str | None = None
    bar: int | None = None
    beat: float | None = None
    time_s: float | None = None
    fixable: bool = False  # by `validate --fix`
