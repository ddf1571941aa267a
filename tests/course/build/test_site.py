"""The static site, on a phone with no network."""

import json
import shutil
import subprocess
import zipfile

import local_pyodide
import pytest
from alone import unzipped
from browsing import browser_page
from leaks import assert_lessons_leak_nothing, assert_no_leak
from playwright.sync_api import expect
from support import (
    ENVIRONMENT,
    automatic,
    contents,
    copied,
    exported,
    hand_in,
    regcourse,
    source_of,
)

from regression_course.build import pool
from regression_course.build.site import lite
from regression_tutor.canvas import NO_LIBRARY
from regression_tutor.witness import KEY

EX4 = "seance5/ex4_equation_normale.ipynb"
WIDTH = 360


def with_a_lesson(course):
    shutil.copy(source_of("c1"), course / "source" / "cours")
    return course


@pytest.fixture(scope="module")
def published(small, tmp_path_factory):
    scratch = tmp_path_factory.mktemp("published")
    course, options = with_a_lesson(copied(small, scratch)), []
    if local_pyodide.INSTALLED.is_dir():
        options = ["--pyodide", local_pyodide.distribution(scratch / "pyodide")]
    regcourse(course, "build", "--web", *options)
    return course


@pytest.fixture
def address(published):
    if not (published / "site" / lite.PYODIDE).is_dir():
        pytest.skip("`make test` installs Pyodide, where there is npm")
    command = ["regcourse", "lab", "--web", "--no-browser", "--port=0"]
    with subprocess.Popen(
        command, cwd=published, env=ENVIRONMENT, stdout=subprocess.PIPE, text=True
    ) as server:
        try:
            yield server.stdout.readline().split()[-1]
        finally:
            server.terminate()


def test_the_site_holds_the_handouts_and_no_answer(published):
    site = published / "site"
    assert {path.name for path in (site / "files").iterdir()} == {"cours", "seance5"}
    for name in ("cours", "seance5"):
        served, zipped = contents(site / "files" / name), unzipped(published / "release" / f"{name}.zip")
        assert served.keys() == zipped.keys()
        for file in (file for file in served if served[file] != zipped[file]):  # Only by their links.
            cells = zip(json.loads(served[file])["cells"], json.loads(zipped[file])["cells"], strict=True)
            assert all("](../cours/" in "".join(here["source"]) for here, there in cells if here != there)
    assert "](../cours/c3_moindres_carres.ipynb)" in (site / "files" / EX4).read_text()
    assert_no_leak(published, "seance5", contents(site / "files" / "seance5"))
    assert_lessons_leak_nothing([source_of("ex2"), source_of("ex4")], contents(site / "files" / "cours"))
    rest = {name: data for name, data in contents(site).items() if not name.startswith("files/")}
    assert not [name for name, data in rest.items() if b"regression_" in data or "nbgrader" in name]


