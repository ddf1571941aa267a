"""Answer lines as students type them, in a real IPython shell. The right values are model-labelled."""

import numpy as np
import pytest
from answering import Kernel, solved

from regression_tutor import Choice


def lost(marked):
    return {name: one.verdict.status for name, one in marked.items() if one.verdict.share < 1}


def with_lines(prefix, *lines):
    return solved(prefix).attempt({line.split()[0]: line for line in lines})


@pytest.mark.parametrize(
    "case",
    [
        ("ex1", "y_pred = 8,6 j"),
        ("ex1", "y_pred = 1,2 + 0,05 x 40 + 0,6 x 9"),
        ("ex1", "residu = 6,0 - 8,6 = -2,6"),
        ("ex1", "residu = −2,6 jours"),
        ("ex1", "termes = (1,2 ; 2 ; 5,4)", "y_pred = sum(termes)"),
        ("ex1", 'sens = "le modèle a surestimé"'),
        ("ex2", "mse_A = (0 + 0,25 + 0 + 0,25)/4", "mse_B = 0,3/4"),
        ("ex2", "res_B = [0,3, -0,4, -0,1, 0,2]"),
        ("ex2", "pred_A = 2 3 4 5"),
        ("ex2", 'meilleure = "droite B"'),
        ("ex2", "res_A = [0, -0.5, 0, 0.5"),
        ("ex2", "res_A = np.array([0, -0.5, 0, 0.5]  # liste de 4 valeurs"),
        ("ex3", "mse_base = ((-2)^2 + 0^2 + (-1)^2 + 3^2)/4"),
        *(
            ("ex3", f"rmse_base = {text}")
            for text in ("np.sqrt(3,5)", "sqrt(3,5)", "√3,5", "≈ 1,87", "1,870 828 7")
        ),
        ("ex3", 'unite = "des jours"'),
        ("ex4", "b = 4,2 - 2,4", "a = 8 : 10", "s_xx = 2(4 + 1)"),
        ("ex4", " y_moy = 4.2"),
        ("ex4", " x_moy = 3"),
        ("ex4", "ecarts_x = [-2, -1, 0, 1, 2]", "ecarts_y = [-2.2, -0.2, 0.8, -0.2, 1.8]"),
        ("ex5", "a1 = 0 - 0,1 × (-18,67)"),
        ("ex6", "r2 = 74 %", "rmse = round(1,3229, 2)"),
    ],
    ids=" ".join,
)
def test_a_line_as_on_paper_earns_its_marks_and_serves_later_lines(case):
    assert lost(with_lines(*case)) == {}


@pytest.mark.parametrize(
    ("prefix", "line"),
    [("ex3", 'unite = "√ jours"'), ("ex2", 'meilleure = "-B"'), ("ex1", 'sens = "non surestimé"')],
)
def test_a_wrong_choice_is_not_paid(prefix, line):
    assert lost(with_lines(prefix, line)) == {line.split()[0]: "doubtful"}


@pytest.mark.parametrize(
    "above",
    [
        "Voici mes calculs pour l'exercice :",
        "Réponses (à la main",
        "Calculs",
        'open("/dossier/absent/figure.png", "w")',
        "from google.colab import drive\ndrive.mount('/content/drive')",
        "for i in range(3)\n    y = 0",
        "def aide(v:\n    y = 0",
        "print('a'",
        "%precision 3\nmes notes",
        "return 3",
    ],
)
def test_a_faulty_statement_costs_nothing_else(above):
    notebook = solved("ex6")
    cells = {key: f"{above}\n{notebook.cells[key]}" for key in ("a-reponse", "d-reponse")}
    assert lost(notebook.attempt(cells=cells)) == {}


@pytest.fixture
def kernel():
    return Kernel.expecting(
        "a=Number(''), b=Number(''), pente=Number(''), v=Row('', 3), f=Function('', (2.0,)), "
        "c=Choice('La pente', 'augmente', 'diminue', also={'diminue': ['baisse', 'se rapproche de 0']})"
    )


