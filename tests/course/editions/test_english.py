"""With `c.Language.students = "en"`, nothing that a student gets is in French."""

import html
import json
import re

import pypdf
import pytest
from alone import TOOLBOX, taken_from, unzipped
from as_text import with_few_sets
from ordinary import new_course, with_ps1
from support import Copy, exported, hand_in, regcourse

pytestmark = pytest.mark.thorough

ENGLISH = 'c.Language.students = "en"'
FRENCH = re.compile(
    r"[àâçèéêëîïôûùœ«»]|\d,\d|\d ; \d|\b(le|les|la|une|des|du|et|ou|est|sur|dans|pour|avec|vous|votre|vos|nom"
    r"|lisez|verifier|indices?|bilan|entrainement|donnees|corrige|nombres?|sujets?|exercices?)\b",
    re.IGNORECASE,
)
ANSWERS = {"a-answer": "mean = 3.5\ngap = -1.5", "b-written": "It is below the mean."}


def french_in(*texts):
    return [
        text[max(each.start() - 30, 0) : each.end() + 30] for text in texts for each in FRENCH.finditer(text)
    ]


def read(markup):
    """What a browser shows of a page, or Moodle of its XML."""
    markup = re.sub(r"(?s)<(script|style)\b.*?</\1>|<!\[CDATA\[|\]\]>", " ", markup)
    labels = re.findall(r'\b(?:title|alt|placeholder|aria-label)="([^"]*)"', markup)
    return html.unescape(" ".join([re.sub(r"<[^<>]*>", " ", markup), *labels]))


def sentences(data):
    """What a page's scripts may show. A single word is a key."""
    if isinstance(data, dict | list):
        return [
            text for each in (data.values() if isinstance(data, dict) else data) for text in sentences(each)
        ]
    return [read(data)] if isinstance(data, str) and " " in data else []


def texts_of(archive):
    """The names of a handout's files, its guide, and its notebooks' cells."""
    texts = []
    for name, content in unzipped(archive).items():
        texts.append(name)
        if name.endswith(".md"):
            texts.append(content.decode())
        elif name.endswith(".ipynb"):
            for cell in taken_from(archive, name).cells:
                texts.append(cell["source"].split("\n")[0] if cell["id"] == TOOLBOX else cell["source"])
    return texts


def feedback_of(course, assignment, *options):
    regcourse(course, "feedback", assignment, *options)
    pages = [read(path.read_text("utf-8")) for path in course.glob(f"feedback/*/{assignment}/*.html")]
    assert pages
    return pages


@pytest.fixture(scope="module")
def sample(tmp_path_factory):
    course = new_course(tmp_path_factory.mktemp("english"), ENGLISH)
    regcourse(course, "new", "week1", "ex1_mean")
    regcourse(course, "build")
    with with_few_sets():
        yield course


def test_the_sample_from_build_to_feedback(sample, alone):
    copy = taken_from(sample / "release" / "week1.zip", "ex1").fill(ANSWERS)
    said = alone(copy)
    assert "3.5" in said and "-1.5" in said.replace("−", "-")
    hand_in(sample, "ann", copy, "week1")
    hand_in(sample, "bob", Copy.released(sample, "ex1", {"a-answer": "mean = five or six"}), "week1")
    regcourse(sample, "grade", "week1")
    assert (
        float(exported(sample, "week1")["ann"]["ex1_mean/a-test"]) == 1
    )  # A slip, and what follows from it.
    pages = feedback_of(sample, "week1", "--solutions", "--force")
    assert any("That is the median" in page for page in pages)
    assert french_in(said, *texts_of(sample / "release" / "week1.zip"), *pages) == []


def test_nbgraders_sample_from_build_to_feedback(tmp_path):
    course = with_ps1(new_course(tmp_path, ENGLISH))
    regcourse(course, "build")
    regcourse(course, "grade", "ps1")
    pages = feedback_of(course, "ps1", "--solutions", "--force")
    assert french_in(*texts_of(course / "release" / "ps1.zip"), *pages) == []


def test_the_sample_in_practice(sample, alone):
    regcourse(sample, "build", "--practice")
    archive = sample / "practice" / "week1.zip"
    copy = taken_from(archive, "ex1").fill(ANSWERS)
    said = alone(
        copy.add("a-test", "hint()\nhint()\nsolution()\nsummary()\nnew_numbers()\noriginal_numbers()")
    )
    assert "That is the median" in said and "There are four patients" in said
    assert french_in(said, *texts_of(archive)) == []


def test_the_sample_as_pages(sample):
    regcourse(sample, "build", "week1", "--web", "--practice")
    site = sample / "site"
    pages = [path.read_text("utf-8") for path in [site / "index.html", *site.glob("*week1*/*.html")]]
    assert sum("length of stay" in page for page in pages) == 2
    data = [
        each for page in pages for each in re.findall(r'(?s)<script[^>]*/json"[^>]*>(.*?)</script>', page)
    ]
    assert (
        data
        and french_in(*map(read, pages), *(text for each in data for text in sentences(json.loads(each))))
        == []
    )


def test_the_sample_on_paper_and_in_the_quiz(sample):
    regcourse(sample, "print", "week1", "--versions", "1")
    regcourse(sample, "quiz", "week1", "-o", "quiz.xml", "--versions", "1")
    printed = [
        page.extract_text() for path in sample.glob("paper/*.pdf") for page in pypdf.PdfReader(path).pages
    ]
    quiz = read((sample / "quiz.xml").read_text("utf-8"))
    assert all("length of stay" in text for text in (" ".join(printed), quiz))
    assert french_in(*printed, quiz.replace("reads 12,5 as 125", "")) == []  # A warning against the comma.
