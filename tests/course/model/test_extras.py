"""Which of the files beside a source notebook go out to students, and which reach only the tests."""

import base64
import hashlib
import io
import json
import re
import zipfile
import zlib

import pytest
from as_text import edited, labelled, with_few_sets
from ordinary import answer, cell, check, new_course, write_source
from pygments import formatters, highlight, lexers
from support import Copy, configure, contents, copied, exported, hand_in, regcourse, stored_marks

from regression_course.disk import files
from regression_course.model.course import Course
from regression_course.model.extras import sort_out

SOLUTION = "def mean_stay(stays):\n    total = sum(stays.values())\n    return total / len(stays)"
HIDDEN = """### BEGIN HIDDEN TESTS
assert mean_stay({1: 2}) == int(open('expected.txt').read())
### END HIDDEN TESTS"""


def test_data_and_modules_go_out_and_exports_do_not(tmp_path):
    course = new_course(tmp_path)
    source = write_source(
        course,
        "a",
        "stays",
        cell(
            "text", "See ![](plot.png), [the lecture](lecture.pdf) (lecture.html) and stays.pdf.", "markdown"
        ),
        cell("setup", "import tools\nwords = open('words.txt').read()\nfirst = open(f'raw/{1}.bin').read()"),
        answer("mean", SOLUTION),
        answer("save", "import numpy as np\nnp.savetxt('result.csv', [2])"),
        cell("why", "As in ![](model.png).", "markdown", grade=True, solution=True, points=1),
        check(
            "mean-test",
            HIDDEN,
        ),
    )
    script = f"# In[1]:\n{SOLUTION}\n# In[2]:\n{HIDDEN}"
    page = highlight(script, lexers.PythonLexer(), formatters.HtmlFormatter()).encode()
    safe = {
        "tools.py": b"import units\ntable = open('table.cfg').read()",
        "units.py": b"WEEK = 7",
        "unused_module.py": b"def week(): return 7",
        **dict.fromkeys(
            ["table.cfg", "words.txt", "raw/1.bin", "unused.csv", "plot.png", "lecture.pdf", "README.md"],
            b"1",
        ),
    }
    unsafe = {
        "stays.html": page,
        "lecture.html": page,
        "stays.py": script.encode(),
        "raw/export.txt": script.encode("utf-16"),
        "export.py": script.encode("utf-32"),
        "scratch.py": SOLUTION.encode(),
        "copy.json": source.read_bytes(),
        "stays.ipynb.bak": source.read_bytes(),
        "notes.txt": b"The answer is 2.",
        "other.py": b"# In[1]:\na = 2",
        **dict.fromkeys(["corrigé.csv", "result.csv", "model.png"], b"2"),
        **dict.fromkeys(
            ["stays.pdf", "print.pdf", "raw/print.pdf", "stays.bak", "old.zip", "tools.py~"], b"\x9c\x01"
        ),
    }
    for name, content in (safe | unsafe | {"expected.txt": b"2"}).items():
        (source.parent / name).parent.mkdir(exist_ok=True)
        (source.parent / name).write_bytes(content)
    said = regcourse(course, "build").text
    with zipfile.ZipFile(course / "release" / "a.zip") as archive:
        assert {name.removeprefix("a/") for name in archive.namelist()} == {*safe, "stays.ipynb"}
    assert "Kept expected.txt for the hidden tests" in said
    assert all(f"Included {name}" in said for name in safe) and all(
        f"Left out {name}: " in said for name in unsafe
    )


def hidden(code):
    return f"### BEGIN HIDDEN TESTS\n{code}\n### END HIDDEN TESTS"


def put(folder, texts):
    for name, text in texts.items():
        files.write(folder / name, text)


