"""A point is lost unaided only where all was read, a mistake is paid once, and only work is paid.

The rest of each notebook is right. The right values are model-labelled.
"""

import json

import pytest
from by_hand import ANSWERS
from desk_class import picture
from kernels import student_kernel
from support import Copy, copied, graded_copies, hand_in, regcourse

from regression_course.model.course import Course
from regression_course.review.desk import Desk

REASON = "sa MSE est plus petite"
DEF = "def droite(x):\n    "
LOOP = "for a in [0.5, 0.8, 1.0]:\n    print(a)"
EX4_BY_CODE = {
    "b-pente": "s_xy = 8\ns_xx = 10\na = s_xy / s_xx",
    "c-reponse": f"b = y_moy - a * x_moy\n{DEF}return a * x + b",
}
EX3_BY_CODE = {
    "b-reponse": "mse_base = np.mean((y - y_moy) ** 2)",
    "c-reponse": 'rmse_base = mse_base**0.5\nunite = "jours"',
}
B_UNDER_AS_NAMES = ANSWERS["ex2"]["b-reponse"].replace("_B", "_A")


def case(prefix, cells=None, added=(), *, lost=None, person=(), looks=1, **lines):
    """`lines` replace answers' own. `lost` are the points lost unaided, and `person` what one sees."""
    return prefix, cells or {}, added, lines, lost or {}, set(person), looks * bool(person)


