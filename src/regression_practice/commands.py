"""What the student calls in a practice notebook."""

import json
import os
import re
from collections.abc import Callable
from typing import Any

from IPython.core.interactiveshell import InteractiveShell

from regression_language import N_, students
from regression_marking import question
from regression_marking.cells import execute
from regression_marking.question import HEADLINES, JudgedAnswer
from regression_tutor.checking import IncompleteAnswer
from regression_tutor.display import labelled, notice, publish_markdown
from regression_tutor.session import current

from .exercise import EARNED, SHEET, Exercise, Key
from .progress import CARRIED, HELPED, LEVELS, MASTERED, TO_REDO, Progress
from .shell import Companion

_open: list[Exercise] = []
_HINT, _SOLUTION = "indice", "solution"  # As a student's record names the calls, whatever they typed.
_FOR_THE_SOLUTION = N_('For the worked answer: solution("{name}").')
# Here nobody will look at an answer.
_OWN_HEADLINES = {"missing": N_("No answer yet."), "doubtful": N_("Not understood.")}
_ASKED_ELSEWHERE = {
    _HINT: N_('Here, `hint()` was asked for `{name}`. For `{other}`, write `hint("{other}")`.'),
    _SOLUTION: N_('Here, `solution()` was asked for `{name}`. For `{other}`, write `solution("{other}")`.'),
}


def _shell() -> InteractiveShell | None:
    shell = current().namespace.get("get_ipython", lambda: None)()
    return shell if isinstance(shell, InteractiveShell) else None


def start(name: str) -> None:
    _open[:] = [Exercise(name)]
    current().data_may_change = bool(_open[0].key["pool"])
    if shell := _shell():
        Companion(shell, _open[0], COMMANDS).install()


def current_data() -> dict[str, Any]:
    return _open[0].data


def _known(names: tuple[str, ...]) -> bool:
    questions = _open[0].questions
    if unknown := [name for name in names if not isinstance(name, str) or name not in questions]:
        listed = ", ".join(f'`"{name}"`' for name in questions)
        publish_markdown(students.gettext("Give the name of an answer, in quotes: {names}.", names=listed))
    return not unknown


def _publish_notices(lines: list[tuple[str, str, str, str]]) -> None:
    text = "\n".join(labelled(name, f"{headline} {detail}".rstrip()) for _, name, headline, detail in lines)
    current().publish({"text/html": "".join(notice(*line) for line in lines), "text/plain": text})


def verdict_words(marked: JudgedAnswer) -> tuple[str, str]:
    """A headline, and the detail."""
    status = marked.verdict.status
    own = _OWN_HEADLINES.get(status)
    # The pointer for a wrong value is the first hint, which here comes only when it is asked for.
    detail = marked.explanation.replace(next(iter(marked.question.hints), "\0"), "").strip()
    return students.gettext(own) if own else question.headline(status, marked.points > 0), detail


def check(*names: str) -> None:
    """Says whether each answer is right."""
    if not _known(names):
        return
    exercise = _open[0]
    exercise.go_to(names)
    exercise.working.difference_update(names)
    marked, lines = exercise.mark(names), []
    exercise.levels(marked)
    for name in names:
        status, (headline, detail) = marked[name].verdict.status, verdict_words(marked[name])
        if status in ("wrong", "slip"):
            offer = N_('For a nudge: hint("{name}").') if marked[name].question.hints else _FOR_THE_SOLUTION
            detail += (
                "." * (detail != "" and detail[-1] not in ".!?…") + " " + students.gettext(offer, name=name)
            )
        lines.append((HEADLINES[status][1], name, headline, detail))
    _publish_notices(lines)
    unsolved = [line for line in lines if marked[line[1]].verdict.status not in EARNED]
    if unsolved and os.environ.get("NBGRADER_VALIDATING"):
        raise IncompleteAnswer("\n".join(labelled(name, headline) for _, name, headline, _ in unsolved))


def _at_hand(moves_on: bool) -> str | None:
    """Of the answers last written or checked, a wrong one before a blank one.

    If they are all right, it `moves_on` to the next that is not. With none at hand, it does not guess.
    """
    exercise = _open[0]
    names = tuple(exercise.questions)
    status = {name: marked.verdict.status for name, marked in exercise.mark(names).items()}
    unsolved = [name for name in names if status[name] not in EARNED]
    if not exercise.at_hand:
        # Every answer before the first that is unsolved is right, and none after it was tried.
        is_plain = unsolved and all(
            status[name] == "missing" for name in names[names.index(unsolved[0]) + 1 :]
        )
        return unsolved[0] if moves_on and is_plain else None
    if here := [name for name in unsolved if name in exercise.at_hand]:
        return min(here, key=lambda name: status[name] == "missing")
    last = exercise.at_hand[-1]
    later = (name for name in unsolved if names.index(name) > names.index(last))
    return next(later, last) if moves_on else last


def _chosen(command: str, name: str | None) -> str | None:
    """With no name, a call is about the answer that it was first about in this part of the notebook."""
    exercise, is_hint = _open[0], command == _HINT
    if name is not None:
        if not _known((name,)):
            return None
        exercise.go_to((name,))
        return name
    asked, call = exercise.progress.answer_asked, _call(command, None)
    meant = _at_hand(moves_on=is_hint)
    name = asked[call] if asked.get(call) in tuple(exercise.questions) else meant
    if not _known((name or "",)) or not name:
        return None
    if exercise.place or not is_hint:
        asked[call] = name
        exercise.progress.save(exercise.record)
    if meant and meant != name and exercise.mark((meant,))[meant].verdict.status not in EARNED:
        publish_markdown(students.gettext(_ASKED_ELSEWHERE[command], name=name, other=meant))
    exercise.at_hand = (name,)
    return name


