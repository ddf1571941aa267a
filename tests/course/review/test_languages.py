"""The staff's language: on the review page, in the report and in `status`, and in nothing that is stored."""

import ast
import re
import sqlite3
from contextlib import closing

from desk_class import EX2, desk_of, give, settle, words
from playwright.sync_api import expect
from pseudo_language import PSEUDO, escaped, widened
from support import ROOT, configure, exported, regcourse

from regression_course.collect import moodle
from regression_course.model.stored_causes import translated
from regression_course.views.script_messages import script_messages
from regression_language import staff

# What the class wrote or is called, and the names of things that no language changes.
THEIRS = """awa twin late pasted doubt two broken paper Aïssatou Diaye example org and ancien ipynb submitted
seance UTC min Formgrader ou. B a la plus petite MSE. B passe plus près. Je ne sais pas. Voir ma
feuille photo. Vu. def calculer mse pred return np mean"""


def escaped_from(html, course):
    return escaped(html, *course.glob("source/*/*.ipynb"), THEIRS)


def test_no_text_of_the_review_page_escapes_the_catalogue(serve, graded_class, tab, pseudo_language):
    course = serve(graded_class)
    regcourse(course, "extend", "seance5", "late", "--until", "2026-01-16 14:00")
    regcourse(course, "cancel", "seance5", "ex4/a-test", "--drop")
    settle(course, "broken", option=0, reason="Vu")
    give(course, "awa", "c-redaction", "0,5", ticks=[True, False], comment="Vu", reason="Vu")
    configure(course, f'c.Language.students = "{PSEUDO}"')
    page, views = tab(language=f"de, {PSEUDO};q=0.8, en;q=0.5"), []
    give(course, "doubt3", "a-test", "1", "mse_A")
    page.keyboard.press("0")
    for entry in page.locator("#menu button").all():  # The first of these sends a save, which is refused.
        entry.click()
        page.evaluate("queue.then(() => here().length && choose(onScreen[0]))")
        views.append(page.content())
    for student in ("late", "broken", "doubt", "awa"):
        page.evaluate("(student) => (openSection('students'), drawStudent(student))", student)
        views.append(page.content())
    page.evaluate("showHistory()")
    seen = " ".join([*views, page.content()])
    assert "; ".join(escaped_from(seen, course)) == ""
    assert all(f">{widened(label)}<" in seen for label in ("Go there", "How they differ", "Half", "Change"))


def test_the_page_follows_the_browser_unless_the_course_has_a_language(serve, graded_class, tab):
    course = serve(graded_class)
    french, english = tab("La meilleure des deux", "fr-SN,fr;q=0.9,en;q=0.8"), tab(language="wo")
    expect(english.locator("#menu")).to_contain_text("Need attention")
    french.keyboard.press("1")
    expect(french.get_by_label("Note")).to_have_value("0,5")
    french.get_by_role("button", name="Historique").click()
    expect(french.locator("#acts")).to_contain_text("note\u00a0: 0,5 / 1")
    assert exported(course)["awa"]["score"] == "18.5"
    configure(course, 'c.Language.staff = "fr"')
    english.reload()
    expect(english.locator("#menu")).to_contain_text("À examiner")


def test_no_text_of_the_report_or_of_status_escapes_the_catalogue(marking, pseudo_language):
    configure(marking, f'c.Language.staff = "{PSEUDO}"')
    give(marking, "late", "c-redaction", "1")
    settle(marking, "broken", mark="4")
    regcourse(marking, "cancel", "seance5", "ex4/a-test", "--drop")
    regcourse(marking, "report", "seance5")
    report = (marking / "reports" / "seance5.html").read_text()
    assert widened("Teach again") in report and escaped_from(report, marking) == []
    columns = re.sub(" {2,}", "\t", regcourse(marking, "status", "seance5").text)
    assert escaped_from(columns, marking) == []


def test_nothing_stored_or_exported_depends_on_the_language(marking):
    configure(marking, 'c.Language.staff = "fr"')
    settle(marking, "broken", option=0, reason="Vu : rien.")
    give(marking, "awa", "c-redaction", "0,5")
    assert re.search("awa +copie notée +18,5 / 19", regcourse(marking, "status", "seance5").text)
    regcourse(marking, "report", "seance5")
    assert "notes de 0,00 à 19,47" in words(marking / "reports" / "seance5.html")
    assert desk_of(marking).history()["acts"][0]["reason"] == "Compter comme non rendu\xa0: Vu : rien."
    with closing(sqlite3.connect(marking / "gradebook.db")) as connection:
        reasons = connection.execute("SELECT reason FROM regcourse_history WHERE act = 1").fetchall()
    assert reasons == [("Count it as not handed in: Vu : rien.",)]
    in_french = exported(marking)
    configure(marking, 'c.Language.staff = "en"')
    assert "Nothing has changed" in regcourse(marking, "grade", "seance5", expect=3).text
    for student, row in exported(marking).items():
        assert row | {"cause": ""} == in_french[student] | {"cause": ""}
    assert (in_french["awa"]["status"], in_french["awa"][f"{EX2}/c-redaction"]) == ("graded", "0.5")


def stored_causes():
    for path in (ROOT / "src" / "regression_course").rglob("*.py"):
        for call in re.findall(r"raise (?:Damaged|Abandoned|Disturbed)\((f?\".*\")\)", path.read_text()):
            yield ast.literal_eval(re.sub(r"\{.*?\}", "7", call.removeprefix("f")))


def test_every_stored_cause_has_a_translation():
    causes = [*stored_causes(), moodle.DRAFT, moodle.REOPENED, moodle.NOT_IN_ZIP, moodle.SHARED_BY_DEFAULT]
    with staff.speaking("fr"):
        assert len(causes) > 15 and [cause for cause in causes if translated(cause) == cause] == []
        assert translated("it is larger than the limit of 20 MB") == "il dépasse la limite de 20 Mo"
        assert translated("Ask {Awa}") == "Ask {Awa}"


def test_the_page_is_sent_every_message_of_its_scripts():
    for script in (ROOT / "src" / "regression_course" / "views" / "templates" / "review").glob("*.js"):
        asked = re.findall(r'gettext\("(.*?)"', script.read_text())
        assert set(asked) == set(script_messages("fr", script)), script.name
