"""The review page in a browser: two tabs, slow saves, reloads and refusals."""

import pytest
from desk_class import (
    EX2,
    LONG_FORMULA,
    desk_of,
    double_the_written_question,
    ex2,
    formgrader_page,
    give,
    in_formgrader,
    own_mark,
    page_of,
    sheet,
    words,
)
from playwright.sync_api import expect
from support import exported, hand_in, read_csv, regcourse, stored_marks

from regression_course.store.judgements import editing
from regression_course.store.judgements.slots import Given, Slot


@pytest.fixture(autouse=True)
def course(serve, graded_class):
    return serve(graded_class)


def written(tab):
    """A tab on the screen of the four written answers."""
    page = tab("La meilleure des deux")
    expect(page.locator(".row")).to_have_count(4)
    return page


def row(page, text):
    return page.locator(".row", has_text=text)


def letter(page, text):
    return row(page, text).locator("kbd").inner_text().lower()


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key)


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
    expect(card(second, "unreadable").locator(".alert")).to_contain_text("saved first: 6 / 10")
    expect(card(second, "unreadable").get_by_label("whole notebook")).to_have_value("2")
    assert exported(course)["broken"]["score"] == "6.0"
    second.reload()
    expect(card(second, "unreadable").locator(".alert")).to_contain_text("saved first: 6 / 10")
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
    expect(card(page, "unreadable").get_by_label("Comment")).to_have_value("")
    expect(page.locator("#cases .case:not(.settled)")).to_have_count(2)
    expect(page.locator("#settled-earlier")).to_be_hidden()
    expect(page.get_by_text("No copy needs attention.")).to_be_hidden()


def test_one_key_marks_a_screen_and_a_letter_its_exception(tab, course):
    page = tab()
    page.set_viewport_size({"width": 1366, "height": 650})
    page.locator("#menu").get_by_role("button", name="La meilleure des deux").click()
    expect(page.locator(".row")).to_have_count(4)
    for shown in (*page.locator(".row").all(), page.locator("#model"), page.locator("#next")):
        expect(shown).to_be_in_viewport(ratio=1)
    press(page, "Space", letter(page, "Je ne sais pas"), letter(page, "plus près"), "2")
    assert by_hand(course) == {}
    press(page, "Enter")
    saved(page)
    assert by_hand(course) == {"awa": 1, "twin": 1, "pasted": 1, "late": 0.5, "0042": 0}
    expect(page.locator("#prompt")).to_contain_text("La droite A")
    press(page, "ArrowLeft")
    page.reload()
    expect(row(page, "plus près").locator("[aria-pressed=true]")).to_have_text("2")
    press(page, letter(page, "plus près"), "m", "1", "Enter", "Enter")
    saved(page)
    assert by_hand(course)["late"] == 1


def test_a_phone_marks_by_touch_and_only_what_it_has_shown(tab, course):
    page = tab()
    page.set_viewport_size({"width": 360, "height": 500})
    page.locator("#menu").get_by_role("button", name="La meilleure des deux").click()
    assert page.evaluate("[scrollY, document.documentElement.scrollWidth]") == [0, 360]
    page.get_by_role("link", name="Menu").click()
    page.get_by_role("button", name="Full marks").click()
    expect(page.locator("#status")).to_contain_text("Only the answers that have been on screen")
    expect(page.locator(".score", has_text="–")).not_to_have_count(0)
    while page.evaluate(
        "scrollBy(0, -200), new Promise((done) => requestAnimationFrame(() => done(scrollY)))"
    ):
        pass
    page.get_by_role("button", name="Full marks").click()
    row(page, "Je ne sais pas").get_by_role("button", name="None").click()
    page.get_by_role("button", name="Save, and next").click()
    saved(page)
    assert by_hand(course) == {"awa": 1, "twin": 1, "pasted": 1, "late": 1, "0042": 0}


