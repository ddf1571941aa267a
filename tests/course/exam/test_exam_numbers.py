import pytest
from exams import course_of, numbers_of, pages_of
from support import Copy, contents, copied, regcourse, source_of

from regression_course.editions import pool
from regression_course.editions.clearing import Clearing
from regression_course.editions.issued import fingerprint
from regression_course.editions.prepare import prepare
from regression_course.editions.rehearsal import rehearsing
from regression_course.model.course import Course

EXAM = 'title = "T"\nparts = ["seance5/{}"]'


def set_rule(course, highest):
    """A rule with a handful of sets, on which the editions would collide at once."""
    copy = Copy(path := source_of("ex3", course))
    (cell,) = (cell for cell in copy.cells if "draw" in cell["metadata"].get("tags", []))
    cell["source"] = (
        f'def draw(rng):\n    return {{"y": np.array([3, 5, 8, 4 * rng.integers(3, {highest})])}}'
    )
    copy.save(path)


def drawn(course, prefix, **sizes):
    opened = Course.open(course)
    with rehearsing(opened, "seance5") as rehearser:
        source, sheet = prepare(source_of(prefix, course), Clearing(opened), rehearser)
        pools = (pool.draw(source, rehearser, sheet, edition, size) for edition, size in sizes.items())
        return [fingerprint(data) for each in pools for data, _ in each]


def of_exam(course, name):
    return [fingerprint(data) for sets in numbers_of(course, name).values() for data in sets]


def test_numbers_stay_an_exams_own_whatever_comes_before_or_after(tmp_path, monkeypatch):
    monkeypatch.setattr(pool, "MOST_ATTEMPTS", 100)
    course = course_of(
        tmp_path, "ex3", mars=EXAM.format("ex3"), juin=EXAM.format("ex3:a"), aout=EXAM.format("ex3")
    )
    set_rule(course, 9)
    before = drawn(course, "ex3", quiz=2)
    assert "a rule with few sets" in regcourse(course, "exam", "mars", "--versions", 2).text
    mars, subjects = of_exam(course, "mars"), pages_of(course / "paper" / "mars" / "sujets.pdf")
    assert "for only 2 of the 3 versions" in regcourse(course, "exam", "juin", "--versions", 3).text
    juin = of_exam(course, "juin")
    assert len({*before, *mars, *juin}) == 1 + 6
    assert "line 2: all the numbers" in regcourse(course, "exam", "aout", expect=1).text

    set_rule(course, 11)
    source_of("ex3", course).rename(course / "source" / "seance5" / "ex3_autre_nom.ipynb")
    assert not {*mars, *juin} & set(drawn(course, "ex3", paper=4))
    (course / "exams" / "mars.toml").write_text(f"{EXAM.format('ex3')}\nreminders = true  # mended")
    regcourse(course, "exam", "mars")
    assert of_exam(course, "mars") == mars and pages_of(course / "paper" / "mars" / "sujets.pdf") == subjects


def test_the_same_exam_in_next_years_folder_has_other_numbers(tmp_path):
    years = []
    for folder in (tmp_path / "2027", tmp_path / "2028"):
        folder.mkdir()
        course = course_of(folder, "ex3", mars=EXAM.format("ex3"))
        set_rule(course, 50_000)
        regcourse(course, "exam", "mars", "--versions", 4)
        years.append(of_exam(course, "mars"))
    assert years[0] != years[1]


@pytest.mark.thorough
@pytest.mark.parametrize("prefix", ["ex4", "ex5"])
def test_no_set_of_an_exam_is_in_an_edition_made_elsewhere(tmp_path, prefix):
    """ex5's rule has under 600 sets, of which the editions take most."""
    (tmp_path / "here").mkdir()
    course = course_of(tmp_path / "here", prefix, mars=EXAM.format(prefix))
    sizes = {"personal": 120, "practice": 120, "paper": 100, "quiz": 100}
    editions = drawn(copied(course, tmp_path), prefix, **sizes)
    regcourse(course, "exam", "mars", "--versions", 40)
    assert len(set(of_exam(course, "mars")) - set(editions)) == 40
    assert drawn(course, prefix, **sizes) == editions


@pytest.mark.thorough
def test_an_exam_reaches_no_handout_or_quiz(sat):
    regcourse(sat, "build", "seance5", "--personal")
    regcourse(sat, "build", "--practice")
    regcourse(sat, "quiz", "seance5", "-o", "quiz.xml", "--versions", 1)
    public = (
        contents(sat / "release") | contents(sat / "practice") | {"quiz": (sat / "quiz.xml").read_bytes()}
    )
    assert len(public) > 10
    assert not [name for name, data in public.items() if "partiel" in name or b"Partiel de mars" in data]