def test_a_faulty_statement_is_shown_with_its_line(kernel):
    (error,) = kernel.run("a = 1\n\nmes notes\nb = 2")
    assert (type(error), error.lineno, kernel.names["b"]) == (SyntaxError, 3, 2)


@pytest.mark.parametrize("stop", ["KeyboardInterrupt", "SystemExit"])
def test_an_interrupt_still_stops_the_cell(kernel, stop):
    kernel.run(f"a = 1\nraise {stop}\nb = 2")
    assert (kernel.read("a").state, kernel.read("b").state) == ("recorded", "missing")


def test_a_cell_without_answers_stops_at_its_error(kernel):
    kernel.run("1 / 0\nu = 2")
    assert "u" not in kernel.names


def test_an_unclosed_bracket_is_placed_and_costs_only_its_answer(kernel):
    kernel.run("pente = 2\na = (1 + 2 / 4\nb = 3")
    assert "« ( » est ouvert sans être refermé (ligne 2" in kernel.read("a").note
    assert (kernel.read("a").doubtful, kernel.read("b").value) == (True, 3)


@pytest.mark.parametrize(
    ("text", "pair"),
    [
        *((text, [0.7, 1.3]) for text in ("u +- 0,3", "u+-0,3", "[u -+ 0,3]", "np.array([1.0 +- 2*0,15])")),
        ("[1,5 -2]", [1.5, -2]),
        ("[1,5]", [1, 5]),
        ("[u-1,1+u]", [0, 2]),
    ],
)
def test_a_decimal_comma_beside_a_rows_own_sign_makes_no_pair(text, pair):
    kernel = Kernel.expecting("v=Row('', 2)", "u = 1", f"v = {text}")
    assert kernel.read("v").value == pytest.approx(pair)


def test_an_unimported_function_is_not_blamed_for_its_ambiguous_commas(kernel):
    assert not kernel.run("a = somme([1,2,3])\nb = somme([1, 2, 3])")
    assert kernel.read("a").doubtful and "plusieurs façons" in kernel.read("a").note
    assert kernel.read("b").value == 6


@pytest.mark.parametrize("rows", ["[1 2\n3 4]", "1 2\n    3 4"])
def test_a_matrix_may_have_one_row_a_line(rows):
    assert Kernel.expecting("m=Matrix('', 2, 2)", f"m = {rows}").read("m").value.tolist() == [[1, 2], [3, 4]]


def test_the_check_shows_how_the_line_was_read(kernel):
    kernel.run("a = 1,2 + 0,05 x 40 jours\nv = 1,5 2 3")
    assert kernel.read("a").note == "Votre ligne est lue ainsi : 1.2 + 0.05 * 40"
    assert kernel.read("v").note == "Votre ligne est lue ainsi : [1.5, 2, 3]"
    kernel.run("a, u = 7, 8")
    assert kernel.read("a").note == ""


@pytest.mark.parametrize(
    "cell",
    ["a = 0,8 ; b = 1,8", "a = 0,8, b = 1,8", "a = 0,8 et b = 1,8", "u = 1;; a = 0,8; b = a + 1;"]
    + ["a =\n0,8\nb = 1 +\n  0,8", "a = 8 / 10\n  = 0,8\nb = 1\n    + 0,8", "a = 0,8\r\nb = 1,8\r\n"],
)
def test_lines_shared_and_lines_continued(kernel, cell):
    kernel.run(cell)
    assert (kernel.read("a").value, kernel.read("b").value) == (0.8, 1.8)


