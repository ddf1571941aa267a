"""The course's cells import large libraries for the student. The trusted side loads one only to use it."""

import ast
import functools
import importlib
from types import ModuleType

from ..sandbox.libraries import package
from .syntax import statements

_LARGE = ("matplotlib", "pandas", "seaborn", "statsmodels")
_MAKER = f"__import__({__name__!r}, fromlist=['DeferredModule']).DeferredModule"


class DeferredModule(ModuleType):
    def __getattr__(self, attribute: str) -> object:
        return getattr(importlib.import_module(self.__name__), attribute)


@functools.lru_cache(maxsize=1024)
def with_deferred_imports(source: str) -> str:
    """Only `import library as name`, on a line of its own: other imports may be there for what they do."""
    lines = source.split("\n")
    for statement in statements(source) if " as " in source else ():
        match statement:
            case ast.Import([ast.alias(module, str(name))]) if package(module) in _LARGE:
                if lines[statement.lineno - 1 : statement.lineno] == [ast.unparse(statement)]:
                    lines[statement.lineno - 1] = f"{name} = {_MAKER}({module!r})"
    return "\n".join(lines)
