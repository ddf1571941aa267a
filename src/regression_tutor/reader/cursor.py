"""A place in a line's tokens, and the choices made so far where the line could be taken in two ways."""

from collections.abc import Sequence

from regression_language import phrases

from ..text import simplified
from ..values import Doubt
from .tokens import CLOSING, OPENING, Token

_END = Token("end", "", 0, 0, False)
_VALUES = ("number", "fraction", "dots")


class Cursor:
    def __init__(self, tokens: Sequence[Token], choices: list[bool]) -> None:
        self.tokens, self.position = tokens, 0
        self.choices, self._choices_made = choices, 0

    def either(self) -> bool:
        """Replays the choices given. Past their end it says no, and adds that to them."""
        if self._choices_made == len(self.choices):
            self.choices.append(False)
        self._choices_made += 1
        return self.choices[self._choices_made - 1]

    def _at(self, place: int) -> Token:
        return self.tokens[place] if 0 <= place < len(self.tokens) else _END

    def peek(self, ahead: int) -> Token:
        return self._at(self.position + ahead)

    @property
    def next(self) -> Token:
        return self._at(self.position)

    @property
    def at_end(self) -> bool:
        return self.position >= len(self.tokens)

    def word(self, ahead: int = 0) -> str:
        token = self.peek(ahead)
        return simplified(token.text) if token.kind == "name" and "_" not in token.text else ""

    def take(self) -> Token:
        self.position += 1
        return self.peek(-1)

    def accept(self, *texts: str) -> str:
        return self.take().text if self.next.text in texts else ""

    def accept_words(self, *words: str) -> bool:
        found = all(self.word(ahead) == word for ahead, word in enumerate(words))
        if found:
            self.position += len(words)
        return found

    def are_stuck(self, first: str, second: str) -> bool:
        """Whether these two come next, with no space before or after the second."""
        texts = self.next.text, self.peek(1).text
        return texts == (first, second) and not (self.peek(1).spaced or self.peek(2).spaced)

    def unexpected(self) -> Doubt:
        if self.at_end:
            return Doubt(phrases.gettext("the line stops in the middle of a calculation"))
        before = "".join(
            " " * token.spaced + token.text for token in self.tokens[: self.position][-5:]
        ).strip()
        text = self.next.text[:30]
        if before:
            return Doubt(
                phrases.gettext("“{text}” is not understood after “{before}”", text=text, before=before[-30:])
            )
        return Doubt(phrases.gettext("“{text}” is not understood at the start of the answer", text=text))

    def same_level(self) -> list[int]:
        """The places from here to the bracket that closes, without what lies in inner brackets."""
        places, depth = [], 0
        for place in range(self.position, len(self.tokens)):
            depth -= self.tokens[place].text in CLOSING
            if depth < 0:
                break
            if depth == 0:
                places.append(place)
            depth += self.tokens[place].text in OPENING
        return places

    def closes_line(self) -> bool:
        """Whether the bracket that opens here closes at the very end."""
        return self.same_level()[1:] == [len(self.tokens) - 1]

    def is_gap(self, place: int) -> bool:
        """Whether the space before this place could separate two values: `2 3`, `2 -3`, `2 | 3`."""
        before, token, after = self._at(place - 1), self._at(place), self._at(place + 1)
        ends_value = before.kind in (*_VALUES, "exponent") or before.text in (*CLOSING, "%", "j")
        if not (token.spaced and ends_value):
            return False
        if token.text in ("+", "-"):
            return not after.spaced
        if token.text in ("|", "/"):
            return after.spaced
        return token.kind in _VALUES or token.text in ("√", *OPENING)
