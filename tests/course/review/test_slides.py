"""The commonest slips, as slides for the lecture hall."""

from by_hand import ANSWERS
from desk_class import ex2
from playwright.sync_api import expect
from support import hand_in, regcourse


def test_a_slide_has_its_statement_share_and_correction_and_waits_for_everyone(marking, tab):
    slides = marking / "reports" / "seance5-slides.html"
    assert "has a known slip" in regcourse(marking, "report", "seance5", "--slides", expect=1).text
    summed = {"b-reponse": ANSWERS["ex2"]["b-reponse"].replace("0,075", "0,3")}
    unsigned = {"a-reponse": "pred_A = [2, 3, 4, 5]\nres_A = [0, 0.5, 0, -0.5]\nmse_A = 0.125"}
    hand_in(marking, "moussa", ex2(marking, **summed))
    hand_in(marking, "fatou", ex2(marking, **summed, **unsigned))
    regcourse(marking, "grade", "seance5", expect=3)
    regcourse(marking, "extend", "seance5", "late", "--until", "2999-01-01")
    said = regcourse(marking, "report", "seance5", "--slides", expect=1).text
    assert "until 2999-01-01 23:59 UTC: late" in said and not slides.exists()
    regcourse(marking, "report", "seance5", "--slides", "--force")
    assert not any(name in slides.read_text() for name in ("moussa", "fatou", "ref.mark"))

    page = tab()
    page.set_viewport_size({"width": 1024, "height": 600})
    page.goto(slides.as_uri())
    first, second = page.locator("section").all()
    for told in (
        "À Thiès",
        "Gravité",
        "MSE de B",
        "20 % des copies",
        "Réponse donnée : 0,3",
        "somme des carrés",
    ):
        expect(first).to_contain_text(told)
    right = first.locator("details b")
    expect(right).to_be_hidden()
    page.keyboard.press("Space")
    expect(right).to_have_text("0,075")
    expect(right).to_be_in_viewport(ratio=1)
    page.keyboard.press("Space")
    expect(second.get_by_text("Les signes sont inversés")).to_be_in_viewport(ratio=1)
    assert page.locator(".column").evaluate_all(
        "(all) => all.every((it) => it.scrollHeight <= it.clientHeight)"
    )
