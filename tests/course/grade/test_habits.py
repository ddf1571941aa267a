"""What students really do, with the rest of the notebook right. The right values are model-labelled."""

import base64
import io
import json

import pytest
from by_hand import ANSWERS
from kernels import student_kernel
from PIL import Image
from support import Copy, copied, exported, hand_in, regcourse

from regression_course.demo.classroom import simulate
from regression_course.model.course import Course
from regression_course.model.master import Master
from regression_course.review.desk import Desk
from regression_course.store.final.standing import standings
from regression_tutor.saved_checks import KEY

HELPER = "def moyenne_de(v):\n    return sum(v) / len(v)"
BADGE = (
    '<a href="https://colab.research.google.com/github/x/y.ipynb"><img src="b.svg" alt="Open In Colab"/></a>'
)


def line(*lines):
    """Each line replaces that of the answer which it starts with."""

    def change(copy):
        for new in lines:
            start = new.split("=")[0].strip().lower() + " = "
            (cell,) = (
                cell
                for cell in copy.cells
                if cell["id"] in ANSWERS[copy.name[:3]] and f"\n{start}" in f"\n{cell['source']}".lower()
            )
            old = next(old for old in cell["source"].splitlines() if old.lower().startswith(start))
            copy.replace(cell["id"], old, new)
        return copy

    return change


def above(name, code):
    return lambda copy: copy.fill({name: f"{code}\n{copy.cell(name)['source']}"})


def then(change, after, source, cell_type="code"):
    return lambda copy: change(copy).add(after, source, cell_type)


def written(sources):
    return lambda copy: copy.fill(sources)


def unchanged(copy):
    return copy