CASES = {
    # Written, and never looked at.
    "reason on the line": case("ex2", meilleure=f"B car {REASON}", person=["c-redaction"]),
    "reason in a comment": case("ex2", meilleure=f'"B"  # {REASON}', person=["c-redaction"]),
    "reason below": case("ex2", meilleure=f'"B"\n{REASON}', person=["c-redaction"]),
    "reason in a text": case("ex2", meilleure=f'"B"\nraison = "{REASON}"', person=["c-redaction"]),
    "reason printed": case("ex2", meilleure=f'"B"\nprint("{REASON}")', person=["c-redaction"]),
    "reason at the end": case(
        "ex2", added=[("credit", f"Je prends B parce que {REASON}.", "markdown")], person=["c-redaction"]
    ),
    "two answers in one cell": case(
        "ex7",
        {"c-redaction": "Il annule des coefficients. d) Sinon les unités comptent."},
        person=["c-redaction", "d-redaction"],
        looks=2,
    ),
    "values in the written answer above": case(
        "ex7",
        {"a-redaction": "On divise par plus.\n\nEnsuite la pente tend vers 0, et il prédit la moyenne."},
        pente_limite="...",
        prediction_limite="...",
        person=["a-redaction", "c-redaction", "pente_limite", "prediction_limite"],
        looks=2,
    ),
    "typed into the check": case("ex3", {"a-test": "verifier(y_moy=5)"}, y_moy="...", person=["y_moy"]),
    "a comment in the check": case(
        "ex3", {"a-test": 'verifier("y_moy")  # 5'}, y_moy="...", person=["y_moy"]
    ),
    "no reason": case("ex2", meilleure='"B"  # je ne sais pas'),
    "a name at the top": case(
        "ex2",
        added=[("titre", "Awa Diop, master 1, groupe du 12/01", "markdown")],
        mse_A="...",
        lost={"mse_A": 1},
    ),
    "reason and no option": case("ex2", meilleure=f"...\n# B, {REASON}", person=["meilleure", "c-redaction"]),
    "option alone": case("ex1", sens="...\nsurestimé", person=["sens"]),
    "prompt cut down": case("ex1", sens='...  # "surestimé"', person=["sens"]),
    "prompt left whole": case("ex1", sens='...  # "surestimé" ou "sous-estimé"', lost={"sens": 1}),
    "other name": case("ex1", {"b-reponse": 'e = -2.6\nresidu = ...\nsens = "surestimé"'}, person=["residu"]),
    "other name, and used": case(
        "ex1", {"b-reponse": 'e = -2.6\nsens = "surestimé" if e < 0 else ""'}, person=["residu"]
    ),
    "pasted cell": case("ex2", {"b-reponse": B_UNDER_AS_NAMES}, person=["pred_B", "res_B", "mse_B"]),
    "overwritten": case("ex3", y_moy="5\ny_moy = 20", person=["y_moy"]),
    "blank used": case(
        "ex4", {"c-reponse": f"b = ...\n{DEF}return a * x + b"}, lost={"b": 1}, person=["droite"]
    ),
    "not imported": case(
        "ex3",
        {"d-reponse": "def rmse_droite_plate(y):\n    return sqrt(y.var())"},
        person=["rmse_droite_plate"],
    ),
    "function in a comment": case(
        "ex3",
        {"d-reponse": "def rmse_droite_plate(y):\n    # y.std()\n    return ..."},
        person=["rmse_droite_plate"],
    ),
    "fails on other data": case(
        "ex3",
        {"d-reponse": "def rmse_droite_plate(y):\n    a, b = y\n    return 1"},
        person=["rmse_droite_plate"],
    ),
    "no argument used": case(
        "ex3", {"d-reponse": "def rmse_droite_plate(y):\n    return √3,5"}, lost={"rmse_droite_plate": 2}
    ),
    "wrong function tried": case(
        "ex3",
        {"d-reponse": "def rmse_droite_plate(y):\n    return y[0]\nz = [1, 2]\nrmse_droite_plate(z)"},
        lost={"rmse_droite_plate": 2},
    ),
    "scratch work": case("ex3", y_moy="7\n3 + 5\nn = 4\nprint(y * 2)", lost={"y_moy": 1}),
    "scratch work that is right": case("ex3", y_moy="7\n20 / 4\nn = 4", person=["y_moy"]),
    # Read wrongly, or not read.
    "plus or minus": case("m4", ic_a="0,714 +- 0,294"),
    "plus or minus, a pair for Python": case("m4", ic_a="a +- 0,294"),
    "plus or minus, and wrong": case("m4", ic_a="a +- 0,5", person=["ic_a"]),
    "one bound, a pair for Python": case("m4", ic_a="0,42", person=["ic_a"]),
    "one bound worked out": case("m4", ic_a="[a-0,294]", person=["ic_a"]),
    "bounds with semicolons": case("m4", ic_a="2,1 ; 3,4", lost={"ic_a": 1}),
    "a pair of whole numbers": case("m4", ic_a="[2,3]", lost={"ic_a": 1}),
    "no return": case("ex4", {"c-reponse": f"b = 1,8\n{DEF}0.8*x + 1.8"}),
    "equation above": case("ex4", {"c-reponse": f"b = 1,8\ny = 0.8x + 1.8\n{DEF}return ..."}),
    "equation as in maths": case("ex4", {"c-reponse": "b = 1,8\ndroite(x) = 0,8x + 1,8"}),
    **{
        f"equation {rank}": case("ex4", {"c-reponse": f"b = 1,8\n{DEF}{body}"})
        for rank, body in enumerate(
            [
                "return 0,8x + 1,8",
                "return ax + b",
                "return 0.8(x) + 1.8",
                "return 0,8*x+1,8",
                "ŷ = 1,8 + 0,8 × x",
                "y = 0,8 x + b\n    return y",
            ]
        )
    },
    "wrong equation": case("ex4", {"c-reponse": f"b = 1,8\n{DEF}return 1,8x + 0,8"}, lost={"droite": 1}),
    "the statement's words": case(
        "ex7", prediction_limite="la moyenne des durées", pente_limite="0 car alpha écrase la pente"
    ),
    "code and name": case(
        "m2", graphique_1="H2b (variance constante)", graphique_3="moyenne nulle des erreurs"
    ),
    "of the maize": case("m1", endogene="le rendement du maïs", exogene="la dose d'engrais apportée"),
    "sentence": case("ex1", y_pred="La durée prédite est de 8,6 jours", effet="elle augmente de 0,6 jour"),
    "sentence denied": case("ex1", y_pred="La durée n'est pas de 8,6 jours", person=["y_pred"]),
    "fraction times": case("ex5", g="-2/3 (28)"),
    "comma in a helper": case(
        "ex6", r2="1 - scr/sct", cells={"b-reponse": 'comparaison = ">"\nscr = 7\nsct = 26,75'}, person=["r2"]
    ),
    "tight commas": case(
        "ex2",
        {
            "a-reponse": "pred_A = 2 3 4 5\nres_A = y - pred_A\n"
            "r = np.array([0,1,0,1]) / 2\nmse_A = (r**2).sum()"
        },
        lost={"mse_A": 1},
    ),
    "another unit": case("ex1", y_pred="8,6 mmol/L", person=["y_pred"]),
    "quintals for kilograms": case("m1", x_moy="30,4 quintaux", person=["x_moy"]),
    "unit upside down": case("m1", a="0,714 kg/q", person=["a"]),
    "e": case("ex1", effet="0,6 × (1 + e^1)/(1 + e)"),
    "one decimal short": case("m1", a="351,6/492,4 = 0,71", lost={"a": 1}),
    "one line, one look": case("ex3", EX3_BY_CODE, y_moy="5 ou 6", person=["y_moy", "mse_base", "rmse_base"]),
    "two lines, two looks": case(
        "ex3", y_moy="5 ou 6", unite="des nuits", person=["y_moy", "unite"], looks=2
    ),
    # One mistake, paid once.
    "before rounding": case(
        "ex4",
        {"c-reponse": f"b = 4,2 − (8/10,2) × 3,2 ≈ 1,69\n{DEF}return a * x + b"},
        x_moy="3,2",
        ecarts_x="x - x_moy",
        produits="ecarts_x * ecarts_y",
        carres="ecarts_x**2",
        s_xx="10,2",
        a="8/10,2 ≈ 0,78",
        lost={"x_moy": 0.5},
    ),
    "exact working": case("ex3", y_moy="20/3 = 6,67", mse_base="6,28", rmse_base="2,51", lost={"y_moy": 1}),
    "exact, not shown": case("ex3", y_moy="6,67", mse_base="6,28", rmse_base="2,51", lost={"y_moy": 1}),
    "signs twice": case(
        "ex2", res_A="[0, 0.5, 0, -0.5]", res_B="[-0.3, 0.4, 0.1, -0.2]", lost={"res_A": 0.5}
    ),
    "no division twice": case("ex2", mse_A="0,5", mse_B="0,3", lost={"mse_A": 1}),
    "slip on own values": case(
        "ex2", res_B="[0.3, -0.4, -0.1, 0.6]", mse_A="0,25", mse_B="0,35", lost={"mse_A": 1, "res_B": 0.25}
    ),
    "slip again in the function": case(
        "ex2",
        {"d-reponse": "def calculer_mse(y, p):\n    return sum((y - p)**2)"},
        mse_A="0,5",
        lost={"mse_A": 1},
    ),
    "cut and short": case("ex3", rmse_base="1,8", person=["rmse_base"]),
    "infinity": case("ex5", a_limite="infini", lost={"a_limite": 1}),
    "two slips": case("ex2", mse_A="0,5", mse_B="0,1", lost={"mse_A": 1, "mse_B": 1}),
    "step rounded": case("ex5", g="-0,67 × 28 = -18,76", person=["g"]),
    "loop below the check": case("ex4", EX4_BY_CODE, [("b-pente-test", LOOP, "code")]),
    "trial below the check": case("ex3", EX3_BY_CODE, [("a-test", "y_moy = 4,5", "code")]),
    "changed in place": case(
        "ex4",
        {"b-pente": "s_xy = sum(produits)\ns_xx = 10\na = s_xy / s_xx"},
        [("b-tableau-test", "produits.append(9)", "code")],
    ),
    "loop in m1": case("m1", {"e-reponse": "r = a * x.std() / y.std()"}, [("d-test", LOOP, "code")]),
    # No work, and not paid.
    "data copied": case(
        "ex2",
        pred_A="y",
        res_A="...",
        mse_A="0",
        meilleure='"A"',
        lost={"pred_A": 0.5, "res_A": 1, "mse_A": 1, "meilleure": 1},
    ),
    "no gradient": case("ex5", pred_0="y", g="0", a1="0", lost={"pred_0": 1, "g": 1, "a1": 1}),
    "one term": case(
        "ex1",
        termes="[6,0,0]",
        y_pred="6",
        residu="0",
        sens="sous-estimé",
        lost=dict.fromkeys(["termes", "y_pred", "residu", "sens"], 1),
    ),
    "one error": case(
        "ex6",
        erreurs="[4,0,0,0]",
        mae="1",
        rmse="2",
        r2="1-16/26.75",
        lost=dict.fromkeys(["erreurs", "mae", "rmse", "r2"], 1),
    ),
    "twos and ones": case(
        "m3",
        sct="2",
        sce="2",
        scr="0",
        r2="1",
        R="1",
        lost=dict.fromkeys(["sct", "sce", "scr", "r2", "R"], 1),
    ),
    "far value": case("ex3", mse_base="100", rmse_base="10", lost={"mse_base": 1}, person=["rmse_base"]),
    "nothing left to do": case(
        "m3", sce="314,9", scr="0", r2="1", R="1", lost={"sce": 1}, person=["scr", "r2", "R"]
    ),
    "ordinary slip": case(
        "ex4", {"c-reponse": f"b = 1,56\n{DEF}return a * x + b"}, s_xy="8,8", a="0,88", lost={"s_xy": 0.5}
    ),
}
RESTARTED = ("loop below the check", "trial below the check", "changed in place")


