"""A build with nothing to do is skipped, and never one that has something to do."""

import shutil

import pytest
from support import contents, regcourse, run, source_of


def is_rebuilt(course, *options):
    archive = course / ("practice" if "--practice" in options else "release") / "seance5.zip"
    before = archive.stat().st_mtime_ns if archive.exists() else None
    assert "seance5.zip" in regcourse(course, "build", *options).text
    return archive.stat().st_mtime_ns != before


def replace_in(path, old, new):
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new, 1))


def test_only_a_change_to_what_a_build_reads_or_wrote_makes_it_run_again(course):
    released = next(course.glob("release/seance5/ex2*.ipynb"))
    regcourse(course, "build")
    assert not is_rebuilt(course)
    replace_in(source_of("ex2", course), "Calculez", "Déterminez")
    assert is_rebuilt(course) and "Déterminez" in released.read_text()
    released.unlink()
    assert is_rebuilt(course) and released.exists()
    for path in course.glob("gradebook.db*"):
        path.unlink()
    assert is_rebuilt(course)
    regcourse(course, "status", "seance5")


def test_an_edit_rebuilds_that_notebook_alone_and_a_file_beside_them_rebuilds_all(course):
    def rebuilt():
        before = {path: path.stat().st_mtime_ns for path in course.glob(".regcourse/built/seance5/ex*")}
        regcourse(course, "build")
        return sorted(path.name[:3] for path in before if path.stat().st_mtime_ns != before[path])

    replace_in(source_of("ex2", course), "Calculez", "Déterminez")
    assert rebuilt() == ["ex2"]
    (course / "source" / "seance5" / "notes.csv").write_text("a,b\n")
    assert rebuilt() == ["ex2", "ex4"]


def test_every_core_gives_the_same_handout_as_one_and_reports_the_first_fault(course):
    on_one_core = contents(course / "release" / "seance5")
    shutil.rmtree(course / ".regcourse" / "built")
    run(course, "regcourse", "build")
    assert contents(course / "release" / "seance5") == on_one_core
    for prefix in ("ex4", "ex2"):
        replace_in(source_of(prefix, course), "### END SOLUTION", "1 / 0")
    with pytest.raises(AssertionError, match="Error: ex2_comparer_mse, cell") as refusal:
        run(course, "regcourse", "build")
    assert "Traceback" not in str(refusal.value) and contents(course / "release" / "seance5") == on_one_core


@pytest.mark.thorough
@pytest.mark.parametrize("edition", ["--personal", "--practice"])
def test_another_edition_is_built_once(course, edition):
    assert is_rebuilt(course, edition) and not is_rebuilt(course, edition)
