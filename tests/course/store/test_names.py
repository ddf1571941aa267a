from nbgrader.api import Gradebook as NbgraderGradebook

from regression_course.model.course import Course
from regression_course.store.gradebook import Gradebook
from regression_course.store.students import people


def test_formgrader_gets_both_halves_of_a_name(course):
    names = {"a": "Awa Marie Diop", "b": "Awa"}
    with Gradebook(Course.open(course)).transaction(writing=True) as transaction:
        for student, name in names.items():
            people.save(transaction, people.Person(student, name))
        assert {each.id: each.name for each in people.everyone(transaction).values()} == names
    with NbgraderGradebook(f"sqlite:///{course}/gradebook.db", "regression") as gradebook:
        shown = [(each.last_name, each.first_name) for each in map(gradebook.find_student, names)]
    assert shown == [("Diop", "Awa Marie"), ("Awa", "")]
