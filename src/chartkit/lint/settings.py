"""Which rules run on which file, and with what limits."""

import os
from collections.abc import Iterable
from fnmatch import fnmatchcase
from functools import cached_property
from pathlib import Path
from typing import Any

import msgspec
from msgspec import Struct

from chartkit.difficulty import TIERS, Limits, Tier
from chartkit.errors import ChartkitError
from chartkit.formats.text import Text
from chartkit.lint.bounds import Common
from chartkit.lint.rules import codes

LIMIT_NAMES = (*Limits._fields, *Common._fields)
_MAX_LIMIT = 1e6
_MAX_FILE_BYTES = 1 << 20

# A limit for every tier, or a tier's name with limits for that tier.
LimitTable = dict[str, Any]


class Settings(Struct, frozen=True, dict=True, rename="kebab", forbid_unknown_fields=True):
    """The keys of `chartkit.toml`. Patterns count from `folder`."""

    select: tuple[str, ...] = ("ALL",)
    ignore: tuple[str, ...] = ()
    strict: bool = False
    no_audio: bool = False
    exclude: tuple[str, ...] = ()
    per_file_ignores: dict[str, tuple[str, ...]] = {}
    limits: LimitTable = {}
    per_file_limits: dict[str, LimitTable] = {}
    folder: str = "."

    def __post_init__(self) -> None:
        for selectors in (self.select, self.ignore, *self.per_file_ignores.values()):
            codes(selectors)
        for table in (self.limits, *self.per_file_limits.values()):
            _check_limits(table)

    def codes_for(self, path: Path) -> frozenset[str]:
        ignored = (
            selector
            for pattern, selectors in self.per_file_ignores.items()
            if self._matches(path, pattern)
            for selector in selectors
        )
        return self._codes - codes(ignored)

    def limits_for(self, path: Path, tier: Tier) -> dict[str, float]:
        """The user's limits: a file's own win, and within one table a tier's own."""
        own = [table for glob, table in self.per_file_limits.items() if self._matches(path, glob)]
        chosen: dict[str, float] = {}
        for table in (self.limits, *own):
            for entries in (table, table.get(tier, {})):
                if isinstance(entries, dict):
                    chosen |= {_field(k): v for k, v in entries.items() if not isinstance(v, dict)}
        return chosen

    def excludes(self, path: Path) -> bool:
        return any(self._matches(path, pattern) for pattern in self.exclude)

    def overridden(
        self, *, select: tuple[str, ...], ignore: tuple[str, ...], strict: bool, no_audio: bool
    ) -> "Settings":
        """With the command line's options. `select` there replaces both of the file's lists."""
        return msgspec.structs.replace(
            self,
            select=select or self.select,
            ignore=ignore if select else self.ignore + ignore,
            strict=strict or self.strict,
            no_audio=no_audio or self.no_audio,
        )

    @cached_property
    def _codes(self) -> frozenset[str]:
        return codes(self.select) - codes(self.ignore)

    def _matches(self, path: Path, pattern: str) -> bool:
        """Whether a pattern names the file or a folder above it; with no slash, at any depth."""
        pattern = pattern.replace("\\", "/").removeprefix("./").rstrip("/")
        parts = Path(os.path.abspath(path)).parts  # noqa: PTH100 (links are to keep their names)
        root = Path(os.path.abspath(self.folder)).parts  # noqa: PTH100
        parts = parts[len(root) :] if parts[: len(root)] == root else parts[-1:]
        names: Iterable[str] = parts
        if "/" in pattern:
            names = ("/".join(parts[: depth + 1]) for depth in range(len(parts)))
        # Song folders are full of brackets, so a pattern also matches its own text.
        globs = {pattern, pattern.replace("**/", "")}
        return any(name == glob or fnmatchcase(name, glob) for name in names for glob in globs)


class SettingsFinder:
    """Finds the nearest settings at or above a chart, else those of the working folder."""

    def __init__(self) -> None:
        self._of_folder: dict[Path, Settings | None] = {}

    def __call__(self, chart: Path) -> Settings:
        start = Path(os.path.abspath(chart))  # noqa: PTH100
        folder = start if os.path.isdir(start) else start.parent  # noqa: PTH112
        return self._nearest(folder) or self._nearest(Path.cwd()) or DEFAULTS

    def _nearest(self, folder: Path) -> Settings | None:
        if folder not in self._of_folder:
            files = (folder / name for name in ("chartkit.toml", "pyproject.toml"))
            here = (read_settings(file) for file in files if os.path.isfile(file))  # noqa: PTH113
            found = next(filter(None, here), None)
            above = None if found or folder.parent == folder else self._nearest(folder.parent)
            self._of_folder[folder] = found or above
        return self._of_folder[folder]


def read_settings(path: Path) -> Settings | None:
    """The settings in a TOML file; None for a `pyproject.toml` with no `[tool.chartkit]`."""
    with path.open("rb") as stream:
        data = stream.read(_MAX_FILE_BYTES + 1)
    shared = path.name == "pyproject.toml"
    if shared and b"chartkit" not in data:
        return None
    if len(data) > _MAX_FILE_BYTES:
        raise ChartkitError("settings may not be over 1 MB", path)
    import tomllib

    try:
        document: dict[str, Any] = tomllib.loads(Text.decode(data, path).string)
        tools = document.get("tool")
        table = tools.get("chartkit") if isinstance(tools, dict) else None
        if table is None and shared:
            return None
        settings = msgspec.convert(_kebab(document if table is None else table), Settings)
    except (tomllib.TOMLDecodeError, msgspec.ValidationError, RecursionError) as error:
        raise ChartkitError(f"bad settings: {error}", path) from error
    except ChartkitError as error:
        raise ChartkitError(f"bad settings: {error.cause}", path) from error
    return msgspec.structs.replace(settings, folder=str(path.absolute().parent / settings.folder))


def _kebab(table: Any) -> Any:
    if not isinstance(table, dict):
        return table
    return {key.replace("_", "-"): value for key, value in table.items()}


def _field(key: str) -> str:
    return key.replace("-", "_")


def _check_limits(table: LimitTable) -> None:
    for key, value in table.items():
        if isinstance(value, dict) and key not in TIERS:
            raise ChartkitError(f"there is no tier {key!r}; they are {', '.join(TIERS)}")
        for name, number in value.items() if isinstance(value, dict) else [(key, value)]:
            if _field(name) not in LIMIT_NAMES:
                raise ChartkitError(
                    f"there is no limit {name!r}; they are {', '.join(LIMIT_NAMES)}"
                )
            if type(number) not in (int, float) or not 0 <= number <= _MAX_LIMIT:
                raise ChartkitError(f"{name} must be a number from 0 to {_MAX_LIMIT:,.0f}")


DEFAULTS = Settings()
