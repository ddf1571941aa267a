"""What a student has done in a notebook. It is kept on disk, so that it outlives the kernel."""

import contextlib
import json
from collections.abc import Collection, Mapping
from dataclasses import asdict, dataclass, field
from pathlib import Path

from regression_language import N_

MASTERED, HELPED, CARRIED, TO_REDO, UNTRIED = "mastered", "helped", "carried", "to_redo", "untried"
LEVELS = {
    MASTERED: N_("Mastered"),
    HELPED: N_("Done with the solution"),
    CARRIED: N_("Consistent, but following from an earlier mistake"),
    TO_REDO: N_("To work on"),
    UNTRIED: N_("Not tried yet"),
}
# Earlier releases stored a level by its French name.
_EARLIER_LEVELS = {
    "Acquis": MASTERED,
    "Réussi avec le corrigé": HELPED,
    "Cohérent, mais issu d'une erreur précédente": CARRIED,
    "À retravailler": TO_REDO,
}


def _levels(saved: Mapping[str, str]) -> dict[str, str]:
    return {key: _EARLIER_LEVELS.get(level, level) for key, level in dict(saved).items()}


@dataclass
class Progress:
    # Only earlier releases add to it. It does not say for which answer each solution was shown.
    solutions_seen: list[str] = field(default_factory=list)
    levels: dict[str, str] = field(default_factory=dict)  # of the answers tried, when last checked
    # MASTERED or HELPED, whichever came first, by answer and solution: other numbers make a question new
    # again, unless its solution is the same.
    first: dict[str, str] = field(default_factory=dict)
    # A call for help stays in its cell and runs again. By call, the answer and numbers that it was about.
    answer_asked: dict[str, str] = field(default_factory=dict)
    numbers_asked: dict[str, int] = field(default_factory=dict)

    @classmethod
    def read(cls, path: Path) -> "Progress":
        """A record that is missing or damaged is an empty one."""
        try:
            saved = json.loads(path.read_bytes())
            later = (dict(saved.get(name, ())) for name in ("answer_asked", "numbers_asked"))
            return cls(
                list(saved["solutions_seen"]),
                _levels(saved["levels"]),
                _levels(saved.get("first", {})),
                *later,
            )
        except (OSError, ValueError, TypeError, KeyError):
            return cls()

    def save(self, path: Path) -> None:
        if self != self.read(path):
            with contextlib.suppress(OSError):  # A read-only folder only loses the record.
                path.parent.mkdir(exist_ok=True)
                path.write_text(json.dumps(asdict(self)))

    def by_level(self, names: Collection[str]) -> dict[str, list[str]]:
        """Of these answers only: the record may hold some that the notebook no longer asks for."""
        return {
            level: [name for name in names if self.levels.get(name, UNTRIED) == level] for level in LEVELS
        }
