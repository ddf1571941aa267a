"""Notebooks taken out of their zip, each run in an empty folder by a Python with none of our packages."""

import base64
import contextlib
import io
import json
import os
import re
import tempfile
import zipfile
import zlib
from pathlib import Path

import nbformat
from jupyter_client import AsyncKernelManager
from nbclient import NotebookClient
from support import Copy, bare_python, prepared

from regression_course.model.cells import AnswerCell

TOOLBOX = "outils-du-cours"


def unzipped(archive):
    with zipfile.ZipFile(archive) as handout:
        return {name.split("/", 1)[1]: handout.read(name) for name in handout.namelist()}


def taken_from(archive, prefix):
    """The zip's notebook whose name starts so."""
    ((name, content),) = (item for item in unzipped(archive).items() if item[0].startswith(prefix))
    with tempfile.TemporaryDirectory() as scratch:
        Path(scratch, name).write_bytes(content)
        return Copy(Path(scratch, name))


def solved(archive, source):
    """The zip's copy of a source notebook, with the solutions typed in."""
    answers = prepared(source)[0].notebook.every(AnswerCell)
    return taken_from(archive, source.name).fill({cell.id: cell.solution for cell in answers})


def opened_out(handout):
    """The handout's files and those inside each toolbox, whose packed text is left out."""
    found = dict(handout)
    for name in (name for name in handout if name.endswith(".ipynb")):
        notebook = json.loads(handout[name])
        for cell in (cell for cell in notebook["cells"] if cell.get("id") == TOOLBOX):
            packed = re.search(r'"([\w=-]+)"\)$', cell["source"][-1])[1]
            with zipfile.ZipFile(io.BytesIO(zlib.decompress(base64.urlsafe_b64decode(packed)))) as inside:
                for path in inside.namelist():
                    content = inside.read(path)
                    found[path if found.get(path, content) == content else f"{name}/{path}"] = content
            cell["source"][-1] = cell["source"][-1].replace(packed, "")
        found[name] = json.dumps(notebook, ensure_ascii=False).encode()
    return found


@contextlib.contextmanager
def bare_kernel(scratch):
    """Yields `run(copy, folder)`, which keeps the outputs, returns their text and fails on any error.

    STUDENT_PYTHON names another Python to try, such as one with Colab's versions.
    """
    manager = AsyncKernelManager()
    manager.kernel_spec.argv[0] = os.environ.get("STUDENT_PYTHON") or str(bare_python(scratch / "python"))
    client = NotebookClient(nbformat.v4.new_notebook(), km=manager, record_timing=False)

    def execute(source):
        client.reset_execution_trackers()  # A cell may update what an earlier one, now gone, displayed.
        client.nb.cells = [nbformat.v4.new_code_cell(source)]
        return client.execute_cell(client.nb.cells[0], 0).outputs

    def run(copy, folder=None):
        folder = folder or tempfile.mkdtemp(dir=scratch)
        execute(f"import os; os.chdir({str(folder)!r})\n%reset -f")
        code = [cell for cell in copy.cells if cell["cell_type"] == "code"]
        for cell in code:
            cell["outputs"] = execute(cell["source"])
        outputs = [output for cell in code for output in cell["outputs"]]
        assert not [output for output in outputs if "traceback" in output or output.get("name") == "stderr"]
        return "\n".join(each.get("text") or each.get("data", {}).get("text/plain", "") for each in outputs)

    with client.setup_kernel(cwd=str(scratch), cleanup_kc=True):
        execute("import importlib.util; assert not importlib.util.find_spec('regression_tutor')")
        yield run
