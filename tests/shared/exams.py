"""What the tests of exams share."""

import json
import re
import unicodedata

import openpyxl
import pypdf
from support import regcourse, source_of

PARTIEL = """\
title = "Partiel de mars"
header = "Faculté des sciences, 1 h 30 #1 $"
total = 20
parts = ["seance5/ex4:a,b,c", "seance5/ex6:a,c", "mais/m3"]
"""
CLASS = """\
Nom;Prénom;Numéro;Courriel
Sow;Ibou;020104;ibou@example.org
Diop;Awa;020101;awa@example.org
Diop;Moussa;020102;moussa@example.org
Ba;=Aïssatou;020103;aissatou@example.org
"""


def course_of(folder, *prefixes, **exams):
    regcourse(folder, "init", ".")
    kept = [source_of(prefix, folder) for prefix in prefixes]
    for path in set(folder.glob("source/*/*.ipynb")) - set(kept):
        path.unlink()
    (folder / "exams").mkdir(exist_ok=True)
    for name, text in exams.items():
        (folder / "exams" / f"{name}.toml").write_text(text, "utf-8")
    return folder


def pages_of(path):
    """Each page's text, with no space."""
    texts = (unicodedata.normalize("NFKC", page.extract_text()) for page in pypdf.PdfReader(path).pages)
    return [re.sub(r"\s", "", text).replace("’", "'") for text in texts]


def numbers_of(course, exam):
    return json.loads((course / "personal" / "exams" / f"{exam}.json").read_bytes())["sets"]


def rows_of(path):
    return [list(row) for row in openpyxl.load_workbook(path).active.iter_rows(values_only=True)]


def type_in(course, exam="partiel", **cells):
    workbook = openpyxl.load_workbook(path := course / "paper" / exam / "notes.xlsx")
    for address, value in cells.items():
        workbook.active[address] = value
    workbook.save(path)
    return path
