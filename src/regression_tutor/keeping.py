"""Copies of a notebook's variables, so that a figure keeps its data when a student reuses their names."""

import functools
from collections.abc import Callable
from types import FunctionType, MethodType
from typing import Any

from .canvas import Drawing

DEEPEST_COPY = 3  # A dict of pairs of arrays.


def copied(value: Any, other: Callable[[Any], Any] = lambda value: value, depth: int = DEEPEST_COPY) -> Any:
    """Safe from `y -= 1` and `x.sort()`. What is not data goes through `other`."""
    if depth and type(value) is dict:
        return {key: copied(item, other, depth - 1) for key, item in value.items()}
    if depth and type(value) in (list, tuple):
        return type(value)(copied(item, other, depth - 1) for item in value)
    return value.copy() if hasattr(type(value), "shape") and hasattr(type(value), "copy") else other(value)


def frozen(draw: Callable[..., bytes], namespace: dict[str, Any]) -> Callable[..., bytes]:
    """`draw`, for which the notebook's variables and functions stay as they are now."""
    own = dict(namespace)

    def rebound(value: Any) -> Any:
        if isinstance(value, FunctionType) and value.__globals__ is namespace:
            function = FunctionType(value.__code__, own, None, copied(value.__defaults__), value.__closure__)
            function.__kwdefaults__ = value.__kwdefaults__
            return function
        if isinstance(value, Drawing):
            return value.through(rebound)
        if isinstance(value, MethodType) and isinstance(value.__self__, Drawing):
            return MethodType(value.__func__, rebound(value.__self__))
        if isinstance(value, functools.partial):
            arguments, keywords = copied((value.args, value.keywords), rebound)
            return functools.partial(rebound(value.func), *arguments, **keywords)
        return value

    # The others are IPython's history.
    own |= {name: copied(own[name], rebound) for name in own if name[0] != "_" and name not in ("In", "Out")}
    kept: Callable[..., bytes] = rebound(draw)
    return kept
