"""Which work counts: the ledger, and the submitted/ folder that follows from it."""

import contextlib
import random
import shutil
import zipfile
from pathlib import Path
from unittest import mock

from by_hand import ANSWERS
from moodle_site import Row, collect, day, download, ex4, filed, stamp
from support import ROOT, Copy, contents, exported, read_csv, regcourse

DRAFT = "Brouillon (non remis)"


@contextlib.contextmanager
def killed_at(step):
    """Ctrl+C, just before that many files and folders have taken their name."""
    left = [step]

    def dying(move):
        def moved(path, target):
            left[0] -= 1
            if left[0] == 0:
                raise KeyboardInterrupt
            return move(path, target)

        return moved

    with (
        mock.patch.object(Path, "replace", dying(Path.replace)),
        mock.patch.object(Path, "rename", dying(Path.rename)),
    ):
        yield


def test_any_order_with_repeats_and_interruptions_ends_the_same(course, tmp_path):
    one, two, three = (ex4(course, tag) for tag in "123")
    ex2 = {"ex2.ipynb": Copy.released(course, "ex2", ANSWERS["ex2"]).bytes()}
    renamed = {"corrigé.ipynb": two["ex4.ipynb"], "outils.py": b"a = 2"}
    first = [
        Row("awa", 1, one | ex2 | {"outils.py": b"a = 1"}),
        Row("eric", 2, one, status=DRAFT),
        Row("zoe", 3, one),
    ]
    second = [Row("awa", 1, renamed, day(4)), Row("eric", 2, two, day(4)), Row("zoe", 3, two, day(4))]
    third = [*second[:2], Row("zoe", 3, one, day(7)), Row("ba1", 4, three, day(7), DRAFT)]
    names = [
        download(course, "first", first, on=2),
        download(course, "second", second, on=5),
        download(course, "third", third, on=8),
        download(course, "makeup", [Row("eric", 25, three, day(10)), Row("zoe", 26)], on=11),
    ]
    ends, cut_short = [], 0
    for seed in range(8):
        folder, chance = Path(shutil.copytree(course, tmp_path / str(seed))), random.Random(seed)
        order = names + chance.sample(names, 1)
        chance.shuffle(order)
        for name in order:
            if chance.random() < 0.5:
                with killed_at(chance.randint(1, 14)):
                    said = collect(folder, name, expect=None)
                cut_short += "Students with" not in said
                order.append(name)
            else:
                collect(folder, name)
        ends.append(contents(folder / "submitted"))
    assert cut_short >= 8 and all(end == ends[0] for end in ends)
    assert filed(folder, "awa") == ex2 | renamed | stamp(4)
    assert filed(folder, "eric") == three | stamp(10)
    assert filed(folder, "zoe") == one | stamp(7)
    assert filed(folder, "ba1").keys() == {"ex4.ipynb", "timestamp.txt", "needs_attention.txt"}


def test_zips_without_worksheets_count_by_their_download(course):
    collect(course, download(course, "new", [Row("awa", 1, ex4(course, "new"))], on=9), worksheet=False)
    collect(course, download(course, "old", [Row("awa", 1, ex4(course, "old"))], on=3), worksheet=False)
    assert filed(course, "awa-ndiaye") == ex4(course, "new")
    assert list(contents(course / "earlier").values()) == [ex4(course, "old")["ex4.ipynb"]]


def test_a_later_blank_notebook_replaces_neither_the_work_nor_its_date(course):
    blank = Copy.released(course, "ex4").bytes()
    collect(
        course, download(course, "first", [Row("awa", 1, ex4(course)), Row("eric", 2, {"a.ipynb": b"1"})])
    )
    later = [Row("awa", 1, {"ex4.ipynb": blank}, day(9)), Row("eric", 2, {"a.ipynb": b"2"}, day(9))]
    collect(course, download(course, "later", later))
    assert filed(course, "awa") == ex4(course) | {"ex4 (2).ipynb": blank} | stamp(1)
    assert filed(course, "eric") == {"a.ipynb": b"2"} | stamp(9)


def test_a_collection_cut_short_is_not_graded_until_it_is_finished(course):
    download(course, "all", [Row("awa", 1, ex4(course)), Row("eric", 2, ex4(course))])
    with killed_at(8):
        collect(course, "all", expect=None)
    assert filed(course, "awa") and not filed(course, "eric")
    export = ["export", "-o", "out.csv"]
    for command in (["grade"], ["feedback"], export, [*export, "--worksheet", "all.csv"]):
        assert "cut short" in regcourse(course, command[0], "seance5", *command[1:], expect=1).text
    regcourse(course, "collect", "seance5")
    assert filed(course, "eric") == ex4(course) | stamp(1)


