"""What goes on the site, and what waits."""

import json
import shutil

import pytest
from alone import unzipped
from leaks import assert_lessons_leak_nothing, assert_no_leak
from ordinary import answer, cell, check, new_course, write_source
from support import configure, contents, regcourse, source_of

from regression_course.editions import pool
from regression_course.editions.site import lite, writing

EX4 = "seance5/ex4_equation_normale.ipynb"


@pytest.fixture(autouse=True)
def applications(monkeypatch):
    """JupyterLite takes seconds to write its own files. The tests in a browser have the real ones."""
    written = []

    def stand_in(project):
        written.append(application := project / "site")
        (application / "notebooks").mkdir(parents=True)
        (application / "notebooks" / "index.html").write_text("<head></head>")
        (application / lite.CONFIG).write_text('{"jupyter-config-data": {}}')
        (application / "lite-worker.js").touch()
        return application

    monkeypatch.setattr(lite, "_build", stand_in)
    return written


def add_assignment(course, name, solution="n = 7"):
    write_source(
        course, name, "ex", cell("setup", "import json"), answer("n", solution), check("t", "assert n == 7")
    )


@pytest.fixture
def plain(tmp_path):
    """A site with the assignment `one`."""
    course = new_course(tmp_path / "course")
    add_assignment(course, "one")
    regcourse(course, "build", "--web")
    return course


def on_site(course):
    """By each of the places that a visitor can read."""
    site = course / "site"
    names = sorted(path.name for path in (site / "files").iterdir())
    listed = json.loads((site / "api" / "contents" / "all.json").read_bytes())["content"]
    assert [each["name"] for each in listed] == names
    return names


def test_the_site_holds_the_handouts_and_no_answer(course, monkeypatch):
    monkeypatch.setattr(writing, "write_pages", lambda *_: None)  # They have their own test of leaks.
    shutil.copy(source_of("c1"), course / "source" / "cours")
    regcourse(course, "build", "--web")
    site = course / "site"
    assert {path.name for path in (site / "files").iterdir()} == {"cours", "seance5"}
    for name in ("cours", "seance5"):
        served, zipped = contents(site / "files" / name), unzipped(course / "release" / f"{name}.zip")
        assert served.keys() == zipped.keys()
        for file in (file for file in served if served[file] != zipped[file]):  # Only by their links.
            cells = zip(json.loads(served[file])["cells"], json.loads(zipped[file])["cells"], strict=True)
            assert all("](../cours/" in "".join(here["source"]) for here, there in cells if here != there)
    assert "](../cours/c3_moindres_carres.ipynb)" in (site / "files" / EX4).read_text()
    assert_no_leak(course, "seance5", contents(site / "files" / "seance5"))
    assert_lessons_leak_nothing([source_of("ex2"), source_of("ex4")], contents(site / "files" / "cours"))
    rest = {name: data for name, data in contents(site).items() if not name.startswith("files/")}
    naming_ours = [name for name, data in rest.items() if b"regression_" in data]
    assert naming_ours == ["trying.py"]
    assert not [name for name in rest if "nbgrader" in name]


def test_an_assignment_waits_until_it_is_named_and_can_be_taken_off(plain):
    add_assignment(plain, "two")
    add_assignment(plain, "draft", "n = 8")  # Its build would fail.
    assert "Left out: draft, two." in regcourse(plain, "build", "--web").text
    assert on_site(plain) == ["one"]
    regcourse(plain, "build", "two", "--web")
    assert "Left out: draft." in regcourse(plain, "build", "--web").text
    assert on_site(plain) == ["one", "two"]
    (plain / "site" / "CNAME").write_text("example.org")
    regcourse(plain, "build", "two", "--web", "--remove")
    regcourse(plain, "build", "--web")
    assert on_site(plain) == ["one"]
    assert not [name for name, data in contents(plain / "site").items() if "two/" in name or b"two/" in data]
    assert (plain / "site" / "CNAME").exists()
    assert "It holds: one." in regcourse(plain, "build", "two", "--web", "--remove", expect=1).text


