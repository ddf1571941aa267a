"""Kept text comes back in any language, whatever a student makes of it."""

import pickle
import random

from regression_course.views.points import points
from regression_language import phrases, students
from regression_tutor.text import fill, french


def in_english(text):
    with students.speaking("en"):
        return phrases.restored(phrases.stored(text))


def test_a_phrase_keeps_its_messages_and_numbers():
    places = fill("<<row>>", {"row": [0.5, -2]})
    redo = phrases.ngettext("Check value {places}.", "Check values {places}.", 2, places=places)
    text = phrases.joined(" ", [phrases.sentence(phrases.gettext("a number is expected")), "", redo])
    assert text == "Un nombre est attendu. Reprenez les valeurs 0,5 ; −2."
    assert in_english(pickle.loads(pickle.dumps(text))) == "A number is expected. Check values 0.5, −2."


def test_numbers_follow_the_language_in_and_out_of_maths():
    text = fill("<<french(x, 1)>> : $<<plus(row)>>$, $<<row>>$", {"x": 1.26, "row": [0.5, -2]})
    assert text == r"1,3 : $0{,}5 + (-2)$, $0{,}5\ ;\ -2$"
    assert in_english(text) == r"1.3 : $0.5 + (-2)$, $0.5,\ -2$"
    assert [points(each) for each in (0, 1, 1.5, 2.5)] == ["0 point", "1 point", "1,5 point", "2,5 points"]
    with students.speaking("en"):
        assert [points(each) for each in (0, 1, 1.5)] == ["0 points", "1 point", "1.5 points"]
        assert french([1234.5, 2]) == "1234.5, 2"


def test_a_forged_text_neither_fails_nor_swells():
    rng, pieces = (
        random.Random(0),
        [*map(chr, range(0xFDD0, 0xFDD8)), "{a}{a}", "a", "{a.__class__}", "plural"],
    )
    for _ in range(2000):
        forged = "".join(rng.choices([*pieces, "count", "2"], k=40))
        assert len(phrases.restored(forged)) < 1000
        assert phrases.restored(phrases.stored(forged)).count("a") == forged.count("a")
