"""The song as a picture: spectrogram and waveform under the grid, the lanes, and density."""

import colorsys
import io
import math
import warnings
from collections.abc import Sequence
from functools import cache
from typing import Any

import numpy as np
from matplotlib import font_manager, style
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection, PolyCollection
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, MaxNLocator
from numpy.typing import NDArray

from chartkit.analysis.spectra import (
    FILTERBANKS,
    MEL_BANDS,
    MEL_FFT,
    MEL_FPS,
    RATE_HZ,
    compute_spectra,
)
from chartkit.chart import QUADRANTS, Chart, ChartSet
from chartkit.colour import tone_hue
from chartkit.difficulty import PEAK_WINDOW_S
from chartkit.errors import ChartkitError, printable
from chartkit.preview import view
from chartkit.preview.view import WHOLE, Part
from chartkit.timing import TempoMap, clock

Samples = NDArray[np.float32]

MAX_CHARTS = 40
_DPI = 100
_SPECTROGRAM_RANGE_DB = 55
_INCHES_PER_S, _MIN_INCHES, _MAX_INCHES = 0.18, 16, 32
_LEFT_INCHES, _RIGHT_INCHES, _TOP_INCHES, _BOTTOM_INCHES = 1.75, 0.3, 0.85, 0.45
_PAPER, _PANEL, _INK, _MUTED, _GOLD = "#101218", "#191c26", "#e8eaf0", "#8b92a5", "#ffc94d"
_X2_BOX: dict[str, Any] = {"facecolor": _GOLD + "30", "edgecolor": _GOLD + "b0", "linewidth": 0.7}
_SECTION_COLOURS = ("#35507a", "#6b3f6e", "#2f6660", "#7a5533", "#4b4a85", "#78394a", "#55692f")
_TIER_COLOURS = {
    "beginner": "#62c9f0",
    "easy": "#6fdc8c",
    "medium": "#f1d45c",
    "hard": "#ff8a5c",
    "expert": "#d98cff",
}
# matplotlib's own font has no Chinese, Japanese or Korean; these are the systems' usual ones.
_FONTS = ("DejaVu Sans", "Noto Sans CJK JP", "Yu Gothic", "Malgun Gothic", "Hiragino Sans")
_STYLE = {
    "figure.facecolor": _PAPER,
    "axes.facecolor": _PANEL,
    "axes.linewidth": 0,
    "text.color": _INK,
    "text.parse_math": False,  # a title's dollar signs stay text
    "font.size": 9,
    "xtick.color": _MUTED,
    "ytick.color": _MUTED,
    "ytick.labelsize": 7.5,
    "ytick.major.size": 0,
    "svg.fonttype": "none",
    "svg.hashsalt": "chartkit",  # the same chart gives the same bytes
}


def picture(
    chart_set: ChartSet,
    charts: Sequence[Chart],
    samples: Samples | None = None,
    part: Part = WHOLE,
    *,
    format: str = "png",
) -> bytes:
    """A "png" or "svg" file. `samples` is the song as `audio.decode` gives it, if there is one."""
    if len(charts) > MAX_CHARTS:
        raise ChartkitError(f"a picture holds {MAX_CHARTS} difficulties at most, not {len(charts)}")
    installed = font_manager.get_font_names()
    fonts = {"font.family": [*(name for name in _FONTS if name in installed), "sans-serif"]}
    buffer = io.BytesIO()
    with style.context(["default", _STYLE, fonts]), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
        _figure(chart_set, charts, samples, part).savefig(
            buffer, format=format, metadata={"Date": None} if format == "svg" else None
        )
    return buffer.getvalue()


