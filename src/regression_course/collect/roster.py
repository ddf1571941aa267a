"""Reads Moodle's grading worksheet, or a class list, as people really save them."""

import datetime
import re
from dataclasses import dataclass, field
from pathlib import Path

from regression_tutor.text import simplified

from ..disk.sheets import UnreadableSheet, read_sheets
from ..model.dates import parse_date, parse_deadline
from ..model.errors import CourseError
from ..store.students.people import Person

LAST_HEADER_ROW = 30  # A letterhead above the header is shorter.

_HEADERS = {
    "identifier": "identifier|identifiant",
    "number": r"(n|no|num|numero)(d|de)?(etudiante?|etu|identification|carte(d?etudiant)?|matricule)?"
    r"|matricule|ine|codeetudiant|idetudiant|student(id|number|no)|id|idnumber|number",
    "email": r"(adresse(de)?)?(e?mail|courriel|mel|electronique)(address)?",
    "name": r"fullname|nomcomplet|noms?(et)?prenoms?|prenoms?(et)?noms?|student(name)?|etudiante?",
    "first_name": r"firstname|givenname|prenoms?",
    "last_name": r"lastname|surname|familyname|name|nom|nomdefamille",
    "status": "status|statut",
    "due": "duedate|datederemise",
    "team": r"(n|no|num|numero)?(de|du|d)?(binome|trinome|equipe|team|pair|paire|groupe(de)?projet)s?",
    "group": r"(n|no|num|numero)?(de|du)?groupe?s?",
    "grade": "grade|note",
    "scale": "scale|bareme",
    "maximum": "maximumgrade|notemaximale",
    "changeable": "gradecanbechanged|lanotepeutetremodifiee",
    "submitted": "lastmodifiedsubmission|dernieremodificationtravailremis",
    "marked": "lastmodifiedgrade|dernieremodificationnote",
    "comments": r".*(feedback|retroaction).*",
}
_ABOUT_A_DATE = re.compile(r"date|due|remise|limite|echeance")
_EMAIL = re.compile(r"\S+@\S+")
_BARE_NUMBER = ("n", "no", "num", "numero", "id", "number")
# How a line about the list begins, once simplified.
_REMARK = re.compile(
    r"(sous)?totale?s?(\d|$|de|etud|inscr|gen|stud)|effectif|nombred|nbd?e?(etud|inscr)|moyenne|signature|average"
    r"|(edite|imprime|genere|exporte|extrait|arrete|misa?jour)e?(le|par|du)|fait(a|le).*\d|page\d|finde(la)?liste"
    r"|(l[ae])?(secreta(ire|riat)|responsable|directeur|directrice|chefde|scolarite)|visadu"
    r"|(printed|generated|exported)(on|by)|numberof|\d+(etudiant|inscrit|eleve|student)"
)


@dataclass
class RosterLine:
    line: int
    cells: list[str]
    person: Person
    participant: int | None


@dataclass
class Roster:
    path: Path
    header: list[str]
    columns: dict[str, int]
    rows: list[RosterLine]
    passed_over: list[tuple[int, str]] = field(default_factory=list)  # (line, text) of what is no student

    @property
    def participants(self) -> set[int]:
        return {row.participant for row in self.rows if row.participant is not None}

    @property
    def is_worksheet(self) -> bool:
        return any(row.participant is not None for row in self.rows)

    @property
    def is_french(self) -> bool:
        return "identifiant" in map(simplified, self.header)

    def value(self, cells: list[str], column: str) -> str:
        return " ".join(cells[self.columns[column]].split()) if column in self.columns else ""

    def has_submitted(self, row: RosterLine) -> bool:
        return bool(self.value(row.cells, "submitted").strip("-"))

    def date(self, row: RosterLine, column: str, zone: str) -> datetime.datetime | None:
        """In UTC, or None where Moodle shows none."""
        text, parse = self.value(row.cells, column), parse_deadline if column == "due" else parse_date
        try:
            return parse(text, self.is_french, zone) if text.strip("-") else None
        except (ValueError, OverflowError) as error:
            raise CourseError(
                f"{self.path}, line {row.line}: the date {text!r} is unreadable or ambiguous. "
                "Use the worksheet as Moodle gives it."
            ) from error


def _columns(header: list[str]) -> dict[str, int]:
    columns: dict[str, int] = {}
    # A bare "N°" may only count the rows, so a more explicit column comes first.
    for position, title in sorted(
        enumerate(map(simplified, header)), key=lambda pair: pair[1] in _BARE_NUMBER
    ):
        for column, pattern in _HEADERS.items():
            if re.fullmatch(pattern, title):
                columns.setdefault(column, position)
    if _has_overrides(header, columns):
        columns["due"] = columns["status"] + 2
    return columns


