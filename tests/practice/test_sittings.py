"""Students whose cells stay as written, in a real kernel: run, run again, then run after a restart."""

import json
import re
import shutil

import nbformat
import pytest
from alone import taken_from
from nbclient import NotebookClient
from support import ROOT, regcourse, run, source_of

from regression_course.editions import pool

pytestmark = pytest.mark.slow

SPLIT = "X_train, X_test, y_train, y_test = train_test_split(X, y, test_size=0.25, random_state=1)\n"
MEASURES = """y_pred = LinearRegression().fit(X_train, y_train).predict(X_test)
mae = mean_absolute_error(y_test, y_pred)
rmse = root_mean_squared_error(y_test, y_pred)
r2 = r2_score(y_test, y_pred)"""
ON_SERIES = """def calculer_rmse(vrai, predit):
    return np.sqrt(np.mean((vrai.to_numpy() - predit.flatten()) ** 2))"""
BY_DEGREE = """rmse_train = {}
for degre in degres:
    modele = make_pipeline(StandardScaler(), PolynomialFeatures(degre), LinearRegression())
    predictions = modele.fit(X_train[trois], y_train).predict(X_train[trois])
    rmse_train[degre] = root_mean_squared_error(y_train, predictions)"""
# Each picture is drawn anew, and its digest printed.
SLIDER = """import hashlib, ipywidgets.widgets.widget as _widgets, regression_tutor.canvas as _canvas
_canvas._pictures.clear()
_slider = [each for each in _widgets._instances.values() if hasattr(each, "step")][-1]
_slider.value = _slider.max
print(hashlib.md5(*_canvas._pictures.values()).hexdigest())
_slider.value = _slider.min"""


def sitting(run, opened, said):
    """One run of each student's cells. `said` gets a list of texts under each key."""

    def hear(key, *cells):
        said.setdefault(key, []).append(run(*cells))

    opened("seance5", "ex4")
    hear("summary", "bilan()")
    # The second run finds the first answer mended, and the call still there.
    hear("left", f"x_moy = {3 if 'left' in said else 15}\ny_moy = 99\nsolution()", "bilan()")
    hear("hint", "s_xy = " + ("8" if "hint" in said else "1") + "\ns_xx = 1\na = 5\nindice()")
    hear("named", 'solution("b")')
    run("nouveaux_nombres()")
    hear("other numbers", 'solution("b")', "x_moy = ...\ny_moy = ...\nsolution()")
    hear("asked again", 'solution("b", entrainement.commands._open[0].number)')
    run("nombres_de_depart()")

    opened("tp", "tp1")
    hear("working", "r2 = 0.67\nresume = ...\nindice()")
    hear("scratch", "r2 = 0.67", "solution()", "bilan()")
    hear("set", SPLIT + "patients_test = set(X_test.index)\nrmse_base = ...", 'verifier("patients_test")')
    hear("shared", MEASURES.replace("r2_score(y_test, y_pred)", "..."), 'solution("r2")')
    hear("found", MEASURES, "bilan()")
    hear("series", ON_SERIES, 'verifier("calculer_rmse")')

    opened("tp", "tp2")
    hear("weights", "w = np.zeros(4)\nrmse_brut = ...\nindice()")

    opened("tp", "tp3")
    hear("by degree", BY_DEGREE, 'verifier("rmse_train")')

    copy = opened("cours", "c1")
    figure = next(cell["source"] for cell in copy.cells if "with_sliders(" in cell["source"])
    hear("slider", SLIDER)
    hear("slider", "y *= 2\nx = e = sigma = 3", SLIDER)
    hear("slider", figure, SLIDER)
    hear("own", "print(x)")


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    course = tmp_path_factory.mktemp("sittings")
    shutil.copy(ROOT / "nbgrader_config.py", course)
    for path in map(source_of, ("ex3", "ex4", "tp1", "tp2", "tp3", "c1")):
        (course / "source" / path.parent.name).mkdir(parents=True, exist_ok=True)
        shutil.copy(path, course / "source" / path.parent.name)
    draw = pool.draw
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(pool, "draw", lambda *arguments: draw(*arguments, size=2))
        regcourse(course, "build", "--practice")
    return course


