"""The course's figures. They draw what they are given, and compute no answer.

An answer that the student has not given yet arrives as None, and is left out.
"""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np

from regression_language import students

from .canvas import BLUE, GREEN, GREY, ORANGE, RED, Drawing, legend, panels, title
from .text import french

_BACKING = {"facecolor": "white", "edgecolor": "none", "pad": 1}  # Keeps a label legible over a line.


def _waiting(name: str) -> str:
    return students.gettext("{name}: waiting for your answer", name=name)


def gaps(axes: Any, x: Any, start: Any, end: Any, colour: str, label: str | None = None) -> None:
    """Vertical segments, as one broken line: that is far cheaper to draw than a collection."""
    x, start, end, breaks = np.broadcast_arrays(x, start, end, np.nan)
    xs, ys = np.column_stack([x, x, breaks]), np.column_stack([start, end, breaks])
    axes.plot(xs.ravel(), ys.ravel(), color=colour, linewidth=2, label=label)


def evaluate(function: Callable[..., Any] | None, calls: Sequence[Sequence[Any]]) -> Any:
    """The results of a student's function on each list of arguments, or None if they are not numbers."""
    if function is None:
        return None
    try:
        return np.array([np.squeeze(function(*arguments)) for arguments in calls], dtype=float)
    except (TypeError, ValueError):
        return None


def straight(x: Any, slope: float | None, intercept: float | None) -> Any:
    """Heights of the student's line above x."""
    return None if slope is None or intercept is None else np.polyval([slope, intercept], x)


@Drawing
def fits(x: Any, y: Any, lines: Mapping[str, Any], x_label: str, y_label: str, span: Any = None) -> list[Any]:
    """One panel per line: the data, the predictions and the residuals between them."""
    row, x, order = panels(len(lines), x_label, y_label), np.asarray(x), np.argsort(x)
    for axes, (name, predictions) in zip(row, lines.items(), strict=True):
        title(axes, name if predictions is not None else _waiting(name))
        if predictions is not None:
            gaps(axes, x, y, predictions, RED, students.gettext("residuals"))
            axes.plot(
                x[order],
                np.broadcast_to(predictions, len(x))[order],
                color=ORANGE,
                label=students.gettext("predictions"),
            )
        axes.plot(x, y, "o", color=BLUE, label=students.gettext("observations"))
        if span is not None:
            axes.set_ylim(*span)
    legend(max(row, key=lambda axes: len(axes.lines)))
    return row


@Drawing
def contributions(names: Sequence[str], terms: Any, observed: float, y_label: str) -> list[Any]:
    """The terms of a prediction piled up, beside the observed value."""
    (axes,) = row = panels(1, students.gettext("term of the model"), y_label)
    title(
        axes,
        students.gettext("Stacked, the terms make the prediction")
        if terms is not None
        else _waiting(students.gettext("Terms")),
    )
    if terms is not None:
        bars = axes.bar(range(len(names)), terms, 0.6, bottom=np.cumsum(terms) - terms, color=ORANGE)
        axes.bar_label(bars, [french(term, 2) for term in terms], padding=2, bbox=_BACKING)
    axes.axhline(
        observed,
        color=BLUE,
        linestyle="--",
        label=students.gettext("actual value: {value}", value=french(observed)),
    )
    axes.set_xticks(range(len(names)), names)
    axes.set(xlim=(-0.6, len(names) - 0.4), ylim=(0, 1.15 * max(observed, axes.dataLim.y1)))
    legend(axes)
    return row


@Drawing
def error_sizes(errors: Any, levels: Mapping[str, float | None], x_label: str, y_label: str) -> list[Any]:
    """The size of each error, against summaries such as the MAE."""
    (axes,) = row = panels(1, x_label, y_label)
    title(
        axes,
        students.gettext("Your errors and their summaries")
        if errors is not None
        else _waiting(students.gettext("Errors")),
    )
    if errors is not None:
        axes.bar(
            range(1, len(errors) + 1),
            np.abs(errors),
            0.5,
            color=BLUE,
            alpha=0.5,
            label=students.gettext("|error|"),
        )
        axes.set_xticks(range(1, len(errors) + 1))
        for (name, level), colour in zip(levels.items(), (GREEN, RED), strict=False):
            if level is not None:
                axes.axhline(level, color=colour, linestyle="--", label=f"{name} = {french(level, 2)}")
        axes.set_ylim(0, 1.15 * axes.dataLim.y1)
        legend(axes)
    return row


def _on_the_cost(
    cost: Callable[[float], float], paths: Mapping[str, Any], span: Any = None
) -> dict[str, Any]:
    """Successive values of a parameter on its cost curve."""
    sampled = dict.fromkeys(paths)
    for name, path in paths.items():
        if path is not None:
            margin = 0.2 * np.ptp(path) + 0.1
            low, high = span or (np.min(path) - margin, np.max(path) + margin)
            grid = np.linspace(low, high, 60)
            sampled[name] = grid, [cost(value) for value in grid], path, [cost(value) for value in path]
    return sampled


def _descents(sampled: Mapping[str, Any]) -> list[Any]:
    row = panels(len(sampled), students.gettext("slope a"), students.gettext("cost"), share_y=False)
    for axes, (name, points) in zip(row, sampled.items(), strict=True):
        title(axes, name if points is not None else _waiting(name))
        if points is None:
            continue
        grid, heights, path, costs = points
        axes.plot(grid, heights, color=BLUE, label=students.gettext("cost"))
        axes.plot(path, costs, "o-", color=ORANGE, markersize=5, label=students.gettext("successive steps"))
        axes.plot(path[0], costs[0], "s", color=RED, label=students.gettext("starting point"))
        axes.set(xlim=(grid[0], grid[-1]), ylim=(-0.05 * max(heights), 1.05 * max(heights)))
    if row[0].lines:
        legend(row[0])
    return row


