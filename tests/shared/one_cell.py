"""An exercise with one cell of answer lines, each worth a point."""

from ordinary import answer, cell, check, new_course, write_source
from support import Copy, exported, hand_in, regcourse


def graded_lines(folder, first_cell, test, right, changes):
    """The export for a class. `changes` holds, by student, the answers that differ from the right ones."""

    def lines(answers):
        return "\n".join(f"{name} = {value}" for name, value in (right | answers).items())

    solution = f"### BEGIN SOLUTION\n{lines({})}\n### END SOLUTION"
    cells = cell("first", first_cell), answer("a", solution), check("t", test, len(right))
    write_source(course := new_course(folder), "own", "ex1_own", *cells)
    regcourse(course, "build")
    for student, answers in changes.items():
        hand_in(course, student, Copy.released(course, "ex1", {"a": lines(answers)}), "own")
    regcourse(course, "grade", "own")
    return exported(course, "own")
