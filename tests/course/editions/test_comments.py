"""What the teacher writes in a comment of the Markdown reaches no student."""

import pytest
from as_text import edited, labelled, with_few_sets
from ordinary import answer, cell, check, new_course, write_source
from support import Copy, contents, regcourse

from regression_course.model.course import Course
from regression_course.model.master import Master

COMMENTED = edited(
    *("# Exercice 1 · Le loyer d'un logement", "<!-- SECRET -->\n# Exercice 1 · Le loyer <!-- SECRET -->"),
    *("## a) Prédire (2 points)", "## a) Prédire (2 points) <!-- SECRET -->"),
    *("avec une décimale.", "avec une décimale. <!-- SECRET : <<prevu>>, voir calculs.csv -->"),
    *("Un logement de", "<!--\n## z) SECRET (4 points)\n-->\n\n[//]: # (SECRET)\n\nUn logement de"),
    *("pour sa taille ?\n", "pour sa taille ?\n\n\n<!-- SECRET -->\n"),
    *("est cher.\n### END", "est cher.\n\n**Indices**\n\n- Voyez le signe. <!-- SECRET -->\n### END"),
)


def test_no_edition_holds_a_comment(tmp_path):
    path = labelled(new_course(tmp_path), COMMENTED)
    path.with_name("calculs.csv").write_text("SECRET")
    with with_few_sets():
        regcourse(tmp_path, "build", "--web", "--practice", "--personal")
    regcourse(tmp_path, "quiz", "seance6", "-o", "quiz.xml", "--versions", 1)
    written = {"quiz.xml": (tmp_path / "quiz.xml").read_bytes()}
    for folder in ("release", "practice", "site/seance6", "site/seance6-entrainement", "site/files"):
        written |= {f"{folder}/{name}": content for name, content in contents(tmp_path / folder).items()}
    assert not [name for name, content in written.items() if b"SECRET" in content]
    (notebook,) = Master.load(Course.open(tmp_path), "seance6").notebooks
    assert notebook.title == "Exercice 1 · Le loyer" and notebook.points == 3
    assert notebook.graded_cells[-1].prompt.endswith("pour sa taille ?")


@pytest.mark.parametrize(
    ("text", "released"),
    [
        ("a <!-- x --> b", "a  b"),
        ("| a |\n|---|\n<!-- x -->\n| b |", "| a |\n|---|\n| b |"),
        ("a <!-- `x` --> `b`", "a  `b`"),
        ("a ` b\n\n<!-- x -->\n\nc ` d", "a ` b\n\n\nc ` d"),
        ("`<!-- a -->`\n```html\n\n<!-- b -->\n```", "`<!-- a -->`\n```html\n\n<!-- b -->\n```"),
        ("a\n<!-- BEGIN MARK SCHEME -->\nx\n<!-- END MARK SCHEME -->", "a"),
    ],
)
def test_the_text_around_a_comment_stays(tmp_path, text, released):
    write_source(
        new_course(tmp_path), "a", "n", cell("t", text, "markdown", task=True, locked=True, points=1)
    )
    regcourse(tmp_path, "build")
    assert Copy(tmp_path / "release" / "a" / "n.ipynb").cell("t")["source"] == released


def test_a_comment_that_runs_over_two_cells_is_refused(tmp_path):
    texts = cell("one", "<!-- réponse :", "markdown"), cell("two", "0,714 -->", "markdown")
    write_source(new_course(tmp_path), "a", "n", *texts)
    assert "cell one: a comment opens with <!--" in regcourse(tmp_path, "build", expect=1).text


def test_a_readme_goes_out_without_its_comments(tmp_path):
    labelled(new_course(tmp_path), COMMENTED).with_name("README.md").write_text(
        "Déjà <!-- SECRET -->là", "utf-8"
    )
    regcourse(tmp_path, "build")
    assert contents(tmp_path / "release" / "seance6")["README.md"].decode() == "Déjà là"


@pytest.mark.parametrize(("name", "has_markdown"), [("corrigé", False), ("notes", True)])
def test_the_teachers_notes_do_not_go_out_as_a_notebook_unless_named(tmp_path, name, has_markdown):
    exercise = answer("a", "n = 1"), check("t", "assert n == 1")
    write_source(new_course(tmp_path), "hw", "ex1", *exercise)
    notes = write_source(tmp_path, "hw", name, cell("key", "n vaut 1.", "markdown"))
    if has_markdown:
        notes.with_suffix(".md").write_text("n vaut 1.")
    assert f"{name}.ipynb asks nothing" in regcourse(tmp_path, "build", expect=1).text
    assert not (tmp_path / "release" / "hw").exists()
    write_source(tmp_path, "hw", "ex1", cell("text", f"Lisez `{name}.ipynb`.", "markdown"), *exercise)
    regcourse(tmp_path, "build")
    assert (tmp_path / "release" / "hw" / f"{name}.ipynb").exists()
