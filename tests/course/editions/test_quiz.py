"""The quiz's XML, marked here by Moodle's rules, against our own marking."""

import base64
import html
import itertools
import re
from dataclasses import dataclass
from xml.etree import ElementTree

import numpy as np
import pytest
from as_text import edited, labelled
from bs4 import BeautifulSoup
from ordinary import answer, cell, check, new_course, write_source
from support import ROOT, prepared, regcourse, source_of

from regression_course.editions.quiz.marking import rounding_at_each_step

GAP = re.compile(r"\{(\d+):([A-Z_]+):(.*?)\}", re.DOTALL)
RULE = re.compile(r"%(-?[\d.]+)%((?:&#|[^#])+)#(.*)", re.DOTALL)
MOODLES_EPSILON = 1e-14


@dataclass
class Gap:
    weight: int
    type: str
    rules: list  # of (share, answer, message)

    def mark(self, typed, english=False):
        """The share and the message. The first rule that matches wins."""
        if self.type == "MULTIRESPONSE":
            ticked = [rule for rule in self.rules if rule[1] in typed]
            return max(sum(rule[0] for rule in ticked), 0), " ".join(rule[2] for rule in ticked)
        return next(
            (share, message) for share, rule, message in self.rules if self._matches(rule, typed, english)
        )

    def _matches(self, rule, typed, english):
        if self.type == "MULTICHOICE_V":
            return html.unescape(rule) == typed
        if rule == "*":
            return True
        if self.type == "SHORTANSWER":
            return rule.lower() == typed.lower()
        middle, tolerance = map(float, rule.split(":"))
        tolerance += MOODLES_EPSILON * max(tolerance, abs(middle))
        number = float(str(typed).replace(",", "" if english else "."))
        return middle - tolerance <= number <= middle + tolerance


class Question:
    def __init__(self, element, category):
        self.element, self.category, self.type = element, category, element.get("type")
        self.text = element.findtext("questiontext/text")
        self.page = BeautifulSoup(GAP.sub("", self.text), "html.parser")
        self.solution = BeautifulSoup(element.findtext("generalfeedback/text"), "html.parser").get_text()
        self.gaps = [
            Gap(int(weight), kind, [self._rule(rule) for rule in rules.split("~")])
            for weight, kind, rules in GAP.findall(self.text)
        ]

    @staticmethod
    def _rule(text):
        percent, rule, message = RULE.fullmatch(text).groups()
        return float(percent) / 100, html.unescape(rule), html.unescape(html.unescape(message))

    def share(self, typed):
        earned = sum(gap.weight * gap.mark(each)[0] for gap, each in zip(self.gaps, typed, strict=True))
        return earned / sum(gap.weight for gap in self.gaps)

    def row(self, label):
        lines = (line for line in self.page("tr") if line.get_text().startswith(label))
        return np.array([float(entry.text.replace(",", ".")) for line in lines for entry in line("td")[1:]])


class Quiz:
    def __init__(self, course, path, *arguments):
        self.said, self.questions = regcourse(course, "quiz", *arguments, "-o", path).text, []
        assert not re.search(r"<text>(?!<!\[CDATA)", path.read_text("utf-8"))  # Or Moodle drops some spaces.
        for element in ElementTree.parse(path).getroot():
            if element.get("type") == "category":
                category = element.findtext("category/text")
            else:
                self.questions.append(Question(element, category))

    def clozes(self, prefix):
        return [each for each in self.questions if each.type == "cloze" and f"/{prefix}" in each.category]

    def essays(self, prefix):
        named = (each for each in self.questions if each.element.findtext("name/text").startswith(prefix))
        return [each for each in named if each.type == "essay"]


@pytest.fixture(scope="module")
def sheets(tmp_path_factory):
    """By assignment, its quiz on the sheet's own numbers."""
    folder, options = tmp_path_factory.mktemp("quiz"), ("--versions", 0, "--solutions")
    return {name: Quiz(ROOT, folder / f"{name}.xml", name, *options) for name in ("seance5", "mais")}


def asked(sheets, prefix):
    """The exercise's run and cloze, and each answer's gaps by name."""
    path = source_of(prefix)
    _, solved = prepared(path)
    (cloze,), said = sheets[path.parent.name].clozes(prefix), sheets[path.parent.name].said
    left_out = re.search(rf"{path.stem}: (.*)", said)[1].split(", ")
    gaps = iter(cloze.gaps)
    by_name = {
        name: list(itertools.islice(gaps, np.size(marked.question.expected)))
        for name, marked in solved.marked.items()
        if name not in left_out
    }
    assert next(gaps, None) is None
    return solved, cloze, by_name


