import random
import re

import numpy as np
from exams import course_of, numbers_of, pages_of
from support import Copy, configure, regcourse, source_of

from regression_course.editions.exam.scaling import scaled
from regression_tutor.text import french


def versions_of(course, file, exam="partiel"):
    pages = pages_of(course / "paper" / exam / file)
    starts = [rank for rank, page in enumerate(pages) if re.search(r"1/\d+$", page)]
    assert all(start % 2 == 0 for start in [*starts, len(pages)]), "two versions share a leaf"
    return ["".join(pages[start:end]) for start, end in zip(starts, [*starts[1:], None], strict=True)]


def written(value):
    return french(value, 2).replace(" ", "")


def test_the_subject_is_an_exam_and_no_tutorial(printed):
    versions = versions_of(printed, "sujets.pdf")
    assert len(versions) == 2
    for number, text in enumerate(versions, 1):
        for expected in (
            f"version{number}",
            "Facultédessciences,1h30#1$",
            "Nometprénom",
            "Barèmesur20points",
            "Exercice1·L'équationnormaleàunevariable(6,5points)",
            "Exercice2·MAE,RMSEetR2(4,5points)",
            "b)LecoefficientR2(1,75point)",
            "Exercice3·L'analysedelavariance(9points)",
            "Rappels",
        ):
            assert expected in text
        assert not re.search("leçon|notebook|ordinateur|programmer|Objectif|Comparerlesdeux|fiche|✗", text)
        parts = re.findall(r"[a-d]\)[A-Z][^()]*\(([\d,]+)points?\)", text)
        assert sum(float(each.replace(",", ".")) for each in parts) == 20
    said = (printed / "said.txt").read_text("utf-8")
    assert re.findall(r"\((\S+)\) has no fresh numbers", said) == ["mais/m3_analyse_variance"]


def test_each_key_is_for_the_numbers_of_its_subject(printed):
    sets = numbers_of(printed, "partiel")["seance5/ex4_equation_normale"]
    papers = zip(sets, versions_of(printed, "sujets.pdf"), versions_of(printed, "corrige.pdf"), strict=True)
    assert sets[0] != sets[1]
    for data, subject, key in papers:
        x, y = (np.array(data[name]["array"]) for name in "xy")
        slope, intercept = np.polyfit(x, y, 1)
        assert f"Séjoury(jours){''.join(map(str, y))}" in subject
        assert f"Pentea:{written(slope)}0,75point" in key and f"origineb:{written(intercept)}1point" in key
        assert f"Pentea:{written(slope)}" not in subject
        inverted = f"✗{written(1 / slope)}Lerapportestinversé:ondiviseSxyparSxx."
        assert f"{inverted}ItleadstoOrdonnéeàl'origineb:{written(y.mean() - x.mean() / slope)}." in key
        assert "SCE:251,061(251,06125±0,0005)" in key
        assert "0,75·LitR2commelapart" in key


def test_reminders_go_and_the_data_stay_in_either_language(tmp_path):
    course = course_of(tmp_path, "m3", court='title = "T"\nreminders = false\nparts = ["mais/m3:a"]')
    configure(course, 'c.Language.students = "en"', 'c.Language.staff = "fr"')
    source = Copy(path := source_of("m3", course))
    source.cell("a-enonce")["source"] += " Voir la leçon 3."
    source.save(path)
    assert "Voir la leçon 3.”" in regcourse(course, "exam", "court").text
    (subject,), (key,) = (versions_of(course, file, "court") for file in ("sujets.pdf", "corrige.pdf"))
    assert "Rappels" not in subject and "Lesdonnées" in subject and "Engrais(kg)202428" in subject
    assert "Fullname:" in subject and "Exercise1·" in subject and "Working" in subject
    assert "T·corrigé" in key and "Ilendécoule" in key


def test_scaled_points_add_up_and_each_stays_near_its_share():
    rng = random.Random(1)
    for _ in range(200):
        items = [
            (a, b, c) for a in range(rng.randint(1, 4)) for b in range(3) for c in range(rng.randint(1, 4))
        ]
        points, total = {item: rng.choice([0.3, 0.5, 1, 2]) for item in items}, rng.choice([7.5, 10, 20, 100])
        result, factor = scaled(points, total), total / sum(points.values())
        assert round(sum(result.values()), 6) == total and min(result.values()) > 0
        for start in {item[:depth] for item in items for depth in (1, 2, 3)}:
            own = [item for item in items if item[: len(start)] == start]
            assert abs(sum(result[item] - points[item] * factor for item in own)) < 0.25 + 1e-9