descents = Drawing(_descents, prepare=_on_the_cost)


@Drawing
def valleys(curvatures: Mapping[str, tuple[float, float]]) -> list[Any]:
    """Level lines of a cost in two coefficients, and a descent at a rate that its steeper side allows."""
    across, up = (students.gettext("coefficient {rank}", rank=rank) for rank in (1, 2))
    row, turn = panels(len(curvatures), across, up), np.linspace(0, 2 * np.pi, 90)
    for axes, (name, (flat, steep)) in zip(row, curvatures.items(), strict=True):
        title(axes, name)
        for radius in range(1, 8):
            ring = radius * np.cos(turn), radius * np.sqrt(flat / steep) * np.sin(turn)
            axes.plot(*ring, color=BLUE, linewidth=0.6)
        shrinking = 1 - min(1.8 / steep, 0.4 / flat) * np.array([flat, steep])
        path = np.array([-4.5, 1]) * shrinking ** np.arange(16)[:, np.newaxis]
        axes.plot(*path.T, "o-", color=ORANGE, markersize=3, label=students.gettext("successive steps"))
        axes.plot(0, 0, "*", color=RED, markersize=10, label=students.gettext("minimum"))
        axes.set(xlim=(-5, 3), ylim=(-2.4, 2.4))
    legend(row[0])
    return row


@Drawing
def curves(
    x: Any, groups: Mapping[str, Mapping[str, Any]], x_label: str, y_label: str, at: float | None = None
) -> list[Any]:
    """One panel per group of named curves, with a vertical line `at` a chosen x."""
    row = panels(len(groups), x_label, y_label)
    for axes, (name, group) in zip(row, groups.items(), strict=True):
        given = {label: values for label, values in group.items() if values is not None}
        title(axes, name if given else _waiting(name))
        if any(np.min(values) <= 0 for values in given.values()):
            axes.axhline(0, color=GREY, linewidth=0.6)
        for label, values in given.items():
            axes.plot(x, values, "o-" if len(x) < 15 else "-", label=label)
        if at is not None:
            axes.axvline(at, color=GREY, linestyle="--")
    if row[-1].get_legend_handles_labels()[0]:
        legend(row[-1])
    return row


@Drawing
def clouds(sets: Mapping[str, tuple[Any, Any]], x_label: str, y_label: str, line: Any = (0, 0)) -> list[Any]:
    """One scatter plot per data set, each with the same (slope, intercept) line."""
    row = panels(len(sets), x_label, y_label)
    for axes, (name, (x, y)) in zip(row, sets.items(), strict=True):
        title(axes, name if y is not None else _waiting(name))
        if line is not None:
            ends = np.array([np.min(x), np.max(x)])
            axes.plot(ends, straight(ends, *line), color=ORANGE)
        if y is not None:
            axes.plot(x, y, "o", color=BLUE, markersize=4)
    return row


@Drawing
def sums_of_squares(x: Any, y: Any, line: tuple[Any, Any], x_label: str, y_label: str) -> list[Any]:
    """The three kinds of deviation whose squares make SCT, SCE and SCR."""
    row, fitted, flat = panels(3, x_label, y_label), straight(x, *line), np.full(len(y), np.mean(y))
    kinds = {
        students.gettext("TSS: from the point to the mean"): (y, flat, BLUE),
        students.gettext("ESS: from the line to the mean"): (fitted, flat, GREEN),
        students.gettext("RSS: from the point to the line"): (y, fitted, RED),
    }
    for axes, (name, (start, end, colour)) in zip(row, kinds.items(), strict=True):
        ready = start is not None and end is not None
        title(axes, name if ready else _waiting(name[:3]))
        axes.plot(x, flat, color=GREY, linewidth=1, label=students.gettext("mean"))
        if fitted is not None:
            axes.plot(x, fitted, color=ORANGE, label=students.gettext("fitted line"))
        if ready:
            gaps(axes, x, start, end, colour)
        axes.plot(x, y, "o", color="black", markersize=4)
    legend(row[0])
    return row


@Drawing
def intervals(groups: Mapping[str, Any], truth: float, y_label: str) -> list[Any]:
    """Intervals as (low, high) pairs. Those that miss the true value are red."""
    row = panels(len(groups), students.gettext("simulated sample"), y_label)
    for axes, (name, bounds) in zip(row, groups.items(), strict=True):
        title(axes, name if bounds is not None else _waiting(name))
        axes.axhline(truth, color="black", linewidth=1, label=students.gettext("true value"))
        if bounds is not None:
            low, high = np.transpose(bounds)
            missed = (low > truth) | (high < truth)
            for kept, colour, label in (
                (~missed, "#a9c7e2", students.gettext("contains it")),
                (missed, RED, students.gettext("misses it")),
            ):
                gaps(axes, np.flatnonzero(kept) + 1, low[kept], high[kept], colour, label)
    legend(row[0])
    return row


@Drawing
def coefficients(names: Sequence[str], models: Mapping[str, Any], span: Any = None) -> list[Any]:
    """One bar chart of coefficients per model."""
    row = panels(len(models), students.gettext("variable"), students.gettext("coefficient"))
    for axes, (name, values) in zip(row, models.items(), strict=True):
        title(axes, name if values is not None else _waiting(name))
        axes.axhline(0, color=GREY, linewidth=0.6)
        if values is not None:
            bars = axes.bar(range(len(names)), values, 0.6, color=BLUE)
            axes.bar_label(bars, [french(value, 2) for value in values], fontsize=9, padding=2)
        axes.set_xticks(range(len(names)), names, fontsize=9)
        axes.margins(y=0.15)
        if span is not None:
            axes.set_ylim(*span)
    return row