def samples(question, earlier, rng):
    slips = [slip for slip, _ in question.kind.slips(question, earlier)]
    yield from (question.expected, *slips, *question.kind.wrong_samples(question))
    if not isinstance(question.expected, str):
        right, decimals = np.ravel(question.expected), question.form.decimals
        yield np.trunc(right * 10**decimals) / 10**decimals
        for _ in range(12):
            near = right + rng.uniform(-2, 2, right.size) * 10.0**-decimals
            near = np.round(near, decimals + rng.integers(-1, 3))
            yield np.where(rng.random(right.size) < max(0.3, 1 / right.size), near, right)


@pytest.mark.parametrize("prefix", ["ex1", "ex2", "ex3", "ex4", "ex5", "ex6", "ex7", "m1", "m2", "m3", "m4"])
def test_sampled_answers_earn_what_mark_gives(sheets, prefix):
    solved, cloze, gaps = asked(sheets, prefix)
    earlier, rng = rounding_at_each_step(solved), np.random.default_rng(0)
    slot_mark = float(re.search(r"\(([\d,]+) points?\)", cloze.category)[1].replace(",", "."))
    one_weight = slot_mark / sum(gap.weight for gap in cloze.gaps)
    for name, own in gaps.items():
        question = solved.marked[name].question
        for sample in samples(question, solved.right, rng):
            entries = np.ravel(sample).tolist()
            marked = question.judge(question.form.read(entries), earlier)
            if len(entries) > 1 and np.ptp(entries) == 0 and not marked.points:
                continue  # A row of filler, which Moodle cannot see as a row.
            marks = [gap.mark(entry) for gap, entry in zip(own, entries, strict=True)]
            earned = one_weight * sum(gap.weight * share for gap, (share, _) in zip(own, marks, strict=True))
            assert earned == pytest.approx(marked.points, abs=1e-4), (name, entries)
            assert marked.points >= question.judge(marked.reading, solved.right).points
            if marked.verdict.status == "slip":
                assert any(marked.verdict.message in message for _, message in marks), (name, entries)


@pytest.mark.parametrize(
    ("prefix", "name", "typed", "share", "message"),
    [
        ("ex1", "y_pred", "8,6", 1, ""),
        ("ex1", "y_pred", "86", 0, "virgule"),
        ("ex1", "y_pred", "7,4", 0, "Il manque la constante"),
        ("ex2", "mse_A", "0,12", 1, ""),
        ("ex2", "mse_A", "0,13", 1, ""),
        ("ex2", "mse_A", "0,1301", 0, ""),
        ("ex2", "mse_B", "0,07", 1, ""),
        ("ex2", "mse_B", "0,08", 1, ""),
        ("ex2", "mse_B", "0,1", 0, "n − 1"),  # It is also 0,075 rounded one decimal short.
        ("ex5", "g", "-18,66", 0.5, "tronquée"),
        ("ex7", "selection", "ridge", 0, "ne les annule pas"),
        ("m1", "a", "0,714", 1, ""),
        ("m1", "a", "0,71", 0.5, "3 décimales"),
    ],
)
def test_the_courses_own_cases(sheets, prefix, name, typed, share, message):
    (gap,) = asked(sheets, prefix)[2][name]
    assert gap.mark(typed)[0] == share and message in gap.mark(typed)[1]


@pytest.mark.parametrize("typed", ["0,714", "0,7141", "0,71405"])
def test_a_comma_under_english_is_told_why_it_is_wrong(sheets, typed):
    (gap,) = asked(sheets, "m1")[2]["a"]
    share, message = gap.mark(typed, english=True)
    assert share == 0 and "en anglais" in message and "714" not in message


def test_going_on_from_rounded_answers_loses_nothing(sheets):
    _, cloze, gaps = asked(sheets, "m2")
    fitted = np.round(0.714 * cloze.row("Engrais") + 4.39, 3)
    for name, row in {"y_ajuste": fitted, "residus": np.round(cloze.row("Rendement") - fitted, 3)}.items():
        assert [gap.mark(entry)[0] for gap, entry in zip(gaps[name], row, strict=True)] == [1] * 10


def test_a_statement_gives_nothing_away(sheets):
    for prefix, values in {"ex1": ["8,6", "2,6"], "ex3": ["1,87"], "m1": ["0,714", "351,6"]}.items():
        _, cloze, _ = asked(sheets, prefix)
        statement = cloze.page.get_text().replace("{,}", ",")
        assert all(value in cloze.solution and value not in statement for value in values)
    for question in (each for quiz in sheets.values() for each in quiz.questions):
        statement = re.sub("<style>.*</style>", "", GAP.sub("", question.text))
        assert not re.search(r"[{}]|<<|\$|Barème|verifier", statement)
        numbers = [gap for gap in question.gaps if gap.type == "NUMERICAL"]
        widths = {max(len(rule.split(":")[0]) for _, rule, _ in gap.rules) for gap in numbers}
        assert len(widths) <= 1


