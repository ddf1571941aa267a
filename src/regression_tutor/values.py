"""A student's value as plain data, so that no object of theirs takes part in its own marking."""

import contextlib
import copy
import functools
import io
import itertools
import numbers
import sys
import warnings
from collections.abc import Callable, Iterator, Mapping, MappingView, Sequence
from dataclasses import dataclass
from decimal import Decimal
from typing import Any

import numpy as np

from regression_language import N_, phrases, students

MOST_ITEMS = 200_000
DEEPEST_NESTING = 30  # Far beyond any answer, and far within what Python can recurse into.
LONGEST_REASON, LONGEST_STORED_REASON = 400, 2000
MOST_RETRIES = 15  # Of a function, with pandas objects: every way to give it four arrays.
LOST_NAMES = "_tutor_lost"  # In a notebook's variables: the names that a failed import left unset, and why.
CARET_IS_NO_POWER = N_("in Python, ^ is no power: write ** in its place, as in x**2")
NO_KEYBOARD = N_("input() waits for an entry, but nobody is at the keyboard during marking")


class Noted:
    """A decoded value that also says how its line was read. It can be used as the value itself."""

    note = ""


class _NotedNumber(float, Noted):
    before_rounding: float | None = None


def rounded_from(working: Any, result: float) -> float:
    """The result of `20/3 = 6,67`, which remembers 20/3: the student may go on with either."""
    number = _NotedNumber(result)
    number.before_rounding = float(working)
    return number


class NotedArray(np.ndarray, Noted):
    labels: Sequence[str] = ()  # The index of the pandas Series that it was.


class _NotedFunction(functools.partial[Any], Noted):
    pass


def _noted(value: Any, note: str) -> Any:
    noted: Noted
    if type(value) in (int, float, _NotedNumber):
        noted = value if isinstance(value, _NotedNumber) else _NotedNumber(value)
    elif isinstance(value, np.ndarray):
        noted = value if isinstance(value, NotedArray) else value.view(NotedArray)
    elif callable(value):
        noted = _NotedFunction(value)
    else:
        return value
    noted.note = note
    return noted


@dataclass(frozen=True, repr=False)
class Unreadable:
    """Stands where an answer should be, and says why there is none. A person reads a `doubtful` one."""

    reason: str
    doubtful: bool = False

    def __repr__(self) -> str:
        return students.gettext("<unreadable: {reason}>", reason=self.reason)

    def refusal(self) -> "Refused":
        return (Doubt if self.doubtful else Refused)(self.reason)


@dataclass(frozen=True, repr=False)
class Unordered(Unreadable):
    """A set of numbers, which is an answer only where order does not matter."""

    members: tuple[Any, ...] = ()


class TextsInNoOrder(list[str]):
    """A set of texts, which we sorted. That order is not the student's."""


@dataclass(frozen=True)
class Plot:
    """What a figure draws: one (n, 2) array of points per series."""

    series: list[Any]
    labelled: bool


class Refused(Exception):
    """An error whose message is already written for the student."""


class Doubt(Refused):
    """Something was attempted, and cannot be read with certainty."""


def _uses_no_answer(error: BaseException) -> bool:
    return isinstance(error, TypeError | AttributeError) and any(
        name in str(error) for name in ("ellipsis", "Unreadable")
    )


def explain(error: BaseException) -> str:
    if isinstance(error, Refused):
        return str(error)
    if type(error).__name__ == "StdinNotImplementedError":
        return phrases.gettext(NO_KEYBOARD)
    if isinstance(error, NameError) and error.name:
        return phrases.gettext("the name “{name}” is unknown (NameError)", name=error.name)
    if isinstance(error, ModuleNotFoundError):
        return phrases.gettext("the library {name} is not installed", name=error.name)
    if isinstance(error, TypeError) and any(sign in str(error) for sign in ("bitwise_xor", "for ^", "xor'")):
        return phrases.gettext(CARET_IS_NO_POWER)
    if isinstance(error, ZeroDivisionError):
        return phrases.gettext("the calculation divides by zero")
    if isinstance(error, TypeError) and "is not callable" in str(error):
        return phrases.gettext("a value is used as a function: a * sign is missing, or a name was redefined")
    if _uses_no_answer(error):
        return phrases.gettext("the calculation uses an earlier answer that is missing or unreadable")
    return phrases.gettext(
        "the calculation stops on an error ({kind}: {message})",
        kind=type(error).__name__,
        message=phrases.cut(str(error), 200),
    )


