"""The zip and the worksheet that a French Moodle would give for a simulated class."""

import csv
import io
import json
from collections.abc import Callable, Iterator
from pathlib import Path

from ..disk import files
from ..store.students.people import Person
from .classroom import FilesByName

WORKSHEET_HEADER = (
    "Identifiant,Nom complet,Adresse de courriel,Statut,Note,Note maximale,La note peut être modifiée,"
    "Dernière modification (travail remis),Dernière modification (note),Feedback par commentaires"
)


def _without_metadata(name: str, content: bytes) -> FilesByName:
    notebook = json.loads(content)
    notebook["cells"] = [
        {**cell, "metadata": {}, "id": f"c{rank}"} for rank, cell in enumerate(notebook["cells"])
    ]
    return {name: json.dumps(notebook).encode()}


_MISHAPS: dict[int, Callable[[str, bytes], FilesByName]] = {
    2: lambda name, content: {f"mon travail/{name.split('_')[0]} (1).ipynb": content},
    3: lambda name, content: {name: content[: len(content) // 2]},
    5: _without_metadata,
    7: lambda name, content: {name: b"\xef\xbb\xbf" + content},
    8: lambda name, content: {
        name: content,
        f"final-{name}": content.replace(b'"# ', b'"# Version finale. '),
    },
}
ABSENT_RANK = 6


def write_moodle_files(
    students: Iterator[tuple[Person, FilesByName]], folder: Path, damaged: bool
) -> tuple[Path, Path]:
    """Returns the zip and the worksheet."""
    archive: FilesByName = {}
    worksheet = io.StringIO()
    rows = csv.writer(worksheet)
    rows.writerow(WORKSHEET_HEADER.split(","))
    for rank, (person, work) in enumerate(students, 1):
        if damaged and rank in _MISHAPS:
            name = next(iter(work))
            work |= _MISHAPS[rank](name, work.pop(name))
        absent = damaged and rank == ABSENT_RANK
        status, date = (
            ("Pas de travail remis", "-")
            if absent
            else ("Remis pour évaluation", "vendredi 15 janvier 2027, 18:30")
        )
        rows.writerow(
            [
                f"Participant{1000 + rank}",
                person.name,
                person.email,
                status,
                "",
                "20,00",
                "Oui",
                date,
                "-",
                "",
            ]
        )
        if not absent:
            archive |= {
                f"{person.name}_{1000 + rank}_assignsubmission_file/{name}": data
                for name, data in work.items()
            }
    files.write_zip(folder / "moodle.zip", archive)
    files.write(folder / "worksheet.csv", worksheet.getvalue())
    return folder / "moodle.zip", folder / "worksheet.csv"
