"""Seeded property: whatever a student does to a tidy copy, its total is never known and lower."""

import os
import random

import numpy as np
import pytest
from by_hand import ANSWERS
from support import Copy, copied, graded_copies, hand_in, regcourse

SEEDS = range(int(os.environ.get("UNTIDY_COPIES", "60")))
REASON = "Ses prédictions sont plus proches des durées observées."
X2, Y2 = np.array([1, 2, 3, 4]), np.array([2, 2.5, 4, 5.5])
X4, Y4, Y3 = np.arange(1, 6), np.array([2, 4, 5, 4, 6]), np.array([3, 5, 4, 8])
# Each step as Python, which the student either types or works out. None of it comes from the hidden tests.
CHAINS = {
    "ex1": {
        "termes": "np.array([1.2, 0.05 * 40, 0.6 * 9])",
        "y_pred": "sum(termes)",
        "residu": "6 - y_pred",
        "sens": '"surestimé" if residu < 0 else "sous-estimé"',
    },
    "ex2": {
        "pred_A": "1.0 + x",
        "res_A": "y - pred_A",
        "mse_A": "np.mean(np.square(res_A))",
        "pred_B": "0.5 + 1.2 * x",
        "res_B": "y - pred_B",
        "mse_B": "np.mean(np.square(res_B))",
        "meilleure": '"A" if mse_A < mse_B else "B"',
    },
    "ex3": {"y_moy": "y.mean()", "mse_base": "np.mean((y - y_moy) ** 2)", "rmse_base": "mse_base**0.5"},
    "ex4": {
        "x_moy": "x.mean()",
        "y_moy": "y.mean()",
        "ecarts_x": "x - x_moy",
        "ecarts_y": "y - y_moy",
        "produits": "np.multiply(ecarts_x, ecarts_y)",
        "carres": "np.square(ecarts_x)",
        "s_xy": "sum(produits)",
        "s_xx": "sum(carres)",
        "a": "s_xy / s_xx",
        "b": "y_moy - a * x_moy",
    },
}
DATA = {"ex1": {}, "ex2": {"x": X2, "y": Y2}, "ex3": {"y": Y3}, "ex4": {"x": X4, "y": Y4}}


def typed(value):
    if isinstance(value, str):
        return f'"{value}"'
    return str(np.round(value, 2).tolist()) if np.ndim(value) else f"{value:.2f}".replace(".", ",")


def home(copy, name):
    return next(cell for cell in copy.cells if f"\n{name} = " in f"\n{cell['source']}")


def line_of(copy, name):
    return next(line for line in home(copy, name)["source"].splitlines() if line.startswith(f"{name} = "))


def rewrite(copy, name, text):
    cell, old = home(copy, name), line_of(copy, name)
    cell["source"] = "\n".join(text if line == old else line for line in cell["source"].splitlines())


def tidy_copy(course, rng):
    """Right, or with one slip of arithmetic that is carried on, as it was written or as it was found."""
    prefix = rng.choice(list(CHAINS))
    copy, known = Copy.released(course, prefix, ANSWERS[prefix]), {"np": np, **DATA[prefix]}
    numbers = [name for name, code in CHAINS[prefix].items() if '"' not in code]
    mistaken, rounds = rng.choice([None, *numbers]), rng.random() < 0.5
    for name, code in CHAINS[prefix].items():
        value = eval(code, known)
        if name == mistaken and np.ndim(value):
            value = value + rng.choice([-0.3, 0.2]) * (np.arange(len(value)) == rng.randrange(len(value)))
        elif name == mistaken:
            value = round(value * rng.choice([0.8, 0.88, 1.15, 1.25]), 2)
        is_code = name != mistaken and not rounds and rng.random() < 0.5
        known[name] = np.round(value, 2) if rounds and not isinstance(value, str) else value
        rewrite(copy, name, f"{name} = {code if is_code else typed(value)}")
    if prefix == "ex4":
        copy.replace("c-reponse", "0.8 * x + 1.8", "a * x + b")
    return prefix, copy.fill({"c-redaction": REASON} if prefix == "ex2" else {}), mistaken