def failure(error: BaseException, namespace: Mapping[str, Any]) -> Unreadable:
    """What stands for the result of code that raised. It is doubtful if the fault may lie elsewhere."""
    if isinstance(error, NameError) and error.name in namespace.get(LOST_NAMES, ()):
        cause: Unreadable = namespace[LOST_NAMES][error.name]
        return cause
    elsewhere = isinstance(error, ImportError | PermissionError) or _uses_no_answer(error)
    return Unreadable(explain(error), elsewhere)


def _is_a(value: object, module: str, name: str) -> bool:
    """`isinstance`, without importing a library that the student did not use."""
    return module in sys.modules and isinstance(value, getattr(sys.modules[module], name))


def _is_drawn(value: Any) -> bool:
    """Axes, or what `scatter` and `plot` put on them."""
    return _is_a(value, "matplotlib.artist", "Artist") and _is_a(value.axes, "matplotlib.axes", "Axes")


def _encode_axes(panels: Sequence[Any]) -> dict[str, Any]:
    series = [np.asarray(dots.get_offsets()) for axes in panels for dots in axes.collections]
    series += [line.get_xydata() for axes in panels for line in axes.lines]
    # Panels may share their labels, or have them on the figure.
    figures = [figure for axes in panels for figure in (axes.figure, axes.figure.figure)]
    across = [*(axes.get_xlabel() for axes in panels), *(figure.get_supxlabel() for figure in figures)]
    up = [*(axes.get_ylabel() for axes in panels), *(figure.get_supylabel() for figure in figures)]
    labelled = all("".join(labels).strip() for labels in (across, up))
    return {"plot": [[np.asarray(points, dtype=float).tolist() for points in series], labelled]}


def _no_answer(kind: str) -> str:
    return phrases.gettext("an object of type {kind} is no answer", kind=kind)


def _encode(value: Any) -> Any:
    if value is ...:
        return {"blank": None}
    if isinstance(value, Unreadable):
        return {"doubtful" if value.doubtful else "unreadable": phrases.stored(value.reason)}
    if isinstance(value, _NotedNumber) and value.before_rounding is not None:
        return {"rounded": [value.before_rounding, float(value)]}
    if isinstance(value, np.generic):
        value = value.item()
    if value is None or isinstance(value, bool | int | str):
        return value if not isinstance(value, int) or abs(value) < 2**63 else float(value)
    if isinstance(value, numbers.Real | Decimal):
        return float(value)
    if isinstance(value, MappingView | frozenset):
        value = set(value) if isinstance(value, frozenset) else list(value)  # type: ignore[call-overload]
    if isinstance(value, list | tuple | range | dict | set) and len(value) > MOST_ITEMS:
        raise OverflowError
    if isinstance(value, set | TextsInNoOrder) and all(isinstance(item, str) for item in value):
        return {"texts": sorted(value)} if len(value) > 1 else list(value)
    if isinstance(value, set) and all(isinstance(item, numbers.Real) for item in value):
        return {"set": [_encode(item) for item in sorted(value)]}
    if isinstance(value, list) and value and all(map(_is_drawn, value)):
        return _encode(value[0])
    if isinstance(value, list | range):
        return [_encode(item) for item in value]
    if isinstance(value, tuple):
        return {"tuple": [_encode(item) for item in value]}
    if isinstance(value, dict):
        return {"dict": [[_encode(key), _encode(item)] for key, item in value.items()]}
    if isinstance(value, np.ndarray) or _is_a(value, "pandas", "Series") or _is_a(value, "pandas", "Index"):
        if value.size > MOST_ITEMS:
            raise OverflowError
        array = np.asarray(value)
        labels = list(getattr(value, "index", ()))
        if array.dtype.kind in "fiu" and any(isinstance(label, str) for label in labels):
            return {"series": [array.tolist(), [str(label) for label in labels]]}
        return {"array": array.tolist()} if array.dtype.kind in "fiu" else _encode(array.tolist())
    if _is_a(value, "pandas", "DataFrame"):
        labels = [[str(label) for label in axis] for axis in (value.index, value.columns)]
        return {"frame": [_encode(value.to_numpy()), *labels]}
    if _is_a(value, "matplotlib.figure", "Figure"):
        return _encode_axes(value.axes)
    if _is_drawn(value):
        return _encode_axes([value.axes])
    if callable(value):
        return {"function": None}
    if _is_a(value, "sympy", "Expr") and value.is_real and value.is_number:
        return float(value)
    # A set or a complex number is what Python makes of `{1, 2}` or `1.5j`: an attempt.
    tag = "doubtful" if isinstance(value, set | complex | Iterator) else "unreadable"
    return {tag: phrases.stored(_no_answer(type(value).__name__))}


def encode(value: object, note: str = "") -> Any:
    """The value as JSON data, with the note on how it was read."""
    try:
        return {"noted": [_encode(value), phrases.stored(note)]} if note else _encode(value)
    except (OverflowError, RecursionError):
        return _encode(Unreadable(phrases.gettext("this value is too large")))


