"""The identifier of the personal edition, as students type it."""

import re

IDENTIFIERS = ("identifiant", "identifier")

_LINE = re.compile(rf"\s*({'|'.join(IDENTIFIERS)})\s*=(?!=)([^#]*)(#.*)?", re.DOTALL)
_QUOTES = "\"'«»“”‘’"
_BARE = re.compile(r"[\w.+@ -]*")


def identifier_in(line: str) -> str | None:
    """What a line `identifiant = …` gives, with any quotes or none. None for any other line."""
    if not (match := _LINE.fullmatch(line)):
        return None
    typed = match[2].strip().rstrip(";")
    text = typed.strip(_QUOTES).strip(". \u00a0\u202f")
    is_text = _BARE.fullmatch(text) or (
        typed[0] in _QUOTES and typed[0] == typed[-1] and typed[0] not in text
    )
    return text if is_text else None


def with_quotes(line: str) -> str:
    """Python would take a bare e-mail for a product of matrices, and refuse a number that starts with 0."""
    identifier = identifier_in(line)
    return line if identifier is None else f"{line.partition('=')[0].strip()} = {identifier!r}\n"
