"""The site's notebooks, and Python for its pages, by touch on a phone with no network."""

import contextlib
import json
import shutil
import subprocess
import zipfile

import local_pyodide
import pytest
from browsing import browser_page
from playwright.sync_api import expect
from support import ENVIRONMENT, automatic, copied, exported, hand_in, regcourse, source_of

from regression_course.editions import pool

pytestmark = [
    pytest.mark.thorough,
    pytest.mark.skipif(not local_pyodide.INSTALLED.is_dir(), reason="`make test` installs Pyodide, with npm"),
]

EX4, LESSON = "seance5/ex4_equation_normale.ipynb", "cours/c1_modele.ipynb"
SLOW = 240_000  # Python starts slowly on a busy machine.
RIGHT = "def ajuster(x, y):\n    return tuple(np.polyfit(x, y, 1))"


@pytest.fixture(scope="module")
def published(small, tmp_path_factory):
    scratch, draw = tmp_path_factory.mktemp("published"), pool.draw
    course = copied(small, scratch)
    shutil.copy(source_of("c1"), course / "source" / "cours")
    source_of("ex2", course).unlink()
    pyodide = local_pyodide.distribution(scratch / "pyodide")
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(pool, "draw", lambda *arguments: draw(*arguments[:4], size=2))
        regcourse(course, "build", "seance5", "--web", "--practice", "--pyodide", pyodide)
    return course


@pytest.fixture
def page(published):
    command = ["regcourse", "lab", "--web", "--no-browser", "--port=0"]
    with subprocess.Popen(
        command, cwd=published, env=ENVIRONMENT, stdout=subprocess.PIPE, text=True
    ) as server:
        try:
            address = server.stdout.readline().split()[-1]
            with browser_page(address, width=375, height=740) as page:
                page.context.new_cdp_session(page).send(
                    "Emulation.setTouchEmulationEnabled", {"enabled": True}
                )
                page.goto(address)
                yield page
        finally:
            server.terminate()


def open_notebook(page, path):
    page.evaluate("(path) => location.assign(`/notebooks/index.html?path=${path}`)", path)
    page.wait_for_function("window.jupyterapp?.shell.currentWidget?.context?.isReady", timeout=SLOW)


def tap(page, name):
    box = page.get_by_role("button", name=name, exact=True).bounding_box()
    point = {"x": box["x"] + box["width"] / 2, "y": box["y"] + box["height"] / 2}
    touch = page.context.new_cdp_session(page)
    touch.send("Input.dispatchTouchEvent", {"type": "touchStart", "touchPoints": [point]})
    touch.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})


def select(page, text):
    page.locator(".cm-content", has_text=text).first.click()


def write(page, old, new):
    select(page, old)
    page.keyboard.press("Control+a")
    page.keyboard.insert_text(new)


def shown(page, text):
    page.get_by_text(text).first.wait_for(timeout=SLOW)


def wait_until_saved(page):
    expect(page.get_by_role("button", name="Arrêter", exact=True)).to_be_hidden(timeout=SLOW)
    page.wait_for_function("!jupyterapp.shell.currentWidget.context.model.dirty")


def copies_of_ex4(page):
    return page.evaluate(
        """async (path) => {
            const { notebookWork } = await import("/work.js");
            const handout = await (await fetch(`/files/${path}`)).json();
            const { copies } = await notebookWork("seance5", { [path.split("/")[1]]: handout });
            return Object.values(copies).flat().map((copy) => copy.name);
        }""",
        EX4,
    )


@contextlib.contextmanager
def replaced(path, content):
    before = path.read_bytes()
    path.write_bytes(content) if content else path.unlink()
    try:
        yield
    finally:
        path.write_bytes(before)


def test_a_student_answers_corrects_reloads_downloads_and_gets_the_marks(published, page):
    open_notebook(page, EX4)
    tap(page, "Exécuter")  # Early, on the title.
    wait_until_saved(page)
    assert copies_of_ex4(page) == []  # Opened and run, but with no work.
    write(page, "x_moy = ...", "x_moy = 15 : 5\ny_moy = 4 jours")
    select(page, 'verifier("x_moy"')
    tap(page, "Exécuter")
    shown(page, "y_moy : réponse enregistrée (4)")
    write(page, "x_moy = 15", "x_moy = 15 : 5\ny_moy = 4,2 jours")
    select(page, 'verifier("x_moy"')
    page.keyboard.press("Shift+Enter")  # The check alone.
    shown(page, "y_moy : réponse enregistrée (4,2)")

    write(page, "s_xy = ...", "print(inconnu)")
    tap(page, "Tout exécuter")
    shown(page, "Une cellule a échoué")
    shown(page, "ajuster : réponse manquante")
    write(page, "print(inconnu)", "s_xy = [1][2]\ns_xx = ...\na = ...")  # Jupyter's own command goes on too.
    page.evaluate("jupyterapp.commands.execute('notebook:run-all-cells')")
    shown(page, "IndexError")
    shown(page, "ajuster : réponse manquante")
    wait_until_saved(page)

    served = published / "site" / "files" / EX4  # The teacher publishes another version meanwhile.
    with replaced(served, served.read_bytes().replace(b"x_moy = ...", b"x_moy = ...  # nouveau")):
        page.reload()
        shown(page, "y_moy : réponse enregistrée (4,2)")
    tap(page, "Télécharger pour rendre")
    page.wait_for_url("**/seance5/hand-in.html")
    with page.expect_download() as download:
        page.get_by_role("button", name="Télécharger pour rendre").click()
    with zipfile.ZipFile(download.value.path()) as archive:
        assert b"4,2 jours" in archive.read(EX4)
    hand_in(published, "awa", {download.value.suggested_filename: download.value.path().read_bytes()})
    regcourse(published, "grade", "seance5")
    assert automatic(exported(published)["awa"]) == 1


