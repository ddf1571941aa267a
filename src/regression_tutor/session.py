"""The notebook being run: the answers that it expects, and where they come from."""

import contextlib
import sys
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from regression_language import phrases

from .forms import Form, Reading
from .typed import AnswerLines
from .values import Refused, call_quietly, decode, encode


@dataclass
class Session:
    """In a kernel, answers are the notebook's variables. A grader supplies a subclass."""

    namespace: dict[str, Any] = field(default_factory=dict)
    forms: dict[str, Form] = field(default_factory=dict)
    last_checked: tuple[str, ...] = ()
    marked: dict[str, Any] = field(default_factory=dict)
    shows: bool = True
    draws: bool = True
    lines: AnswerLines | None = field(default=None, kw_only=True)  # Only in a kernel.
    # The notebook's variables at its first check. Unknown in a kernel, which has the student's too.
    data_names: list[str] = field(default_factory=list, kw_only=True)
    tables: list[Any] = field(default_factory=list, kw_only=True)  # Shown of the present data.
    data_may_change: bool = field(default=False, kw_only=True)
    data_shown_for: str | None = field(default=None, kw_only=True)  # An identifier of the personal edition.

    def encoded(self, name: str) -> Any:
        """The answer as JSON data, with how its line was read or why it could not be."""
        return encode(self.namespace.get(name, ...), self.lines.note(name) if self.lines else "")

    def fetch(self, name: str) -> Any:
        """A plain copy of the answer."""
        function = self.namespace.get(name)

        def call(*arguments: Any, **keywords: Any) -> Any:
            return decode(call_quietly(function, arguments, keywords))

        return decode(self.encoded(name), call)

    def read(self, name: str) -> Reading:
        if name not in self.forms:
            raise Refused(
                phrases.gettext("“{name}” is not one of the answers expected: run the first cell.", name=name)
            )
        return self.forms[name].read(self.fetch(name))

    def publish(self, bundle: dict[str, Any], metadata: dict[str, object] | None = None) -> Any:
        """Where the data may change, it returns a handle by which the output can be replaced."""
        from IPython.display import display

        return display(bundle, raw=True, metadata=metadata, display_id=self.data_may_change or None)

    def outdate_tables(self, notice: str) -> None:
        """A statement or a table must never stay on screen with other numbers than the student's."""
        for table in self.tables:
            table.update({"text/markdown": notice, "text/plain": notice}, raw=True)
        self.tables.clear()


_sessions = [Session()]


def current() -> Session:
    return _sessions[-1]


@contextlib.contextmanager
def using(session: Session) -> Iterator[None]:
    _sessions.append(session)
    try:
        yield
    finally:
        _sessions.pop()


def expect(**forms: Form) -> None:
    """Declare the notebook's answers, by name."""
    session = current()
    session.namespace, session.forms = sys._getframe(1).f_globals, forms
    session.marked, session.last_checked, session.data_shown_for = {}, (), None
    shell = session.namespace["get_ipython"]() if "get_ipython" in session.namespace else None
    if shell is not None and shell.user_ns is session.namespace:
        session.lines = AnswerLines(forms, shell, lambda: session.shows)
        session.lines.install()


def answer(name: str) -> Any:
    """The student's answer for a figure to draw, or None if there is none to read."""
    session = current()
    return session.read(name).value if session.shows and session.draws else None
