"""Downloads in the shapes that Moodle 4.3 gives them, for simulated students."""

import csv
import io
import zipfile
from dataclasses import dataclass

from by_hand import ANSWERS
from nbgrader.api import Gradebook
from support import Copy, configure, contents, regcourse

FRENCH = (
    "Identifiant|Nom complet|Adresse de courriel|Statut|Groupe|Note|Note maximale|La note peut être modifiée"
    "|Dernière modification (travail remis)|Dernière modification (note)|Feedback par commentaires"
)
ENGLISH = (
    "Identifier|Full name|Email address|Status|Group|Grade|Maximum Grade|Grade can be changed"
    "|Last modified (submission)|Last modified (grade)|Feedback comments"
)
OVERRIDES = (
    ["Autoriser la remise dès le", "Date de remise", "Date limite"],
    ["Allow submissions from", "Due date", "Cut-off date"],
)
NAMES = {
    "awa": "Awa N'Diaye",
    "eric": "Éric Sow",
    "ba1": "Camille Ba",
    "ba2": "Camille Ba",
    "zoe": "Zoé-Anaïs Fall",
    "moussa": "Moussa Diop",
}


def day(number):
    return f"mardi {number} décembre 2026, 09:26"


@dataclass
class Row:
    student: str
    number: int
    files: dict | None = None
    date: str = day(1)
    status: str = ""
    group: tuple[str, int | None] | None = None
    mark: str = ""
    marked: str = "-"
    comment: str = ""
    changeable: bool = True
    due: str | None = None  # Every row has one, perhaps empty, once the activity has an override.
    cut_off: str = ""

    def cells(self, english):
        submitted, absent = (
            ("Submitted for grading", "No submission")
            if english
            else ("Remis pour évaluation", "Pas de travail remis")
        )
        return [
            f"Participant {self.number}" if english else f"Participant{self.number}",
            NAMES[self.student],
            f"{self.student}@example.org",
            self.status or (submitted if self.files else absent),
            self.group and self.group[0],
            self.mark,
            "20.00" if english else "20,00",
            (("Non", "Oui"), ("No", "Yes"))[english][self.changeable],
            self.date if self.files or self.status else "-",
            self.marked,
            self.comment,
        ]

    def folder(self, blind):
        name, number = self.group or ("Participant" if blind else NAMES[self.student], self.number)
        name = name.replace("'", "").replace("_", " ")
        return f"{name}_{number}_assignsubmission_file" if number else f"{name}_assignsubmission_file"


def download(folder, name, rows, on=20, english=False, blind=False):
    """Writes NAME.zip and NAME.csv, as downloaded on that day of December."""
    hidden = {*((1, 2) if blind else ()), *(() if any(row.group for row in rows) else (4,))}
    table, text = (
        [(ENGLISH if english else FRENCH).split("|"), *(row.cells(english) for row in rows)],
        io.StringIO(),
    )
    shown = [[cell for position, cell in enumerate(cells) if position not in hidden] for cells in table]
    if any(row.due is not None for row in rows):
        after_status = 2 if blind else 4
        dates = [OVERRIDES[english], *(["", row.due, row.cut_off] for row in rows)]
        for cells, own in zip(shown, dates, strict=True):
            cells[after_status:after_status] = own
    csv.writer(text, lineterminator="\n").writerows(shown)
    (folder / f"{name}.csv").write_bytes(text.getvalue().encode("utf-8-sig"))
    members = {
        f"{row.folder(blind)}/{file}": data for row in rows for file, data in (row.files or {}).items()
    }
    with zipfile.ZipFile(folder / f"{name}.zip", "w") as archive:
        for member, data in members.items():
            archive.writestr(zipfile.ZipInfo(member, (2026, 12, on, 10, 32, 56)), data)
    return name


def collect(course, name, *options, worksheet=True, expect=0):
    roster = ["--roster", f"{name}.csv"] if worksheet else []
    return regcourse(course, "collect", "seance5", f"{name}.zip", *roster, *options, expect=expect).text


def mail(course, name, content):
    (course / "mails").mkdir(exist_ok=True)
    (course / "mails" / name).write_bytes(content)


def set_due_date(course):
    """Work handed in after noon on 5 December gets 0."""
    configure(course, 'c.LateSubmissionPlugin.penalty_method = "zero"')
    with Gradebook(f"sqlite:///{course}/gradebook.db") as gradebook:
        gradebook.update_or_create_assignment("seance5", duedate="2026-12-05 12:00:00 UTC")


def ex4(course, tag="", **changes):
    """Right answers, worth 9 points. Copies with different tags differ."""
    answers = {**ANSWERS["ex4"], **changes}
    answers["a-reponse"] += f"\n# {tag}"
    return {"ex4.ipynb": Copy.released(course, "ex4", answers).bytes()}


def filed(course, student):
    return contents(
        course / "submitted" / (student if "-" in student else f"{student}@example.org") / "seance5"
    )


def stamp(number):
    return {"timestamp.txt": f"2026-12-{number:02} 09:26:00.000000 UTC".encode()}