def anywhere(copy, rng):
    return rng.choice(
        [cell["id"] for cell in copy.cells if cell["id"].endswith(("-test", "-reponse", "credit"))]
    )


def moved(copy, name, rng):
    line, cell = line_of(copy, name), home(copy, name)["id"]
    text = rng.choice([line, line.partition(" = ")[2]])
    blank = rng.choice([f"{name} = ...\n", ""])
    here = [f"# {text}", text.partition(" = ")[2] or text, repr(text), f"print({text!r})"]
    if rng.random() < 0.5:
        rewrite(copy, name, blank + rng.choice(here))
        return
    rewrite(copy, name, blank)
    is_near = rng.random() < 0.5
    source, cell_type = rng.choice([(line, "code"), (f"# {line}", "code"), (line, "markdown")])
    copy.add(
        cell if is_near else anywhere(copy, rng), source.replace(line, text) if is_near else source, cell_type
    )


def tried(copy, name, rng):
    check = next(
        cell["id"]
        for cell in copy.cells
        if cell["source"].startswith("verifier") and f'"{name}"' in cell["source"]
    )
    trial = rng.choice([f"{name} = 7", f"for {name} in [1, 2.5]:\n    print({name})", f"{name} = None"])
    copy.add(rng.choice([check, home(copy, name)["id"], anywhere(copy, rng)]), trial)


def pasted(copy, name, rng):
    copy.add(anywhere(copy, rng), home(copy, name)["source"])


def renamed(copy, name, rng):
    rewrite(
        copy,
        name,
        line_of(copy, name).replace(name, rng.choice([f"{name}2", "resultat", name.upper() + "_"]), 1),
    )


def reason_moved(copy, rng):
    copy.fill({"c-redaction": ""})
    text = rng.choice([f"# {REASON}", REASON, f'"{REASON}"', f'texte = "{REASON}"'])
    if rng.random() < 0.5:
        copy.fill({"c-reponse": f"{copy.cell('c-reponse')['source']}\n{text}"})
    else:
        copy.add(anywhere(copy, rng), text, rng.choice(["code", "markdown"]))


@pytest.fixture(scope="module")
def graded(built, tmp_path_factory):
    course, made = copied(built, tmp_path_factory.mktemp("untidy")), {}
    for seed in SEEDS:
        rng = random.Random(seed)
        prefix, copy, mistaken = tidy_copy(course, rng)
        hand_in(course, f"tidy{seed}", copy)
        for name in rng.sample(list(CHAINS[prefix]), rng.randint(1, 3)):
            rng.choice([moved, moved, tried, pasted, renamed])(copy, name, rng)
        if prefix == "ex2" and rng.random() < 0.5:
            reason_moved(copy, rng)
        hand_in(course, f"untidy{seed}", copy)
        made[seed] = (
            prefix,
            mistaken,
            "\n--\n".join(
                f"{cell['id']}: {cell['source']}"
                for cell in copy.cells
                if cell["id"].startswith("new")
                or "nbgrader" in cell["metadata"]
                and cell["metadata"]["nbgrader"]["solution"]
            ),
        )
    regcourse(course, "grade", "seance5")
    return made, graded_copies(course)


@pytest.mark.parametrize("seed", SEEDS)
def test_an_untidy_copy_loses_nothing_unaided(graded, seed):
    (prefix, mistaken, work), copies = graded[0][seed], graded[1]
    tidy, untidy = (copies[f"{kind}{seed}", prefix].record for kind in ("tidy", "untidy"))
    lost = {each.name for each in tidy.answers if each.points < each.out_of and not each.is_doubtful}
    assert lost <= {mistaken}, work
    # Stronger than on the total: no answer loses a point while another waits.
    for before, after in zip(tidy.answers, untidy.answers, strict=True):
        assert after.is_doubtful or after.points >= before.points, f"{after.name}\n{work}"
    assert prefix != "ex2" or untidy.scores["c-redaction"] is None, work
