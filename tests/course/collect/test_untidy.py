"""Slips of the assistant, the secretary and the teacher."""

import gzip

from moodle_site import Row, collect, day, download, ex4, filed, mail, stamp
from support import Copy, contents, regcourse, source_of

from regression_course.model.course import Course
from regression_course.model.extras import sort_out


def test_those_who_work_alone_are_no_pair_and_a_signature_is_no_student(course):
    lines = ["Numéro;Nom;Courriel;Binôme", "2701;Ba;ba@example.org;seul", "2702;Sow;sow@example.org;Seul"]
    (course / "list.csv").write_text("\n".join([*lines, "2703;Fall;;?", "2704;Diop;;?", ";La secrétaire;;"]))
    mail(course, "ba@example.org.7z", b"7z")
    mail(course, "2703.ipynb", ex4(course)["ex4.ipynb"])
    assert (
        "Not a student, on line 6"
        in regcourse(course, "collect", "seance5", "mails", "--roster", "list.csv").text
    )
    assert {name.split("/")[0] for name in contents(course / "submitted")} == {"2701", "2703"}


def test_a_blank_notebook_added_later_makes_no_work_late(course):
    blank = {"ex2.ipynb": Copy.released(course, "ex2").bytes()}
    collect(course, download(course, "first", [Row("awa", 1, ex4(course))]))
    collect(course, download(course, "second", [Row("awa", 1, ex4(course) | blank, day(18))], on=21))
    assert filed(course, "awa").items() >= stamp(1).items()


def test_a_worksheet_is_neither_overwritten_nor_adopted_by_serving_as_a_class_list(course):
    collect(course, download(course, "ours", [Row("awa", 1, ex4(course))]))
    download(course, "other", [Row("awa", 51), Row("eric", 52)])
    mail(course, "eric@example.org.ipynb", ex4(course, "mail")["ex4.ipynb"])
    regcourse(course, "collect", "seance5", "mails", "--roster", "other.csv")
    for worksheet, output, words in (
        ("other", "filled", "another activity"),
        ("ours", "ours", "another file"),
    ):
        filling = ["-o", f"{output}.csv", "--worksheet", f"{worksheet}.csv"]
        assert words in regcourse(course, "export", "seance5", *filling, expect=1).text


def test_a_duplicate_and_a_packed_backup_of_a_source_stay_in(course):
    path = source_of("ex4", course)
    Copy(path).add("donnees", "Voir `stays.csv.gz` et `old.json.gz`.", "markdown").save(path)
    path.with_stem(f"{path.stem}-Copy1").write_bytes(path.read_bytes())
    path.with_name("old.json.gz").write_bytes(gzip.compress(path.read_bytes()))
    path.with_name("stays.csv.gz").write_bytes(gzip.compress(b"age,days\n40,6\n"))
    opened = Course.open(course)
    extras = sort_out(opened, "seance5")
    assert (list(extras.included), len(extras.left_out)) == (["stays.csv.gz"], 2)
    assert len(opened.source_notebooks("seance5")) == 2