def test_keys_typed_during_a_slow_save_land_on_the_screen_in_view(tab, course):
    page = written(tab)
    session = page.context.new_cdp_session(page)

    def azerty(key, code):
        session.send("Input.dispatchKeyEvent", {"type": "keyDown", "key": key, "code": code, "text": key})

    page.evaluate("void (window.savesWaitFor = new Promise((go) => { window.letSavesGo = go; }))")
    press(page, "m")
    for key, code in (("à", "Digit0"), (",", "KeyM"), ("(", "Digit5")):
        azerty(key, code)
    expect(page.locator("#mark")).to_have_value("0,5")
    press(page, "Escape")
    azerty("é", "Digit2")
    press(page, "Enter", "s", "c")
    for moment in ("null", "letSavesGo()", "queue", "null"):  # Before, during and after the reply.
        page.evaluate(moment)
        azerty("é", "Digit2")
        azerty("à", "Digit0")
    student = page.evaluate("chosen.members[0].student")
    press(page, "Enter", "Enter")
    saved(page)
    assert set(by_hand(course).values()) == {0.5}
    assert own_mark(course, student, "a-test", "mse_A")["member"]["comment"] == "éà" * 4
    assert own_mark(course, "awa", "c-redaction")["member"]["comment"] == ""


def test_a_comment_outlasts_a_reload_and_enter_an_error(tab, course):
    page = written(tab)
    press(page, letter(page, "plus près"), "c")
    page.keyboard.type("Citez les deux")
    page.reload()
    expect(row(page, "plus près")).to_contain_text("Citez les deux")
    press(page, letter(page, "plus près"), "m", "7", "Enter", "Enter")
    expect(page.locator("#status")).to_contain_text("not a number from 0 to")
    page.evaluate("window.isOffline = true")
    press(page, "m", "1", "Enter", "Enter")
    expect(page.locator("#unsaved")).to_contain_text("Not saved yet: 1 answer")
    page.evaluate("window.isOffline = false")
    page.get_by_role("button", name="Go there").click()
    press(page, "Enter")
    saved(page)
    member = own_mark(course, "late", "c-redaction")["member"]
    assert (member["score"], member["comment"], by_hand(course)) == (1, "Citez les deux", {"late": 1})


def test_two_assistants_are_steered_apart_and_see_each_other(tab, course):
    first, second = tab(), tab()
    expect(first.locator("#progress-text")).to_contain_text("1 colleague")
    expect(second.locator(".row").first).to_be_visible()
    assert first.locator("#answers").inner_text() != second.locator("#answers").inner_text()
    press(first, "1", "Enter")
    expect(second.locator("#progress-text")).to_contain_text("2 / 6")


def test_a_mark_for_all_leaves_out_those_marked_before(tab, course):
    page = written(tab)
    press(page, letter(page, "plus près"), "Space", "Enter", "ArrowLeft", "0", "Enter")
    saved(page)
    assert by_hand(course) == {"awa": 0, "twin": 0, "pasted": 0, "late": 1, "0042": 0}


def test_an_open_page_learns_of_new_work(tab, course):
    page = written(tab)
    hand_in(course, "twin", ex2(course, "Tout autre chose."))
    desk_of(course).regrade({"twin"})
    expect(page.locator("#progress-text")).to_contain_text("0 / 7")


def test_a_comment_does_not_make_a_colleagues_mark_count_as_seen(tab, course):
    first, second = written(tab), written(tab)
    own = letter(first, "plus près")
    press(second, own, "c", "B")
    press(first, own, "Space", "Enter")
    saved(first)
    press(second, "Escape", "Enter")
    saved(second)
    assert own_mark(course, "late", "c-redaction")["member"]["comment"] == "B"
    assert by_hand(course) == {"late": 1}


def test_a_second_save_is_taken_only_if_it_agrees(tab, course):
    first, second = written(tab), written(tab)
    press(second, letter(second, "plus près"), "c", "B")
    press(first, "Space", "Enter")
    saved(first)
    press(second, "Escape", "Escape", "Space", letter(second, "plus près"), "Enter")
    second.get_by_role("button", name="Go there").click()
    expect(second.locator(".row")).to_have_count(1)
    expect(second.locator(".row")).to_contain_text("A colleague saved first: 1.")
    assert set(by_hand(course).values()) == {1}
    second.get_by_role("button", name="Replace with mine").click()
    saved(second)
    member = own_mark(course, "late", "c-redaction")["member"]
    assert (member["score"], member["comment"]) == (0, "B")