# The notebook, the change, and the points lost or the answers that go to a person.
FROM_THE_RUN = {
    "unit": ("ex1", line("y_pred = 8,6 j"), 0),
    "calculation": ("ex1", line("y_pred = 1,2 + 0,05 x 40 + 0,6 x 9"), 0),
    "working": ("ex1", line("residu = 6,0 - 8,6 = -2,6"), 0),
    "dash": ("ex1", line("residu = −2,6 jours"), 0),
    "row then sum": ("ex1", line("termes = (1,2 ; 2 ; 5,4)", "y_pred = sum(termes)"), 0),
    "phrase": ("ex1", line('sens = "le modèle a surestimé"'), 0),
    "fractions": ("ex2", line("mse_A = (0 + 0,25 + 0 + 0,25)/4", "mse_B = 0,3/4"), 0),
    "rows": ("ex2", line("res_B = [0,3, -0,4, -0,1, 0,2]", "pred_A = 2 3 4 5", 'meilleure = "droite B"'), 0),
    "powers": ("ex3", line("mse_base = ((-2)^2 + 0^2 + (-1)^2 + 3^2)/4", "rmse_base = np.sqrt(3,5)"), 0),
    "calculator": ("ex3", line("rmse_base = 1,870 828 7", 'unite = "des jours"'), 0),
    "signs": ("ex4", line("b = 4,2 - 2,4", "a = 8 : 10", "s_xx = 2(4 + 1)"), 0),
    "product": ("ex5", line("a1 = 0 - 0,1 × (-18,67)"), 0),
    "percent": ("ex6", line("r2 = 74 %", "rmse = round(1,3229, 2)"), 0),
    "other word": ("ex7", line('effet_alpha = "elle baisse"'), 0),
    "root on a unit": ("ex3", line('unite = "√ jours"'), {"unite"}),
    "sign on an option": ("ex2", line('meilleure = "-B"'), {"meilleure"}),
    "negation": ("ex1", line('sens = "non surestimé"'), {"sens"}),
    "commas of both kinds": ("ex1", line("y_pred = sum([1,2, 2, 5,4])"), {"y_pred"}),
    "plainly wrong": ("ex2", line("pred_A = [9,7,8,6]"), 1),
    "blank": ("ex3", then(line("y_moy = ..."), "a-test", "Je passe à la suite.", "markdown"), 1),
    "blank beside a comment": (
        "ex4",
        lambda copy: copy.fill({"a-reponse": "# Essai 2\nx_moy = 3\ny_moy = ..."}),
        0.5,
    ),
    "faulty function": (
        "ex3",
        lambda copy: copy.fill({"d-reponse": "def rmse_droite_plate(y):\n    y[9]"}),
        {"rmse_droite_plate"},
    ),
    "capitals": ("ex6", line("MAE = 1,25"), {"mae"}),
    "other name": ("ex3", lambda copy: copy.fill({"a-reponse": "moyenne = 5"}), {"y_moy"}),
    "no name": ("ex3", lambda copy: copy.fill({"a-reponse": "y.mean()"}), {"y_moy"}),
    "other names": (
        "ex3",
        written({"a-reponse": "m = y.mean()", "b-reponse": "v = y.var()\nv"}),
        {"y_moy", "mse_base"},
    ),
    "printed": ("ex3", line("y_moy = print(5)"), {"y_moy"}),
    "printed choice": (
        "ex2",
        written({"c-reponse": "if mse_A < mse_B:\n    print('A')\nelse:\n    print('B')"}),
        {"meilleure"},
    ),
    "truth for yes": ("ex6", line("mieux = r2 > 0"), {"mieux"}),
    "truth for a number": ("ex1", line("effet = True"), 1),
    "none": ("ex1", line("effet = None"), 1),
    "in the check": ("ex3", written({"a-reponse": "y_moy = ...", "a-test": "verifier(5)"}), {"y_moy"}),
    "summary": ("ex4", then(line("s_xy = ..."), "credit", "On a $S_{xy} = 8$.", "markdown"), {"s_xy"}),
    "a look at the data": (
        "ex3",
        then(line("y_moy = ...\nprint(y)"), "a-test", "Question 1 non faite", "markdown"),
        1,
    ),
    "does not know": ("ex3", line("y_moy = je ne sais pas"), 1),
    "blank beside working": (
        "ex3",
        written({"c-reponse": "r = 3.5**0.5\nprint(r)\nrmse_base = r\nunite = ..."}),
        1,
    ),
    "prose": ("ex6", above("a-reponse", "On calcule d'abord les erreurs"), 0),
    "space": ("ex4", line(" y_moy = 4.2"), 0),
    "bracket": ("ex2", line("res_A = [0, -0.5, 0, 0.5"), 0),
    "comment": ("ex3", line("y_moy = ...  # 5"), {"y_moy"}),
    "markdown": ("ex3", then(line("y_moy = ..."), "a-reponse", "Cela fait 5 jours.", "markdown"), {"y_moy"}),
    "corrected in words": (
        "ex3",
        then(line("y_moy = 7"), "a-test", "Je me suis trompé, c'est **5** en fait.", "markdown"),
        {"y_moy"},
    ),
    "corrected in a comment": ("ex1", line("effet = 6  # pardon : 0,6 jour"), {"effet"}),
    "choice corrected": (
        "ex2",
        then(line('meilleure = "A"'), "c-test", "Non, finalement c'est la droite B.", "markdown"),
        {"meilleure"},
    ),
    "row corrected at the end": (
        "ex2",
        then(line("pred_A = [9, 7, 8, 6]"), "credit", "Erratum : `pred_A=[2 ; 3 ; 4 ; 5]`", "markdown"),
        {"pred_A"},
    ),
    "corrected in a written answer": (
        "ex6",
        lambda copy: line("mae = 0.25")(copy).fill({"b-redaction": "Correction : la MAE vaut 1,25."}),
        {"mae"},
    ),
    "working below": ("ex3", line("y_moy = 3+5+4+8 = 20\n20/4 = 5"), {"y_moy"}),
    "result below": ("ex6", line("rmse = 1,75\nracine = 1,32"), {"rmse"}),
    "sum that goes on": ("ex1", line("y_pred = 1.2 + 2\n+ 5.4"), {"y_pred"}),
    "fraction on three lines": ("ex4", line("a = 8\n    --\n    10"), {"a"}),
    "fraction under a sum": ("ex4", line("y_moy = 2+4+5+4+6\n        _________\n            5"), {"y_moy"}),
    "divisor below": ("ex6", line("mae = 1+1+1+2\n/4"), {"mae"}),
    "second guess below": ("ex1", line("residu = -2,6\nou 2,6"), {"residu"}),
    "second option below": ("ex1", line('sens = "surestimé"\nou "sous-estimé"'), {"sens"}),
    "sentence below": ("ex1", line("residu = -2,6\nDonc le modèle se trompe"), 0),
    "wrong, then printed": ("ex1", line("effet = 6\nprint(effet)"), 1),
    "commas in a variable": (
        "ex4",
        lambda copy: above("b-pente", "p = [4,4, 0,2, 0, -0,2, 3,6]")(line("s_xy = sum(p)")(copy)),
        {"s_xy"},
    ),
    "wrong in a variable": ("ex1", lambda copy: above("c-reponse", "p = 7.5")(line("effet = p")(copy)), 1),
    "slashes between values": ("ex1", line("termes = 1,2 / 2 / 5,4"), {"termes"}),
    "slashes around zero": ("ex4", line("ecarts_x = -2/-1/0/1/2"), {"ecarts_x"}),
    "reversed": ("ex1", line("termes = [5.4, 2, 1.2]"), {"termes"}),
    "variable for an option": ("ex2", line("meilleure = pred_B"), {"meilleure"}),
    "label turned round": ("ex6", line("mieux = oui, la moyenne fait mieux"), {"mieux"}),
    "label as it is": ("ex6", line("mieux = oui, il fait mieux que la moyenne"), 0),
    "text in the check": (
        "ex3",
        written({"b-reponse": "mse_base = ...", "b-test": 'verifier("3,5")'}),
        {"mse_base"},
    ),
    "function that prints": (
        "ex3",
        written({"d-reponse": "def rmse_droite_plate(y):\n    print(np.std(y))"}),
        {"rmse_droite_plate"},
    ),
    "function that returns its equation": (
        "ex4",
        written({"c-reponse": 'b = 1,8\ndef droite(x):\n    return "y = 0,8x + 1,8"'}),
        {"droite"},
    ),
    "chosen in the written answer": (
        "ex6",
        written({"b-reponse": "comparaison = ...", "b-redaction": "La RMSE est plus grande car elle pèse."}),
        {"comparaison"},
    ),
    "labels in a row": ("ex1", line("termes = {1: 1.2, 2: 2, 3: 5.4}"), 0),
    "bars between values": ("ex4", line("produits = 4,4 | 0,2 | 0 | -0,2 | 3,6"), {"produits"}),
    "out of": ("ex4", line("s_xy = 8/10"), {"s_xy"}),
    "a step rounded": ("ex5", line("g = -0,667 × 28 = -18,676"), {"g"}),
    "times a hundred": ("ex1", line("effet = 0,6 × 100"), {"effet"}),
    "not so near": ("ex1", line("residu = -2,65"), 1),
    "added up below the check": (
        "ex4",
        then(line("s_xy = 0"), "c-enonce", "for produit in produits:\n    s_xy += produit"),
        {"s_xy"},
    ),
    "function without its sum": (
        "ex1",
        written({"d-reponse": "def predire(b, w, x):\n    return b + w * x"}),
        2,
    ),
    "no time": ("ex1", line("effet = pas eu le temps"), 1),
    "name used again": (
        "ex1",
        written({"c-reponse": "t = [0.6, 7]\neffet = t\nt = 'autre chose'"}),
        {"effet"},
    ),
    "function left empty": ("ex3", written({"d-reponse": "def rmse_droite_plate(y):\n    pass"}), 2),
    "function that returns a dict": (
        "ex6",
        written({"d-reponse": "def metriques(y, y_pred):\n    return {'mae': abs(y - y_pred).mean()}"}),
        {"metriques"},
    ),
    "sum redefined": (
        "ex3",
        written(
            {
                "a-reponse": "sum = 3 + 5 + 4 + 8\ny_moy = sum / 4",
                "d-reponse": "def rmse_droite_plate(y):\n    return (sum((y - y.mean())**2) / len(y))**0.5",
            }
        ),
        {"rmse_droite_plate"},
    ),
    "wrong with a remark": ("ex1", line("effet = 6  # pas sûr, ou alors 7"), 1),
    "right value taken back": ("ex1", line("effet = 6\n# effet = 0,6"), 1),
    "wrong beside its prompt": ("ex2", line('meilleure = "A"  # "A" ou "B"'), 1),
    "library": (
        "ex2",
        lambda copy: copy.fill({"d-reponse": "def calculer_mse(y, p):\n    import torche\n    return 0"}),
        {"calculer_mse"},
    ),
    "colab": ("ex6", above("a-reponse", "from google.colab import drive"), 0),
    "badge": ("ex2", then(unchanged, "titre", BADGE, "markdown"), 0),
    "backend": ("ex4", above("a-reponse", "%matplotlib widget"), 0),
    "lists": ("ex4", above("a-reponse", "x = [1, 2, 3, 4, 5]\ny = [2, 4, 5, 4, 6]"), 0),
    "blank step": ("ex3", line("y_moy = 4.5", "mse_base = ...", "rmse_base = 1.94"), 2),
    "follows the unread": (
        "ex3",
        line("mse_base = 14 sur 3 ou 4", "rmse_base = 2,16"),
        {"mse_base", "rmse_base"},
    ),
    "rounding function": (
        "ex3",
        lambda copy: copy.fill({"d-reponse": "def rmse_droite_plate(y):\n    return round(np.std(y), 2)"}),
        0,
    ),
    "module": (
        "ex3",
        lambda copy: copy.fill({"a-reponse": "import outils\ny_moy = outils.moyenne_de(y)"}),
        0,
    ),
    "unchecked second try": ("ex3", then(line("y_moy = 7"), "a-test", "y_moy = 5"), {"y_moy"}),
}
# These are graded both with their saved checks and without.
USED = {
    "import in the set-up": (
        "ex3",
        lambda copy: above("preparation", "import math")(line("rmse_base = math.sqrt(3.5)")(copy)),
        0,
    ),
    "trial": ("ex4", then(unchanged, "c-test", "b = 0"), 0),
    "correction": ("ex3", then(line("y_moy = 4"), "credit", 'y_moy = 5\nverifier("y_moy")'), 0),
    "correction under a function": (
        "ex4",
        lambda copy: copy.fill({"c-reponse": "b = 3\ndef droite(x):\n    return a * x + b"}).add(
            "credit", 'b = 1,8\nverifier("b")'
        ),
        0,
    ),
    "right then checked wrong": (
        "ex3",
        then(unchanged, "credit", 'unite = "sans unité"\nverifier("unite")'),
        1,
    ),
    "helper last": ("ex4", then(line("x_moy = moyenne_de(x)", "y_moy = moyenne_de(y)"), "credit", HELPER), 0),
    "underscore": ("ex3", then(line("y_moy = _"), "a-enonce", "y.mean()"), 0),
    "own folder": ("ex6", above("a-reponse", "open('figures/a.png', 'wb').close()"), 0),
}


