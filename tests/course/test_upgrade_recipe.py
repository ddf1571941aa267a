"""The commands of docs/term.md for taking newer notebooks, run as they are printed."""

import re

import pytest
from support import ROOT, regcourse, run, source_of

IDENTITY = {
    f"GIT_{role}_{key}": value
    for role in ("AUTHOR", "COMMITTER")
    for key, value in (("NAME", "Teacher"), ("EMAIL", "teacher@example.org"))
}
# The version installed before: it has a file that was since dropped, and lacks the formula page.
OLDER = """regcourse() {
    command regcourse "$@" && echo old > "$2/source/cours/old.txt" && rm "$2/source/cours/formulaire.ipynb"
}
"""


def follow(course, script):
    lines = (line for line in script.splitlines() if not line.startswith(("nbdime", "regcourse build")))
    run(course, "bash", "-ec", "\n".join(lines), **IDENTITY)


@pytest.mark.slow
def test_it_brings_our_changes_and_keeps_the_teachers_own(tmp_path):
    section = (ROOT / "docs" / "term.md").read_text("utf-8").partition("## Take our newer notebooks")[2]
    set_up, upgrade = re.findall(r"```sh\n(.*?)```", section, re.DOTALL)[:2]
    follow(tmp_path, f"{OLDER}regcourse init course")
    course = tmp_path / "course"
    regcourse(course, "new", "before", "ex1_moyenne")
    edited = source_of("ex4", course)
    edited.write_bytes(mine := edited.read_bytes().replace(b"**Objectif.**", b"**Mon but.**"))
    follow(course, OLDER + set_up)
    regcourse(course, "new", "after", "ex1_moyenne")
    follow(course, upgrade)
    assert all((course / "source" / name / "ex1_moyenne.ipynb").exists() for name in ("before", "after"))
    assert b"Mon but" in mine and edited.read_bytes() == mine
    lessons = course / "source" / "cours"
    assert (lessons / "formulaire.ipynb").exists() and not (lessons / "old.txt").exists()
