"""Our scripts at the site's root: the bar under a notebook, and Python for the pages."""

import json
import re
from pathlib import Path

from jinja2.utils import htmlsafe_json_dumps

from regression_language import students

from ...disk import files
from ...views import markup
from ...views.script_messages import script_messages
from . import lite

_HERE = Path(__file__).parent
SCRIPT = _HERE / "python.js"  # A page that imports it must hold its messages.
_BAR_STYLE = '<link rel="stylesheet" href="../bar.css">'
_COPIED = [
    *(
        _HERE / name
        for name in ("bar.css", "bar.js", "running.js", "work.js", "python-worker.js", "trying.py")
    ),
    SCRIPT,
    Path(markup.__file__).with_name("templates") / "messages.js",
]


def _add_bar(page: Path) -> None:
    messages = htmlsafe_json_dumps(script_messages(students.language, _HERE / "bar.js"))
    bar = (
        f'{_BAR_STYLE}<script id="messages" type="application/json">{messages}</script>'
        '<script type="module" src="../bar.js"></script>'
    )
    head, _, body = page.read_text("utf-8").partition("</head>")
    head = re.sub("<html[^>]*>", f'<html lang="{students.language}">', head.partition(_BAR_STYLE)[0])
    files.write(page, f"{head}{bar}</head>{body}")


def write(site: Path) -> None:
    files.write(site / "pyodide.js", f"export default {json.dumps(lite.pyodide_address(site))};\n")
    for path in _COPIED:
        files.write(site / path.name, path.read_bytes())
    _add_bar(site / "notebooks" / "index.html")