def test_undo_restoring_and_changes_by_hand(course):
    collect(course, download(course, "first", [Row("awa", 1, ex4(course, 1))], on=2))
    (course / "submitted/awa@example.org/seance5/timestamp.txt").write_text("2026-11-30 08:00:00 UTC")
    before = contents(course / "submitted")
    collect(course, "first")
    shutil.rmtree(course / "submitted")
    collect(course, "first")
    assert contents(course / "submitted") == before

    download(course, "second", [Row("awa", 1, ex4(course, 2), day(3)), Row("eric", 2, ex4(course, 3))], on=4)
    collect(course, "second")
    collect(course, "second")
    assert filed(course, "awa") == ex4(course, 2) | stamp(3)
    assert "Took back second.zip" in regcourse(course, "collect", "seance5", "--undo").text
    assert contents(course / "submitted") == before and list(exported(course)) == ["awa@example.org"]
    assert ex4(course, 3)["ex4.ipynb"] in contents(course / "earlier").values()
    history = regcourse(course, "collect", "seance5", "--history").text
    assert "second.zip (undone)" in history and "eric@example.org  2026-12-01 09:26 UTC  version-" in history
    collect(course, "second")
    assert filed(course, "eric") == ex4(course, 3) | stamp(1)


def test_a_correction_by_mail_keeps_the_date_and_its_modules_paths(course):
    collect(course, download(course, "moodle", [Row("awa", 1, ex4(course, 1))]))
    sent = ex4(course, 2) | {"outils/maths/droite.py": b"a = 1"}
    for name, content in (sent | {"timestamp.txt": b"2001-01-01"}).items():
        (path := course / "mails" / "awa@example.org" / name).parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content)
    regcourse(course, "collect", "seance5", "mails")
    collect(course, "moodle")
    both = ex4(course, 1) | {"ex4 (2).ipynb": sent["ex4.ipynb"]}
    assert filed(course, "awa") == sent | both | stamp(1) | {"student-timestamp.txt": b"2001-01-01"}


def test_the_wrong_zip_or_worksheet_is_refused_before_anything_changes(course):
    collect(course, download(course, "ours", [Row("awa", 1, ex4(course))]))
    m1 = {"ex4.ipynb": Copy.released(ROOT, "m1", ANSWERS["m1"]).bytes()}
    download(course, "other", [Row("awa", 31, m1), Row("eric", 32, m1), Row("zoe", 33, ex4(course))])
    before = contents(course)
    assert "notebooks of another course, not of seance5" in collect(course, "other", expect=1)
    said = regcourse(course, "collect", "seance5", "ours.zip", "--roster", "other.csv", expect=1).text
    assert "not the worksheet of ours.zip" in said
    assert contents(course) == before
    shutil.copytree(ROOT / "source" / "mais", course / "source" / "mais", dirs_exist_ok=True)
    assert "notebooks of mais, not of seance5" in collect(course, "other", expect=1)


def test_a_folder_of_version_1_starts_its_ledger_from_what_it_holds(tmp_path):
    with zipfile.ZipFile(ROOT / "tests" / "fixtures" / "version1.zip") as archive:
        archive.extractall(tmp_path)
    held, earlier, marks = (
        contents(tmp_path / "submitted"),
        contents(tmp_path / "earlier"),
        exported(tmp_path),
    )
    (row,) = (row for row in read_csv(tmp_path / "worksheet.csv") if "changed@example.org" in row.values())
    number = next(iter(row.values())).removeprefix("Participant").strip()
    (first_try,) = tmp_path.glob("earlier/changed*/seance5/*/ex2.ipynb")
    with zipfile.ZipFile(tmp_path / "old.zip", "w") as archive:
        archive.write(first_try, f"Participant_{number}_assignsubmission_file/ex2.ipynb")

    collect(tmp_path, "old", worksheet=False)
    for folder in tmp_path.glob("submitted/*/seance5"):
        shutil.rmtree(folder)
    regcourse(tmp_path, "collect", "seance5")
    regcourse(tmp_path, "collect", "seance5", "--undo")
    assert contents(tmp_path / "submitted") == held and exported(tmp_path) == marks
    assert earlier.items() <= contents(tmp_path / "earlier").items()
    assert "no collection" in regcourse(tmp_path, "collect", "seance5", "--undo", expect=1).text
    regcourse(tmp_path, "export", "seance5", "-o", "filled.csv", "--worksheet", "worksheet.csv")
    regcourse(tmp_path, "feedback", "seance5", "--force")
    with zipfile.ZipFile(tmp_path / "feedback" / "seance5-moodle.zip") as archive:
        assert any(f"_{number}_" in name for name in archive.namelist())