def test_one_key_marks_the_answers_that_could_not_be_read(tab, course):
    assert exported(course)["doubt"]["score"] == ""
    page = tab("La droite A")
    twins = page.locator(".answer", has_text="mse_A = 0,125 ou 0,5")
    expect(twins).to_contain_text("2 students")
    expect(page.locator("#model")).to_contain_text("0,125")
    press(page, "0")
    twins.get_by_role("button", name="Half").click()
    press(page, "Enter")
    expect(page.locator("#prompt")).to_contain_text("Justifiez")
    saved(page)
    assert [exported(course)[who]["score"] for who in ("doubt", "doubt2", "doubt3")] == ["8.5", "8.5", "8.0"]
    page.get_by_role("button", name="History").click()
    page.locator("#acts tr", has_text="3 students").get_by_role("button", name="Undo").click()
    page.locator("#menu").get_by_role("button", name="La droite A").click()
    expect(page.locator(".row .score")).to_have_text(["–", "–"])
    expect(page.locator("#answers")).not_to_contain_text("colleague")
    saved(page)
    assert [exported(course)[who]["score"] for who in ("doubt", "doubt3")] == ["", ""]


def test_a_wrong_value_holds_up_no_mark_and_can_be_paid(tab, course):
    give(course, "0042", "c-redaction", "0")
    assert exported(course)["0042"]["score"] == "8.0"
    page = tab("Wrong values")
    row(page, "meilleure = A").get_by_role("button", name="Half").click()
    press(page, "Enter")
    saved(page)
    assert exported(course)["0042"]["score"] == "8.5"


def test_what_an_appeal_decided_stays_with_its_student(tab, course):
    give(course, "awa", "c-redaction", "1", comment="Vu votre certificat médical.", reason="Appeal")
    page = written(tab)
    page.evaluate("show(question, question.groups)")
    expect(page.locator("#comments")).to_be_empty()
    press(page, "0", "c", "N", "Enter", "Enter")
    saved(page)
    members = [own_mark(course, who, "c-redaction")["member"] for who in ("awa", "twin")]
    assert [(each["score"], each["comment"]) for each in members] == [
        (1, "Vu votre certificat médical."),
        (0, "N"),
    ]


def test_an_imported_comment_is_not_offered_for_others(tab, course):
    column = next(
        name for name in read_csv(sheet(course, {}))[0] if "c-redaction" in name and "comment" in name
    )
    regcourse(course, "import", "seance5", sheet(course, {"awa": {column: "Vu votre certificat."}}))
    page = tab("La meilleure des deux")
    expect(page.locator(".row")).to_have_count(5)
    expect(page.locator("#comments")).to_be_empty()


def test_a_groups_mark_that_meets_an_appeal_goes_to_the_others(tab, course):
    page = written(tab)
    press(page, "0")
    give(course, "awa", "c-redaction", "1", reason="Appeal")
    press(page, "Enter")
    expect(page.locator("#unsaved")).to_be_visible()
    page.evaluate("queue")
    page.get_by_role("button", name="Go there").click()
    page.get_by_role("button", name="Keep theirs").click()
    saved(page)
    assert by_hand(course) == {"awa": 1, "twin": 0, "pasted": 0, "late": 0, "0042": 0}


def test_an_option_that_is_taken_shows_rightly_in_a_colleagues_tab(tab, course):
    first, second, third = (tab("Need attention") for _ in range(3))
    expect(card(first, "differing").locator(".diff")).to_contain_text("def calculer_mse")
    card(third, "differing").get_by_label("Comment").fill("Le premier.")
    card(first, "differing").get_by_role("button", name="Mark ex2.ipynb").click()
    saved(first)
    expect(card(second, "Settled")).to_have_count(1)
    expect(second.locator("#menu button").first).to_have_text("Need attention1")
    expect(second.locator("#attention")).not_to_contain_text("regcourse grade")
    card(third, "differing").get_by_role("button", name="Mark ancien.ipynb").click()
    third.get_by_role("button", name="Replace with mine").click()
    saved(third)
    assert exported(course)["two"]["score"] == "7.0"


