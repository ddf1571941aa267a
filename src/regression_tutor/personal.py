"""Personal numbers: an identifier picks one data set from the pool that comes with the handout."""

import hashlib
import json
from pathlib import Path
from typing import Any

from .display import show
from .identifier import IDENTIFIER
from .session import Session, current
from .values import decode

DATA_FOLDER = "donnees"
_OUTDATED = "*Votre identifiant a changé : exécutez à nouveau cette cellule pour voir vos données.*"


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
        for table in filter(None, session.tables):
            table.update({"text/markdown": _OUTDATED, "text/plain": _OUTDATED}, raw=True)
        session.tables.clear()
    session.data_shown_for = normalised(identifier)
    show(
        "**Vos** données sont prêtes : exécutez la cellule suivante pour les afficher. "
        "Vérifiez votre identifiant : c'est lui qui les détermine."
        if number
        else "**Identifiant manquant : les données ci-dessous ne sont pas les vôtres.** "
        "Écrivez-le dans la cellule précédente, puis exécutez à nouveau tout le notebook."
    )
    return {name: decode(value) for name, value in pool[number].items()}


def identifier_has_changed(session: Session) -> bool:
    return session.data_shown_for not in (None, normalised(session.namespace.get(IDENTIFIER)))
