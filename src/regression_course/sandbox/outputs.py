"""What a student's process says that it displayed, as notebook outputs within the limits."""

import base64

from regression_language import phrases

from ..disk.files import MEGABYTE, NotebookJson
from ..model.settings import Limits


def _display(data: dict[str, str]) -> NotebookJson:
    return {"output_type": "display_data", "data": data, "metadata": {}}


class OutputFilter:
    """Only text and PNG images are kept, so that no output can act in the assistant's browser."""

    def __init__(self, limits: Limits) -> None:
        self._characters, self._image_room = limits.output_characters, limits.figures_mb * MEGABYTE

    def of_cell(self, items: list[tuple[str, str]]) -> list[NotebookJson]:
        outputs, room = [], self._characters
        for kind, content in items:
            if kind == "png":
                self._image_room -= len(content)
                if self._image_room >= 0 and (png := _canonical(content)):
                    outputs.append(_display({"image/png": png, "text/plain": "<figure>"}))
                    continue
                content = phrases.gettext("[figure left out: the notebook has too many]").stored
            if room <= 0:
                continue
            cut_short = phrases.gettext("[output cut short]").stored
            text = phrases.restored(content if len(content) < room else f"{content[:room]}\n{cut_short}\n")
            room -= len(content) + 1
            if kind == "error":
                outputs.append(
                    {"output_type": "error", "ename": "Error", "evalue": text, "traceback": [text]}
                )
            elif kind == "stream":
                outputs.append({"output_type": "stream", "name": "stdout", "text": text})
            else:
                outputs.append(_display({"text/plain": text}))
        return outputs


def _canonical(encoded: str) -> str:
    try:
        return base64.b64encode(base64.b64decode(encoded)).decode()
    except ValueError:
        return ""
