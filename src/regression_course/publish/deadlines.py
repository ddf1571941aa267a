"""Who may still hand in, and so could be passed an answer that feedback gives away."""

import datetime
from collections import defaultdict

from ..model.course import Course
from ..model.errors import CourseError
from ..store.final.lateness import NEVER, local_time
from ..store.final.standing import has_due_date, open_deadlines

MOST_NAMED = 10  # For one date. Before the due date, it is the whole class.


def who_may_hand_in(course: Course, assignment: str) -> list[str]:
    """A line for each deadline still to come, with the names of those who have it."""
    names: dict[datetime.datetime, list[str]] = defaultdict(list)
    for person, deadline in open_deadlines(course, assignment):
        names[deadline].append(person.shown_name)
    lines = []
    for deadline, all_names in sorted(names.items()):
        more = f" and {len(all_names) - MOST_NAMED} more" if all_names[MOST_NAMED:] else ""
        named = ", ".join(sorted(all_names)[:MOST_NAMED])
        until = f"until {local_time(course, deadline):%Y-%m-%d %H:%M %Z}"
        lines.append(f"  {'with no due date' if deadline == NEVER else until}: {named}{more}")
    return lines


def refuse_unless_closed(course: Course, assignment: str, what: str) -> None:
    """`what` gives the answers away, so it waits until we know that nobody may hand in."""
    if still_open := who_may_hand_in(course, assignment):
        why = f"No {what} were written, since some students may still hand in {assignment}:"
        raise CourseError("\n".join([why, *still_open, "Wait until then, or add --force."]))
    if not has_due_date(course, assignment):
        raise CourseError(
            f"No {what} were written, since {assignment} has no due date, and students may still hand in. "
            "If they cannot, add --force, or give the date: "
            f'nbgrader db assignment add {assignment} --duedate "2027-01-15 23:59 UTC"'
        )
