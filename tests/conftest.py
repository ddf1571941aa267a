import pytest
from support import copied, regcourse, source_of


@pytest.fixture(scope="session")
def built(tmp_path_factory):
    """The whole course, built. Copy it before changing it."""
    folder = tmp_path_factory.mktemp("built")
    regcourse(folder, "init", ".")
    regcourse(folder, "build")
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
