"""The visible check, under Validate and in the personal edition."""

import json

import pytest
from answering import Kernel, solved
from support import ROOT, Copy

from regression_tutor import personal
from regression_tutor.identifier import identifier_in

FORMS = "z=Number('z')"


@pytest.mark.parametrize(
    ("line", "fails"), [("z = ...", True), ("z = 2 ou 3", True), ("z = 1,5", False), ("z = 99", False)]
)
def test_validate_fails_only_on_an_answer_that_is_missing_or_unreadable(monkeypatch, line, fails):
    kernel = Kernel.expecting(FORMS, line)
    kernel.session.shows = True
    assert not kernel.run("verifier('z')")
    monkeypatch.setenv("NBGRADER_VALIDATING", "1")
    assert bool(kernel.run("verifier('z')")) == fails


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("awa.n-diaye+m1@ucad.edu.sn", "awa.n-diaye+m1@ucad.edu.sn"),
        ("“awa@example.org”  # moi", "awa@example.org"),
        ("« 00123 »", "00123"),
        ("00123", "00123"),
        ("2027ABC12", "2027ABC12"),
        ('"n\'diaye@example.org"', "n'diaye@example.org"),
        ("...", ""),
    ],
)
def test_the_kernel_and_the_grader_read_the_same_identifier(typed, meant):
    kernel = Kernel.expecting(FORMS)
    assert not kernel.run(f"# Votre numéro :\nidentifiant = {typed}")
    assert kernel.names["identifiant"] == identifier_in(f"identifiant = {typed}") == meant


@pytest.mark.parametrize("name", ["identifiant", "identifier"])
def test_a_check_says_when_the_identifier_has_changed(tmp_path, monkeypatch, name):
    (tmp_path / "n.json").write_text(json.dumps([{"x": 1}, {"x": 2}]))
    monkeypatch.setattr(personal, "DATA_FOLDER", tmp_path)
    kernel, shown = Kernel.expecting(FORMS, "import regression_tutor as tutor", f"{name} = 'awa'"), []
    monkeypatch.setattr(kernel.session, "publish", lambda bundle, *_: shown.append(bundle["text/plain"]))
    monkeypatch.setattr(kernel.session, "shows", True)
    for cell in (f"tutor.personal_data('n', {name})", f"{name} = 'AWA '", f"{name} = 'ibou'"):
        assert not kernel.run(f"{cell}\ntutor.verifier('z')")
    assert ["a changé" in text for text in shown[1:]] == [False, False, True]


def told(monkeypatch, forms, *cells, check="verifier('z')"):
    kernel, shown = Kernel.expecting(forms, "import regression_tutor as tutor"), []
    monkeypatch.setattr(kernel.session, "publish", lambda bundle, *_: shown.append(bundle["text/plain"]))
    monkeypatch.setattr(kernel.session, "shows", True)
    for cell in cells:
        kernel.run(cell)
    assert not kernel.run(check)
    return shown[-1]


@pytest.mark.parametrize(
    ("cell", "unread"),
    [
        ("z = 6  # pardon : 0,6", ["# pardon : 0,6"]),
        ("z = 2 car la droite monte", ["car la droite monte"]),
        ("e = -2.6\nz = ...", ["e = -2.6"]),
        ("z = 5\nz = 20", ["z = 5"]),
        ("w = 3", ["w = 3"]),
        ("z = 2\nDonc elle monte", ["Donc elle monte"]),
        ("import math\nn = 4  # la taille\nz = 20 / n\nprint(z)", []),
        ("z = ...  # 2 chiffres significatifs", []),
    ],
)
def test_the_check_says_what_it_did_not_read(monkeypatch, cell, unread):
    lines = told(monkeypatch, "z=Number('', digits=2), w=Number('')", cell).splitlines()
    assert [line.partition(" : non lu")[0] for line in lines[1:]] == unread


def test_the_check_says_when_a_written_answer_is_still_blank(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    forms, copy = solved("ex2").set_up.partition("tutor.expect(")[2].rstrip(")\n"), Copy.released(ROOT, "ex2")
    forms = forms.replace("tutor.", "")
    copy.save(tmp_path / "mon travail.ipynb")
    assert "rédigée" not in told(monkeypatch, forms, check='verifier("pred_B", "res_B", "mse_B")')
    for check in ('verifier("meilleure")', 'verifier("calculer_mse")'):
        assert "c) La meilleure des deux : réponse rédigée encore vide" in told(
            monkeypatch, forms, check=check
        )
    copy.fill({"c-redaction": "Elle passe plus près."}).save(tmp_path / "mon travail.ipynb")
    assert "rédigée" not in told(monkeypatch, forms, check='verifier("meilleure")')


def test_messages_are_in_french_and_name_the_cause(monkeypatch):
    said = told(monkeypatch, FORMS, "sct = 26,75\nz = 1 - 7/sct")
    assert "écrivez sct = 26.75" in said and "TypeError" not in said
    assert "car il faut écrire" in told(monkeypatch, "z=Choice('', 'A', 'B')", "z = 'C'")
    assert told(monkeypatch, FORMS, "z = 0,714") == "z : réponse enregistrée (0,714)."


def test_validate_shows_its_reason_whole_and_no_traceback(monkeypatch):
    kernel = Kernel.expecting("z=Row('', 3)", "z = [1,2,2,5,4]")
    kernel.session.shows = True
    monkeypatch.setenv("NBGRADER_VALIDATING", "1")
    (failure,) = kernel.run("verifier('z')")
    lines = failure._render_traceback_()
    assert " ".join(lines) == str(failure) and len(lines) > 1 and max(map(len, lines)) <= 80


def test_a_figure_does_not_stop_the_run_after_the_data_were_changed():
    kernel = Kernel(solved("ex4").set_up, "x, y, a, b = 3, np.arange(5), 0.8, 1.8")
    kernel.session.shows = True
    assert not kernel.run(Copy.released(ROOT, "ex4").cell("c-figure")["source"])
    assert "cellule des données" in kernel.printed.getvalue()


def test_tables_of_another_identifier_are_taken_away(tmp_path, monkeypatch):
    (tmp_path / "n.json").write_text(json.dumps([{"x": 1}, {"x": 2}]))
    monkeypatch.setattr(personal, "DATA_FOLDER", tmp_path)
    kernel, shown = Kernel.expecting(FORMS, "import regression_tutor as tutor"), {}

    def publish(data, transient=None, **_):
        shown[transient["display_id"]] = data["text/markdown"]

    monkeypatch.setattr("IPython.core.display_functions.publish_display_data", publish)
    monkeypatch.setattr("IPython.core.interactiveshell.InteractiveShell.initialized", lambda: True)
    kernel.session.shows = True
    assert not kernel.run("identifiant = ''\ntutor.personal_data('n', identifiant)\ntutor.table({'x': [1]})")
    assert any("| x | 1 |" in text for text in shown.values())
    assert not kernel.run("identifiant = 'awa'\ntutor.personal_data('n', identifiant)")
    assert not any("| x | 1 |" in text for text in shown.values())
