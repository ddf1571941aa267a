"""Who may still hand in, and so could be passed an answer that feedback gives away."""

import datetime
from collections import defaultdict

from ..model.course import Course
from ..store.final.lateness import NEVER, local_time
from ..store.final.standing import open_deadlines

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
