"""When work was handed in, and when it was due."""

from moodle_site import ex4, set_due_date
from support import exported, hand_in, regcourse


def test_a_timestamp_that_reads_two_ways_or_lacks_a_part_needs_attention(course):
    set_due_date(course)
    written = {
        "two ways": "03/12/2026 18:00",
        "two ways, zoned": "03.12.26 18:00 Europe/Paris",
        "no day": "18:00",
        "day first": "30/11/2026 18:00",
        "in words": "3 décembre 2026 à 18h00",
    }
    for student, text in written.items():
        hand_in(course, student, ex4(course) | {"timestamp.txt": text.encode()})
    regcourse(course, "grade", "seance5", expect=3)
    rows = exported(course)
    assert [rows[student]["score"] for student in written] == ["", "", "", "9.0", "9.0"]
    assert "timestamp.txt: ambiguous date. Write it as" in rows["two ways"]["cause"]
    assert "timestamp.txt: unreadable date" in rows["no day"]["cause"]