def _has_overrides(header: list[str], columns: dict[str, int]) -> bool:
    """Moodle then puts the opening, due and cut-off dates after the status.

    Only their order tells them apart: "Date limite" may be either of the last two, by the language pack.
    """
    start = columns.get("status", len(header)) + 1
    taken = {position for column, position in columns.items() if column != "due"}
    titles = [
        title for position, title in enumerate(header[start : start + 3], start) if position not in taken
    ]
    return len(titles) == 3 and bool(_ABOUT_A_DATE.search(simplified(titles[1])))


def _row(roster: Roster, line: int, cells: list[str]) -> RosterLine:
    def value(column: str) -> str:
        return roster.value(cells, column)

    participant = re.fullmatch(r"participant\s*(\d{1,18})", value("identifier"), re.IGNORECASE)
    name = value("name") or f"{value('first_name')} {value('last_name')}".strip()
    number = value("number") or ("" if participant else value("identifier"))
    email = value("email").lower()
    if email.strip("-") and not _EMAIL.fullmatch(email):
        raise CourseError(
            f"{roster.path}, line {line}: {email!r} is not an e-mail address. Are the columns shifted?"
        )
    if re.fullmatch(r"\d[.,]\d+e\+\d+", number, re.IGNORECASE):
        raise CourseError(
            f"{roster.path}, line {line}: a spreadsheet has rounded the student number {number}. "
            "Save it as text."
        )
    number = re.sub(r"^'|^=\"|\"$|(?<=\d)[.,]0+$|\s", "", number)
    return RosterLine(
        line,
        cells,
        Person("", name, number.strip("-"), email.strip("-")),
        int(participant[1]) if participant else None,
    )


def _filled(cells: list[str]) -> list[str]:
    return [cell.strip() for cell in cells if cell.strip()]


def _remarks(lines: dict[int, list[str]]) -> set[int]:
    """Totals, dates and signatures: by their words, or at the foot of the list by their shape."""
    filled = {line: cells for line, row in lines.items() if (cells := _filled(row))}
    anonymous = {line for line, cells in filled.items() if not any(_EMAIL.fullmatch(cell) for cell in cells)}
    remarks = {line for line in anonymous if _REMARK.match(simplified(filled[line][0]))}
    has_columns = 2 * sum(len(cells) > 1 for cells in filled.values()) >= len(filled)
    for line, cells in reversed(filled.items()):
        is_lone_text = (
            has_columns and len(cells) == 1 and not re.fullmatch(r"(?i)(participant )?\w*\d\w*", cells[0])
        )
        if line not in remarks and not (line in anonymous and (is_lone_text or ":" in cells[0])):
            break
        remarks.add(line)
    return remarks


def read(path: Path) -> Roster:
    try:
        headers = [
            (len(_columns(cells)), -position, table)
            for table in read_sheets(path)
            for position, cells in enumerate(table[:LAST_HEADER_ROW])
        ]
    except UnreadableSheet as cause:
        raise CourseError(str(cause)) from cause
    _, position, table = max(headers, key=lambda header: header[:2], default=(0, 0, [[]]))
    header = table[-position]
    while header and not header[-1].strip():
        header = header[:-1]
    roster = Roster(path, header, _columns(header), [])
    if not {"identifier", "number", "email", "name", "last_name"} & set(roster.columns):
        raise CourseError(
            f"{path} has no header that names students. Save it as CSV or xlsx with a column such as "
            "Nom, Prénom, Numéro, Courriel, Full name, Student ID or Email."
        )
    lines = dict(enumerate(table[1 - position :], 2 - position))
    for line in sorted(_remarks(lines)):
        roster.passed_over.append((line, " ".join(_filled(lines.pop(line)))))
    for line, cells in lines.items():
        if any(cell.strip() for cell in cells[len(header) :]):
            raise CourseError(
                f"{path}, line {line}: it has more cells than the header. Is a separator unquoted?"
            )
        row = _row(roster, line, (cells + [""] * len(header))[: len(header)])
        if row.cells != header and (row.participant or row.person != Person("")):
            roster.rows.append(row)
    if roster.is_worksheet:
        roster.rows = [row for row in roster.rows if row.participant is not None]
    if not roster.rows:
        raise CourseError(f"{path} lists no student under its header.")
    _drop_row_counter(roster)
    return roster


def _drop_row_counter(roster: Roster) -> None:
    """Numbers 1, 2, 3… under a bare "N°" change from one list to the next, so they identify nobody."""
    bare = "number" in roster.columns and simplified(roster.header[roster.columns["number"]]) in _BARE_NUMBER
    counts = all(row.person.number == str(rank) for rank, row in enumerate(roster.rows, 1))
    if bare and counts and all(row.person.name or row.person.email for row in roster.rows):
        for row in roster.rows:
            row.person.number = ""
