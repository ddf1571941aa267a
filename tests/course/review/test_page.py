"""The review page in a browser: two tabs, slow saves, reloads and refusals."""

import shutil

import pytest
from browsing import TOKEN, browser_page, serving
from desk_class import EX2, LONG_FORMULA, desk_of, double_the_written_question, give, own_mark, page_of, words
from playwright.sync_api import expect
from support import copied, exported, regcourse, stored_marks

SLOW_SAVES = """const send = window.fetch;
window.fetch = async (address, request) => {
  if (/(mark|settle)$/.test(address)) await new Promise((resume) => setTimeout(resume, 400));
  if (window.isOffline) throw new TypeError("offline");
  const response = await send(address, request);
  if (window.losesReplies && /mark$/.test(address)) await new Promise(() => { window.isReplyLost = true; });
  return response;
};"""


@pytest.fixture(scope="module")
def served(graded_class, tmp_path_factory):
    course = copied(graded_class, tmp_path_factory.mktemp("page"))
    with serving(course, "regcourse", "review", "seance5") as address, browser_page(address) as page:
        yield course, address, page.context.browser


@pytest.fixture
def course(served, graded_class):
    shutil.copy(graded_class / "gradebook.db", served[0])
    return served[0]


@pytest.fixture
def tab(served, course):
    """Opens a tab whose saves take 400 ms more, on an entry of the menu."""
    _, address, browser = served
    context, errors = browser.new_context(viewport={"width": 1280, "height": 900}), []
    context.add_init_script(SLOW_SAVES)

    def open_tab(entry=None):
        page = context.new_page()
        page.on("pageerror", lambda error: errors.append(error))
        with page.expect_response(lambda response: response.url.endswith("/overview")):
            page.goto(f"{address}review/seance5?token={TOKEN}")
        if entry:
            page.locator("#menu").get_by_role("button", name=entry).click()
        return page

    yield open_tab
    for page in context.pages:
        page.goto("about:blank")
    context.close()
    assert errors == []


def written(tab, text):
    """A tab on the written answer that holds this text."""
    page = tab("La meilleure des deux")
    for square in range(4):
        page.locator("#strip button").nth(square).click()
        if text in page.locator("#text").inner_text():
            return page
    raise AssertionError(text)


def saved(page):
    page.evaluate("queue")
    expect(page.locator("#status.failed")).to_have_count(0)


def by_hand(course, cell="c-redaction"):
    marks = stored_marks(course, "manual_score")
    return {key[0]: mark for key, mark in marks.items() if key[1:] == (EX2, cell) and mark is not None}


def card(page, problem):
    return page.locator("#attention .case", has_text=problem)


def test_a_second_mark_for_a_copy_is_refused_and_kept(tab, course):
    first, second = tab("Need attention"), tab("Need attention")
    for page, mark in ((first, "6"), (second, "2")):
        card(page, "unreadable").get_by_label("whole notebook").fill(mark)
        page.keyboard.press("Enter")
        page.evaluate("queue")
    expect(card(second, "unreadable").locator(".alert")).to_contain_text("saved first (6 / 10)")
    expect(card(second, "unreadable").get_by_label("whole notebook")).to_have_value("2")
    assert exported(course)["broken"]["score"] == "6.0"
    second.reload()
    expect(card(second, "unreadable").locator(".alert")).to_contain_text("saved first (6 / 10)")
    second.get_by_role("button", name="Replace with mine").click()
    saved(second)
    assert exported(course)["broken"]["score"] == "2.0"


def test_cards_keep_what_is_typed_and_stay_to_be_undone(tab, course):
    page = tab("Need attention")
    card(page, "differing").get_by_label("Comment").fill("À moitié tapé")
    card(page, "unreadable").get_by_label("whole notebook").fill("4,5")
    card(page, "unreadable").get_by_label("Comment").fill("Fichier coupé, noté sur le PDF.")
    card(page, "unreadable").get_by_role("button", name="Save").dblclick()
    saved(page)
    expect(card(page, "unreadable")).to_contain_text("Settled: 4.5 / 10")
    expect(card(page, "differing").get_by_label("Comment")).to_have_value("À moitié tapé")
    regcourse(course, "feedback", "seance5")
    assert "Fichier coupé, noté sur le PDF." in words(page_of(course, "broken"))
    page.reload()
    expect(card(page, "differing").get_by_label("Comment")).to_have_value("À moitié tapé")
    page.locator("#settled").get_by_role("button", name="Undo").click()
    saved(page)
    assert exported(course)["broken"]["status"] == "needs attention"
    expect(page.locator("#cases .case:not(.settled)")).to_have_count(2)
    expect(page.locator("#settled-earlier")).to_be_hidden()
    expect(page.get_by_text("None.")).to_be_hidden()


def test_ticks_come_back_and_a_typed_mark_replaces_theirs(tab, course):
    page = written(tab, "plus petite")
    page.keyboard.press("2")
    saved(page)
    page.reload()
    expect(page.locator("#rubric input").nth(1)).to_be_checked()
    expect(page.locator("#rubric input").nth(0)).not_to_be_checked()
    for key in ("2", "1", "m", "1", "Enter"):
        page.keyboard.press(key)
    saved(page)
    assert by_hand(course) == {"awa": 1, "twin": 1}