def test_figures_travel_with_their_question(sheets):
    for prefix in ("ex7", "m2"):
        _, cloze, _ = asked(sheets, prefix)
        sent = {f"@@PLUGINFILE@@/{file.get('name')}": file.text for file in cloze.element.iter("file")}
        assert sent and {image["src"] for image in cloze.page("img")} == set(sent)
        assert all(base64.b64decode(data).startswith(b"\x89PNG") for data in sent.values())


def test_the_command_says_what_to_set_and_what_is_lost(sheets):
    said = sheets["seance5"].said
    assert re.search(r"6 +a random question from the category ex4_equation_normale", said)
    assert "42  in all" in said and "Points left out: 16." in said
    assert "ex4_equation_normale: droite, ajuster" in said and "cannot carry a mistake" in said
    assert re.search("numbers of the graded handout: ex1_predire, .*ex7_ridge_lasso", said)


def test_each_version_is_marked_on_the_numbers_that_it_shows_and_an_essay_shows_none(small, tmp_path):
    quiz, stays = Quiz(small, tmp_path / "quiz.xml", "seance5", "--versions", 2), {(2, 4, 5, 4, 6)}
    for cloze in quiz.clozes("ex4"):
        x, y = cloze.row("Gravité"), cloze.row("Séjour")
        dx, dy = x - x.mean(), y - y.mean()
        work = [x.mean(), y.mean(), *dx, *dy, *(dx * dy), *(dx * dx), dx @ dy, dx @ dx, *np.polyfit(x, y, 1)]
        assert cloze.share([f"{value:.2f}".replace(".", ",") for value in work]) == 1
        stays.add(tuple(y))
    assert len(stays) == 3 and "graded handout" not in quiz.said
    (essay,) = quiz.essays("ex2")
    assert not essay.page("table") and "Justifiez" in essay.text and not quiz.clozes(essay.category[-8:])
    marker = essay.element.findtext("graderinfo/text")
    assert all(word in marker for word in ("Barème", "Version 1", "Version 2"))
    assert float(essay.element.findtext("defaultgrade")) == 1


def test_an_essay_on_fixed_numbers_recalls_them(sheets):
    (essay,) = sheets["mais"].essays("m3")
    assert essay.row("Engrais")[0] == 20 and "Interprétez" in essay.text and not essay.gaps


SETUP = """import regression_tutor as tutor
from regression_tutor import verifier

class Size(tutor.Number):
    def parse(self, given):
        return abs(super().parse(given))

class Word(tutor.Form):
    def parse(self, given):
        return str(given).lower()

tutor.expect(
    size=Size("Taille"), town=Word("Ville"), model=tutor.Choice("Modèle", "y ~ x", "x < y & {z} #2"),
    causes=tutor.Several("Causes", "âge", "poids", "sexe", "pluie", "vent"), part=tutor.Percent("Part"),
    count=tutor.Count("Effectif"), small=tutor.Number("Petit", digits=2), grid=tutor.Matrix("Matrice", 2, 2),
    roots=tutor.Row("Racines", 2, ordered=False),
)"""
SOLUTION = """size, town, model, causes, part = 7, "Dakar", "y ~ x", ["âge", "poids"], 0.934
count, small, grid, roots = 1200, 0.000505, [[1, 2], [3, 4]], [1, 2]"""
TEST = """verifier("size", "town", "model", "causes", "part", "count", "small", "grid", "roots")
### BEGIN HIDDEN TESTS
import regression_helpers as ref
from regression_marking.kinds import NumberKind
from regression_marking.question import Verdict

class SizeKind(NumberKind):
    judges = Size

    def judge(self, question, value, earlier):
        gap = abs(value - question.expected)
        return Verdict("right", 1) if gap < 1 else Verdict("wrong", 0.25 if gap <= 3 else 0, "Trop loin.")

ref.mark("size", dates[1] - dates[0])
ref.mark("town", "dakar", slips={"C'est l'ancienne capitale.": "saint-louis"})
ref.mark("model", "y ~ x", slips={"Ni ~, ni #, ni } : <b> &": "x < y & {z} #2"})
ref.mark("causes", ["âge", "poids"], slips={"Le sexe n'y est pour rien.": ["âge", "sexe"]})
ref.mark("part", 0.934, worked="![](reponse.png)")
ref.mark("count", 1200)
ref.mark("small", 0.000505, slips={"Le test est bilatéral.": 0.0002525})
ref.mark("grid", [[1, 2], [3, 4]], slips={"Elle est transposée.": [[1, 3], [2, 4]]})
ref.mark("roots", [1, 2])
### END HIDDEN TESTS"""


