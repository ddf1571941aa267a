"""What the sheet, the exam and the booklet share: Markdown to Typst by pandoc, Typst to PDF."""

import base64
import importlib.util
import io
import itertools
import json
import re
import tempfile
from collections.abc import Iterable, Iterator
from pathlib import Path

from regression_language import students
from regression_marking.question import Question
from regression_tutor.forms import Blank
from regression_tutor.text import decimal_mark

from ..disk import files
from ..disk.files import NotebookJson
from ..model.cells import Cell, TextCell
from ..model.course import Course
from ..model.errors import CourseError
from . import pictures
from .picture_store import PictureStore

_STYLE = Path(__file__).with_name("paper.typ")
MOST_STEPS_OF_ROOM = 3  # More room for working would push an exercise over its page.
LINK_TO_NOTEBOOK = re.compile(r"\[([^\]]+)\]\([^)]+\.ipynb(?:#[^)]*)?\)")
# As Jupyter reads it: pandoc's own would take a rule, and all that follows, for a table.
_DIALECT = (
    "markdown-smart-auto_identifiers-citations-yaml_metadata_block-simple_tables-multiline_tables"
    "-blank_before_header+lists_without_preceding_blankline"
)
_BETWEEN_BLOCKS = "/* next block */"
_NO_CONTENT = re.compile(r"\[?<[^\n]* at 0x[0-9a-fA-F]+>\]?|<IPython\.[\w.]+ object>")
_PART_OF_A_PLOT = re.compile(r"(array\()?[\[(\s]*(<|Text\()")
_AROUND_A_SUMMARY = re.compile(r'''<class '[\w.]+'>\n"""\n(.*?)\n"""''', re.DOTALL)


def inline(code: str) -> str:
    """Typst code inside a line of Markdown."""
    return f"`{code}`{{=typst}}"


def block(code: str) -> str:
    return f"```{{=typst}}\n{code}\n```"


def call(function: str, *contents: str) -> str:
    """A Typst function applied to pieces of Markdown."""
    return inline(f"#{function}[") + inline("][").join(contents) + inline("]")


def is_footer(cell: Cell) -> bool:
    return isinstance(cell, TextCell) and cell.is_footer


def blanks(questions: list[Question], room: int = 1) -> Iterator[str]:
    """Room to work, then a table for rows of one length, boxes for numbers and squares for choices."""
    boxes = sum(question.form.blank() == Blank() for question in questions)
    if room > 1 and not boxes and len(questions) == 1 and questions[0].form.blank().cells:
        boxes = 2  # Several rows make a table to work in, but one alone does not.
    if boxes and room:
        yield block(f"#room({room * min(boxes, MOST_STEPS_OF_ROOM)})")
    for blank, alike in itertools.groupby(questions, lambda question: question.form.blank()):
        labels = [question.form.label for question in alike]
        if blank.options:
            yield from (call("choice", label, *blank.options) for label in labels)
        elif blank.lines > 1:
            yield from (
                call(f"matrix({blank.lines}, {blank.cells // blank.lines})", label) for label in labels
            )
        else:
            yield call(f"rows({blank.cells})" if blank.cells else "boxes", *labels)


def labelled(label: str, value: str) -> str:
    return students.gettext("{label}: {value}", label=label, value=value)


def right_answer(question: Question) -> str:
    value = question.kind.write_expected(question)
    return labelled(question.form.label, f"**{value}**") if value else question.form.label


def left_out(what: str) -> str:
    return call("omitted", students.gettext("{what}: to do on a computer, in the notebook.", what=what))


def credits_of(cells: Iterable[Cell]) -> list[str]:
    """Those at the foot of the notebooks, each once."""
    footers = dict.fromkeys(cell.released for cell in cells if is_footer(cell))
    return [call("credit", " ".join(footer.removeprefix("---").split())) for footer in footers]


def quoted(text: str) -> str:
    """As a string in Typst code."""
    return json.dumps(re.sub(r"[\0-\t\v-\x1f]", " ", text), ensure_ascii=False)


def sheet(title: str, blocks: list[str], named: bool = False, **texts: str) -> list[str]:
    """Pages that are numbered from 1. `texts` are the other arguments of `sheet` in paper.typ."""
    options = "".join(f", {name}: {quoted(text)}" for name, text in texts.items())
    return [block(f"#sheet({quoted(title)}, named: {json.dumps(named)}{options})["), *blocks, block("]")]