DOUBLE = "def double(value):\n    twice_as_much = value + value\n    return twice_as_much"
SAVING = "import numpy as np\nnp.savetxt('attendu.csv', [double(4)])\nnp.savetxt('courbe.png', [1])"
REWRITING = "days = np.loadtxt('jours.csv')\nnp.savetxt('jours.csv', [days + 1])"
WRITING = "with open('sortie.txt', 'w') as out:\n    out.write('fait')"
RIGHT = {"double": DOUBLE, "save": "import numpy as np", "rewrite": REWRITING, "write": WRITING}
FOR_STUDENTS = {"courbe.png": "1", "le plan.png": "1", "jours.csv": "1"}
FOR_TESTS = {
    "prof.py": f"from outils import cas\n{DOUBLE}  # SECRET",
    "outils/__init__.py": "",
    "outils/cas.py": "def values():\n    return [int(open('cas.txt').read())]  # SECRET",
    "cas.txt": "3",
    "attendu.csv": "8",
}
LOOKING = """import os, sys
found = [name for name in ('prof.py', 'outils', 'cas.txt', 'attendu.csv') if os.path.exists(name)]
assert not found and 'prof' not in sys.modules
"""
OWN_MODULE = "import prof\nassert prof.double(1) == 0\n"
COPIES = {
    "right": ({}, 4),
    "looks": ({"double": LOOKING + DOUBLE, "write": LOOKING + WRITING}, 4),
    "namesakes": ({"double": "from prof import double", "write": OWN_MODULE + WRITING}, 2),
    "crash": ({"save": "import os; os._exit(0)", "rewrite": f"import numpy as np\n{REWRITING}"}, 4),
    "writes nothing": ({"write": "pass"}, 3),
}


@pytest.fixture(scope="module")
def graded(tmp_path_factory):
    course = new_course(tmp_path_factory.mktemp("files"))
    source = write_source(
        course,
        "a",
        "n",
        cell("text", "![](courbe.png) ![](le%20plan.png) Écrivez sortie.txt.", "markdown"),
        answer("double", DOUBLE),
        check(
            "module-test",
            hidden("import prof\nassert all(double(v) == prof.double(v) for v in prof.cas.values())"),
        ),
        answer("save", SAVING),
        check("saved-test", hidden("assert double(4) == float(open('attendu.csv').read())")),
        answer("rewrite", REWRITING),
        check("rewrite-test", hidden("assert prof.cas.values() and float(open('jours.csv').read()) == 2")),
        answer("write", WRITING),
        check("write-test", hidden("assert open('sortie.txt').read() == 'fait'")),
    )
    put(source.parent, FOR_STUDENTS | FOR_TESTS | {"sortie.txt": "fait"})
    said = regcourse(course, "build").text
    assert "Warning" not in said and all(f"Kept {name} for" in said for name in FOR_TESTS)
    for student, (changes, _) in COPIES.items():
        hand_in(course, student, Copy(course / "release" / "a" / "n.ipynb").fill(RIGHT | changes), "a")
    hand_in(course, "namesakes", {"prof.py": b"def double(value): return 0", "attendu.csv": b"0"}, "a")
    regcourse(course, "grade", "a")
    return course


def test_students_get_what_is_shown_or_read_and_nothing_of_the_tests(graded):
    with zipfile.ZipFile(graded / "release" / "a.zip") as archive:
        zipped = {name.removeprefix("a/") for name in archive.namelist()}
    assert zipped == set(contents(graded / "release" / "a")) == {*FOR_STUDENTS, "n.ipynb"}


@pytest.mark.parametrize("student", COPIES)
def test_hidden_tests_have_their_files_and_a_students_cells_have_their_own(graded, student):
    marks = [mark for (who, *_), mark in stored_marks(graded).items() if who == student]
    assert sum(marks) == COPIES[student][1]


def test_a_change_to_a_tests_file_asks_for_a_build_and_regrades(graded, tmp_path):
    course = copied(graded, tmp_path)
    put(course / "source" / "a", {"attendu.csv": "9"})
    assert "regcourse build a" in regcourse(course, "grade", "a", expect=1).text
    refusal = regcourse(course, "build", expect=1).text
    assert "cell saved-test" in refusal and "Kept attendu.csv" in refusal and "Left out sortie.txt" in refusal
    put(course / "source" / "a", {"attendu.csv": "8", "cas.txt": "0"})
    regcourse(course, "build")
    regcourse(course, "grade", "a")
    assert [exported(each, "a")["namesakes"]["score"] for each in (graded, course)] == ["2.0", "3.0"]


def everything_in(archive):
    """With what the toolboxes carry."""
    found = {name: archive.read(name) for name in archive.namelist()}
    for packed in re.findall(rb'_course_tools\(\\"([\w=-]+)', b"".join(found.values())):
        toolbox = zipfile.ZipFile(io.BytesIO(zlib.decompress(base64.urlsafe_b64decode(packed))))
        found |= {name: toolbox.read(name) for name in toolbox.namelist()}
    return found


