"""Whose work it is: namesakes, blind marking, groups and class lists."""

import pytest
from moodle_site import Row, collect, day, download, ex4, filed, stamp
from support import contents, exported, regcourse

from regression_course.collect import roster


def mail(course, class_list, sent, *options, expect=0):
    (course / "list.csv").write_text(class_list)
    (course / "mails").mkdir(exist_ok=True)
    for name, work in sent.items():
        (course / "mails" / f"{name}.ipynb").write_bytes(work["ex4.ipynb"])
    return regcourse(
        course, "collect", "seance5", "mails", "--roster", "list.csv", *options, expect=expect
    ).text


@pytest.mark.parametrize(
    "footer",
    [
        "Total : 2 étudiants",
        "Total;2;;",
        ";2 étudiants;;",
        ";;;Édité le 12/01/2027",
        "Effectif;2\nLe chef de département\nDakar, le 12 janvier 2027",
        "Responsable :;M. Faye;;",
        "Page 1/1",
    ],
)
def test_a_footer_is_no_student(tmp_path, footer):
    (tmp_path / "list").write_text(
        f"Numéro;Nom;Prénom;Courriel\n2701;Page;Jean;\n2702;Totale;Awa;\n\n{footer}\n"
    )
    assert [row.person.name for row in roster.read(tmp_path / "list").rows] == ["Jean Page", "Awa Totale"]


def test_namesakes_and_other_spellings_are_asked_about(course):
    rows = [
        Row(name, rank, ex4(course, name))
        for rank, name in enumerate(["ba1", "ba2", "awa", "eric", "zoe"], 1)
    ]
    collect(course, download(course, "moodle", rows))
    assert filed(course, "ba2") == ex4(course, "ba2") | stamp(1)
    class_list = (
        "Numéro;Nom;Prénom;Courriel\n2701;BA;Camille;\n2702;BA;Camille;\n2703;N DIAYE;Awa;\n"
        "2704;SOW;Eric;eric.sow@example.com\n2705;FALL;Zoe Anais;\n"
    )
    said = mail(course, class_list, {"2701": ex4(course, "mail")}, expect=1)
    assert [f"line {line}:" in said for line in range(2, 7)] == [True, True, True, True, False]
    answers = ["2=ba2@example.org", "4=awa@example.org", "5=new"]
    mail(course, class_list, {}, *(part for answer in answers for part in ("--identify", answer)))
    mail(course, class_list, {})  # The answers are remembered.
    assert filed(course, "ba2")["2701.ipynb"] == ex4(course, "mail")["ex4.ipynb"]
    assert sorted(exported(course)) == [
        "2704",
        *(f"{name}@example.org" for name in sorted(row.student for row in rows)),
    ]


def test_a_make_up_without_its_worksheet_reaches_all_but_namesakes(course):
    collect(course, download(course, "main", [Row("awa", 1, ex4(course)), Row("ba1", 2), Row("ba2", 3)]))
    download(course, "makeup", [Row("awa", 25, ex4(course, 2)), Row("ba2", 26, ex4(course, 3))], on=25)
    assert "several students are called Camille Ba" in collect(course, "makeup", worksheet=False, expect=3)
    assert filed(course, "awa")["ex4 (2).ipynb"] == ex4(course, 2)["ex4.ipynb"] and len(exported(course)) == 3


def test_groups_get_their_own_work_and_never_a_participants(course):
    lions, team = ("Les Lions", 1), ("L'équipe_2", 2)
    collect(
        course,
        download(
            course,
            "single",
            [Row("moussa", 1, ex4(course, "own")), Row("zoe", 2), Row("ba1", 3, ex4(course, 0))],
        ),
    )
    rows = [
        Row("awa", 7, ex4(course, 1), group=lions),
        Row("eric", 8, ex4(course, 1), group=lions),
        Row("ba1", 9, ex4(course, 2), day(2), group=team),
        Row("ba2", 10, ex4(course, 3), group=("Groupe par défaut", None)),
    ]
    for shown in (rows[:3], rows):
        assert "worksheet" in collect(course, download(course, "groups", shown), worksheet=False, expect=3)
    download(course, "lions", rows[:1])
    said = regcourse(course, "collect", "seance5", "lions.zip", "--roster", "single.csv", expect=1).text
    assert "not the worksheet of lions.zip" in said
    collect(course, "groups")
    for row in rows:
        assert filed(course, row.student) == row.files | stamp(2 if row.student == "ba1" else 1)
    assert filed(course, "moussa") == ex4(course, "own") | stamp(1) and not filed(course, "zoe")


