"""Turns a drawing function into a PNG in the notebook. Drawing is most of the cost of grading a copy."""

import base64
import functools
import io
import warnings
from collections.abc import Callable, Hashable, Mapping, Sequence
from contextvars import ContextVar
from typing import Any, Protocol

import numpy as np

from regression_language import N_, students

from .session import current
from .text import decimal_mark

BLUE, ORANGE, GREEN, RED, GREY = "#1f6fb2", "#d9730d", "#2a8a5b", "#c0392b", "#666666"
HEIGHT, DOTS_PER_INCH = 3.6, 90
NO_LIBRARY = N_("This figure needs matplotlib, which is not available here. You can go on.")
MOST_LEGEND_COLUMNS = 6  # What fits across the narrowest figure.
MOST_PICTURES_KEPT = 3000  # Of about 8 kB each.
DIGITS_THAT_SHOW = 6  # Values that agree that far are the same to a fraction of a pixel.

# By what was drawn. Many students give the same answers, and so get the same figure.
_pictures: dict[Hashable, bytes] = {}
# A grader sets this. Given what is drawn and how to draw it, it may find the picture from an earlier run.
picture_cache: Callable[[str, Callable[[], bytes]], bytes] | None = None


class Medium(Hashable, Protocol):
    """Shows figures elsewhere than in a notebook, with a layout and a format of its own."""

    def frames(self, count: int, x_label: str, y_label: str, share_y: bool) -> list[Any]: ...

    def encode(self, row: list[Any]) -> bytes: ...

    def output(
        self, draw: Callable[..., bytes], invitation: str = "", sliders: Sequence[Any] = ()
    ) -> Any: ...


medium: ContextVar[Medium | None] = ContextVar("medium", default=None)


def as_output(png: bytes) -> dict[str, str]:
    return {"image/png": base64.b64encode(png).decode(), "text/plain": "<figure>"}


def _tick(value: float, _position: int) -> str:
    return f"{value:g}".replace(".", decimal_mark()).replace("-", "−")


@functools.lru_cache(maxsize=16)
def side_by_side(count: int, x_label: str, y_label: str, share_y: bool) -> list[Any]:
    """Margins are fixed, because fitting them would draw everything twice."""
    from matplotlib.backends.backend_agg import FigureCanvasAgg
    from matplotlib.figure import Figure

    width = 6.4 if count == 1 else 9.2
    figure = Figure(figsize=(width, HEIGHT), dpi=DOTS_PER_INCH)
    FigureCanvasAgg(figure)
    margins = {"left": 0.8 / width, "right": 0.98, "bottom": 0.23, "top": 0.9, "wspace": 0.07}
    if not share_y:
        margins["wspace"] = 0.2
    row = list(figure.subplots(1, count, sharey=share_y, squeeze=False, gridspec_kw=margins)[0])
    for axes in row:
        axes.spines[["top", "right"]].set_visible(False)
        axes.set_xlabel(x_label)
        axes.xaxis.set_label_coords(0.5, -0.13)
        axes.yaxis.set_label_coords(-0.55 * count / (width - 1), 0.5)
    row[0].set_ylabel(y_label)
    return row


def panels(count: int, x_label: str, y_label: str, share_y: bool = True) -> list[Any]:
    """Empty axes side by side. Wiping the last ones costs far less than making axes and their ticks."""
    from matplotlib.ticker import MaxNLocator

    other = medium.get()
    row = (other.frames if other else side_by_side)(count, x_label, y_label, share_y)
    for axes in row:
        drawn = [*axes.lines, *axes.patches, *axes.texts, *axes.collections, *axes.images, axes.get_legend()]
        for artist in filter(None, drawn):
            artist.remove()
        axes.title.set_text("")
        axes.containers.clear()
        axes.set_prop_cycle(None)
        axes.relim()
        for axis in (axes.xaxis, axes.yaxis):
            axis.set_major_formatter(_tick)
            axis.set_major_locator(MaxNLocator(5 if count < 3 else 4, steps=[1, 2, 5, 10]))
        axes.set_xlim(0, 1, auto=True)
        axes.set_ylim(0, 1, auto=True)
    return row


def title(axes: Any, text: str) -> None:
    axes.set_title(text, fontsize=10.5, y=1)


