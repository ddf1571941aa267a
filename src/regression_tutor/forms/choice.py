"""Options to choose from."""

from collections.abc import Mapping, Sequence
from typing import Any

from regression_language import phrases

from ..reader.phrases import named_options
from ..values import Doubt, Refused
from .base import Blank, Form


class Choice(Form):
    """One of the options. `also` gives, for an option, other words that mean it."""

    reads_lines, ordered = True, False

    def __init__(self, label: str, *options: str, also: Mapping[str, Sequence[str]] | None = None) -> None:
        super().__init__(label)
        self.options = options
        self.spellings = {option: option for option in options}
        for option, others in (also or {}).items():
            if option not in options:
                raise ValueError(f"`also` names {option!r}, which is not one of the options")
            for other in [others] if isinstance(others, str) else others:
                if self.spellings.setdefault(other, option) != option:
                    raise ValueError(f"{other!r} cannot stand for two options")

    def option(self, text: str) -> str | None:
        """The one option that the text names."""
        named = set(named_options(text, self.spellings, self.label))
        return named.pop() if len(named) == 1 else None

    def _refusal(self, given: Any) -> Refused:
        is_attempt = isinstance(given, str | list | tuple) or (type(given) in (int, float) and given == given)
        return (Doubt if is_attempt else Refused)(
            phrases.gettext("the answer must be {options}", options=self.prompt())
        )

    def parse(self, given: Any) -> Any:
        if isinstance(given, list | tuple) and len(given) == 1:
            (given,) = given
        if isinstance(given, str) and (option := self.option(given)):
            return option
        raise self._refusal(given)

    def prompt(self) -> str:
        *others, last = (f'"{option}"' for option in self.options)
        return phrases.gettext("{others} or {last}", others=", ".join(others), last=last)

    def long_prompt(self) -> str:
        return self.prompt() if self.is_list else phrases.gettext("One of: {options}", options=self.prompt())

    def blank(self) -> Blank:
        return Blank(options=self.options)


class Several(Choice):
    """All the options that apply. Its value is a tuple of them, in the question's order."""

    is_list = True

    def parse(self, given: Any) -> tuple[str, ...]:
        chosen: list[str] = []
        for text in given if isinstance(given, list | tuple) else [given]:
            named = named_options(text, self.spellings, self.label) if isinstance(text, str) else []
            if not named or len(set(named)) < len(named):
                raise self._refusal(text)
            chosen += named
        return tuple(option for option in self.options if option in chosen)

    def write(self, value: Any) -> str:
        return phrases.joined(phrases.COMMA, value)

    def prompt(self) -> str:
        options = ", ".join(f'"{option}"' for option in self.options)
        return phrases.gettext("a list of options out of {options}", options=options)
