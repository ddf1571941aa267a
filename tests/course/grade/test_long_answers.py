from regression_course.grade.record import handwork
from regression_course.running.steps import Step


def test_the_marker_is_told_when_a_written_answer_is_cut():
    def shown(length):
        return handwork.gather(None, [Step(None, "a" * length, False)], with_outputs=False).text

    assert shown(handwork.LONGEST_TEXT_KEPT) == "a" * handwork.LONGEST_TEXT_KEPT
    assert shown(handwork.LONGEST_TEXT_KEPT + 1).endswith("la suite est dans le notebook rendu]")