def _call(command: str, name: str | None) -> str:
    """Names a call in the record. Not by its cell, whose text changes and whose id few editors give."""
    return f"{command}({name})" if name else " ".join([f"{command}()", *_open[0].place[:1]])


def hint(name: str | None = None) -> None:
    """Gives one more hint."""
    if not (name := _chosen(_HINT, name)):
        return
    exercise = _open[0]
    hints = exercise.questions[name].hints
    exercise.hints_given[name] += 1
    shown = hints[: exercise.hints_given[name]]
    lines = [
        ("#1f6fb2", name, students.gettext("Hint {rank} of {total}.", rank=rank, total=len(hints)), hint)
        for rank, hint in enumerate(shown, 1)
    ]
    if len(shown) == len(hints):
        lines.append(
            (
                "#777777",
                name,
                students.gettext("There are no more hints.")
                if hints
                else students.gettext("This answer has no hint."),
                students.gettext(_FOR_THE_SOLUTION, name=name),
            )
        )
    _publish_notices(lines)


def solution(name: str | None = None, tirage: int | None = None) -> None:
    """Gives the worked answer, with your numbers. To have it again on other numbers, add their number."""
    if not (chosen := _chosen(_SOLUTION, name)):
        return
    exercise = _open[0]
    if tirage is None:
        tirage = exercise.progress.numbers_asked.setdefault(_call(_SOLUTION, name), exercise.number)
    if tirage == exercise.number or not exercise.key["pool"]:
        heading = students.gettext("**Solution for `{name}`**", name=chosen)
        publish_markdown(f"{heading}\n\n{exercise.reveal(chosen)}")
    else:
        publish_markdown(
            students.gettext(
                "This solution was asked for on other numbers. To have it with these, write "
                '`solution("{name}", {number})`.',
                name=chosen,
                number=exercise.number,
            )
        )


def _change_numbers(number: int, headline: str) -> None:
    exercise, namespace = _open[0], current().namespace
    if not exercise.key["pool"]:
        publish_markdown(students.gettext("This exercise has only one data set."))
        return
    if number != exercise.number:
        exercise.move_to(number)
        current().outdate_tables(students.gettext("*The numbers have changed: run this cell again.*"))
        for name in exercise.questions:
            if not callable(namespace.get(name)):
                namespace.pop(name, None)
    namespace.update(exercise.data)
    advice = students.gettext("Run the notebook again from the top, with your answers for them.")
    publish_markdown(f"**{headline}** {advice}")
    cells = exercise.key["cells"]
    for data_cell, following in zip(cells, cells[1:], strict=False):
        if data_cell["is_data"] and following["source"].startswith("tutor."):
            execute(following["source"], namespace)
    if shell := _shell():  # Comments the call out, or running the notebook again would repeat it.
        cell = shell.history_manager.input_hist_raw[-1]  # type: ignore[union-attr]
        # With no space after the #, removing it alone leaves a line that runs wherever it stands.
        names = "|".join(name for name, call in COMMANDS.items() if call in (new_numbers, original_numbers))
        once = re.sub(rf"^ ?(({names})\(\))", r"#\1", cell, flags=re.MULTILINE)
        if once != cell:
            shell.set_next_input(once, replace=True)


def new_numbers() -> None:
    """Draws other data for the same exercise."""
    _change_numbers(_open[0].another_number(), students.gettext("Here are your new data."))


def original_numbers() -> None:
    """Goes back to the statement's own data."""
    _change_numbers(SHEET, students.gettext("Here are the original data."))


def _overview() -> list[str]:
    """A table of the folder's notebooks, each as it was last checked."""
    rows = []
    keys = _open[0].path.parent.glob("[!.]*.json")
    for path in sorted(keys, key=lambda path: re.sub(r"\d+", lambda digits: digits[0].zfill(9), path.name)):
        key: Key = json.loads(path.read_bytes())
        record = _open[0].record.with_stem(path.stem)
        progress = _open[0].progress if path == _open[0].path else Progress.read(record)
        if key["code"]:
            count = {level: len(names) for level, names in progress.by_level(key["code"]).items()}
            counts = f"{count[MASTERED]} / {len(key['code'])} | {count[HELPED]}"
            rows.append(f"| {key['title']} | {counts} | {count[CARRIED] + count[TO_REDO]} |")
    header = [
        students.gettext("| In this folder | Mastered | With the solution | To work on |"),
        "|:--|:-:|:-:|:-:|",
    ]
    return ["", *header, *rows] if len(rows) > 1 else []


def summary() -> None:
    """Sums up what is mastered, here and in the folder's other notebooks."""
    exercise = _open[0]
    exercise.go_to(())  # After « run all », the last check is not where the student is.
    exercise.levels(exercise.mark(tuple(exercise.questions)))
    groups = exercise.progress.by_level(exercise.key["code"])
    lines = [
        labelled(f"- **{students.gettext(LEVELS[level])}**", f"`{'`, `'.join(names)}`")
        for level, names in groups.items()
        if names
    ]
    headline = students.gettext(
        "**Answers mastered: {mastered} of {total}.**",
        mastered=len(groups[MASTERED]),
        total=len(exercise.key["code"]),
    )
    publish_markdown("\n".join([headline, "", *lines, *_overview()]))


# In every language: a notebook keeps its names when the course changes language.
COMMANDS: dict[str, Callable[..., None]] = {
    "check": check,
    "verifier": check,
    "hint": hint,
    "indice": hint,
    "solution": solution,
    "summary": summary,
    "bilan": summary,
    "new_numbers": new_numbers,
    "nouveaux_nombres": new_numbers,
    "original_numbers": original_numbers,
    "nombres_de_depart": original_numbers,
}
