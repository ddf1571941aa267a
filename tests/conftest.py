import pytest
from filelock import FileLock
from pseudo_language import pseudo_language  # noqa: F401
from support import copied, regcourse, source_of

import regression_language as language

STARTS_PROCESSES = (
    "course",
    "editions",
    "grade",
    "model",
    "exam",
    "pages",
    "plugins",
    "review",
    "running",
    "sandbox",
    "store",
)
# These groups start first, so that no worker is left alone with one at the end.
LONGEST = (
    "test_personal",
    "content",
    "test_pages",
    "test_plain_tests",
    "test_nbgrader",
    "test_page",
    "test_four_at_once",
    "test_user_guide",
    "test_site",
    "test_one_mark",
    "test_regrading",
    "test_formats",
    "test_evening",
    "test_jupyterlab",
)


@pytest.fixture(scope="session")
def built(tmp_path_factory, worker_id):
    """The whole course, built once for all of pytest's workers. Copy it before changing it."""
    own = tmp_path_factory.getbasetemp()
    folder = (own if worker_id == "master" else own.parent) / "built"
    with FileLock(folder.with_suffix(".lock")):
        if not (done := folder.with_suffix(".done")).exists():
            folder.mkdir(exist_ok=True)
            regcourse(folder, "init", ".")
            regcourse(folder, "build")
            done.touch()
    return folder


@pytest.fixture(scope="session")
def small(tmp_path_factory):
    """A course whose seance5 is ex2 (9 automatic points, 1 written) and ex4 (9 automatic)."""
    folder = tmp_path_factory.mktemp("small")
    regcourse(folder, "init", ".")
    kept = [source_of(prefix, folder) for prefix in ("ex2", "ex4")]
    for path in folder.glob("source/*/*.ipynb"):
        if path not in kept:
            path.unlink()
    regcourse(folder, "build")
    return folder


@pytest.fixture
def course(small, tmp_path):
    return copied(small, tmp_path)


@pytest.fixture(autouse=True)
def usual_languages():
    """A command that runs in this process leaves its course's languages behind."""
    yield
    language.students.usual_language, language.staff.usual_language = language.UNLESS_SET, language.ORIGINAL


def _group(item):
    """One worker runs a whole group. The tests of the content share their rehearsals of every notebook."""
    return "content" if item.path.parent.name == "content" else item.path.stem


@pytest.hookimpl(tryfirst=True)  # Before xdist reads the groups.
def pytest_collection_modifyitems(items):
    """A test of the course's machinery, or one that uses a built course, starts students' processes."""
    for item in items:
        item.add_marker(pytest.mark.xdist_group(_group(item)))
        needs_a_course = {"built", "small", "solved"} & set(getattr(item, "fixturenames", ()))
        if needs_a_course or item.path.parent.name in STARTS_PROCESSES:
            item.add_marker(pytest.mark.slow)
    items.sort(key=lambda item: LONGEST.index(_group(item)) if _group(item) in LONGEST else len(LONGEST))