@pytest.mark.parametrize(
    "line",
    [
        "a = 1,5 ; 2",
        "a = 1.5; 2",
        "a = 1.5 or 2",
        "a = 18/4 = 5",
        "a = 2 (3)",
        "a = √14/4",
        "a = 6/2,5(1 + 2) + 1",
    ]
    + [
        "a = 1,87 jours^0,5",
        "a = 1,87 √jours",
        "a = max(1,2,3) j",
        "a == 3",
        "a = 7 ou u = 8",
        "a = 3 sur 10",
    ]
    + [
        "v = [1,2,2,5,4]",
        "v = 1 2",
        "v = [1 ; deux ; 3]",
        "v = 3",
        "c = 'baisse ou augmente'",
        "c = 'ne baisse pas'",
    ]
    + ["f(x) = 2x + 1", "f = 2x + 1", "def f(x):\n    return 0,8 * x", "def f(x)\n    return x"],
)
def test_what_cannot_be_read_with_certainty_is_doubtful(kernel, line):
    kernel.run(line)
    assert kernel.read(line.removeprefix("def ")[0]).doubtful


@pytest.mark.parametrize(
    "line", ["a = ...", "a = …", "a =", "a = ?", 'a = "..."', "a = # rien", "v = [..., ..., ...]"]
)
def test_a_blank_stays_blank(kernel, line):
    kernel.run(line)
    assert kernel.read(line[0]).state == "missing"


@pytest.mark.parametrize("first", ["v = ...", "v = 1 ou 2"])
@pytest.mark.parametrize("second", ["np.sum(v)", "np.count_nonzero(v)", "0,5 × v[0]", "u"])
def test_an_answer_that_uses_a_lost_one_is_doubtful(kernel, first, second):
    kernel.run(f"{first}\nu = np.sum(v)\na = {second}")
    assert kernel.read("a").doubtful


def test_a_missing_library_is_named_wherever_it_is_used(kernel):
    kernel.run("import absente as ab\na = ab.racine(2)\ndef f(x):\n    return ab.racine(x)")
    for reading in (kernel.read("a"), kernel.read("f")):
        assert reading.doubtful and "bibliothèque absente" in reading.note


@pytest.mark.parametrize("body", ["x^2", "np.array([x])^2", "x * (3^2)"])
def test_a_caret_in_a_function_is_named(kernel, body):
    kernel.run(f"def f(x):\n    return {body}")
    assert "^ n'est pas une puissance" in kernel.read("f").note and not kernel.read("f").doubtful


def test_a_capital_from_a_phone_never_replaces_an_answer(kernel):
    for value in (1.5, 2.5):
        kernel.run(f"Pente = {value}")
        assert kernel.read("pente").value == value
    kernel.run("pente = 4")
    kernel.run("Pente = 5\nA = 6")
    assert (kernel.read("pente").value, kernel.read("a").state) == (4, "missing")


@pytest.mark.parametrize("text", ['"elle baisse"', "La pente se rapproche de 0."])
def test_a_teacher_can_list_other_words(kernel, text):
    kernel.run(f"c = {text}")
    assert kernel.read("c").value == "diminue"


def test_other_words_must_belong_to_one_option():
    for also in ({"peut-être": ["bof"]}, {"oui": ["non"]}):
        with pytest.raises(ValueError):
            Choice("", "oui", "non", also=also)


@pytest.mark.parametrize(
    "options", [("a > 0", "a < 0", "a = 0", "a != 0"), ("-1", "1", "0,1", "01"), ("r", "R", "R²")]
)
def test_options_that_differ_only_by_a_sign_are_different(options):
    form = Choice("", *options)
    assert [form.option(option.replace(" ", "")) for option in options] == list(options)


def test_data_typed_again_as_lists_still_draw():
    notebook = solved("ex4")
    kernel = Kernel(notebook.set_up, notebook.cells["donnees"], "x = [1, 2, 3, 4, 5]\ny = [2, 4, 5, 4, 6]")
    shown = []
    kernel.session.shows, kernel.session.publish = True, shown.append
    figures = [cell for cell in notebook.cells.values() if "tutor.figures." in cell]
    assert not kernel.run("a = 0,8\nb = 1,8") and not any(map(kernel.run, figures))
    assert shown and all("image/png" in bundle for bundle in shown)
    assert type(kernel.names["x"]) is list