def written(course, prefix, cells, added, lines):
    copy = Copy.released(course, prefix, ANSWERS[prefix] | cells)
    for name, text in lines.items():
        (cell,) = (each for each in ANSWERS[prefix] if f"\n{name} = " in f"\n{copy.cell(each)['source']}")
        old = next(line for line in copy.cell(cell)["source"].splitlines() if line.startswith(f"{name} = "))
        copy.fill({cell: f"\n{copy.cell(cell)['source']}".replace(f"\n{old}", f"\n{name} = {text}").strip()})
    for after, source, cell_type in added:
        copy.add(after, source, cell_type)
    return copy


@pytest.fixture(scope="module")
def graded(built, tmp_path_factory):
    course = copied(built, tmp_path_factory.mktemp("accounting"))
    for student, (prefix, *changes) in CASES.items():
        hand_in(
            course, student, written(course, prefix, *changes[:3]), "mais" if "m" in prefix else "seance5"
        )
    with student_kernel(copied(built / "release" / "seance5", tmp_path_factory.mktemp("own"))) as use:
        for student in RESTARTED:
            hand_in(course, f"restarted, {student}", use(written(course, *CASES[student][:4]), list))
    for assignment in ("seance5", "mais"):
        regcourse(course, "grade", assignment)
    return course