def back_to_back(sheets: Iterable[list[str]]) -> list[str]:
    """For printing on both sides: each starts on a leaf of its own."""
    return [each for blocks in sheets for each in [block('#pagebreak(to: "odd", weak: true)'), *blocks]]


class CellWriter:
    """Gives one assignment's cells as blocks of Markdown, and keeps the pictures that they need."""

    def __init__(self, course: Course, assignment: str) -> None:
        self.store = PictureStore(course, assignment)
        self.missing: list[str] = []  # the addresses of pictures that cannot be printed

    def text(self, markdown: str, notebook: str = "", cell: Cell | None = None) -> str:
        def picture(address: str) -> str:
            if name := self.store.find(address, notebook, cell):
                return inline(f'#picture("{name}");')
            self.missing.append(address)
            return "*" + students.gettext("(see the picture in the notebook)") + "*"

        return LINK_TO_NOTEBOOK.sub(r"\1", pictures.replaced(markdown, picture))

    def shown(self, outputs: list[NotebookJson]) -> Iterator[str]:
        """All that a cell prints and shows."""
        has_plot = any("image/png" in output.get("data", {}) for output in outputs)
        for output in outputs:
            data = output.get("data", {})
            if "text/markdown" in data:
                yield self.text(data["text/markdown"])
            elif "image/png" in data:
                yield block(f'#plot("{self.store.keep(base64.b64decode(data["image/png"]), ".png")}")')
            elif text := _printed(output.get("text") or data.get("text/plain", ""), has_plot):
                yield block(f"#printed({quoted(text.expandtabs())})")


def _printed(text: str, has_plot: bool) -> str:
    """Without what Python says of an object in place of its content."""
    if _NO_CONTENT.fullmatch(text) or (has_plot and _PART_OF_A_PLOT.match(text)):
        return ""
    return _AROUND_A_SUMMARY.sub(r"\1", text).strip("\n").rstrip()


def _as_typst(blocks: list[str]) -> str:
    """Versions share most of their text, and pandoc is slow, so it sees each block once."""
    import pypandoc

    distinct = list(dict.fromkeys(blocks))
    # Typst would set a decimal comma as punctuation, so the style sheet swaps it in for a point.
    text = re.sub(r"(\d+)\{,\}(\d+)", r"\1.\2", f"\n\n{block(_BETWEEN_BLOCKS)}\n\n".join(distinct))
    # It would also space these bars as a relation.
    text = re.sub(r"\\lvert\b([^$|]+?)\\rvert\b", r"\\left|\1\\right|", text)
    body = pypandoc.convert_text(text, "typst", _DIALECT, ["--wrap=none", "--columns=9999"])
    converted = dict(zip(distinct, body.split(_BETWEEN_BLOCKS), strict=True))
    return "\n\n".join(converted[each].strip() for each in blocks)


def pdf(title: str, blocks: list[str], writers: Iterable[CellWriter], tagged: bool = True) -> bytes:
    """Tags serve a screen reader, and are lost when PDFs are joined."""
    if not all(map(importlib.util.find_spec, ("pypandoc", "pypdf", "typst"))):
        raise CourseError(
            'Printing needs a few more packages. In the project\'s folder: pip install ".[print]"'
        )
    import typst

    words = {
        "title": title,
        "language": students.language,
        "decimal": decimal_mark(),
        "colon": labelled("", "").rstrip(),
        "name": students.gettext("Full name:"),
        "number": students.gettext("Student number:"),
        "working": students.gettext("Working"),
    }
    with tempfile.TemporaryDirectory() as scratch:
        for writer in writers:
            for name, content in list(writer.store.kept.items()):
                files.write(Path(scratch, name), content)
        source = Path(scratch, "document.typ")
        files.write(source, "\n".join([_STYLE.read_text("utf-8"), "#show: style", _as_typst(blocks)]))
        try:
            return bytes(
                typst.compile(str(source), ignore_system_fonts=True, sys_inputs=words, pdf_tags=tagged)
            )
        except RuntimeError as error:
            raise CourseError(f"{title} could not be typeset: {error}") from error


def joined(title: str, pdfs: Iterable[bytes]) -> bytes:
    """For printing on both sides: each takes a whole number of leaves."""
    import pypdf

    whole, content = pypdf.PdfWriter(), io.BytesIO()
    whole.add_metadata({"/Title": title})
    for each in pdfs:
        for page in pypdf.PdfReader(io.BytesIO(each)).pages:
            whole.add_page(page)
        if len(whole.pages) % 2:
            whole.add_blank_page()
    whole.write(content)
    return content.getvalue()