def test_text_from_the_students_process_reaches_no_python(kernel):
    for text in ("open('x')", "np.load('x')", "(1).real", "sqrt.__globals__", "array([1, 2])[0]"):
        assert kernel.session.forms["a"].read(text).state == "unreadable"
    assert kernel.session.forms["a"].read("np.sqrt(2,25)").value == np.sqrt(2.25)


def test_a_teacher_says_which_units_may_follow_a_number():
    kernel = Kernel.expecting("a=Number(''), b=Number('', units=['nuits'], squared_unit=True)")
    for unit in ("nuits", "jours²", "j^2", "jours au carré", "(q**2)"):
        kernel.run(f"a = 3,5 {unit}\nb = 3,5 {unit}")
        assert (kernel.read("a").doubtful, kernel.read("b").value) == (True, 3.5)


def reading_of(text, keywords="", *cells, label=""):
    return Kernel.expecting(f"z=Number({label!r}, {keywords})", *cells, f"z = {text}").read("z")


@pytest.mark.parametrize(
    "unit",
    ["heures", "h", "min", "semaines", "ans", "francs", "francs CFA", "m²", "m2", "mètres carrés", "€/m²"],
)
def test_a_usual_unit_is_read_unless_the_answer_has_another(unit):
    assert reading_of(f"3,5 {unit}").value == 3.5
    assert reading_of(f"3,5 {unit}", "unit='jours'").doubtful


@pytest.mark.parametrize(
    "unit",
    [
        "mille francs",
        "milliers de francs",
        "k€",
        "m²",
        "m³",
        "kg/m²",
        "L/100 km",
        "décès/1000",
        "min/km",
        "%",
    ],
)
@pytest.mark.parametrize("keywords", ["unit={!r}", "units=[{!r}]"])
def test_a_teachers_unit_is_read_as_it_was_declared(unit, keywords):
    for text in (f"3,5 {unit}", f"7/2 = 3,5 ({unit})"):
        assert reading_of(text, keywords.format(unit)).value == 3.5


@pytest.mark.parametrize(
    ("unit", "read", "doubtful"),
    [
        ("mille francs", ["milliers de francs", "mille"], ["francs", "mille euros", "millions de francs"]),
        ("milliers de francs", ["mille francs", "mille francs de plus"], ["francs"]),
        ("m²", ["m2", "m^2", "mètres carrés"], ["m³", "km²"]),
        ("m", ["mètres"], ["m²", "m2"]),
    ],
)
def test_only_another_spelling_of_the_same_unit_is_read(unit, read, doubtful):
    assert all(reading_of(f"3,5 {each}", f"unit={unit!r}").value == 3.5 for each in read)
    assert all(reading_of(f"3,5 {each}", f"unit={unit!r}").doubtful for each in doubtful)


def test_a_unit_of_time_must_be_the_one_that_the_question_names():
    assert reading_of("3,5 heures", "units=['minutes']").doubtful
    assert reading_of("3,5 heures", label="Durée en jours").doubtful
    assert reading_of("3,5 jours par mois").doubtful
    assert reading_of("3,5 jours par an", "unit='jours'", label="Effet par année").value == 3.5


def test_a_multiplier_that_was_not_declared_is_no_unit():
    assert reading_of("3,5 mille francs").doubtful


def test_a_unit_that_is_also_a_variable_gives_a_calculation_two_readings():
    assert reading_of("2 + 0,5 heures", "", "heures = 4").doubtful
    assert reading_of("0,5 heures", "", "heures = 4").value == 0.5


@pytest.mark.parametrize("unit", ["pour cent", "percent"])
def test_a_declared_percentage_is_not_divided(unit):
    assert reading_of(f"3,5 {unit}", f"unit={unit!r}").value == 3.5
    assert reading_of(f"3,5 {unit}").value == 0.035
