"""What a check saves of the answers that it read. The grader trusts it no more than a typed value."""

import json
import time
from collections.abc import Mapping

from regression_language import phrases, students

from .forms import Reading
from .session import Session

KEY = "regression_tutor"  # In the metadata of the check's output.
LONGEST_VALUE = 100_000  # Characters of JSON. A larger answer would only bloat the notebook.


def saved_check(session: Session, readings: Mapping[str, Reading]) -> dict[str, object]:
    answers = {}
    for name, reading in readings.items():
        # As text, since NaN is not JSON that every editor keeps.
        if reading.state == "recorded" and len(value := json.dumps(session.encoded(name))) <= LONGEST_VALUE:
            answers[name] = {"value": value, "text": phrases.stored(reading.text)}
    # Execution counts start again with the kernel, so only the clock tells which check came last.
    return {KEY: {"time": time.time(), "language": students.language, "answers": answers}}