PAIRS = """Numéro;Nom;Prénom;{}
2701;Sow;Éric;A
2702;Fall;Zoé;A
2703;Ba;Awa;B
2704;Diop;Moussa;B
2705;Sy;Ibou;
"""


@pytest.mark.parametrize(("column", "options"), [("Groupe", ["--groups", "teams"]), ("Binôme", [])])
def test_pairs_who_hand_in_by_mail(course, column, options):
    first, second = ex4(course, 1), ex4(course, 2)
    mail(course, PAIRS.format(column), {"Eric Sow": first, "Awa Ba et Moussa Diop": second}, *options)
    work = {path.split("/")[0]: content for path, content in contents(course / "submitted").items()}
    assert work == dict.fromkeys(["2701", "2702"], first["ex4.ipynb"]) | dict.fromkeys(
        ["2703", "2704"], second["ex4.ipynb"]
    )
    status = regcourse(course, "status", "seance5").text
    assert "shares the work of group a with 2702" in status and status.count("shares the work") == 4


def test_a_group_column_that_may_mean_teams_is_asked_about(course):
    said = mail(course, PAIRS.format("Groupe"), {"Eric Sow": ex4(course)}, expect=1)
    assert "--groups teams" in said and not (course / "submitted").exists()
    mail(course, PAIRS.format("Groupe"), {}, "--groups", "classes")
    (course / "mails" / "2703.ipynb").write_bytes(ex4(course, 2)["ex4.ipynb"])
    regcourse(course, "collect", "seance5", "mails")
    assert sorted(path.name for path in (course / "submitted").iterdir()) == ["2701", "2703"]
    assert "shares" not in regcourse(course, "status", "seance5").text


@pytest.mark.parametrize(("answer", "filed"), [("teams", ["2701", "2702"]), ("classes", ["2701"])])
def test_the_answer_on_groups_holds_when_the_list_is_given_again(course, answer, filed):
    mail(course, PAIRS.format("Groupe"), {"Awa Ba": ex4(course, 2)}, "--groups", answer)
    mail(course, PAIRS.format("Groupe"), {"Eric Sow": ex4(course)})
    assert sorted(path.name for path in (course / "submitted").glob("270[12]")) == filed


@pytest.mark.parametrize("is_collected", [True, False])
def test_a_worksheets_groups_share_a_mail_only_if_moodles_zip_was_by_groups(course, is_collected):
    rows = [Row(name, rank, ex4(course), group=("Lions", 1)) for rank, name in enumerate(["awa", "eric"], 7)]
    download(course, "groups", rows)
    if is_collected:
        collect(course, "groups")
    worksheet = (course / "groups.csv").read_text()
    mail(course, worksheet, {"awa@example.org": ex4(course, 2)}, expect=0 if is_collected else 1)
    assert ("awa@example.org.ipynb" in filed(course, "eric")) == is_collected


@pytest.mark.parametrize(
    ("class_list", "senders"),
    [
        (
            "Numéro;Nom;Groupe\n" + "".join(f"270{rank};Nom{'e' * rank};G1\n" for rank in range(1, 9)),
            ["2701"],
        ),
        (PAIRS.format("Groupe"), ["2701", "2702"]),
        (PAIRS.format("Groupe").replace(";A\n", ";TD1\n").replace(";B\n", ";TD 2\n"), ["2701", "2703"]),
    ],
    ids=["large", "each their own", "tutorials"],
)
def test_a_class_is_not_a_team(course, class_list, senders):
    assert "look like classes" in mail(
        course, class_list, {number: ex4(course, number) for number in senders}
    )
    assert sorted(contents(course / "submitted")) == [
        f"{number}/seance5/{number}.ipynb" for number in senders
    ]
    mail(course, class_list, {}, "--groups", "teams")
    assert (course / "submitted" / "2702" / "seance5" / "2701.ipynb").exists()