def _figure(
    chart_set: ChartSet, charts: Sequence[Chart], samples: Samples | None, part: Part
) -> Figure:
    span = view.song_span(chart_set, None if samples is None else len(samples) / RATE_HZ)
    part = view.within(part, span)
    timing = chart_set.timing_of(charts[0])
    sound_heights = [] if samples is None else [1.9, 0.85]
    width = min(max((part.end_s - part.start_s) * _INCHES_PER_S, _MIN_INCHES), _MAX_INCHES)
    figure, (ruler, *panels, density) = _panels(
        width, [0.62, *sound_heights, *[0.86] * len(charts), 1.15], part
    )
    pixels = round((width - _LEFT_INCHES - _RIGHT_INCHES) * _DPI)

    top = figure.dpi_scale_trans
    height = figure.get_figheight()
    figure.text(0.3, height - 0.4, view.song_heading(chart_set)[:120], size=17, transform=top)
    facts = view.song_facts(chart_set, timing, span)
    figure.text(0.3, height - 0.68, facts, size=10.5, color=_MUTED, transform=top)

    if any(chart.x2 for chart in charts):
        corner = (width - _RIGHT_INCHES - 0.06, height - 0.66)
        figure.text(*corner, "X2: double score", ha="right", bbox=_X2_BOX, transform=top)

    _draw_ruler(ruler, chart_set, timing, part, pixels)
    if samples is not None:
        spectrogram, waveform, *panels = panels
        first = max(round(part.start_s * RATE_HZ), 0)
        heard = samples[first : max(round(part.end_s * RATE_HZ), 0)]
        if len(heard):
            _draw_spectrogram(spectrogram, heard, first / RATE_HZ, pixels)
            _draw_waveform(waveform, heard, first / RATE_HZ, pixels)
        _name(spectrogram, "spectrum", "Hz")
        _name(waveform, "waveform")
        for axes in (spectrogram, waveform):
            _draw_grid(axes, timing, part, pixels, over=True)
    for axes, chart in zip(panels, charts, strict=True):
        _draw_grid(axes, chart_set.timing_of(chart), part, pixels, over=False)
        _draw_x2(axes, chart_set.timing_of(chart), chart, part)
        _draw_tones(axes, chart_set, chart, part, pixels)
    _draw_density(density, chart_set, charts, part, pixels)
    return figure


def _panels(width: float, heights: list[float], part: Part) -> tuple[Figure, list[Axes]]:
    """Stacked panels on one time axis. Sizes are in inches."""
    gap = 0.09
    height = _TOP_INCHES + sum(heights) + gap * (len(heights) - 1) + _BOTTOM_INCHES
    figure = Figure((width, height), _DPI)
    panels, bottom = [], height - _TOP_INCHES + gap
    inner = 1 - (_LEFT_INCHES + _RIGHT_INCHES) / width
    for panel_height in heights:
        bottom -= panel_height + gap
        box = (_LEFT_INCHES / width, bottom / height, inner, panel_height / height)
        panels.append(figure.add_axes(box, xlim=part, xticks=[], yticks=[]))
    return figure, panels


def _name(axes: Axes, name: str, detail: str = "", colour: str = _INK) -> None:
    left = -72 * (_LEFT_INCHES - 0.3)
    name = name if len(name) <= 14 else name[:13] + "…"
    for text, rise, size, ink in (
        (name, 1 if detail else -3, 10, colour),
        (detail, -11, 7, _MUTED),
    ):
        axes.annotate(
            text, (0, 0.5), (left, rise), "axes fraction", "offset points", size=size, color=ink
        )


def _bars(timing: TempoMap, part: Part, most: int) -> range:
    """The numbers of every bar in `part`, or of every 2nd, 4th, ... so as not to exceed `most`."""
    first, last = (timing.bar_at(timing.beat_at(time_s)) for time_s in part)
    step = 1 << max(math.ceil(math.log2((last - first + 1) / most)), 0)
    return range(first - (first - 1) % step, last + 1, step)