def edited_after(change):
    return lambda use, copy: change(use(copy))


def forged(value):
    def forge(use, copy):
        for output in use(line("y_moy = 7")(copy)).cell("a-test")["outputs"]:
            output["metadata"][KEY]["answers"]["y_moy"]["value"] = value
        return copy

    return forge


def rechecked(code):
    return lambda use, copy: use(
        line("y_moy = 4")(copy).add("a-test", code), lambda cells: [*cells, copy.cell("a-test")]
    )


# What only the saved check can tell. Each is given the kernel and ex3.
WITNESSED = {
    "deleted helper": (
        lambda use, copy: use(line("y_moy = moyenne_de(y)")(copy).add("a-enonce", HELPER)).remove(
            f"new{len(copy.cells) - 1}"
        ),
        0,
    ),
    "process": (lambda use, copy: use(line("y_moy = int(__import__('os').popen('echo 5').read())")(copy)), 0),
    "checked again above": (rechecked("y_moy = 5"), 0),
    "two guesses": (lambda use, copy: use(line("y_moy = 7")(copy).add("a-test", "y_moy = 5")), {"y_moy"}),
    "two wrong guesses": (lambda use, copy: use(line("y_moy = 7")(copy).add("a-test", "y_moy = 6")), 1),
    "mended and not checked": (lambda use, copy: line("y_moy = 5")(use(line("y_moy = 7")(copy))), 0),
    "spoilt and not checked": (edited_after(line("y_moy = 7")), {"y_moy"}),
    "function is run": (
        edited_after(lambda copy: copy.fill({"d-reponse": "def rmse_droite_plate(y):\n    return 10"})),
        2,
    ),
    "function's helper deleted": (
        edited_after(lambda copy: copy.fill({"d-reponse": "def rmse_droite_plate(y):\n    return gone(y)"})),
        {"rmse_droite_plate"},
    ),
    "forged": (forged("5"), {"y_moy"}),
    "garbage": (forged('{"array": [[['), 1),
}