def test_keys_typed_during_a_slow_save_land_on_the_answer_in_view(tab, course):
    page = written(tab, "plus petite")
    for key in ("1", "Enter", "c"):
        page.keyboard.press(key)
    session = page.context.new_cdp_session(page)
    for key, code in (("é", "Digit2"), ("à", "Digit0")) * 4:  # As an AZERTY keyboard sends them.
        session.send("Input.dispatchKeyEvent", {"type": "keyDown", "key": key, "code": code, "text": key})
        page.wait_for_timeout(70)
    shown = page.locator("#text").inner_text()
    page.keyboard.press("Enter")
    saved(page)
    assert by_hand(course) == {"awa": 0.5, "twin": 0.5}
    marks = {who: own_mark(course, who, "c-redaction") for who in ("awa", "late", "0042", "pasted")}
    (commented,) = (mark for mark in marks.values() if mark["member"]["comment"])
    assert commented["member"]["comment"] == "éà" * 4 and shown[:4] in commented["html"]


def test_a_comment_outlasts_a_reload_and_enter_an_error(tab, course):
    page = written(tab, "plus près")
    page.keyboard.press("c")
    page.keyboard.type("Citez les deux")
    page.reload()
    expect(page.locator("#comment")).to_have_value("Citez les deux")
    for key in ("m", "7", "Enter"):
        page.keyboard.press(key)
    expect(page.locator("#status")).to_contain_text("not a mark from 0 to 1")
    page.evaluate("window.isOffline = true")
    for key in ("Backspace", "1", "Enter"):
        page.keyboard.press(key)
    expect(page.locator("#unsaved")).to_contain_text("Not saved yet: 1 answer")
    page.evaluate("window.isOffline = false")
    page.get_by_role("button", name="Go there").click()
    page.keyboard.press("Enter")
    saved(page)
    expect(page.locator("#text")).not_to_contain_text("plus près")
    member = own_mark(course, "late", "c-redaction")["member"]
    assert (member["score"], member["comment"]) == (1, "Citez les deux")


def test_two_assistants_are_steered_apart_and_see_each_other(tab, course):
    first, second = tab(), tab()
    expect(first.locator("#progress-text")).to_contain_text("1 colleague")
    assert first.locator("#text").inner_text() != second.locator("#text").inner_text()
    first.keyboard.press("1")
    expect(second.locator("#progress-text")).to_contain_text("1 / 6")
    assert first.locator("#text").inner_text() != second.locator("#text").inner_text()


def test_a_second_save_is_taken_only_if_it_agrees(tab, course):
    first, second = written(tab, "plus près"), written(tab, "plus près")
    for key in "12":
        first.keyboard.press(key)
    saved(first)
    second.keyboard.press("1")
    expect(second.locator("#theirs")).to_contain_text("saved first: 1.")
    expect(second.locator("#mark")).to_have_value("0.5")
    assert by_hand(course) == {"late": 1}
    second.keyboard.press("2")
    saved(second)
    expect(second.locator("#conflict")).to_be_hidden()
    second.keyboard.press("0")
    saved(second)
    first.keyboard.press("1")
    first.get_by_role("button", name="Replace with mine").click()
    saved(first)
    assert by_hand(course) == {"late": 0.5}


def test_one_key_marks_an_answer_that_could_not_be_read(tab, course):
    assert exported(course)["doubt"]["score"] == ""
    page = tab("La droite A")
    expect(page.locator("#text")).to_contain_text("mse_A = 0,125 ou 0,5")
    expect(page.locator("#who")).to_contain_text("2 students")
    expect(page.locator("#model")).to_contain_text("0,125")
    page.keyboard.press("2")
    page.keyboard.press("0")
    expect(page.locator("#prompt")).to_contain_text("Justifiez")
    saved(page)
    assert [exported(course)[who]["score"] for who in ("doubt", "doubt2", "doubt3")] == ["8.5", "8.5", "8.0"]
    page.get_by_role("button", name="History").click()
    page.locator("#acts tr", has_text="2 students").get_by_role("button", name="Undo").click()
    saved(page)
    assert [exported(course)[who]["score"] for who in ("doubt", "doubt3")] == ["", "8.0"]


