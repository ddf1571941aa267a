"""Who the students are."""

from dataclasses import dataclass

from ..gradebook import Transaction
from ..tables import NAMES, PARTICIPANTS

LONGEST_NBGRADER_NAME = 128  # The width of its column.


@dataclass
class Person:
    id: str
    name: str = ""
    number: str = ""
    email: str = ""

    @property
    def shown_name(self) -> str:
        return self.name or self.id

    @property
    def details(self) -> tuple[str, str, str]:
        return self.name, self.number, self.email

    @property
    def has_number_or_email(self) -> bool:
        """Without either, only a name or a folder tells them from another student."""
        return bool(self.number or self.email)

    @property
    def identifiers(self) -> list[str]:
        """What this student may type in the personal edition."""
        return list(dict.fromkeys(filter(None, [self.number, self.email, self.id])))


def everyone(transaction: Transaction) -> dict[str, Person]:
    rows = transaction.rows(
        """SELECT s.id, s.first_name, s.last_name, s.lms_user_id, s.email, n.name
        FROM student s LEFT JOIN regcourse_name n ON n.student_id = s.id"""
    )
    return {
        row.id: Person(
            row.id,
            row.name or " ".join(filter(None, [row.first_name, row.last_name])),
            row.lms_user_id or "",
            row.email or "",
        )
        for row in rows
    }


def enrol(transaction: Transaction, student: str) -> None:
    if not transaction.rows("SELECT 1 FROM student WHERE id = :id", id=student):
        transaction.insert("student", {"id": student})


def save(transaction: Transaction, person: Person) -> None:
    enrol(transaction, person.id)
    transaction.put(NAMES, student_id=person.id, name=person.name)
    # Formgrader shows "last, first", with None for a missing half.
    shown = person.name.translate(str.maketrans('<>"', "‹›”"))[:LONGEST_NBGRADER_NAME]
    first, _, last = shown.rpartition(" ")
    transaction.run(
        "UPDATE student SET first_name = :first, last_name = :last, lms_user_id = :number, "
        "email = :email WHERE id = :id",
        id=person.id,
        first=first if shown else None,
        last=last or None,
        number=person.number or None,
        email=person.email or None,
    )


def remove_if_unused(transaction: Transaction, student: str) -> None:
    """One who has marks, or is in a Moodle activity, stays."""
    for table in ("submitted_assignment", PARTICIPANTS.name):
        if transaction.rows(f"SELECT 1 FROM {table} WHERE student_id = :id", id=student):
            return
    transaction.run("DELETE FROM regcourse_name WHERE student_id = :id", id=student)
    transaction.run("DELETE FROM student WHERE id = :id", id=student)


def participants(transaction: Transaction, assignment: str) -> dict[int, str]:
    """Students' ids by Moodle's number for them in this assignment."""
    query = "SELECT participant, student_id FROM regcourse_participant WHERE assignment = :assignment"
    return dict(transaction.rows(query, assignment=assignment))


def other_assignment_of(transaction: Transaction, assignment: str, numbers: set[int]) -> str:
    """The assignment whose activity has these participant numbers, if it is not this one."""
    rows = transaction.rows("SELECT assignment, participant FROM regcourse_participant")
    owners = {row.assignment for row in rows if row.participant in numbers}
    return "" if assignment in owners else min(owners, default="")


def save_participants(transaction: Transaction, assignment: str, students: dict[int, str]) -> None:
    transaction.run("DELETE FROM regcourse_participant WHERE assignment = :name", name=assignment)
    rows = (
        {"assignment": assignment, "participant": number, "student_id": student}
        for number, student in students.items()
    )
    transaction.insert(PARTICIPANTS.name, *rows)