def legend(axes: Any) -> None:
    """In a strip of its own under the panels, where it hides no data whatever the numbers."""
    axes.legend(
        loc="lower center",
        bbox_to_anchor=(0.5, 0),
        bbox_transform=axes.figure.transFigure,
        ncols=MOST_LEGEND_COLUMNS,
        borderaxespad=0.1,
        fontsize=9,
        frameon=False,
    )


def _likeness(value: object) -> Hashable:
    """Equal for values that draw the same. Raises TypeError for one that cannot be compared."""
    if isinstance(value, float):
        return f"≈{value:.{DIGITS_THAT_SHOW}g}"
    if value is None or isinstance(value, str | int | np.integer):
        return repr(value)
    if isinstance(value, Mapping):
        return "dict", _likeness(list(value.items()))
    if isinstance(value, np.ndarray):
        return "array", _likeness(value.tolist())
    if isinstance(value, list | tuple | range):
        return tuple(map(_likeness, value))
    if hasattr(value, "to_numpy"):
        return repr(getattr(value, "axes", "")), _likeness(value.to_numpy())
    raise TypeError


class Drawing:
    """Decorates a function that draws on `panels` and returns them.

    `prepare` turns the caller's arguments into its one, where those hold a function that it must sample.
    """

    def __init__(self, draw: Callable[..., list[Any]], prepare: Callable[..., object] | None = None) -> None:
        self._draw, self._prepare = draw, prepare
        functools.update_wrapper(self, prepare or draw)

    def through(self, change: Callable[[Any], Any]) -> "Drawing":
        """The same drawing, with this change made to its functions."""
        return Drawing(change(self._draw), change(self._prepare))

    def _arguments(self, *arguments: Any, **keywords: Any) -> tuple[tuple[Any, ...], dict[str, Any]]:
        return ((self._prepare(*arguments, **keywords),), {}) if self._prepare else (arguments, keywords)

    def draw(self, *arguments: Any, **keywords: Any) -> list[Any]:
        arguments, keywords = self._arguments(*arguments, **keywords)
        return self._draw(*arguments, **keywords)

    def png(self, *arguments: Any, **keywords: Any) -> bytes:
        render, other = functools.partial(self._render, *arguments, **keywords), medium.get()
        try:
            key = self._draw, (students.language, _likeness(self._arguments(*arguments, **keywords))), other
        except TypeError:
            return render()
        if key not in _pictures:
            if len(_pictures) >= MOST_PICTURES_KEPT:
                _pictures.clear()
            # A name says what is drawn only for our own functions: a notebook's may read its variables.
            is_ours = self._draw.__module__ == f"{__package__}.figures" and not other
            _pictures[key] = (
                picture_cache(f"{self._draw.__name__} {key[1]}", render)
                if picture_cache and is_ours
                else render()
            )
        return _pictures[key]

    def _render(self, *arguments: Any, **keywords: Any) -> bytes:
        from matplotlib import rc_context
        from PIL import Image

        with warnings.catch_warnings(), rc_context({"text.hinting": "no_hinting"}):  # Hinting is slow.
            warnings.simplefilter("ignore")
            row = self.draw(*arguments, **keywords)
            if other := medium.get():
                return other.encode(row)
            canvas = row[0].figure.canvas
            canvas.draw()
        picture = Image.frombuffer("RGBA", canvas.get_width_height(), canvas.buffer_rgba()).convert("RGB")
        file = io.BytesIO()
        picture.quantize(128, Image.Quantize.FASTOCTREE).save(file, "png", compress_level=3)
        return file.getvalue()

    def __call__(self, *arguments: Any, illustration: bool = False, **keywords: Any) -> None:
        """Show the figure. `illustration` only tells a reader that it is the same for everyone."""
        session = current()
        if not (session.shows and session.draws):
            return
        if other := medium.get():
            session.publish(other.output(functools.partial(self.png, *arguments, **keywords)))
            return
        try:
            png = self.png(*arguments, **keywords)
        except ImportError:
            session.publish({"text/plain": students.gettext(NO_LIBRARY)})
            return
        except (ValueError, ArithmeticError):
            session.publish({"text/plain": students.gettext("This figure cannot be drawn from your values.")})
            return
        session.publish(as_output(png))