def test_an_appeal_changes_a_mark_with_its_reason_and_redoes_the_feedback(tab, course):
    give(course, "0042", "c-redaction", "0")
    regcourse(course, "feedback", "seance5", "--solutions")
    page = tab("Find a student")
    page.keyboard.type("ndiaye aiss")
    expect(page.locator("#found")).to_contain_text("Aïssatou N'Diaye")
    page.locator("#search").fill("0042")
    page.keyboard.press("Enter")
    expect(page.locator("#total")).to_contain_text("8 / 19")
    expect(page.locator("#student")).to_contain_text("Je ne sais pas.")
    row = page.locator(".own", has_text="meilleure = A")
    row.get_by_text("Change").click()
    row.get_by_label("Mark").fill("1")
    row.get_by_label("Comment").fill("Votre choix est défendable.")
    page.keyboard.press("Enter")
    assert by_hand(course, "c-test") == {}
    row.get_by_label("Reason").fill("Appeal of 20 January")
    page.keyboard.press("Enter")
    expect(page.locator("#total")).to_contain_text("9 / 19")
    page.get_by_role("button", name="Redo their feedback").click()
    expect(page.locator("#status")).to_contain_text("Wrote feedback")
    said = words(page_of(course, "0042"))
    assert "9 points sur 19" in said and "défendable" in said and "Réponse type" in said
    assert "Appeal" not in said
    page.locator("#student tr", has_text="Appeal of 20 January").get_by_role("button", name="Undo").click()
    expect(page.locator("#total")).to_contain_text("8 / 19")


def test_formgraders_marks_and_comments_are_in_the_history(tab, course, served):
    page = tab()
    copy = own_mark(course, "broken", "c-redaction")["member"]["copy"]
    page.goto(f"{served[1]}formgrader/submissions/{copy}/")
    page.wait_for_load_state("networkidle")
    for box, text, kind in (("#c-test", "0,5", "grade"), ("#c-redaction-comment", "Illisible.", "comment")):
        with page.expect_response(lambda response, kind=kind: f"/api/{kind}/" in response.url):
            page.locator(box).fill(text)
            page.keyboard.press("Tab")
    said = regcourse(course, "history", "seance5", "broken").text
    assert "Formgrader" in said and "c-test: mark none → 0.5 / 1" in said and "→ “Illisible.”" in said
    regcourse(course, "feedback", "seance5")
    assert "Illisible." in words(page_of(course, "broken"))
    regcourse(course, "undo", "seance5", 1)
    assert by_hand(course, "c-test") == {}


def test_a_pasted_picture_and_a_long_formula_fit_both_pages(tab, course):
    page = written(tab, "ma feuille")
    expect(page.locator("#pictures img")).to_have_js_property("naturalWidth", 900)
    give(course, "pasted", "c-redaction", "1", comment=f"Oui : {LONG_FORMULA}")
    regcourse(course, "feedback", "seance5", "--solutions")
    page.set_viewport_size({"width": 390, "height": 800})
    page.goto(page_of(course, "pasted").as_uri())
    expect(page.get_by_alt_text("Votre image")).to_have_js_property("naturalWidth", 900)
    expect(page.locator(".work strong")).to_have_text("Voir")
    assert page.evaluate("document.documentElement.scrollWidth") == 390


def test_a_save_whose_reply_a_reload_cut_off_counts_as_saved(tab, course):
    page = written(tab, "plus près")
    name = page.evaluate("window.losesReplies = true, window.onbeforeunload = null, PAGE")
    for key in ("1", "Enter", "c", "B"):
        page.keyboard.press(key)
    page.wait_for_function("() => window.isReplyLost")
    page.reload()
    expect(page.locator("#comment")).to_have_value("B")
    expect(page.locator("#strip .done")).to_have_count(1)
    expect(page.locator("#unsaved")).to_be_hidden()
    assert page.evaluate("PAGE") == name
    page.locator("#strip .done").click()
    expect(page.locator("#mark")).to_have_value("0.5")
    expect(page.locator("#earlier")).to_have_text("")


def test_a_refusal_outlasts_a_reload(tab, course):
    page = tab("La droite A")
    expect(page.locator("#who")).to_contain_text("2 students")
    for student in ("doubt", "doubt2"):
        give(course, student, "a-test", "1", "mse_A")
    page.keyboard.press("0")
    page.get_by_role("button", name="Go there").click()
    page.reload()
    expect(page.locator("#theirs")).to_contain_text("saved first: 1.")
    expect(page.locator("#strip .unsaved")).to_have_count(1)
    page.get_by_role("button", name="Keep theirs").click()
    expect(page.locator("#rulings [aria-pressed=true]")).to_contain_text("Right")


@pytest.fixture
def rescaled(course, graded_class):
    """For a test that builds again: the served folder is put back after it."""
    yield course
    shutil.copytree(graded_class, course, dirs_exist_ok=True)


def test_a_mark_typed_under_other_points_is_asked_for_again(tab, rescaled):
    page = written(tab, "plus près")
    double_the_written_question(rescaled)
    desk_of(rescaled).regrade({"late"})
    for key in ("c", "B", "Escape", "m", "1", "Enter"):
        page.keyboard.press(key)
    page.get_by_role("button", name="Go there").click()
    page.evaluate("queue")
    page.reload()
    expect(page.locator("#earlier")).to_contain_text("you typed 1 out of 1, and it is now out of 2")
    expect(page.locator("#mark")).to_have_value("")
    page.keyboard.press("Enter")
    saved(page)
    member = own_mark(rescaled, "late", "c-redaction")["member"]
    assert (member["score"], member["comment"]) == (None, "B")
