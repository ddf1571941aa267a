"""What a person is shown of an answer that they mark: its text as Markdown, and its pictures."""

import base64
import hashlib
import re
from dataclasses import dataclass, field

from ...disk.files import MEGABYTE, NotebookJson, fenced
from ...model.cells import CodeAnswer, Task
from ...running.runner import Run
from ...running.steps import Step
from ..recognise.notebook_file import mapping
from ..recognise.written_answers import added_below
from . import photos

LONGEST_TEXT_KEPT = 20_000  # Several pages: nobody reads more for one question.
MOST_PICTURES = 12  # Room for a phone's photographs of a worked sheet.
LARGEST_KEPT_WHOLE = 10 * MEGABYTE
_UNREADABLE = "image absente ou illisible"
# By their first bytes, whatever the notebook calls them. An SVG can hold a script, so it is none.
_FORMATS = {"png": b"\x89PNG\r\n\x1a\n", "jpeg": b"\xff\xd8\xff", "gif": b"GIF8", "webp": b"RIFF"}
_INLINE_PICTURE = re.compile(r"data:image/[\w+.-]+;base64,([A-Za-z0-9+/=]+)")
_PICTURE_MARKUP = re.compile(
    r"!\[[^\]\n]*\]\((attachment:|data:)[^)]*\)|<img\s[^<>]*src=.(attachment|data):[^<>]*>"
)


@dataclass
class Handwork:
    text: str = ""
    pictures: dict[str, bytes] = field(default_factory=dict)  # by file name

    def add_picture(self, encoded: object) -> str:
        """Returns why it cannot be shown, if so. The student reads that too."""
        try:
            content = base64.b64decode("".join(encoded) if isinstance(encoded, list) else str(encoded))
        except (ValueError, TypeError):
            return _UNREADABLE
        kind = next((kind for kind, start in _FORMATS.items() if content.startswith(start)), None)
        if kind is None:
            return _UNREADABLE
        if len(self.pictures) >= MOST_PICTURES:
            return f"seules {MOST_PICTURES} images sont affichées : les autres sont dans le notebook rendu"
        # A fingerprint rests on the name, so it comes from what was pasted, and not from what we make of it.
        name = hashlib.sha256(content).hexdigest()[:24]
        if len(content) > LARGEST_KEPT_WHOLE:
            try:
                content, kind = photos.smaller_jpeg(content, kind), "jpeg"
            except photos.TooManyPixels:
                size = f"plus de {photos.MOST_MEGAPIXELS} mégapixels"
                return f"une image de {size} n'est pas affichée : elle est dans le notebook rendu"
            except ValueError:
                return _UNREADABLE
        self.pictures[f"{name}.{kind}"] = content
        return ""


def _prose(step: Step, work: Handwork) -> str:
    pasted = [next(iter(mapping(bundle).values()), "") for bundle in step.attachments.values()]
    troubles = [work.add_picture(encoded) for encoded in (*pasted, *_INLINE_PICTURE.findall(step.source))]
    # A picture that was pasted and lost, or that cannot be shown, is still an attempt.
    caption = " ; ".join(dict.fromkeys(filter(None, troubles or [_UNREADABLE]))) or "image"
    return _PICTURE_MARKUP.sub(f"[{caption}]", step.source)


def _code(step: Step, outputs: list[NotebookJson], work: Handwork) -> str:
    printed = []
    for output in outputs:
        data = output.get("data", {})
        if "image/png" in data:
            work.add_picture(data["image/png"])
        else:
            printed.append(
                (output.get("text") or output.get("evalue") or data.get("text/plain", "")).rstrip()
            )
    return "\n\n".join([fenced(step.source), *([f"→\n\n{fenced(chr(10).join(printed))}"] if printed else [])])


def steps_of(steps: list[Step], position: int) -> list[Step]:
    """The student's cells that answer the question at this position."""
    step = steps[position]
    if isinstance(step.cell, Task):
        below = steps[position + 1 :]
        ends = (rank for rank, other in enumerate(below) if other.cell and other.cell.takes_comment)
        return [other for other in below[: next(ends, len(below))] if other.is_work and other.written.strip()]
    own = [] if step.is_untouched else [step]
    return own + added_below(steps, position) if isinstance(step.cell, CodeAnswer) else own


def gather(run: Run, parts: list[Step], with_outputs: bool = True) -> Handwork:
    work, outputs = Handwork(), run.outputs if with_outputs else {}
    texts = [
        _code(step, outputs.get(run.steps.index(step), []), work) if step.is_code else _prose(step, work)
        for step in parts
    ]
    work.text = "\n\n".join(texts)[:LONGEST_TEXT_KEPT]
    return work