def test_what_left_the_sources_stays_until_it_is_taken_off(plain):
    (plain / "source" / "one").rename(plain / "source" / "renamed")
    assert "one is no longer in source/" in regcourse(plain, "build", "--web").text
    assert on_site(plain) == ["one"]
    assert '"one"' in (plain / "site" / "graded.js").read_text()
    regcourse(plain, "build", "one", "--web", "--remove")
    regcourse(plain, "build", "--web")
    assert on_site(plain) == []


def test_practice_joins_and_leaves_by_name(tmp_path, monkeypatch):
    draw = pool.draw
    monkeypatch.setattr(pool, "draw", lambda *arguments: draw(*arguments[:4], size=2))
    course = new_course(tmp_path / "course")
    regcourse(course, "new", "sheet", "ex1")
    regcourse(course, "build", "sheet", "--web", "--personal")
    assert on_site(course) == ["sheet"]
    regcourse(course, "build", "sheet", "--web", "--practice")
    assert "can read the solutions of sheet" in regcourse(course, "build", "--web").text
    assert on_site(course) == ["sheet", "sheet-entrainement"]
    assert "personal_data" in (course / "site" / "files" / "sheet" / "ex1.ipynb").read_text()
    regcourse(course, "build", "sheet", "--web", "--practice", "--remove")
    assert on_site(course) == ["sheet"]
    assert not [name for name in contents(course / "site") if "entrainement" in name]
    regcourse(course, "build", "sheet", "--web", "--practice")
    regcourse(course, "build", "sheet", "--web", "--remove")
    assert on_site(course) == []


def test_a_refresh_changes_nothing_and_a_new_language_changes_the_menus(plain, applications):
    before = contents(plain / "site")
    regcourse(plain, "build", "--web")
    assert (contents(plain / "site"), len(applications)) == (before, 1)
    assert b'"fr_FR"' in before[lite.CONFIG]
    assert b"Accueil" in before["notebooks/index.html"]
    configure(plain, 'c.Language.students = "en"')
    regcourse(plain, "build", "--web")
    after = contents(plain / "site")
    assert b'"locale": "en"' in after[lite.CONFIG]
    assert b"Accueil" not in after["notebooks/index.html"]


def test_a_library_that_pyodide_lacks_is_named(plain, tmp_path):
    (pyodide := tmp_path / "pyodide").mkdir()
    (pyodide / "pyodide.mjs").touch()
    (pyodide / "pyodide-lock.json").write_text(json.dumps({"packages": {"numpy": {"imports": ["numpy"]}}}))
    write_source(plain, "one", "other", cell("setup", "import numpy, psutil, os"))
    assert "one/other.ipynb needs psutil," in regcourse(plain, "build", "--web", "--pyodide", pyodide).text


def test_misuse_gets_a_message_and_deletes_nothing(course):
    assert "goes with --web" in regcourse(course, "build", "--pyodide", "source", expect=1).text
    assert "pyodide.mjs" in regcourse(course, "build", "--web", "--pyodide", "source", expect=1).text
    (course / "site").mkdir()
    (course / "site" / "notes.txt").write_text("mine")
    assert "Move it away" in regcourse(course, "build", "--web", expect=1).text
    assert contents(course / "site") == {"notes.txt": b"mine"}
    shutil.rmtree(course / "site")
    add_assignment(course, "files")
    assert "rename the assignment" in regcourse(course, "build", "files", "--web", expect=1).text
    assert "no assignment 'nope'" in regcourse(course, "build", "nope", "--web", expect=1).text
    assert not (course / "site").exists()


@pytest.mark.parametrize("command", [("export", "seance5"), ("term",)])
def test_marks_are_never_written_where_students_read(course, command):
    assert "go out to students" in regcourse(course, *command, "-o", "site/marks.csv", expect=1).text
