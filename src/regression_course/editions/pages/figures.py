"""Figures as SVG, laid out for a laptop and for a phone. A slider moves between frames drawn here."""

import contextlib
import functools
import io
import itertools
import math
import re
import textwrap
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from html import escape, unescape
from typing import Any

import matplotlib
from matplotlib.backends.backend_svg import FigureCanvasSVG
from matplotlib.figure import Figure
from matplotlib.transforms import Bbox

from regression_tutor import canvas
from regression_tutor.sliders import Slider

OUTPUT = "application/x-regcourse-figure"
# In inches. A phone shows this width in about 330 px, so that text of 10 points is 12 px high.
WIDTH, PANEL, ABOVE, BELOW, LEFT, RIGHT, LEGEND_LINE = 3.6, 1.55, 0.44, 0.5, 0.62, 0.1, 0.2
LONE_PANEL, MARGIN = 2.1, 0.05
TITLE_LETTERS, LEGEND_LETTERS, LEGEND_SIGN = 38, 52, 8  # What fits across; a legend's sign, in letters.
MOST_POSITIONS = {1: 31, 2: 13}  # Of each slider, by their number: each combination is a frame to draw.
FEWEST_POSITIONS = 5
_ROUND_STRIDES = (1, 2, 4, 5)
_SVG: Any = {"svg.fonttype": "none", "svg.hashsalt": "page"}  # Text stays text, and files stay the same.
PIXELS_A_DOT = 2  # Of a figure that a cell draws with pyplot, to be sharp on a phone.
_PYPLOT: Any = {"figure.figsize": (4, 3), "savefig.bbox": "tight", "savefig.dpi": 100 * PIXELS_A_DOT}
_NO_METADATA = dict.fromkeys(("Date", "Creator", "Format", "Type"))


@dataclass(frozen=True)
class Picture:
    svg: bytes

    @property
    def description(self) -> str:
        found = re.search(r"<title>(.*?)</title>", self.svg.decode())
        return unescape(found[1]) if found else ""

    @property
    def size(self) -> tuple[int, int]:
        found = re.search(r'viewBox="0 0 ([\d.]+) ([\d.]+)"', self.svg.decode())
        assert found
        return round(float(found[1])), round(float(found[2]))


@dataclass(frozen=True)
class Still:
    narrow: Picture
    wide: Picture


@dataclass(frozen=True)
class Control:
    label: str
    positions: int
    start: int


@dataclass(frozen=True)
class Frames:
    invitation: str
    controls: list[Control]
    pictures: list[Picture]  # The last control varies fastest.

    @property
    def first(self) -> Picture:
        place = 0
        for control in self.controls:
            place = place * control.positions + control.start
        return self.pictures[place]