def test_an_appeal_keeps_the_rubric_and_a_refused_one_its_reason(tab, course):
    give(course, "late", "c-redaction", "0")
    page = tab("Find a student")
    page.keyboard.type("late")
    press(page, "Enter")
    own = page.locator(".own", has_text="plus près")
    for reason, ticked in (("Refused on 20 January", []), ("Granted after all", [1])):
        own.locator("summary").click()
        for line in ticked:
            own.get_by_role("checkbox").nth(line).check()
        own.get_by_label("Reason").fill(reason)
        press(page, "Enter")
        expect(page.locator("#student .acts")).to_contain_text(reason)
    member = own_mark(course, "late", "c-redaction")["member"]
    assert (member["score"], member["ticks"]) == (0.5, [False, True])
    assert "Refused on 20 January" in regcourse(course, "history", "seance5", "late").text


def test_a_long_history_says_where_it_stops(tab, course):
    desk, slot = desk_of(course), Slot("cancellation", notebook=EX2, cell="c-test")
    with editing.writing(desk.course, desk.master) as editor:
        editor.read([slot])
        for choice in ("dropped", "") * 51:
            editor.write({slot: Given(choice=choice)}, "command")
    page = tab("History")
    expect(page.locator("#acts")).to_contain_text("These are the latest 100 changes.")
    page.get_by_role("button", name="Show all").click()
    expect(page.locator("#acts tr")).to_have_count(103)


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
    own = page.locator(".own", has_text="meilleure = A")
    own.locator("summary").click()
    own.get_by_label("Mark").fill("1")
    own.get_by_label("Comment").fill("Votre choix est défendable.")
    page.keyboard.press("Enter")
    assert by_hand(course, "c-test") == {}
    own.get_by_label("Reason").fill("Appeal of 20 January")
    page.keyboard.press("Enter")
    expect(page.locator("#total")).to_contain_text("9 / 19")
    page.get_by_role("button", name="Redo their feedback").click()
    expect(page.locator("#status")).to_contain_text("Wrote feedback")
    said = words(page_of(course, "0042"))
    assert "9 points sur 19" in said and "défendable" in said and "Réponse type" in said
    assert "Appeal" not in said
    page.locator("#student tr", has_text="Appeal of 20 January").get_by_role("button", name="Undo").click()
    expect(page.locator("#total")).to_contain_text("8 / 19")


def type_in_formgrader(page, box, text):
    with page.expect_response(lambda response: response.url.endswith("/review-formgrader")):
        page.locator(box).fill(text)
        page.keyboard.press("Tab")


def test_an_old_formgrader_tab_puts_no_mark_back(tab, course, server):
    page = in_formgrader(tab(), server[1] + formgrader_page(course, "late"))
    give(course, "late", "c-redaction", "1", comment="Bien.")
    type_in_formgrader(page, "#c-redaction_extra_credit", "0,25")
    type_in_formgrader(page, "#c-redaction-comment", "Autre.")
    expect(page.locator("#not-saved")).to_contain_text("“Autre.”. A colleague saved first")
    expect(page.locator("#c-redaction-comment")).to_have_value("Bien.")
    assert by_hand(course) == {"late": 1}
    assert stored_marks(course, "extra_credit")["late", EX2, "c-redaction"] == 0.25


def test_formgraders_marks_and_comments_are_in_the_history(tab, course, server):
    page = in_formgrader(tab(), server[1] + formgrader_page(course, "broken"))
    type_in_formgrader(page, "#c-test", "0,5")
    type_in_formgrader(page, "#c-redaction-comment", "Illisible.")
    said = regcourse(course, "history", "seance5", "broken").text
    assert "Formgrader" in said and "c-test: mark set to 0.5 / 1" in said and "“Illisible.”" in said
    regcourse(course, "feedback", "seance5")
    assert "Illisible." in words(page_of(course, "broken"))
    regcourse(course, "undo", "seance5", 1)
    assert by_hand(course, "c-test") == {}


