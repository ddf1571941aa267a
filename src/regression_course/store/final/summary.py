"""How many students are in each state, in the staff's language."""

from collections import Counter

from regression_language import staff

from .standing import ABSENT, ATTENTION, GRADED, UNLISTED, WAITING, Standing


def _counted(state: str, count: int) -> str:
    return {
        GRADED: staff.ngettext("graded: {count}", "graded: {count}", count),
        WAITING: staff.ngettext(
            "waiting for written marks: {count}", "waiting for written marks: {count}", count
        ),
        ATTENTION: staff.ngettext("needs attention: {count}", "needs attention: {count}", count),
        ABSENT: staff.ngettext("not handed in: {count}", "not handed in: {count}", count),
        UNLISTED: staff.ngettext("not on the list: {count}", "not on the list: {count}", count),
    }[state]


def states_in_words(everyone: list[Standing]) -> str:
    states = Counter(standing.state for standing in everyone)
    counts = ", ".join(_counted(state, count) for state, count in states.most_common())
    return counts.capitalize() or staff.gettext("No students yet.")