def test_a_lesson_keeps_its_figures_and_its_cells(published, page):
    pictures = "jupyterapp.shell.currentWidget.node.querySelectorAll('.jp-OutputArea img').length"
    cells = "jupyterapp.shell.currentWidget.content.widgets.length"
    saved = json.loads((published / "site" / "files" / LESSON).read_bytes())
    figures = json.dumps(saved["cells"]).count('"image/png"')
    open_notebook(page, LESSON)
    write(page, "duree_prevue = ...", "duree_prevue = 1\nresidu_course = ...")
    page.evaluate("jupyterapp.commands.execute('notebook:cut-cell')")
    assert page.evaluate(cells) == len(saved["cells"])
    expect(page.locator("[data-jp-item-name=cut]")).to_have_count(0)
    tap(page, "Tout exécuter")  # This Pyodide has neither matplotlib nor scikit-learn.
    shown(page, "Réponses acquises")
    wait_until_saved(page)
    assert page.evaluate(pictures) == figures > 0


def test_a_start_that_the_network_cuts_says_so_and_can_be_tried_again(published, page):
    with replaced(published / "site" / "static" / "pyodide" / "pyodide.asm.wasm", None):
        open_notebook(page, EX4)
        write(page, "x_moy = ...", "x_moy = 3\ny_moy = ...")
        tap(page, "Exécuter")
        shown(page, "Python démarre")
        page.context.set_offline(True)
        shown(page, "Pas de connexion")
    page.context.set_offline(False)
    with page.expect_navigation():
        tap(page, "Exécuter")
    page.wait_for_function("window.jupyterapp?.shell.currentWidget?.context?.isReady", timeout=SLOW)
    tap(page, "Tout exécuter")
    shown(page, "x_moy : réponse enregistrée (3)")


@pytest.mark.parametrize("is_asleep", [False, True])
def test_erased_work_does_not_come_back_from_an_open_tab(page, is_asleep):
    if is_asleep:
        page.add_init_script("BroadcastChannel = class { postMessage() {} }")
    open_notebook(page, EX4)
    write(page, "x_moy = ...", "x_moy = 3")
    wait_until_saved(page)
    page.evaluate("(path) => jupyterapp.serviceManager.contents.copy(path, 'seance5').then(() => {})", EX4)
    assert len(copies_of_ex4(page)) == 2  # Whatever its name, the download will ask which.
    with page.expect_popup() as other:
        page.evaluate("void open('/index.html', '', 'noopener')")
    other.value.wait_for_url("**/index.html")
    other.value.evaluate("import('/work.js').then((work) => work.forgetEverything())")
    if is_asleep:
        page.keyboard.insert_text("1")
    page.wait_for_url(lambda url: "notebooks" not in url)
    assert copies_of_ex4(other.value) == []


def test_a_function_is_tried_in_a_page_and_can_be_stopped(published, page):
    def tried(source, notebook=EX4, stops=False, **more):
        request = {"notebook": notebook, "name": "ajuster", "cells": {"d-reponse": source}, **more}
        return page.evaluate(
            """async ([request, stops]) => {
                const python = await import("/python.js");
                const stopSoon = (text) => text.includes("exécute") && setTimeout(python.stop, 500);
                return python.tryAnswer({ ...request, onProgress: stops ? stopSoon : undefined });
            }""",
            [request, stops],
        )

    page.goto(f"{page.url}{EX4.replace('.ipynb', '.html')}")
    assert "14 à 22" in page.evaluate("import('/python.js').then((python) => python.weight())")
    (numpy,) = published.glob("site/static/pyodide/numpy*.whl")
    with replaced(numpy, None):
        assert tried(RIGHT)["state"] == "failed"
    recorded = tried(f"{RIGHT}\nprint('<b>')")
    assert recorded["state"] == "recorded"
    assert recorded["text"].startswith("Essai\u00a0: ajuster([")
    assert "\n<b>\najuster : réponse enregistrée" in recorded["text"]
    assert tried("def ajuster(x, y):\n    return ...")["state"] == "missing"
    assert "return" in tried("def ajuster(x, y):\n    pass")["text"]
    assert "ligne 2" in tried("def ajuster(x, y):\nreturn 1, 2")["text"]
    practice = EX4.replace("/", "-entrainement/")
    assert tried(RIGHT, practice, numbers=1)["state"] == "right"
    wrong = tried("def ajuster(x, y):\n    return 1.0, 2.0", practice)
    assert wrong["state"] == "wrong"
    assert "indice(" not in wrong["text"]
    assert tried("def ajuster(x, y):\n    while True: pass", stops=True)["state"] == "stopped"
    assert tried(RIGHT)["state"] == "recorded"