def _text(content: object) -> str:
    """JSON can hold half of a surrogate pair, which no file or database takes."""
    return str(content).encode(errors="replace").decode()


def reason_in(content: object) -> str:
    """Of a stored text that a student's process or notebook gave."""
    return phrases.cut(phrases.restored(_text(content)[:LONGEST_STORED_REASON]), LONGEST_REASON)


def _decode(data: Any, function: Callable[..., Any] | None, depth: int) -> Any:
    def inner(item: Any) -> Any:
        return _decode(item, None, depth + 1)

    if depth > DEEPEST_NESTING:
        raise ValueError("nested too deep")
    if isinstance(data, list):
        return [inner(item) for item in data]
    if isinstance(data, str):
        return _text(data)
    if not isinstance(data, dict):
        return _encode(data)
    ((kind, content),) = data.items()
    match kind:
        case "blank":
            return ...
        case "noted":
            return _noted(_decode(content[0], function, depth + 1), reason_in(content[1]))
        case "rounded":
            return rounded_from(content[0], float(content[1]))
        case "tuple":
            return tuple(inner(item) for item in content)
        case "set":
            return Unordered(_no_answer("set"), True, tuple(map(inner, content)))
        case "texts":
            return TextsInNoOrder(map(_text, content))
        case "dict":
            return {inner(key): inner(item) for key, item in content}
        case "array":
            array = np.array(content)
            return array if array.dtype.kind in "fiu" else array.astype(float)
        case "series":
            series = np.array(content[0], dtype=float).reshape(len(content[1])).view(NotedArray)
            series.labels = [_text(label) for label in content[1]]
            return series
        case "frame":
            import pandas as pd

            rows, columns = ([_text(label) for label in labels] for labels in content[1:])
            entries = np.array(inner(content[0]), dtype=object).reshape(len(rows), len(columns))
            return pd.DataFrame(entries, index=rows, columns=columns).infer_objects()
        case "plot":
            return Plot([np.array(xy, dtype=float).reshape(-1, 2) for xy in content[0]], bool(content[1]))
        case "function":
            return function or Unreadable(phrases.gettext("a function was given in place of its result"))
    return Unreadable(reason_in(content), kind == "doubtful")


def decode(data: Any, function: Callable[..., Any] | None = None) -> Any:
    """The inverse of `encode`, for any JSON. If the value was a function, `function` takes its place."""
    try:
        return _decode(data, function, 0)
    except (ValueError, TypeError, LookupError, OverflowError, RecursionError):
        return Unreadable(phrases.gettext("this value cannot be read"))


def _as_pandas(arguments: Sequence[Any], namespace: Mapping[str, Any]) -> Iterator[list[Any]]:
    """The arguments with some arrays as Series or DataFrames, if that is how the notebook holds its data."""
    held = [each for each in namespace.values() if _is_a(each, "pandas.core.generic", "NDFrame")]
    if not held:
        return
    import pandas as pd

    def shapes(argument: Any) -> list[Any]:
        if not isinstance(argument, np.ndarray) or argument.ndim not in (1, 2):
            return [argument]
        if argument.ndim == 1:
            return [argument, pd.Series(argument)]
        alike = (each.columns for each in held if each.shape[1:] == argument.shape[1:])
        return [argument, pd.DataFrame(argument, columns=next(alike, None))]

    yield from map(list, itertools.islice(itertools.product(*map(shapes, arguments)), 1, MOST_RETRIES + 1))


def _call(function: Any, arguments: Sequence[Any], keywords: Mapping[str, Any]) -> Any:
    """Arrays come first. If no other form suits the function, the error is the one that lies deepest."""
    errors: list[Exception] = []
    for attempt in itertools.chain([arguments], _as_pandas(arguments, getattr(function, "__globals__", {}))):
        try:
            return function(*copy.deepcopy(attempt), **copy.deepcopy(keywords))
        except Exception as error:
            errors.append(error)
            if not isinstance(errors[0], AttributeError | IndexError | TypeError):
                break
    raise min(errors, key=lambda error: isinstance(error, AttributeError))


def call_quietly(function: Any, arguments: Sequence[Any], keywords: Mapping[str, Any]) -> Any:
    """The encoded result of a student's function. What it prints, warns of or alters costs nothing."""
    noise = io.StringIO()
    with contextlib.redirect_stdout(noise), contextlib.redirect_stderr(noise), warnings.catch_warnings():
        warnings.simplefilter("ignore")
        try:
            return encode(_call(function, arguments, keywords))
        except (Exception, SystemExit) as error:
            return encode(failure(error, getattr(function, "__globals__", {})))