def test_practice_holds_only_the_files_of_the_checks_that_it_runs(tmp_path):
    setup = "import regression_tutor as tutor\nfrom regression_tutor import verifier\n"
    marking = "import regression_helpers as ref\nimport prof\nref.mark('a', expected=prof.A)"
    source = write_source(
        new_course(tmp_path),
        "a",
        "n",
        cell("text", "Lisez data.csv.", "markdown"),
        cell("setup", setup + "tutor.expect(a=tutor.Number('a'))"),
        answer("answer", "a = 7"),
        check("trusted-test", f"verifier('a')\n{hidden(marking)}"),
        check(
            "plain-test", hidden("import os, autre\nassert a == autre.A and 'pro' not in str(os.listdir())")
        ),
    )
    put(source.parent, {"prof.py": "A = 7", "autre.py": "A = 7", "data.csv": "1"})
    regcourse(tmp_path, "build")
    regcourse(tmp_path, "build", "--practice")
    for edition, wanted in {"release": {"data.csv"}, "practice": {"data.csv", "prof.py"}}.items():
        with zipfile.ZipFile(tmp_path / edition / "a.zip") as archive:
            names = set(everything_in(archive))
        for folder in ("a", "beside"):
            held = {name for name in ("prof.py", "autre.py", "data.csv") if f"{folder}/{name}" in names}
            assert held == wanted
    hand_in(tmp_path, "awa", Copy(tmp_path / "release" / "a" / "n.ipynb").fill({"answer": "a = 7"}), "a")
    regcourse(tmp_path, "grade", "a")
    assert exported(tmp_path, "a")["awa"]["score"] == "2.0"


@pytest.mark.parametrize(
    ("solution", "test", "saved", "words"),
    [
        ("open('r.txt', 'w').write('1')", "assert open('r.txt').read()", {}, "only a solution writes"),
        ("open('r.txt', 'w').write('1')", "assert open('r.txt').read()", {"r.txt": "1"}, "your own r.txt"),
        ("a = 1", "### AUTOTEST a", {}, "needs autotests.yml, which is missing"),
    ],
)
def test_a_build_that_would_mark_wrongly_is_refused_by_file(tmp_path, solution, test, saved, words):
    source = write_source(new_course(tmp_path), "a", "n", answer("a", solution), check("test", hidden(test)))
    put(source.parent, saved)
    assert words in regcourse(tmp_path, "build", expect=1).text


@pytest.mark.parametrize(
    ("solution", "test", "for_students", "for_tests"),
    [
        ("read('d/a.csv')", "read(f'd/ok_{i}.csv')", "d/a.csv d/b.csv", "d/ok_1.csv"),
        ("glob('d/*.csv')", "read('d/ok_' + str(i) + '.csv')", "d/a.csv", "d/ok_1.csv"),
        ("read(f'{name}.csv')", "listdir('cas')", "a.csv", "cas/1.csv cas/2.txt"),
        ("read('a.csv')", "read(Path('cas') / 'a.csv'), read('a.csv')", "a.csv", "cas/a.csv"),
        ("read(join('d', 'a.csv'))", "read('d/a.csv')", "d/a.csv", ""),
        ("read(f's_{i}.csv')", "read(f's_{k}.csv')", "s_1.csv", ""),
        ("from sklearn import metrics  # as prof.py", "import metrics, prof", "", "metrics.py prof.py"),
        ("from t import (\n  a,\n  b)", "import t.b, t.c", "t/__init__.py t/a.py t/b.py", "t/c.py"),
        ("a = 1", "import_module('n_ref'), read('.cas/a.csv')", "", ".cas/a.csv n_ref.py"),
        ("f = 'a.csv'\nnp.savetxt(f, np.loadtxt(f))", "read('a.csv')", "a.csv", ""),
        ("def f(): return read('a.csv')\nt.to_csv('a.csv')\nf()", "read('a.csv')", "", "a.csv"),
    ],
)
def test_the_more_exact_mention_decides(tmp_path, solution, test, for_students, for_tests):
    source = write_source(new_course(tmp_path), "a", "n", answer("a", solution), check("test", hidden(test)))
    put(source.parent, dict.fromkeys(f"{for_students} {for_tests}".split(), "1"))
    extras = sort_out(Course.open(tmp_path), "a")
    assert (list(extras.included), list(extras.for_tests)) == (for_students.split(), for_tests.split())