@pytest.mark.thorough
def test_a_student_answers_on_a_phone_reloads_downloads_and_gets_the_marks(published, address, tmp_path):
    with browser_page(address, width=WIDTH, height=740) as page:
        page.goto(address)
        assert page.evaluate("document.documentElement.scrollWidth") <= WIDTH
        hand_in_button = page.get_by_role("button", name="Télécharger mes notebooks à rendre")
        hand_in_button.click()
        expect(page.get_by_role("status")).to_contain_text("Rien à télécharger")
        page.get_by_role("link", name="Exercice 4").click()
        expect(page.get_by_role("menuitem", name="Fichier")).to_be_visible()
        page.locator(".cm-content", has_text="x_moy = ...").click()
        page.keyboard.press("Control+a")
        page.keyboard.insert_text("x_moy = 15 : 5\ny_moy = 4,2 jours")
        for check in ("x_moy = 15", 'verifier("x_moy"'):  # The cells above have not been run.
            page.locator(".jp-CodeCell.jp-mod-active", has_text=check).wait_for(timeout=180_000)
            page.get_by_role("button", name="Exécuter", exact=True).click()
        recorded = page.get_by_text("y_moy : réponse enregistrée (4,2)")
        recorded.wait_for(timeout=180_000)  # Python starts slowly on a busy machine.
        page.get_by_role("button", name="Tout exécuter", exact=True).click()
        expect(page.get_by_text("ajuster : réponse manquante")).to_be_visible()
        expect(page.get_by_text(NO_LIBRARY)).to_be_visible()  # This Pyodide has no matplotlib.
        expect(page.get_by_text("Python démarre")).to_be_hidden()
        page.wait_for_function("!jupyterapp.shell.currentWidget.context.model.dirty")  # It saves by itself.

        # The teacher publishes another version meanwhile.
        served = published / "site" / "files" / EX4
        before = served.read_bytes()
        served.write_bytes(before.replace(b"x_moy = ...", b"x_moy = ...  # nouveau"))
        try:
            page.reload()
            expect(recorded).to_be_visible()
            with page.expect_download() as from_the_notebook:
                page.get_by_role("button", name="Télécharger pour rendre").click()
            with page.expect_popup():  # A second tab sends the first one home.
                page.evaluate("void open(location.href)")
            expect(page.locator("a.opened")).to_contain_text("Exercice 4")
            with page.expect_download() as from_the_first_page:
                hand_in_button.click()
        finally:
            served.write_bytes(before)
        for student, download in (("awa", from_the_notebook.value), ("ibou", from_the_first_page.value)):
            hand_in(published, student, {download.suggested_filename: download.path().read_bytes()})

    with zipfile.ZipFile(published / "submitted" / "awa" / "seance5" / "seance5-a-rendre.zip") as archive:
        cells = {cell["id"]: cell for cell in json.loads(archive.read(EX4))["cells"]}
    assert json.loads(cells["a-test"]["outputs"][0]["metadata"][KEY]["answers"]["y_moy"]["value"])
    regcourse(published, "grade", "seance5")
    assert [automatic(row) for row in exported(published).values()] == [1, 1]


def test_what_each_command_puts_on_the_site(course, monkeypatch):
    def without_the_application(project, pyodide):
        site = project / "site"
        shutil.copytree(project / "files", site / "files")
        (site / "notebooks").mkdir()
        (site / "notebooks" / "index.html").touch()
        (site / "jupyter-lite.json").touch()
        return site

    def after(*arguments):
        regcourse(course, "build", "--web", *arguments)
        return sorted(path.name for path in (course / "site" / "files").iterdir())

    draw = pool.draw
    monkeypatch.setattr(pool, "draw", lambda *arguments: draw(*arguments, size=2))
    monkeypatch.setattr(lite, "build", without_the_application)
    source_of("ex2", course).unlink()
    regcourse(course, "new", "seance6", "ex8_moyenne")
    assert after("seance6", "--personal") == ["seance6"]
    (course / "site" / "CNAME").write_text("example.org")
    assert after("seance5", "--practice") == ["seance5", "seance5-entrainement", "seance6"]
    assert after() == ["seance5", "seance6"]
    assert "personal_data" in (course / "site" / "files" / "seance6" / "ex8_moyenne.ipynb").read_text()
    assert (course / "site" / "CNAME").exists()


def test_misuse_gets_a_message_and_deletes_nothing(course):
    assert "goes with --web" in regcourse(course, "build", "--pyodide", "source", expect=1).text
    assert "pyodide.mjs" in regcourse(course, "build", "--web", "--pyodide", "source", expect=1).text
    (course / "site").mkdir()
    (course / "site" / "notes.txt").write_text("mine")
    assert "Move it away" in regcourse(course, "build", "--web", expect=1).text
    assert contents(course / "site") == {"notes.txt": b"mine"}


@pytest.mark.parametrize("command", [("export", "seance5"), ("term",)])
def test_marks_are_never_written_where_students_read(course, command):
    assert "go out to students" in regcourse(course, *command, "-o", "site/marks.csv", expect=1).text
