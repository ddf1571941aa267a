"""Personal numbers: an identifier picks one data set from the pool that comes with the handout."""

import hashlib
import json
from pathlib import Path
from typing import Any

from regression_language import N_, students

from .display import show
from .identifier import IDENTIFIERS
from .session import Session, current
from .values import decode

DATA_FOLDER = "donnees"
_OUTDATED = N_("*Your identifier has changed: run this cell again to see your data.*")


def normalised(identifier: object) -> str:
    """The same text whatever the letter case, spaces and leading zeros."""
    text = "".join(str(identifier).split()).casefold() if isinstance(identifier, str | int) else ""
    return text.lstrip("0") if text.isdigit() else text


def draw_number(identifier: object, notebook: str, pool_size: int) -> int:
    """The position in the pool. Position 0 holds the sheet's numbers, for whoever gave no identifier."""
    if not normalised(identifier):
        return 0
    digest = hashlib.sha256(f"{notebook}\n{normalised(identifier)}".encode()).digest()
    return 1 + int.from_bytes(digest[:8], "big") % (pool_size - 1)


def personal_data(notebook: str, identifier: object) -> dict[str, Any]:
    pool = json.loads((Path(__file__).parents[1] / DATA_FOLDER / f"{notebook}.json").read_bytes())
    number = draw_number(identifier, notebook, len(pool))
    session = current()
    if identifier_has_changed(session):
        session.outdate_tables(students.gettext(_OUTDATED))
    session.data_shown_for, session.data_may_change = normalised(identifier), True
    show(
        students.gettext(
            "**Your** data are ready: run the next cell to show them. Check your identifier: "
            "it is what picks them."
        )
        if number
        else students.gettext(
            "**No identifier: the data below are not yours.** Write it in the cell above, "
            "then run the whole notebook again."
        )
    )
    return {name: decode(value) for name, value in pool[number].items()}


def identifier_name(session: Session) -> str:
    return next((name for name in IDENTIFIERS if name in session.namespace), IDENTIFIERS[0])


def identifier_has_changed(session: Session) -> bool:
    return session.data_shown_for not in (None, normalised(session.namespace.get(identifier_name(session))))
