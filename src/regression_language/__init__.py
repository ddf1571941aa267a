"""Our messages stand in the code in English, and gettext's catalogues give them in other languages."""

import contextlib
import functools
import gettext
import re
from collections.abc import Callable, Iterator
from contextvars import ContextVar
from pathlib import Path
from typing import TypeVar

CATALOGUES = Path(__file__).with_name("locale")
ORIGINAL, UNLESS_SET = "en", "fr"
LANGUAGE_FILE = "language.txt"  # A handout's copy of this package has it.
_SETTING = re.compile(r"""^c\.Language\.students *=[\w .=]*["'](\w+)""", re.MULTILINE)

Result = TypeVar("Result")


def languages() -> list[str]:
    return sorted({ORIGINAL, *(path.stem for path in CATALOGUES.glob("*.mo"))})


@functools.cache
def catalogue(language: str) -> gettext.NullTranslations:
    if not (path := CATALOGUES / f"{language}.mo").is_file():
        return gettext.NullTranslations()
    with path.open("rb") as compiled:
        return gettext.GNUTranslations(compiled)


class Audience:
    """Those who read a message. Values go in by name: `gettext("Hand out {name}.", name="tp.zip")`."""

    def __init__(self, language: str) -> None:
        self.usual_language = language
        self._language_for_now = ContextVar("language", default="")

    @property
    def language(self) -> str:
        return self._language_for_now.get() or self.usual_language

    @contextlib.contextmanager
    def speaking(self, language: str) -> Iterator[None]:
        """For one thread alone, such as the one that answers a browser."""
        token = self._language_for_now.set(language)
        try:
            yield
        finally:
            self._language_for_now.reset(token)

    def in_every_language(self, say: Callable[[], Result]) -> list[Result]:
        """To know our own words again in a notebook that went out before the language changed."""
        results = []
        for language in languages():
            with self.speaking(language):
                results.append(say())
        return results

    def gettext(self, message: str, /, **values: object) -> str:
        return catalogue(self.language).gettext(message).format(**values)

    def ngettext(self, one: str, many: str, count: int, /, **values: object) -> str:
        """The messages may name `{count}`."""
        return catalogue(self.language).ngettext(one, many, count).format(count=count, **values)


def N_(message: str) -> str:
    """Lists a message in the catalogues, for `gettext` to translate when it is shown."""
    return message


def _language_here() -> str:
    """That of the handout or, for a source notebook, of the course around it. A command sets its own."""
    with contextlib.suppress(OSError):
        return Path(__file__).with_name(LANGUAGE_FILE).read_text().strip()
    with contextlib.suppress(OSError):
        for folder in (Path.cwd(), *Path.cwd().parents):
            if (config := folder / "nbgrader_config.py").is_file():
                return str([UNLESS_SET, *_SETTING.findall(config.read_text("utf-8", "replace"))][-1])
    return UNLESS_SET


students, staff = Audience(_language_here()), Audience(ORIGINAL)
