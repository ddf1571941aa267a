import nbformat
import pytest
from bs4 import BeautifulSoup
from nbconvert import SlidesExporter
from ordinary import cell, new_course, write_source
from support import regcourse


@pytest.mark.thorough
def test_a_lesson_opens_with_a_slide_for_each_heading(tmp_path):
    title = cell("title", "# Title\n\nIntro.\n\n## One\n\n```\n## a comment\n```", "markdown")
    title.metadata.tags = ["lesson"]
    folded = cell("table", "import regression_tutor as tutor\n\ntutor.table({'Row': [417]})")
    folded.metadata.jupyter = {"source_hidden": True}
    long, last = cell("long", "Words. " * 200, "markdown"), cell("last", "End.\n## Two\nLast.", "markdown")
    write_source(new_course(tmp_path), "cours", "c1", title, folded, long, last)
    regcourse(tmp_path, "build")
    lesson = nbformat.read(tmp_path / "release" / "cours" / "c1.ipynb", 4)
    nbformat.validate(lesson)
    slides = BeautifulSoup(SlidesExporter().from_notebook_node(lesson)[0], "html.parser").select(
        ".slides > *"
    )
    headings = [[each.contents[0] for each in slide.select("h1, h2")] for slide in slides]
    assert headings == [["Title"], ["One"], ["Two"]]
    first, below, _ = slides[1].select("section")
    assert "417" in first.text and "tutor" not in first.text and "Words." in below.text
