from unittest import mock

import pytest
from exams import CLASS, PARTIEL, course_of
from support import copied, regcourse


def seeded():
    return mock.patch("regression_course.editions.exam.numbers.new_seed", lambda: "1")


@pytest.fixture(scope="session")
def printed(tmp_path_factory):
    """A course that was never built, with `partiel` printed in two versions. Copy it before changing it."""
    folder = course_of(tmp_path_factory.mktemp("exam"), "ex4", "ex6", "m3", partiel=PARTIEL)
    (folder / "classe.csv").write_text(CLASS, "cp1252")
    with mock.patch("regression_course.editions.exam.documents.BATCH", 1), seeded():
        said = regcourse(folder, "exam", "partiel", "--roster", "classe.csv", "--versions", 2).text
    (folder / "said.txt").write_text(said, "utf-8")
    return folder


@pytest.fixture
def sat(printed, tmp_path):
    return copied(printed, tmp_path)
