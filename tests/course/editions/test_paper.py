import base64
import io
import re
import unicodedata

import pypdf
from as_text import edited, labelled
from exams import course_of, numbers_of, pages_of
from ordinary import new_course
from PIL import Image
from support import ROOT, Copy, contents, copied, regcourse, source_of

from regression_course.disk import files
from regression_course.editions.typesetting import CellWriter
from regression_course.model.course import Course

# By the label that the key prints before each.
KEY = {
    "Les trois termes": "1,2;2;5,4",
    "Effet, en jours": "0,6",
    "MSE de A": "0,125",
    "Résidus de B": "0,3;−0,4;−0,1;0,2",
    "MSE de B": "0,075",
    "MSE de la droite plate": "3,5",
    "RMSE de la droite plate": "1,8708",
    "Pente a": "0,8",
    "Ordonnée à l'origine b": "1,8",
    "Gradient g": "−18,6667",
    "Nouvelle pente a1": "1,8667",
    "Pente limite": "2",
    "MAE": "1,25",
    "RMSE": "1,3229",
    "R2": "0,7383",
}


def squeezed(text):
    return re.sub(r"\s", "", unicodedata.normalize("NFKC", text)).replace("’", "'")


def text_of(path):
    pages = pypdf.PdfReader(path).pages
    assert {(round(page.mediabox.width), round(page.mediabox.height)) for page in pages} == {(595, 842)}
    text = "\n".join(page.extract_text() for page in pages)
    assert not re.search(r"[#$\\]|<<|luma|\d\.\d", text)
    return squeezed(text)


def test_the_key_holds_the_courses_values_and_the_sheet_none(built, tmp_path):
    course = copied(built, tmp_path)
    regcourse(course, "print", "seance5")
    regcourse(course, "print", "seance5", "--solutions")
    sheet, key = (text_of(course / "paper" / f"seance5{ending}.pdf") for ending in ("", "-corrige"))
    for label, value in KEY.items():
        assert squeezed(f"{label}:{value}") in key
        assert squeezed(label) in sheet and squeezed(f"{label}:{value}") not in sheet
    for choice in ("Le séjour est : surestimé", "Meilleure droite : B", "Méthode qui sélectionne : lasso"):
        assert squeezed(choice) in key
    first_page = pypdf.PdfReader(course / "paper" / "seance5.pdf").pages[0].extract_text()
    assert "À vous de programmer" in first_page, "the first exercise spills over its page"
    assert sheet.count(squeezed("À vous de programmer : à faire sur ordinateur")) == 7
    assert "Barèmesur43points" in sheet and "Barèmesur43points" in key


def test_each_version_has_its_own_numbers_and_key(course):
    regcourse(course, "print", "seance5", "--versions", "2")
    stays = set()
    for version in (1, 2):
        sheet, key = (text_of(course / "paper" / f"seance5-v{version}{end}.pdf") for end in ("", "-corrige"))
        assert f"version{version}" in sheet
        row = re.findall(r"Séjoury\(jours\)[\d,]+", sheet)[-1]
        assert row in key
        stays.add(row)
    assert len(stays) == 2
    first, second, both = (pages_of(course / "paper" / f"seance5-v{end}.pdf") for end in (1, 2, "ersions"))
    assert both == [*first, *[""] * (len(first) % 2), *second, *[""] * (len(second) % 2)]


def test_what_needs_a_computer_stays_off_paper(built, tmp_path):
    course = copied(built, tmp_path)
    regcourse(course, "print", "mais")
    text = " ".join(page.extract_text() for page in pypdf.PdfReader(course / "paper" / "mais.pdf").pages)
    assert "Statistique" in text and "Rendement (quintaux)" in text
    assert "Couverture" not in text and "Probabilité critique" not in text
    assert "no question that can be answered on paper" in regcourse(course, "print", "tp", expect=1).text


def png(width):
    file = io.BytesIO()
    Image.new("RGB", (width, 20), "teal").save(file, "png")
    return file.getvalue()