@pytest.fixture(scope="module")
def said(course):
    heard = {}
    # As cbd7cbd wrote them, one for a lesson that is gone.
    old = {"solutions_seen": [], "levels": {"droite": "Acquis", "disparue": "Acquis"}}
    for name in ("seance5/corriges/ex4_equation_normale", "cours/corriges/c7_regularisation"):
        (record := course / "practice" / f"{name}.suivi").parent.mkdir(exist_ok=True)
        record.write_text(json.dumps(old))

    def run(*cells):
        """The text of all these cells. Only the last one's, if it moves a slider."""
        ran = []
        for cell in map(nbformat.v4.new_code_cell, cells):
            client.nb.cells.append(cell)
            ran.append(client.execute_cell(cell, len(client.nb.cells) - 1).outputs)
        outputs = [output for each in (ran[-1:] if SLIDER in cells else ran) for output in each]
        return "\n".join(each.get("text") or each.get("data", {}).get("text/plain", "") for each in outputs)

    def opened(folder, prefix):
        copy = taken_from(course / "practice" / f"{folder}.zip", prefix)
        run(f"import os; os.chdir({str(course / 'practice' / folder)!r})")
        for cell in (cell for cell in copy.cells if cell["cell_type"] == "code"):
            run(cell["source"])
            if "with_sliders(" in cell["source"] if folder == "cours" else cell["id"] == "donnees":
                break
        return copy

    for runs in (2, 1):
        client = NotebookClient(nbformat.v4.new_notebook(), record_timing=False)
        with client.setup_kernel():
            for _ in range(runs):
                sitting(run, opened, heard)
    return heard


def test_validate_does_not_pass_a_blank_notebook(course, tmp_path):
    taken_from(course / "practice" / "seance5.zip", "ex3").save(tmp_path / "ex3.ipynb")
    report = run(tmp_path, "nbgrader", "validate", "ex3.ipynb")
    assert "VALIDATION FAILED" in report and "Success" not in report


def test_the_headline_and_the_table_agree_also_on_an_old_record(said):
    for text, count in zip(said["summary"], (1, 1, 2), strict=True):
        assert f"{count} sur 12" in text and f"| {count} / 12 |" in text


def test_a_call_left_in_its_cell_stays_about_its_answer(said):
    for text in said["left"]:
        assert "Corrigé de `x_moy`" in text and re.search(r"retravailler\*\* : .*`y_moy`", text)
    assert all("s_xy : Indice 1" in text and "s_xx : Indice" not in text for text in said["hint"])
    assert 'indice("s_xx")' in said["hint"][-1]


def test_a_solution_on_other_numbers_is_asked_for_anew(said):
    assert all("Corrigé de `b`" in text for text in said["named"] + said["asked again"])
    assert all(text.count("pour d'autres nombres") == 2 for text in said["other numbers"])


def test_a_working_variable_is_no_answer(said):
    assert all(text.startswith("resume : Indice") for text in said["working"])
    assert all(text.startswith("rmse_brut : Indice") for text in said["weights"])
    assert all("Corrigé de `resume`" in text and "retravailler**" not in text for text in said["scratch"])


def test_a_solution_demotes_no_other_answer(said):
    assert all("r2_score" in text and "mae =" not in text for text in said["shared"])
    for text in said["found"]:
        assert re.search(r"Acquis\*\* : .*`mae`, `rmse`.*\n- \*\*Réussi avec le corrigé\*\* : `r2`\n", text)


def test_a_set_of_indices_a_dict_by_degree_and_a_function_of_a_series_are_right(said):
    assert all(text.endswith(": Juste.") for text in said["set"] + said["by degree"] + said["series"])


def test_a_figure_keeps_its_data_and_the_student_their_variables(said):
    assert len(set(said["slider"])) == 1 and len(said["slider"][0].strip()) == 32
    assert said["own"] == ["3\n"] * 3