@pytest.fixture(scope="module")
def records(graded):
    return {**graded_copies(graded, "mais"), **graded_copies(graded)}


@pytest.mark.parametrize("student", [*CASES, *(f"restarted, {each}" for each in RESTARTED)])
def test_each_point_is_paid_lost_or_seen_by_a_person(records, student):
    prefix, *_, lost, person, looks = CASES[student.removeprefix("restarted, ")]
    record = records[student, prefix].record
    written = {cell for cell in record.models if record.scores[cell] is None}
    assert {each.name for each in record.answers if each.is_doubtful} | written == person
    settled = (each for each in record.answers if not each.is_doubtful and each.points < each.out_of)
    assert {each.name: each.out_of - each.points for each in settled} == lost
    alone = written - {cell for referral in record.referrals for cell, _ in referral.questions}
    assert len(record.referrals) + len(alone) == looks


def test_a_photograph_beside_a_wrong_answer_goes_to_a_person(course):
    copy = written(course, "ex2", {}, [("a-test", "![](attachment:p.png)", "markdown")], {"mse_A": "7"})
    copy.cell(f"new{len(copy.cells) - 1}")["attachments"] = {"p.png": {"image/png": picture()}}
    hand_in(course, "awa", copy)
    regcourse(course, "grade", "seance5")
    (referral,) = graded_copies(course)["awa", "ex2"].record.referrals
    assert ("a-test", "mse_A") in referral.questions and len(referral.pictures) == 1


def test_a_person_sees_the_part_whole_and_rules_on_each_answer(graded, tmp_path):
    desk = Desk(Course.open(copied(graded, tmp_path)), "seance5")

    def groups(student):
        listed = (
            (question, group) for question in desk.overview()["questions"] for group in question["groups"]
        )
        return [pair for pair in listed if student in {member["student"] for member in pair[1]["members"]}]

    steps = groups("one line, one look")
    assert [group["asked"]["answer"] for _, group in steps] == ["y_moy", "mse_base", "rmse_base"]
    assert len({(question["key"], group["part"], group["html"]) for question, group in steps}) == 1
    assert all(words in steps[0][1]["html"] for words in ("5 ou 6", "np.mean", "unite"))
    for question, group in steps:
        assert desk.student("one line, one look")["score"] is None
        desk.mark(
            question["notebook"],
            group["asked"]["cell"],
            group["members"],
            "0,5",
            answer=group["asked"]["answer"],
        )
    assert desk.student("one line, one look")["score"] == 4.5
    ((_, alone),) = groups("reason on the line")
    assert REASON in alone["html"]
    assert len({group["part"] for _, group in groups("reason and no option")}) == 1
    assert "virgule" in json.dumps(groups("comma in a helper"), ensure_ascii=False)
