"""A figure."""

from typing import Any

from regression_language import phrases

from ..values import Plot, Refused
from .base import Form


class Chart(Form):
    """A matplotlib figure, read by the points that it draws."""

    on_paper = False

    def parse(self, given: Any) -> Plot:
        if not isinstance(given, Plot):
            raise Refused(phrases.gettext("a figure is expected: the one that plt.subplots() returns"))
        if not given.series:
            raise Refused(phrases.gettext("this figure is empty"))
        return given

    def write(self, value: Any) -> str:
        sizes = [len(points) for points in value.series]
        # A line across the figure has two points, and is no data.
        count = sum(size for size in sizes if size > 2) or max(sizes)
        return phrases.ngettext("a figure of {count} point", "a figure of {count} points", count)

    def prompt(self) -> str:
        return phrases.gettext("a matplotlib figure")