def _draw_ruler(axes: Axes, chart_set: ChartSet, timing: TempoMap, part: Part, pixels: int) -> None:
    """Sections, then changes of tempo and metre, then bar numbers."""
    axes.set(ylim=(0, 1), facecolor=_PAPER)
    _name(axes, "sections" if chart_set.sections else "bars", "bars" if chart_set.sections else "")
    starts_s = chart_set.timing.seconds_of(section.beat for section in chart_set.sections)
    labels = [printable(section.label)[:24] for section in chart_set.sections]
    order = {label: at for at, label in enumerate(dict.fromkeys(labels))}
    ends_s = [*starts_s[1:], part.end_s][: len(starts_s)]
    colours = [_SECTION_COLOURS[order[label] % len(_SECTION_COLOURS)] for label in labels]
    boxes = [_box(start_s, end_s, 0.62, 1) for start_s, end_s in zip(starts_s, ends_s, strict=True)]
    axes.add_collection(PolyCollection(boxes, facecolors=colours, edgecolors=_PAPER), autolim=False)
    sections = [
        (max(start_s, part.start_s), f" {label}")
        for start_s, end_s, label in zip(starts_s, ends_s, labels, strict=True)
        if end_s > part.start_s
    ]
    changes = [(timing.seconds(beat), label) for beat, label in view.timing_changes(timing)]
    bars = [
        (timing.seconds(timing.bar_start(n)), str(n)) for n in _bars(timing, part, pixels // 36)
    ]
    glyph_s = 7.5 * (part.end_s - part.start_s) / pixels
    for row, y, colour in ((sections, 0.79, _INK), (changes, 0.42, _GOLD), (bars, 0.08, _MUTED)):
        free_s = part.start_s
        for time_s, label in sorted(row):
            if free_s <= time_s < part.end_s:
                axes.text(time_s, y, label, color=colour, size=8.5, va="center")
                free_s = time_s + glyph_s * (len(label) + 1)


def _draw_grid(axes: Axes, timing: TempoMap, part: Part, pixels: int, *, over: bool) -> None:
    bars = _bars(timing, part, pixels // 14)
    grids = [(timing.seconds_of(map(timing.bar_start, bars)), 0.42 if over else 0.24)]
    if len(bars) * max(metre.numerator for metre in timing.metres) < pixels / 8 and bars.step == 1:
        grids.append((timing.seconds_of(timing.pulses(*part)), 0.13 if over else 0.07))
    for times_s, alpha in grids:
        lines = LineCollection(
            [((time_s, 0), (time_s, 1)) for time_s in times_s],
            colors="white",
            alpha=alpha,
            linewidths=0.7,
            zorder=3 if over else 1,
            transform=axes.get_xaxis_transform(),
        )
        axes.add_collection(lines, autolim=False)


def _draw_spectrogram(axes: Axes, samples: Samples, start_s: float, pixels: int) -> None:
    mel = compute_spectra(np.pad(samples, (0, max(MEL_FFT - len(samples), 0)))).mel
    step = max(len(mel) // (2 * pixels), 1)
    magnitudes = np.expm1(np.maximum.reduceat(mel, range(0, len(mel), step)))
    with np.load(FILTERBANKS) as banks:
        centres_hz = np.fft.rfftfreq(MEL_FFT, 1 / RATE_HZ) @ banks["mel"] / banks["mel"].sum(axis=0)
    # Tilted by 3 dB an octave, so that the bass does not outshine all.
    levels_db = 10 * np.log10(magnitudes**2 * centres_hz + 1e-12)
    left_s = start_s - 0.5 / MEL_FPS
    axes.imshow(
        levels_db.T,
        cmap="magma",
        vmin=max(levels_db.max(), 0) - _SPECTROGRAM_RANGE_DB,
        vmax=max(levels_db.max(), 0),
        origin="lower",
        aspect="auto",
        interpolation="hanning",
        extent=(left_s, left_s + len(levels_db) * step / MEL_FPS, 0, MEL_BANDS),
    )
    ticks = {250: "250", 1000: "1k", 2000: "2k", 4000: "4k", 8000: "8k"}
    axes.set_yticks(np.interp(list(ticks), centres_hz, np.arange(MEL_BANDS) + 0.5), ticks.values())


def _draw_waveform(axes: Axes, samples: Samples, start_s: float, pixels: int) -> None:
    hop = max(len(samples) // pixels, 1)
    blocks = samples[: len(samples) // hop * hop].reshape(-1, hop)
    times_s = start_s + (np.arange(len(blocks)) + 0.5) * hop / RATE_HZ
    low, high = blocks.min(axis=1), blocks.max(axis=1)
    rms = np.sqrt(np.einsum("ij,ij->i", blocks, blocks) / hop)
    axes.fill_between(times_s, low, high, color="#4671a8", linewidth=0)
    axes.fill_between(times_s, -rms, rms, color="#8fb8ec", linewidth=0)
    peak = max(float(high.max()), -float(low.min()), 1e-6) * 1.05
    axes.set_ylim(-peak, peak)


def _box(left: float, right: float, bottom: float, top: float) -> list[tuple[float, float]]:
    return [(left, bottom), (right, bottom), (right, top), (left, top)]


def _draw_x2(axes: Axes, timing: TempoMap, chart: Chart, part: Part) -> None:
    boxes = []
    for window in chart.x2:
        start_s, end_s = timing.seconds_of((window.start_beat, window.end_beat))
        if start_s < part.end_s and end_s > part.start_s:
            lanes = view.lanes_of(window)
            boxes.append(_box(start_s, end_s, lanes[0] - 0.46, lanes[-1] + 0.46))
    axes.add_collection(PolyCollection(boxes, zorder=2, **_X2_BOX), autolim=False)


@cache
def _rgb(hue: int) -> tuple[float, float, float]:
    return colorsys.hsv_to_rgb(hue / 360, 0.68, 1)


def _draw_tones(axes: Axes, chart_set: ChartSet, chart: Chart, part: Part, pixels: int) -> None:
    facts = view.chart_facts(chart_set, chart)
    _name(axes, printable(chart.name), facts, _TIER_COLOURS[chart.tier])
    axes.set_yticks(range(QUADRANTS), view.LANE_NAMES)
    axes.set_ylim(QUADRANTS - 0.4, -0.6)
    timing = chart_set.timing_of(chart)
    starts_s = np.array(view.note_times_s(chart_set, chart))
    ends_s = np.array(timing.seconds_of(tone.beat + tone.hold_beats for tone in chart.tones))
    lanes = np.array([tone.quadrant for tone in chart.tones])
    colours = np.array([_rgb(tone_hue(t.pitch, t.quadrant, chart_set.key)) for t in chart.tones])
    seen = (ends_s >= part.start_s) & (starts_s <= part.end_s)
    if not seen.any():
        return
    held = seen & (ends_s > starts_s)
    axes.hlines(
        lanes[held], starts_s[held], ends_s[held], colours[held].tolist(), lw=3.5, alpha=0.6
    )
    # Tones narrow into strokes where round ones would run together.
    pixels_per_tone = pixels * QUADRANTS / seen.sum()
    marker, size = ("o", 30) if pixels_per_tone > 16 else ("|", 64)
    stroke = 0 if marker == "o" else min(max(pixels_per_tone / 5, 0.5), 2)
    axes.scatter(
        starts_s[seen], lanes[seen], size, colours[seen], marker=marker, linewidths=stroke, zorder=4
    )


def _draw_density(
    axes: Axes, chart_set: ChartSet, charts: Sequence[Chart], part: Part, pixels: int
) -> None:
    _name(axes, "density", "notes a second")
    # A count in a window ripples with the beat, so it is blurred over a second or two.
    point_s = max((part.end_s - part.start_s) * 4 / pixels, 0.05)
    reach = max(round(1.2 / point_s), 3)
    blur = np.hanning(2 * reach + 1) / reach
    count = math.ceil((part.end_s - part.start_s) / point_s) + 1
    centres_s = part.start_s + point_s * np.arange(-reach, count + reach)
    window_s = max(PEAK_WINDOW_S, 4 * point_s)
    peak = 1.0
    for chart in charts:
        counted = view.density(view.note_times_s(chart_set, chart), centres_s, window_s)
        smooth = np.convolve(counted, blur, "valid")
        curve, colour = (centres_s[reach:-reach], smooth), _TIER_COLOURS[chart.tier]
        axes.plot(*curve, color=colour, linewidth=1.3)
        axes.fill_between(*curve, color=colour, alpha=0.04, linewidth=0)
        peak = max(peak, smooth.max())
    axes.set_ylim(0, 1.1 * peak)
    axes.yaxis.set_major_locator(MaxNLocator(4, integer=True))
    axes.grid(axis="y", color="white", alpha=0.07)
    length_s = part.end_s - part.start_s
    step_s = view.tick_step_s(length_s * 70 / pixels)
    ticks = range(math.ceil(part.start_s / step_s), math.floor(part.end_s / step_s) + 1)
    axes.set_xticks([tick * step_s for tick in ticks])
    axes.xaxis.set_major_formatter(FuncFormatter(lambda time_s, _: clock(time_s, int(step_s < 1))))
