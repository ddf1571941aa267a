"""Runs in the browser, for a page: the handout's cells down to the student's function, then its check.

Our packages come from the notebook's toolbox, so they are imported only once that cell has run.
"""

import ast
import contextlib
import copy
import importlib.util
import json
import os
import re
import tempfile
import textwrap
import traceback
from pathlib import PurePosixPath
from typing import Any

from IPython.core.interactiveshell import InteractiveShell
from IPython.utils.capture import capture_output

LONGEST_TEXT = 4000  # Characters of what the function prints.
LONGEST_ARGUMENT = 120
_LOOK_ALIKES = {"−": "-", "–": "-", "×": "*", "÷": "/", "²": "**2", "’": "'", "«": '"', "“": '"', "”": '"'}


class _Shell(InteractiveShell):
    def showtraceback(self, *_arguments: Any, **_options: Any) -> None:
        print(traceback.format_exc(limit=0).splitlines()[-1])

    showsyntaxerror = showtraceback


def _statements(source: str) -> list[ast.stmt]:
    try:
        return ast.parse(source).body
    except (SyntaxError, ValueError):
        return []


def _absent_libraries(sources: list[str]) -> set[str]:
    found = re.findall(r"(?m)^\s*(?:from +(\w+)[\w.]* +import|import +([\w., ]+))", "\n".join(sources))
    names = {
        name.split()[0].split(".")[0] for match in found for name in "".join(match).split(",") if name.strip()
    }
    return {name for name in names if name and not importlib.util.find_spec(name)}


def _run_provided(source: str, namespace: dict[str, Any], lost: set[str]) -> None:
    """A function seldom needs the statement's heavy libraries. The names that do need them go into `lost`."""
    from regression_tutor.variables import bound_names, read_names

    for statement in _statements(source):
        try:
            exec(compile(ast.Module([statement], []), "<cell>", "exec"), namespace)
            is_sound = lost.isdisjoint(read_names(statement))
        except Exception:
            is_sound = False
        if not is_sound:
            lost.update(bound_names(statement))


def _checked(name: str, exercise: Any) -> tuple[str, str]:
    """The answer's state, and what the notebook's check says of it. Its other remarks are about cells."""
    if exercise:
        from regression_practice.commands import verdict_words

        marked = exercise.mark((name,))[name]
        headline, detail = verdict_words(marked)
        is_doubtful = marked.verdict.status == "doubtful"  # Its headline promises a second reader.
        return marked.verdict.status, detail if is_doubtful and detail else f"{headline} {detail}".strip()
    from regression_tutor import check
    from regression_tutor.session import current

    current().shows = True
    with capture_output() as shown:
        check(name)
    return current().read(name).state, shown.outputs[-1].data["text/plain"].splitlines()[0]


def _trial(name: str) -> tuple[str, str]:
    """The call that the check makes, and what it prints, which the check keeps quiet."""
    from regression_tutor.session import current

    trial, function = getattr(current().forms[name], "trial", None), current().namespace.get(name)
    if trial is None or not callable(function):
        return "", ""
    with capture_output() as output, contextlib.suppress(Exception, SystemExit):  # The check names the error.
        function(*copy.deepcopy(trial))
    arguments = (str(each.tolist() if hasattr(each, "tolist") else each) for each in trial)
    return (
        f"{name}({', '.join(textwrap.shorten(each, LONGEST_ARGUMENT) for each in arguments)})",
        output.stdout,
    )


def _mistyped(source: str) -> dict[str, object] | None:
    """What a phone's keyboard does to a function, for python.js to word."""
    try:
        compile(source, "<cell>", "exec")
    except IndentationError as error:
        return {"kind": "indentation", "line": error.lineno}
    except SyntaxError as error:
        sign = (error.text or "")[(error.offset or 1) - 1 :][:1]
        if sign in _LOOK_ALIKES:
            return {"kind": "sign", "line": error.lineno, "sign": sign, "python": _LOOK_ALIKES[sign]}
        return {"kind": "syntax", "line": error.lineno, "code": (error.text or "").strip()}
    except (ValueError, RecursionError, MemoryError):
        return None
    return {"kind": "comma"} if re.search(r"(?m)^\s+return [^\[(#\n]*\(?[^\[(#\n]*\d,\d", source) else None


def _down_to_the_answer(cells: dict[str, str], name: str, typed: dict[str, str]) -> list[str]:
    """The ids of the cells to run. An example may set the same name, but the student has not typed in it."""
    ids = list(cells)
    setting = [id for id in ids if re.search(rf"(?m)^(def +{name}\b|{name} *=)", cells[id])]
    own = min(setting, key=lambda id: id not in typed, default=ids[-1])
    return ids[: ids.index(own) + 1]


def _attempt(stem: str, cells: dict[str, str], request: dict[str, Any]) -> dict[str, Any]:
    name, typed = request["name"], request["cells"]
    toolbox, *others = _down_to_the_answer(cells, name, typed)
    shell: Any = _Shell.instance()
    shell.reset()
    exec(cells[toolbox], {})
    from regression_tutor.session import current
    from regression_tutor.variables import needed_names

    def absent(ids: list[str]) -> list[str]:
        return sorted(_absent_libraries([typed.get(id, cells[id]) for id in ids]) - set(request["loaded"]))

    exercise = None
    if "import regression_practice" in "".join(cells.values()):
        from regression_practice.exercise import Exercise

        if for_the_tests := absent([toolbox]):
            return {"libraries": for_the_tests}
        exercise = Exercise(stem)
        exercise.move_to(request["numbers"])
    current().shows, current().forms, lost = False, {}, set[str]()
    for id in others:
        with capture_output() as output:
            if id in typed:
                shell.run_cell(typed[id])
            else:
                _run_provided(cells[id], shell.user_ns, lost)
    source = typed.get(others[-1], "")
    lacks_something = name not in current().forms or lost & needed_names(_statements(source))
    if libraries := absent([toolbox, *others] if lacks_something else others[-1:]):
        return {"libraries": libraries}
    call, printed = _trial(name)
    state, words = _checked(name, exercise)
    is_unread_code = state in ("unreadable", "doubtful") and hasattr(current().forms[name], "trial")
    if is_unread_code and (mistyped := _mistyped(source[max(source.find(f"def {name}"), 0) :])):
        return {"state": state, "mistyped": mistyped}
    printed = (output.stdout + output.stderr + printed)[:LONGEST_TEXT].rstrip()
    return {"state": state, "call": call, "text": f"{printed}\n{words}".strip()}


def attempt(path: str, notebook: str, request: str) -> str:
    """Gives JSON: the `state` and the `text` to show, or the `libraries` to load before another attempt."""
    stored = json.loads(notebook)["cells"]
    cells = {cell["id"]: "".join(cell["source"]) for cell in stored if cell["cell_type"] == "code"}
    os.chdir(tempfile.mkdtemp())  # Another exercise may have a data file of the same name.
    return json.dumps(_attempt(PurePosixPath(path).stem, cells, json.loads(request)))