def test_a_pasted_picture_and_a_long_formula_fit_both_pages(tab, course):
    page = tab("La meilleure des deux")
    expect(page.locator("#answers img")).to_have_js_property("naturalWidth", 900)
    give(course, "pasted", "c-redaction", "1", comment=f"Oui : {LONG_FORMULA}")
    regcourse(course, "feedback", "seance5", "--solutions")
    page.set_viewport_size({"width": 390, "height": 800})
    page.goto(page_of(course, "pasted").as_uri())
    expect(page.get_by_alt_text("Votre image")).to_have_js_property("naturalWidth", 900)
    expect(page.locator(".work strong")).to_have_text("Voir")
    assert page.evaluate("document.documentElement.scrollWidth") == 390


def test_a_save_whose_reply_a_reload_cut_off_counts_as_saved(tab, course):
    page = written(tab)
    name = page.evaluate("window.losesReplies = true, window.onbeforeunload = null, PAGE")
    press(page, "1", "Enter", "s", "c", "B")
    page.wait_for_function("() => window.isReplyLost")
    page.reload()
    expect(page.locator(".row").first).to_contain_text("“B”")
    saved(page)
    expect(page.locator("#unsaved")).to_be_hidden()
    expect(page.locator("#progress-text")).to_contain_text("4 / 6")
    assert page.evaluate("PAGE") == name and len(desk_of(course).history()["acts"]) == 1


def test_a_refusal_outlasts_a_reload(tab, course):
    page = tab("La droite A")
    expect(page.locator(".row")).to_have_count(2)
    give(course, "doubt", "a-test", "1", "mse_A")
    press(page, "0", "Enter")
    page.get_by_role("button", name="Go there").click()
    page.reload()
    expect(page.locator(".row")).to_contain_text("saved first: 1")
    page.get_by_role("button", name="Keep theirs").click()
    expect(page.locator(".row")).to_contain_text("Some of these copies already have 1")
    assert [exported(course)[who]["score"] for who in ("doubt", "doubt2", "doubt3")] == ["9.0", "", "8.0"]


def test_a_mark_typed_under_other_points_is_asked_for_again(tab, course):
    page = written(tab)
    press(page, letter(page, "plus près"), "c", "B", "Escape", "m", "1", "Enter")
    double_the_written_question(course)
    desk_of(course).regrade({"late"})
    press(page, "Enter")
    page.get_by_role("button", name="Go there").click()
    page.evaluate("queue")
    page.reload()
    expect(page.locator(".row")).to_contain_text("you typed 1 out of 1, and it is now out of 2")
    expect(page.locator("#mark")).to_have_value("")
    press(page, "Enter")
    saved(page)
    member = own_mark(course, "late", "c-redaction")["member"]
    assert (member["score"], member["comment"]) == (None, "B")


def test_a_form_knows_its_own_save_after_a_reload_cut_off_the_reply(tab, course):
    page = tab("Need attention")
    page.evaluate("window.losesReplies = true, window.onbeforeunload = null")
    card(page, "unreadable").get_by_label("whole notebook").fill("6")
    press(page, "Enter")
    page.wait_for_function("() => window.isReplyLost")
    page.reload()
    page.locator("#settled").get_by_role("button", name="Undo").click()
    saved(page)
    assert exported(course)["broken"]["status"] == "needs attention"


def test_the_page_opens_on_what_is_left_to_mark_as_it_now_is(course):
    def opening(question=""):
        return [(each["key"], each["groups"]) for each in desk_of(course).opening(question)["questions"]]

    whole = [(each["key"], each["groups"]) for each in desk_of(course).overview()["questions"]]
    assert opening() == whole[:1] and opening(whole[1][0]) == whole[1:2] and opening("gone/c") == []
    for student in ("doubt", "doubt2", "doubt3"):
        give(course, student, "a-test", "0", "mse_A")
    assert opening() == whole[1:2]
    regcourse(course, "cancel", "seance5", "ex2/c-redaction")
    assert opening() == []


def test_a_mark_for_all_never_replaces_what_some_copies_of_an_answer_have(tab, course):
    desk_of(course).mark(EX2, "c-redaction", [own_mark(course, "awa", "c-redaction")["member"]], "0,5")
    page = tab("La meilleure des deux")
    page.evaluate("show(question, question.groups.filter((answers) => answers.members.length > 1))")
    press(page, "Space")
    expect(page.locator("#status")).to_contain_text("Choose an answer first")
    press(page, "Enter")
    saved(page)
    assert by_hand(course) == {"awa": 0.5}
