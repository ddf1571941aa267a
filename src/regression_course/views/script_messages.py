"""The messages of a page's scripts, for `templates/messages.js`."""

import functools
from pathlib import Path

from babel import Locale
from babel.messages.extract import extract_from_file

from regression_language import catalogue

_COUNTS = range(120, -1, -1)  # Enough to meet each plural form of a language.


@functools.cache
def _extracted(script: Path) -> list[str | tuple[str, ...]]:
    found = extract_from_file("javascript", script, options={"parse_template_string": True})
    return [message for _, message, _, _ in found]


@functools.cache
def script_messages(language: str, *scripts: Path) -> dict[str, str | dict[str, str]]:
    """By their English. A plural has its forms under the names that `Intl.PluralRules` gives them."""
    translations, plural_form = catalogue(language), Locale.parse(language).plural_form
    found: dict[str, str | dict[str, str]] = {}
    for script in scripts:
        for message in _extracted(script):
            if isinstance(message, str):
                found[message] = translations.gettext(message)
            else:
                one, many = message[:2]
                found[one] = {plural_form(n): translations.ngettext(one, many, n) for n in _COUNTS}
    return found
