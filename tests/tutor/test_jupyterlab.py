"""A student in real JupyterLab, whose kernel has none of our packages."""

import contextlib
import json
import shutil
import subprocess

import pytest
from browsing import TOKEN, Lab, browser_page, serving
from playwright.sync_api import expect
from support import LESSONS, ROOT, Copy, bare_python, contents, regcourse

EX4 = "seance5/ex4_equation_normale.ipynb"


@pytest.fixture
def open_lab(course, tmp_path):
    python, kernel = bare_python(tmp_path / "student"), tmp_path / "jupyter" / "kernels" / "python3"
    assert subprocess.run(
        [python, "-c", "import regression_tutor"], cwd=tmp_path, capture_output=True
    ).returncode
    kernel.mkdir(parents=True)
    command = [str(python), "-m", "ipykernel_launcher", "-f", "{connection_file}"]
    (kernel / "kernel.json").write_text(
        json.dumps({"argv": command, "display_name": "Python", "language": "python"})
    )

    @contextlib.contextmanager
    def opened(*options, path=EX4, height=7000):
        with (
            serving(course, "regcourse", "lab", *options, JUPYTER_PATH=str(tmp_path / "jupyter")) as address,
            browser_page(address, height=height) as page,
        ):
            yield Lab(page, address, path)

    return opened


def test_the_check_reads_a_typed_answer_and_gives_no_verdict(open_lab):
    with open_lab() as lab:
        expect(lab.page.get_by_role("menuitem", name="Nbgrader")).to_have_count(0)
        lab.run_all()
        expect(lab.output('verifier("ajuster")')).to_contain_text("réponse manquante")
        expect(lab.page.locator("[data-mime-type='application/vnd.jupyter.stderr']")).to_have_count(0)
        lab.run(lab.cell("x_moy = ..."), 'x_moy = "trois"\ny_moy = 4,2')
        lab.run(lab.cell('verifier("x_moy"'))
        message = lab.output('verifier("x_moy"')
        expect(message).to_contain_text("x_moy : réponse illisible car « trois » n'est pas un nombre")
        expect(message).to_contain_text("y_moy : réponse enregistrée (4,2).")
        expect(message).not_to_contain_text("juste", ignore_case=True)
        lab.run(lab.cell("s_xy = ..."), "import sys; print(sys.prefix)")
        expect(lab.output("sys.prefix")).to_contain_text("student")


@pytest.mark.thorough
def test_practice_gives_a_verdict_a_hint_new_numbers_and_sliders(course, open_lab):
    graded, its_own = contents(course), ("practice/", ".regcourse/built/", ".regcourse/drawn/")
    regcourse(course, "build", "--practice")
    after = contents(course)
    assert {name: after[name] for name in after if name in graded or not name.startswith(its_own)} == graded
    with open_lab("--practice") as lab:
        lab.run_all()
        expect(lab.output("bilan()")).to_contain_text("0 sur 12")
        check = 'verifier("s_xy"'
        expect(lab.output(check)).to_contain_text("a : Pas encore de réponse")
        for old, new, shown_by, words in [
            ("s_xy = ...", "a = 1,25", check, "Le rapport est inversé"),
            ("a = 1,25", 'indice("a")', 'indice("a")', "Indice 1 sur 2. La pente est le rapport"),
            ('indice("a")', 'solution("a")', 'solution("a")', "jour par point de gravité"),
            ('solution("a")', "a = 0,8", check, "a : Juste."),
        ]:
            lab.run(lab.cell(old), new)
            lab.run(lab.cell(check))
            expect(lab.output(shown_by)).to_contain_text(words)

        assert lab.move_sliders() == 2

        table = lab.page.locator(".jp-OutputArea table").first
        sheet = table.text_content()
        lab.run(lab.cell("# nouveaux_nombres()"), " nouveaux_nombres()")
        expect(lab.output("#nouveaux_nombres()")).to_contain_text("vos nouvelles données")
        lab.run_all()
        expect(table).not_to_have_text(sheet)

        expect(lab.output("bilan()")).to_contain_text("Dans ce dossier")
        lab.reopen_with_a_new_kernel()
        figure = lab.page.locator(".jp-OutputArea", has=lab.page.locator(".curseurs"))
        error = figure.get_by_text("Error displaying widget")
        expect(error).to_be_attached()
        expect(error).to_be_hidden()
        expect(figure.locator("img")).to_be_visible()


@pytest.mark.thorough
def test_every_slider_of_the_lessons_moves_and_the_first_page_leads_on(built, course, open_lab):
    shutil.copytree(ROOT / "source" / "cours", course / "source" / "cours", dirs_exist_ok=True)
    folder = shutil.copytree(built / "release" / "cours", course / "release" / "cours")
    shutil.copy(built / "release" / "cours.zip", course / "release")
    # One notebook takes each lesson's sliders in turn, since a kernel for each would cost far more.
    names = [path.name for path in LESSONS]
    joined, sliders = Copy(folder / names[0]), 0
    joined.cells.clear()
    for name in names:
        code = [cell for cell in Copy(folder / name).cells if cell["cell_type"] == "code"]
        moving = [cell for cell in code if "with_sliders(" in cell["source"]]
        assert moving, name
        sliders += sum(cell["source"].count("Slider(") for cell in moving)
        for cell in code[: code.index(moving[-1]) + 1]:
            # Its figures read the lesson's variables, which the next lesson must not replace.
            source = f"exec({cell['source']!r}, globals().setdefault({name!r}, {{}}))"
            joined.cells.append(cell | {"id": f"c{len(joined.cells)}", "source": source, "outputs": []})
    joined.add(joined.cells[-1]["id"], "print('Tout', 'est tracé')").save(folder / "curseurs.ipynb")
    with open_lab(path="cours/curseurs.ipynb", height=16000) as lab:
        lab.run_all()
        expect(lab.output("print('Tout'")).to_contain_text("Tout est tracé")
        assert lab.move_sliders() == sliders

        lab.page.goto(f"{lab.address}?token={TOKEN}")
        row = lab.page.locator(".jp-MarkdownViewer tr", has_text="Leçon 3")
        row.get_by_role("link", name="Exercice 4").click()
        expect(lab.page.get_by_role("heading", name="Exercice 4")).to_be_visible()