def _positions(slider: Slider, most: int) -> list[float]:
    """Every so many of the slider's own steps, on each side of where it starts."""
    below = math.floor((slider.start - slider.lowest) / slider.step + 1e-9)
    above = math.floor((slider.highest - slider.start) / slider.step + 1e-9)
    strides = (stride * 10**power for power in itertools.count() for stride in _ROUND_STRIDES)
    stride = next(each for each in strides if below // each + above // each < most)
    steps = range(-(below // stride), above // stride + 1)
    return [round(float(slider.start + step * stride * slider.step), 12) for step in steps]


@functools.lru_cache(maxsize=16)
def _stacked(count: int, x_label: str, y_label: str, share_y: bool) -> list[Any]:
    panel = PANEL if count > 1 else LONE_PANEL
    storey = ABOVE + panel + BELOW
    figure, column = Figure(figsize=(WIDTH, count * storey)), list[Any]()
    FigureCanvasSVG(figure)
    for below in reversed(range(count)):
        bottom, height = (below * storey + BELOW) / (count * storey), panel / (count * storey)
        place = (LEFT / WIDTH, bottom, 1 - (LEFT + RIGHT) / WIDTH, height)
        axes = figure.add_axes(place, sharey=column[0] if share_y and column else None)
        axes.spines[["top", "right"]].set_visible(False)
        axes.set(xlabel=x_label, ylabel=y_label if share_y or not column else "")
        axes.tick_params(labelsize=9.5)
        axes.xaxis.set_label_coords(0.5, -0.25 / panel)
        axes.yaxis.set_label_coords(-0.45 / (WIDTH - LEFT - RIGHT), 0.5)
        column.append(axes)
    return column


def _wrapped(title: str) -> str:
    """On two even lines if need be, cut after a sign where one will do."""
    if len(title) <= TITLE_LETTERS or "\n" in title:
        return title
    for space in (r"(?<=[;:,]) ", r"(?<!=) (?![;:=?])"):
        cuts = (found.start() for found in re.finditer(space, title))
        cut = min(cuts, key=lambda each: abs(each - len(title) / 2), default=0)
        if max(cut, len(title) - cut) <= TITLE_LETTERS:
            return f"{title[:cut]}\n{title[cut + 1 :]}"
    return textwrap.fill(title, TITLE_LETTERS)


def _fit_across(column: list[Any]) -> float:
    """Wraps the titles and the legend. Returns the room that the legend needs under the figure."""
    room = 0.0
    for axes in column:
        axes.title.set_text(_wrapped(axes.get_title()))
        axes.title.set_fontsize(10)
        if old := axes.get_legend():
            labels = [each.get_text() for each in old.get_texts()]
            fits_a_line = sum(len(label) + LEGEND_SIGN - 2 for label in labels) <= LEGEND_LETTERS
            widest = max(map(len, labels), default=0) + LEGEND_SIGN - 2
            columns = max(len(labels) if fits_a_line else LEGEND_LETTERS // widest, 1)
            spacing = {"borderaxespad": 0, "columnspacing": 1, "handlelength": 1.4, "handletextpad": 0.5}
            anchor = {"bbox_to_anchor": (0.5, 0), "bbox_transform": axes.figure.transFigure}
            look = {"loc": "upper center", "ncols": columns, "fontsize": 9, "frameon": False}
            axes.legend(old.legend_handles, labels, **spacing, **anchor, **look)
            room = max(room, LEGEND_LINE * math.ceil(len(labels) / columns) + 0.06)
    return room


def _description(row: list[Any]) -> str:
    """For a screen reader: the titles, which hold a slider's values, then the axes and the legend."""
    legends = (axes.get_legend().get_texts() for axes in row if axes.get_legend())
    parts = [*(axes.get_title() for axes in row), f"{row[0].get_ylabel()} / {row[0].get_xlabel()}"]
    parts += (", ".join(text.get_text() for text in texts) for texts in legends)
    return " ".join(". ".join(filter(None, parts)).split())


def _compact(svg: str) -> str:
    def coarser(attribute: re.Match[str]) -> str:
        return re.sub(r"(\.\d\d)\d+", r"\1", attribute[0])

    svg = re.sub(r' (?:d|x|y)="[^"]*"', coarser, svg[svg.index("<svg") :])
    svg = re.sub(r"font-family: [^;\"]+", "font-family: DejaVu Sans,Roboto,Arial,sans-serif", svg)
    return re.sub(r">\s+<(?!/?tspan)", "><", re.sub(r'<g id="[^"]*"', "<g", svg)).replace(" \n", " ")


@dataclass(frozen=True)
class _OnAPage:
    """A `canvas.Medium`."""

    is_narrow: bool

    def frames(self, count: int, x_label: str, y_label: str, share_y: bool) -> list[Any]:
        return (_stacked if self.is_narrow else canvas.side_by_side)(count, x_label, y_label, share_y)

    def encode(self, row: list[Any]) -> bytes:
        figure, file, description = row[0].figure, io.StringIO(), _description(row)
        width, height = figure.get_size_inches()
        box = Bbox.from_extents(0, -_fit_across(row) if self.is_narrow else 0, width, height).padded(MARGIN)
        with matplotlib.rc_context(_SVG):
            figure.savefig(file, format="svg", bbox_inches=box, metadata=_NO_METADATA, facecolor="white")
        return _compact(file.getvalue()).replace(">", f"><title>{escape(description)}</title>", 1).encode()

    def output(self, draw: Callable[..., bytes], invitation: str = "", sliders: Sequence[Any] = ()) -> Any:
        if not sliders:
            with drawing_for_pages(is_narrow=False):
                wide = Picture(draw())
            return {OUTPUT: Still(Picture(draw()), wide)}
        values = [_positions(each, MOST_POSITIONS.get(len(sliders), FEWEST_POSITIONS)) for each in sliders]
        controls = [
            Control(slider.label, len(own), own.index(round(float(slider.start), 12)))
            for slider, own in zip(sliders, values, strict=True)
        ]
        pictures = [Picture(draw(*setting)) for setting in itertools.product(*values)]
        return {OUTPUT: Frames(invitation, controls, pictures)}


@contextlib.contextmanager
def drawing_for_pages(is_narrow: bool = True) -> Iterator[None]:
    """Meanwhile, a cell's figures come out under the type `OUTPUT`, as `Still` or `Frames`."""
    token = canvas.medium.set(_OnAPage(is_narrow))
    try:
        with matplotlib.rc_context(_PYPLOT):
            yield
    finally:
        canvas.medium.reset(token)