@pytest.fixture(scope="module")
def own(tmp_path_factory):
    course = new_course(tmp_path_factory.mktemp("own"))
    data = cell("data", "dates = (3, 10)")
    data.metadata.tags = ["parameters"]
    statement = cell("text", r"$\def\f#1{#1} {1:NM:2}$ ![](attachment:a.png) ![](b.png)", "markdown")
    statement.attachments = {"a.png": {"image/png": base64.b64encode(b"attached").decode()}}
    cells = cell("setup", SETUP), data, statement, answer("answer", SOLUTION), check("test", TEST, points=9)
    notebook = write_source(course, "own", "sejour", *cells)
    notebook.with_name("b.png").write_bytes(b"beside")
    notebook.with_name("reponse.png").write_bytes(b"solution")
    return Quiz(course, course / "own.xml", "own", "--solutions")


@pytest.mark.parametrize(
    ("place", "shares"),
    [
        (0, {"7": 1, "7,999": 1, "8": 0.25, "10": 0.25, "10,001": 0, "-6,5": 1, "-4": 0.25, "0": 0}),
        (1, {"Dakar": 1, "Thiès": 0}),
        (2, {"y ~ x": 1, "x < y & {z} #2": 0}),
        (3, {("âge", "poids"): 1, ("âge",): 1 / 2, ("âge", "vent"): 1 / 6, ("sexe",): 0}),
        (4, {"93": 1, "93,4": 1, "0,93": 1, "90": 0.5, "94": 0, "9,3": 0}),
        (5, {"1200": 1, "1201": 0, "1200,01": 0}),
        (6, {"0,0005": 1, "0,00051": 1, "0,00052": 0, "0": 0}),
        (8, {"2": 1, "3": 0}),
    ],
)
def test_every_kind_and_a_teachers_own_keep_their_marks(own, place, shares):
    gap = own.questions[0].gaps[place]
    assert {typed: gap.mark(typed)[0] for typed in shares} == pytest.approx(shares, abs=1e-6)


def test_a_teachers_own_words_and_pictures_arrive_whole(own):
    (cloze,) = own.questions
    assert [gap.weight for gap in cloze.gaps] == [4] * 7 + [1] * 4
    for place, typed, message in [
        (1, "Saint-Louis", "C'est l'ancienne capitale."),
        (2, "x < y & {z} #2", "Ni ~, ni #, ni } : <b> &"),
        (3, ["sexe"], "Le sexe n'y est pour rien."),
        (6, "0,00025", "Le test est bilatéral."),
        (8, "3", "Elle est transposée."),
    ]:
        assert cloze.gaps[place].mark(typed)[1] == message
    assert r"\(\def\f#1{#1} {1:NM:2}\)" in cloze.page.get_text() and "dates</code> = 3 ; 10" in cloze.text
    for place, pictures in {
        "questiontext": {b"attached", b"beside"},
        "generalfeedback": {b"solution"},
    }.items():
        assert {base64.b64decode(file.text) for file in cloze.element.findall(f"{place}/file")} == pictures
    assert "sejour: roots" in own.said and "spelling of: town" in own.said


def test_refusals_name_their_cause_and_write_nothing(tmp_path):
    course = new_course(tmp_path)
    notebook = write_source(course, "code", "one", answer("answer", "x = 1"), check("test", "assert x == 1"))
    before = notebook.read_bytes()
    for assignment, output, cause in [
        ("code", "quiz.xml", "no question that can be answered in a quiz"),
        ("other", "quiz.xml", "no assignment 'other'"),
        ("code", notebook, "ends in .xml"),
        ("code", "source/code/quiz.xml", "go out to students"),
        ("code", "release/quiz.xml", "go out to students"),
        ("code", "site/quiz.xml", "go out to students"),
        ("code", "practice/code/quiz.xml", "go out to students"),
    ]:
        assert cause in regcourse(course, "quiz", assignment, "-o", output, expect=1).text
    assert notebook.read_bytes() == before and not list(course.rglob("*.xml"))


def test_students_see_solutions_only_on_request_and_never_a_rubric(tmp_path):
    labelled(new_course(tmp_path), edited("vaut <<residu>>", "est positif"))
    quiz = Quiz(tmp_path, tmp_path / "quiz.xml", "seance6", "--versions", 2)
    assert [question.solution for question in quiz.questions] == ["", "", ""]
    marker = quiz.questions[-1].element.findtext("graderinfo/text")
    assert "est positif" in marker and "Conclut" in marker
    cloze, _, essay = Quiz(
        tmp_path, tmp_path / "quiz.xml", "seance6", "--versions", 2, "--solutions"
    ).questions
    assert "Loyer prédit" in cloze.solution
    assert "est positif" in essay.solution and "Conclut" not in essay.solution