def helper_first(cells):
    return sorted(cells, key=lambda cell: cell["source"] != HELPER)


def png():
    content = io.BytesIO()
    Image.new("RGB", (9, 9), "red").save(content, "png")
    return base64.b64encode(content.getvalue()).decode()


@pytest.fixture(scope="module")
def graded(built, tmp_path_factory):
    course = copied(built, tmp_path_factory.mktemp("habits"))
    opened, own = Course.open(course), copied(built / "release" / "seance5", tmp_path_factory.mktemp("own"))
    (own / "figures").mkdir()

    def copy(prefix):
        return Copy.released(course, prefix, ANSWERS[prefix])

    for student, (prefix, change, _) in (FROM_THE_RUN | USED).items():
        hand_in(course, student, change(copy(prefix)))
    hand_in(course, "module", {"outils.py": HELPER.encode()})
    for student in ("random one", "random two"):
        hand_in(
            course, student, line("y_moy = np.random.default_rng().normal() + np.random.rand()")(copy("ex3"))
        )
    pasted = copy("ex2").fill({"c-redaction": "![photo](attachment:photo.png) ![](attachment:x.svg)"})
    pasted.cell("c-redaction")["attachments"] = {
        "photo.png": {"image/png": png()},
        "x.svg": {"image/svg+xml": "PHN2Zz4="},
    }
    hand_in(course, "pasted", pasted)
    with student_kernel(own) as use:
        for student, (prefix, change, _) in USED.items():
            hand_in(course, f"used {student}", use(change(copy(prefix)), helper_first))
        for student, (work, _) in WITNESSED.items():
            hand_in(course, student, work(use, copy("ex3")))
        for person, work in simulate(opened, Master.load(opened, "seance5"), 20):
            hand_in(course, person.id, work)
            for name in (name for name, content in work.items() if b'"ajout-' in content):
                hand_in(
                    course,
                    f"used {person.id}",
                    use(Copy(course / "submitted" / person.id / "seance5" / name)),
                )
    regcourse(course, "grade", "seance5")
    return course