def test_a_script_that_nothing_uses_does_not_take_a_tests_module_out(tmp_path):
    source = write_source(new_course(tmp_path), "a", "n", check("test", hidden("import prof")))
    put(source.parent, {"script.py": "import prof", "prof.py": "A = 1"})
    assert list(sort_out(Course.open(tmp_path), "a").included) == ["script.py"]


def test_with_no_file_for_tests_the_stored_digest_is_that_of_earlier_versions(tmp_path):
    source = write_source(new_course(tmp_path), "a", "n", cell("text", "Lisez a.csv.", "markdown"))
    put(source.parent, {"a.csv": "1"})
    regcourse(tmp_path, "build")
    stored = json.loads((tmp_path / ".regcourse" / "a.json").read_bytes())["data_digest"]
    assert stored == files.digest({"a.csv": hashlib.sha256(b"1").hexdigest()})


def test_building_one_notebook_does_not_pass_a_changed_file_for_the_others(tmp_path):
    for name in ("m", "n"):
        test = check("test", hidden("import prof\nassert a == prof.A"))
        source = write_source(new_course(tmp_path), "a", name, answer("a", "a = 1"), test)
    put(source.parent, {"prof.py": "A = 1"})
    regcourse(tmp_path, "build")
    put(source.parent, {"prof.py": "A = 1.0"})
    configure(tmp_path, "c.CourseDirectory.notebook_id = 'm'")
    regcourse(tmp_path, "build")
    new_course(tmp_path)
    assert "regcourse build a" in regcourse(tmp_path, "grade", "a", expect=1).text


SAVES = (
    "def save(value, name='defaut.csv'):\n    with open(name, 'w') as out:\n        out.write(str(value))\n"
)


@pytest.mark.parametrize(
    "solution",
    [
        f"{SAVES}save(7, 'resultats.csv')",
        f"{SAVES}save(7, 'autre.csv')\nsave(7, name='resultats.csv')",
        f"{SAVES.replace('defaut', 'resultats')}save(7)",
        f"{SAVES}def twice(file):\n    save(7, file)\ntwice('resultats.csv')",
        "import outils\noutils.save(7, 'resultats.csv')",
    ],
)
def test_what_a_solution_writes_through_a_function_stays_back(tmp_path, solution):
    text = cell("text", "Écrivez resultats.csv.", "markdown")
    test = check("test", hidden("assert open('resultats.csv').read() == '7'"))
    source = write_source(new_course(tmp_path), "a", "n", text, answer("a", solution), test)
    put(source.parent, {"resultats.csv": "7", "outils.py": "def save(x, to):\n  open(to, 'w').write(str(x))"})
    assert "Left out resultats.csv: a solution writes it" in regcourse(tmp_path, "build").text
    assert "resultats.csv" not in contents(tmp_path / "release" / "a")


def test_a_result_that_only_the_run_reveals_does_not_go_out(tmp_path):
    rewrites = "for name in ['jours.csv']:\n    days = open(name).read()\n    open(name, 'w').write(days * 2)"
    writes = "for name in ['resultats']:\n    open(f'{name}.csv', 'w').write('7')"
    source = write_source(new_course(tmp_path), "a", "n", answer("a", rewrites), answer("b", writes))
    put(source.parent, {"resultats.csv": "7", "jours.csv": "1"})
    assert "n writes resultats.csv" in regcourse(tmp_path, "build", expect=1).text
    assert not (tmp_path / "release").exists()
    (source.parent / "resultats.csv").unlink()
    regcourse(tmp_path, "build")
    assert contents(tmp_path / "release" / "a")["jours.csv"] == b"1"


def test_a_guided_sheet_hands_out_only_the_data_and_modules_that_it_uses(tmp_path):
    path = labelled(new_course(tmp_path), edited("Une agence", "D'après loyers.csv, une agence"))
    unused = {"resultats.csv": "115;9", "brouillon.py": "print(2.5 * 30 + 40)"}
    put(path.parent, unused | {"loyers.csv": "30;124", "README.md": "Bon travail."})
    for edition, options in {"release": [], "practice": ["--practice"]}.items():
        with with_few_sets():
            regcourse(tmp_path, "build", *options)
        with zipfile.ZipFile(tmp_path / edition / "seance6.zip") as archive:
            names = {name.rpartition("/")[2] for name in everything_in(archive)}
        assert {"loyers.csv", "README.md"} <= names and not names & unused.keys()
