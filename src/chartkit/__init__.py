"""Turn a song into rhythm-game charts. docs/api.md shows these names in use."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from chartkit.analysis.song import Analysis as Analysis
    from chartkit.chart import Chart as Chart
    from chartkit.chart import ChartSet as ChartSet
    from chartkit.chart import Tone as Tone
    from chartkit.chart import X2Window as X2Window
    from chartkit.compose.settings import Settings as Settings
    from chartkit.errors import ChartkitError as ChartkitError
    from chartkit.exports import ExportOptions as ExportOptions
    from chartkit.exports import export as export
    from chartkit.formats import load as load
    from chartkit.formats import save as save
    from chartkit.hints import Hints as Hints
    from chartkit.lint import Finding as Finding
    from chartkit.lint import validate as validate
    from chartkit.pipeline import analyze as analyze
    from chartkit.pipeline import generate as generate
    from chartkit.timing import TempoMap as TempoMap
else:
    # Loaded on first use, so that a command pays only for what it needs.
    _MODULES = {
        "Analysis": "analysis.song",
        "Chart": "chart",
        "ChartSet": "chart",
        "ChartkitError": "errors",
        "ExportOptions": "exports",
        "Finding": "lint",
        "Hints": "hints",
        "Settings": "compose.settings",
        "TempoMap": "timing",
        "Tone": "chart",
        "X2Window": "chart",
        "analyze": "pipeline",
        "export": "exports",
        "generate": "pipeline",
        "load": "formats",
        "save": "formats",
        "validate": "lint",
    }
    __all__ = list(_MODULES)

    def __getattr__(name: str) -> object:
        if name not in _MODULES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)

    def __dir__() -> list[str]:
        return [*globals(), *_MODULES]
