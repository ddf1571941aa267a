"""What feedback quotes of a part that a person read: the student's own lines, each once."""

import re

from ..model.findings import Answer, Record
from ..model.notebook import Notebook
from ..store.final.copies import is_migrated

# Format version 2 wrote the values that it had read among the student's lines, as `# origin : value`.
_OUR_LINE = re.compile(r"# (.*?) : (.*)")
_OUR_ORIGINS = (
    "",
    "Dernière vérification enregistrée",
    "En exécutant le notebook de haut en bas",
    "En l'exécutant de nouveau",
    "Plus bas, sans vérification",
)
_NEW_STATEMENT = re.compile(r"\n(?=[^\s)\]}])")  # An indented line or a closing bracket continues one.


def _is_ours(line: str, record: Record) -> bool:
    if not (match := _OUR_LINE.fullmatch(line)):
        return False
    origin, value = match.groups()
    if answer := record.answer(origin):
        return value == answer.given or value.startswith(("[", "{", "array("))
    return origin in _OUR_ORIGINS


def _statements(answer: Answer, record: Record) -> list[str]:
    own = answer.typed.splitlines()
    if is_migrated(record):
        own = [line for line in own if not _is_ours(line, record)]
    return [each for each in _NEW_STATEMENT.split("\n".join(own)) if each.strip()]


def quotes(notebook: Notebook, record: Record) -> dict[str, str]:
    """The text of each part, by the name of the first answer that a person read there."""
    shown, found = "\n".join(part.text for part in record.referrals), {}
    for _, cells in notebook.parts:
        ids = {cell.id for cell in cells}
        read = [answer for answer in record.answers if answer.cell in ids and answer.typed]
        statements: list[str] = []
        for answer in read:
            statements += [each for each in _statements(answer, record) if each not in statements]
        if len(read) > 1:  # Their lines are put back in the notebook's order.
            statements.sort(key=shown.find)
        if statements:
            found[read[0].name] = "\n".join(statements)
    return found