@pytest.fixture(scope="module")
def answers(graded):
    opened = Course.open(graded)
    return {
        standing.person.id: {
            (name, answer.name): answer
            for name, copy in standing.copies.items()
            for answer in copy.record.answers
        }
        for standing in standings(opened, Master.load(opened, "seance5"))
    }


OUTCOMES = {student: outcome for student, (*_, outcome) in (FROM_THE_RUN | USED | WITNESSED).items()}
OUTCOMES |= {f"used {student}": outcome for student, (*_, outcome) in USED.items()}


@pytest.mark.parametrize("student", OUTCOMES)
def test_the_mark_is_of_what_the_student_did(answers, student):
    own, outcome = answers[student].values(), OUTCOMES[student]
    to_read = {answer.name for answer in own if answer.is_doubtful}
    lost = sum(answer.out_of - answer.points for answer in own if not answer.is_doubtful)
    assert own and (to_read, lost) == ((outcome, 0) if isinstance(outcome, set) else (set(), outcome))


def test_a_mark_is_unknown_until_a_person_reads_the_answer_and_their_ruling_lasts(graded, tmp_path):
    course = copied(graded, tmp_path)
    assert exported(course)["comment"]["score"] == ""
    assert exported(course)["badge"]["status"] == "graded"
    desk = Desk(Course.open(course), "seance5")
    groups = {
        member["name"]: (question, group)
        for question in desk.overview()["questions"]
        for group in question["groups"]
        for member in group["members"]
    }
    for student, words in {
        "library": ["torche"],
        "name used again": ["t = [0.6, 7]\\neffet = t", "Un seul nombre est attendu"],
        "comment": ["y_moy = ...  # 5"],
        "spoilt and not checked": ["was marked on 7, and the copy also holds 5"],
    }.items():
        assert all(each in json.dumps(groups[student][1], ensure_ascii=False) for each in words)
    question, group = groups["comment"]
    desk.mark(
        question["notebook"], question["cell"], group["members"], "0,5", "Hors du commentaire.", "y_moy"
    )
    hand_in(course, "comment", Copy.released(course, "ex4", ANSWERS["ex4"]))
    regcourse(course, "grade", "seance5")
    assert exported(course)["comment"]["score"] == "14.5"
    regcourse(course, "feedback", "seance5")
    assert "Hors du commentaire." in (course / "feedback/comment/seance5/seance5.html").read_text()
    page = (course / "feedback/pasted/seance5/seance5.html").read_text()
    assert page.count("<img") == 1 and f"data:image/png;base64,{png()}" in page


def test_unseeded_random_numbers_are_the_same_in_every_run(answers):
    first, second = (
        answers[student]["ex3_droite_plate", "y_moy"].given for student in ("random one", "random two")
    )
    assert first == second != ""


def test_few_of_a_simulated_class_go_to_a_person_and_a_real_kernel_changes_no_mark(answers):
    everything = [
        answer for student in answers if student.startswith("simule") for answer in answers[student].values()
    ]
    assert 0 < sum(answer.is_doubtful for answer in everything) <= 0.02 * len(everything)
    used = [student for student in answers if student.startswith("used simule")]
    assert len(used) >= 3
    for student in used:
        for key, answer in answers[student].items():
            assert answer.points == answers[student.removeprefix("used ")][key].points, (student, key)
