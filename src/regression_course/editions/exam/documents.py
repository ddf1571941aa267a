"""An exam's two PDFs: all the versions of the subject, and the marker's key."""

import re
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor

from regression_language import staff, students

from ...model.cores import worker_count
from ...views.points import points
from ...views.progress import track
from ..typesetting import back_to_back, block, call, joined, pdf, sheet
from .composing import ComposedExam
from .writing import ExamExercise

SUBJECTS, KEY = "sujets.pdf", "corrige.pdf"
BATCH, MOST_AT_ONCE = 5, 4  # Typst remembers its last ten documents, at about 15 MB a version.
_OUT_OF_PLACE = re.compile(
    r"(?<!`)\b(leçons?|lessons?|notebooks?|ordinateurs?|computers?|python|jupyter\w*|exerci[cs]e \d+)\b",
    re.IGNORECASE,
)


def _version(composed: ComposedExam, number: int, is_key: bool) -> Iterator[list[str]]:
    """The blocks of each exercise."""
    for exercise in composed.exercises:
        yield exercise.blocks(number, is_key, composed.exam.has_reminders)


def _total(composed: ComposedExam) -> float:
    return round(sum(exercise.worth() for exercise in composed.exercises), 6)


def _subject(composed: ComposedExam, number: int) -> list[str]:
    blocks = [each for own in _version(composed, number, False) for each in own]
    return sheet(
        composed.exam.title,
        blocks,
        named=True,
        header=composed.exam.header,
        version=students.gettext("version {number}", number=number) if composed.numbers.versions > 1 else "",
        aside=students.gettext("Marked out of {points}", points=points(_total(composed))),
    )


def _key(composed: ComposedExam, number: int) -> list[str]:
    advice = staff.gettext(
        "✗ marks a known slip. A mistake costs once: a later answer that follows from it earns its points."
    )
    blocks = [each for own in _version(composed, number, True) for each in own]
    credits = dict.fromkeys(credit for exercise in composed.exercises for credit in exercise.credits)
    return sheet(
        staff.gettext("{title} · answer key", title=composed.exam.title),
        [block("#set text(9pt)"), call("omitted", advice), *blocks, *credits],
        version=staff.gettext("version {number}", number=number) if composed.numbers.versions > 1 else "",
    )


def _check(exercise: ExamExercise, blocks: list[str]) -> Iterator[str]:
    """Only the author can reword a statement, and « ordinateur » may well be its subject."""
    if missing := exercise.writer.missing:
        raise exercise.entry.place.error(
            f"{exercise.entry.address} shows {missing[0]}, which cannot be printed. "
            "Put a PNG, JPEG, GIF or SVG file beside the notebook."
        )
    for found in _OUT_OF_PLACE.finditer(text := "\n".join(blocks[3:])):
        before, after = text[: found.start()].split("\n")[-1][-40:], text[found.end() :].split("\n")[0][:40]
        advice = "If that has no place in an exam, reword it or move it to a cell tagged `screen`."
        if found[0][-1].isdigit():
            advice = "The exam numbers its exercises anew: check that against the list above."
        said = f"{before}{found[0]}{after}"
        yield f"Exercise {exercise.number} ({exercise.entry.address}) says “{said}”. {advice}"


def documents(composed: ComposedExam) -> dict[str, bytes]:
    """By file name. Adds to the exam's notes."""
    for exercise, blocks in zip(composed.exercises, _version(composed, 1, False), strict=True):
        composed.notes += _check(exercise, blocks)
    title, writers = composed.exam.title, [exercise.writer for exercise in composed.exercises]
    numbers = range(1, composed.numbers.versions + 1)
    batches: dict[str, list[Future[bytes]]] = {SUBJECTS: [], KEY: []}
    # pandoc and Typst work outside Python, while the next batch is written.
    with ThreadPoolExecutor(min(worker_count(), MOST_AT_ONCE)) as beside:
        for start in track(range(0, len(numbers), BATCH), "Typesetting"):
            for file, write in ((SUBJECTS, _subject), (KEY, _key)):
                blocks = back_to_back(write(composed, number) for number in numbers[start : start + BATCH])
                batches[file].append(beside.submit(pdf, title, blocks, writers, tagged=False))
        return {file: joined(title, (each.result() for each in own)) for file, own in batches.items()}
