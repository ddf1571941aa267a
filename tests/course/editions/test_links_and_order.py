"""A student is led to the right lesson, from whichever edition they have."""

import json
import re
import shutil

import nbformat
import pytest
from alone import taken_from, unzipped
from by_hand import ANSWERS
from support import FORMULA_PAGE, LESSONS, ROOT, SOURCES, Copy, graded_copies, hand_in, regcourse

from regression_course.editions import links, study_order
from regression_course.editions.site import folders
from regression_course.model.course import Course


@pytest.mark.parametrize("path", [*SOURCES, *LESSONS, FORMULA_PAGE], ids=lambda path: path.stem)
def test_each_link_leads_to_a_notebook_and_none_leaves_a_zip(path):
    text = "\n".join(cell["source"] for cell in Copy(path).cells if cell["cell_type"] == "markdown")
    targets = re.findall(r"\]\(([^)#]+\.ipynb)", text)
    assert [target for target in targets if not (path.parent / target).is_file()] == []
    assert "](../" not in links.spelled_out(text)


def test_only_a_link_to_another_handout_is_spelled_out():
    kept = "[a](c2.ipynb), [b](https://example.org/x/c2.ipynb), `[c](../cours/c2.ipynb)`"
    assert links.spelled_out(f"{kept}, [d](../cours/c%202.ipynb#fin)") == (
        f"{kept}, d (fichier `c 2.ipynb`, dans `cours.zip`)"
    )


def test_the_zip_names_the_lessons_file_and_the_grader_knows_those_words(course):
    zipped = taken_from(course / "release" / "seance5.zip", "ex4").fill(ANSWERS["ex4"])
    assert "(fichier `c3_moindres_carres.ipynb`, dans `cours.zip`)" in zipped.cell("titre")["source"]
    linked = Copy.released(course, "ex4", ANSWERS["ex4"])
    assert "](../cours/c3_moindres_carres.ipynb)" in linked.cell("titre")["source"]
    hand_in(course, "zipped", zipped)
    hand_in(course, "linked", linked)
    regcourse(course, "grade", "seance5")
    copies = graded_copies(course)
    assert copies["zipped", "ex4"].record.notes == copies["linked", "ex4"].record.notes
    (marked,) = course.glob("autograded/zipped/seance5/ex4*.ipynb")
    assert "cours.zip" not in marked.read_text()  # It would be kept as text of the student's.


def test_lesson_10_comes_after_lesson_9_and_a_page_needs_no_code(tmp_path):
    names = ["c1_z", "c2_y", "c9_x", "c10_w", "c12_v", "formulaire"]
    shutil.copy(ROOT / "nbgrader_config.py", tmp_path)
    (folder := tmp_path / "source" / "cours").mkdir(parents=True)
    for name in names:
        cell = nbformat.v4.new_markdown_cell(f"# {name}", metadata={"tags": ["lesson"]})
        (folder / f"{name}.ipynb").write_text(json.dumps(nbformat.v4.new_notebook(cells=[cell])))
    regcourse(tmp_path, "build")
    assert list(unzipped(tmp_path / "release" / "cours.zip")) == [
        "LISEZ-MOI.md",
        *(f"{name}.ipynb" for name in names),
    ]
    assert re.findall(r"\*\*\[(\w+)\]", study_order.page(Course.open(tmp_path), practice=False)) == names
    shutil.copytree(tmp_path / "release", tmp_path / "site" / folders.FILES)
    assert list(folders.held(tmp_path / "site")[0].titles.values()) == names
