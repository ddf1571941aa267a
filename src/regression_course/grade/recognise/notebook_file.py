"""Reads a notebook that a student handed in. Nothing in it can be taken on trust."""

import json
import re
from dataclasses import dataclass, field

from ...disk import files
from ...disk.archives import Damaged, Entry
from ...disk.files import MEGABYTE, NotebookJson
from ...model.notebook import IDENTIFIER
from ...model.settings import Limits

# The toolbox of any build: a title, a function, and one call of it on the packed files.
_TOOLBOX = re.compile("_course_tools|_outils_du_cours")  # The second is that of earlier builds.
_TOOLBOX_TITLE = re.compile(r"[#\s]*(@title )?(Outils du cours : ex|Course tools: run)")  # Up to an accent.
_TOOLBOX_CALL = re.compile(
    rf"""(^[# ]*)?(?:{_TOOLBOX.pattern})\(\s*["'][^"']*["'],?\s*\)[; ]*""", re.MULTILINE
)
_TOOLBOX_FUNCTION = re.compile(rf"([# ]*?)def ((?:{_TOOLBOX.pattern})\(|\w+\((paquet|packed_tools)\):\s*$)")
_LONG = 1000
_LONG_WORD = re.compile(rf"(?<![\w-])[\w-]{{{_LONG},}}", re.ASCII)


def _is_packed(text: str) -> bool:
    """The base 64 of a pasted picture has neither of these signs."""
    return len(text) >= _LONG and any("-" in word and "_" in word for word in _LONG_WORD.findall(text))


def _without_toolbox(source: str) -> str:
    """What else the cell holds. The toolbox goes by its text, wherever it is and whatever was done to it."""
    if not _TOOLBOX.search(source) and not _TOOLBOX_TITLE.match(source) and not _is_packed(source):
        return source
    kept: list[str] = []
    body: tuple[str, ...] = ("    ",)  # How the function's lines start. A split may have left us inside it.
    for line in _TOOLBOX_CALL.sub("\n_course_tools\n", source).split("\n"):
        if function := _TOOLBOX_FUNCTION.match(line):
            body = (f"{function[1]}  ", f"{function[1]}\t")
        elif not line.startswith(body):
            body = () if line.strip() else body
            is_title = _TOOLBOX_TITLE.match(line) or line.startswith("# @title ")
            if not (_TOOLBOX.search(line) or is_title or _is_packed(line)):
                kept.append(line)
    return "\n".join(kept).strip("\n")


def mapping(value: object) -> NotebookJson:
    return value if isinstance(value, dict) else {}


@dataclass(frozen=True)
class SubmittedCell:
    source: str
    is_code: bool
    label: str = ""  # nbgrader's id, or else Jupyter's
    attachments: NotebookJson = field(default_factory=dict)
    outputs: list[NotebookJson] = field(default_factory=list)
    language: str = ""  # in which its notebook says that it was handed out

    @classmethod
    def from_json(cls, stored: NotebookJson, language: str = "") -> "SubmittedCell":
        label = mapping(mapping(stored.get("metadata")).get("nbgrader")).get("grade_id") or stored.get("id")
        source = "".join(stored.get("source") or "").replace("\r\n", "\n").encode(errors="replace").decode()
        outputs = stored.get("outputs")
        return cls(
            _without_toolbox(source),
            stored.get("cell_type") == "code",
            str(label or ""),
            mapping(stored.get("attachments")),
            list(map(mapping, outputs)) if isinstance(outputs, list) else [],
            language,
        )

    def is_personal(self) -> bool:
        return "tutor.personal_data(" in self.source or self.label == IDENTIFIER


def read_cells(entry: Entry, limits: Limits) -> list[SubmittedCell]:
    if entry.size > limits.notebook_mb * MEGABYTE:
        raise Damaged(f"it is larger than the limit of {limits.notebook_mb:g} MB")
    text = files.to_text(entry.read()).strip()
    if not text:
        raise Damaged("it is empty")
    if not text.startswith("{"):
        raise Damaged("it is not a notebook")
    try:
        notebook = json.loads(text, strict=False)
        stored, ours = notebook["cells"], mapping(mapping(notebook.get("metadata")).get("regcourse"))
        if len(stored) > limits.notebook_cells:
            raise Damaged(f"it has more than the limit of {limits.notebook_cells} cells")
        return [SubmittedCell.from_json(cell, str(ours.get("language", ""))) for cell in stored]
    except ValueError as error:
        raise Damaged("it is cut short or damaged") from error
    except (LookupError, TypeError, AttributeError, RecursionError) as error:
        raise Damaged("it is not a notebook") from error