def test_a_statements_picture_is_handed_out_and_printed_and_a_solutions_is_not(course):
    path = source_of("ex2", course)
    copy, attached = Copy(path), {width: base64.b64encode(png(width)).decode() for width in (31, 32)}
    pictures = '![un schéma](attachment:mon%20schema.png) <img src="plan.png" width=90> ![](absent.png)'
    copy.replace("a-enonce", "Calculez", f"{pictures}\n\nCalculez")
    copy.cell("a-enonce")["attachments"] = {"mon schema.png": {"image/png": attached[31]}}
    copy.replace("c-redaction", "La droite", "![](attachment:cle.png) ![](./reponse.png) La droite")
    copy.cell("c-redaction")["attachments"] = {"cle.png": {"image/png": attached[32]}}
    copy.save(path)
    (path.parent / "plan.png").write_bytes(png(33))
    (path.parent / "reponse.png").write_bytes(png(34))
    assert "Left out reponse.png" in regcourse(course, "build").text
    handout = contents(course / "release" / "seance5")
    assert "plan.png" in handout and "reponse.png" not in handout
    assert [attached[width].encode() in handout[path.name] for width in (31, 32)] == [True, False]
    for options, name, widths in [
        ([], "seance5", {31, 33}),
        (["--solutions"], "seance5-corrige", {31, 32, 33, 34}),
    ]:
        regcourse(course, "print", "seance5", *options)
        pages = pypdf.PdfReader(course / "paper" / f"{name}.pdf").pages
        assert {picture.image.width for page in pages for picture in page.images} == widths
        assert "voir dans le notebook" in pages[0].extract_text()


def test_paper_has_what_provided_cells_show_and_keeps_data_whose_reminders_are_hidden(tmp_path):
    course = course_of(tmp_path, "ex3")
    copy = Copy(path := source_of("ex3", course))
    copy.cell("rappels")["metadata"]["tags"] = ["screen"]
    copy.add("tableau", "---\n### Le modèle\n\n$\\widehat{\\ln y}$", "markdown")
    copy.add("tableau", 'pd.DataFrame({f"colonne_{j}": y + 700 + j for j in range(12)}).head()')
    copy.add("tableau", 'import pandas as pd\nprint("#total $ [", y.sum())').save(path)
    regcourse(course, "print", "seance5")
    text = "".join(pages_of(course / "paper" / "seance5.pdf"))
    assert "Rappels" not in text and "LesdonnéesVoicilesdurées" in text and "Séjoury(jours)" in text
    assert "Lemodèle" in text and "###" not in text and "rgb" not in text
    assert "#total$[" in text and all(f"colonne_{j}" in text for j in range(12))


def test_a_summary_is_printed_without_pythons_wrapping():
    summary = '<class \'statsmodels.iolib.summary.Summary\'>\n"""\n  OLS Results\nx1  0.714\n"""'
    results = [summary, "<matplotlib.legend.Legend at 0x7f00>"]
    outputs = [{"output_type": "execute_result", "data": {"text/plain": text}} for text in results]
    (block,) = CellWriter(Course.open(ROOT), "mais").shown(outputs)
    assert r'#printed("  OLS Results\nx1  0.714")' in block


def test_data_that_nothing_shows_are_printed_once(tmp_path):
    text = edited(
        *(
            "Un logement de <<surface>> m² se loue <<loyer>> mille francs.",
            "Il se loue <<loyer>> mille francs.",
        ),
        *("Ce logement de <<surface>> m²", "Ce logement, parmi <<len(voisins)>>,"),
        *("loyer = 124\n", "loyer = 124\nvoisins = np.arange(14) + 100.5\nunused = 77\n"),
        *('{"a": a,', '{"voisins": np.arange(14) + 100.5, "unused": 77, "a": a,'),
        *("Oui : son", "La moyenne est <<voisins.mean()>>. Oui : son"),
        *('tags=["parameters"]', 'tags=["parameters"] jupyter={"source_hidden": true}'),
    )
    labelled(new_course(tmp_path), text)
    files.write(tmp_path / "exams" / "partiel.toml", 'title = "P"\nparts = ["seance6/ex1:a"]')
    for command in ("print seance6", "exam partiel", "quiz seance6 -o quiz.xml --versions 0", "build --web"):
        regcourse(tmp_path, *command.split())
    written = (tmp_path / name for name in ("quiz.xml", "site/seance6/ex1_loyers.html"))
    shown = [squeezed(re.sub(r"(?s)<pre.*?</pre>|</?code>", "", path.read_text("utf-8"))) for path in written]
    for sheet in [text_of(tmp_path / "paper" / "seance6.pdf"), *shown]:
        assert "surface=30" in sheet and "voisins=100,5;101,5;" in sheet and ";113,5" in sheet
        assert "loyer=124" not in sheet and "unused" not in sheet
    (drawn,) = numbers_of(tmp_path, "partiel")["seance6/ex1_loyers"]
    exam = "".join(pages_of(tmp_path / "paper" / "partiel" / "sujets.pdf"))
    assert f"surface={drawn['surface']}" in exam and "voisins" not in exam
