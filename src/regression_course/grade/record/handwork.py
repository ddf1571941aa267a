"""What a person is shown of an answer that they mark: its text as Markdown, and its pictures."""

import base64
import hashlib
import re
from dataclasses import dataclass, field

from regression_language import N_, phrases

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
_UNREADABLE = N_("picture missing or unreadable")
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
            return phrases.gettext(_UNREADABLE)
        kind = next((kind for kind, start in _FORMATS.items() if content.startswith(start)), None)
        if kind is None:
            return phrases.gettext(_UNREADABLE)
        if len(self.pictures) >= MOST_PICTURES:
            return phrases.gettext(
                "only {most} pictures are shown: the others are in the notebook that was handed in",
                most=MOST_PICTURES,
            )
        # A fingerprint rests on the name, so it comes from what was pasted, and not from what we make of it.
        name = hashlib.sha256(content).hexdigest()[:24]
        if len(content) > LARGEST_KEPT_WHOLE:
            try:
                content, kind = photos.smaller_jpeg(content, kind), "jpeg"
            except photos.TooManyPixels:
                return phrases.gettext(
                    "a picture of more than {most} megapixels is not shown: it is in the notebook "
                    "that was handed in",
                    most=photos.MOST_MEGAPIXELS,
                )
            except ValueError:
                return phrases.gettext(_UNREADABLE)
        self.pictures[f"{name}.{kind}"] = content
        return ""


def _prose(step: Step, work: Handwork) -> str:
    pasted = [next(iter(mapping(bundle).values()), "") for bundle in step.attachments.values()]
    troubles = [work.add_picture(encoded) for encoded in (*pasted, *_INLINE_PICTURE.findall(step.source))]
    # A picture that was pasted and lost, or that cannot be shown, is still an attempt.
    causes = dict.fromkeys(troubles or [phrases.gettext(_UNREADABLE)])
    caption = phrases.stored(phrases.joined(phrases.COMMA, causes) or phrases.gettext("picture"))
    return _PICTURE_MARKUP.sub(f"[{caption}]", phrases.stored(step.source))


def _code(step: Step, outputs: list[NotebookJson], work: Handwork) -> str:
    printed = []
    for output in outputs:
        data = output.get("data", {})
        if "image/png" in data:
            work.add_picture(data["image/png"])
        else:
            text = output.get("text") or output.get("evalue") or data.get("text/plain", "")
            printed.append(phrases.stored(text).rstrip())
    shown = [f"→\n\n{fenced(chr(10).join(printed))}"] if printed else []
    return "\n\n".join([fenced(phrases.stored(step.source)), *shown])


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
    if len(text := "\n\n".join(texts)) > LONGEST_TEXT_KEPT:
        cut = phrases.gettext("the text is cut here: the rest is in the notebook that was handed in")
        text = f"{text[:LONGEST_TEXT_KEPT]}\n\n[{cut.stored}]"
    work.text = phrases.restored(text)
    return work
