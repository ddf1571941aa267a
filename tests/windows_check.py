"""An assistant's whole cycle on Windows' CPython. See docs/platforms.md.

`pytest tests/windows_check.py` runs the cycle on the system at hand. On Linux,
`python tests/windows_check.py [FOLDER]` installs Windows' Python in FOLDER, runs the cycle under Wine, and
compares the demo's marks with those of Linux. It needs wine, binutils, micromamba and uv.
"""

import contextlib
import json
import os
import secrets
import shutil
import socket
import subprocess
import sys
import tempfile
import time
import urllib.request
from pathlib import Path

import psutil
import pytest

sys.path.append(str(Path(__file__).with_name("shared")))

from by_hand import ANSWERS
from support import ROOT, Copy, automatic, configure, copied, exported, regcourse, stored_marks

from regression_course.disk import files
from regression_course.sandbox.launchers import why_not_confined

COMMAND = ["-P", "-m", "regression_course.cli"]
PORTABLE_TESTS = ["tests/windows_check.py", "tests/course/disk", "tests/course/sandbox/test_unconfined.py"]
DEMO_STUDENTS = 8  # The fewest that have every mishap.
SERVER_SECONDS = 240
LONG_FOLDER = "/".join(["Travaux dirigés de régression linéaire, premier semestre " + "x" * 40] * 3)
only_on_windows = pytest.mark.skipif(sys.platform != "win32", reason="Other systems move open files.")


def moodle_files(course):
    def work(**changes):
        return Copy.released(course, "ex4", ANSWERS["ex4"] | changes)

    name, crlf = work().name, work()
    for cell in crlf.cells:
        cell["source"] = cell["source"].replace("\n", "\r\n")
    endless = work(**{"d-reponse": "while True: pass"})
    students = {
        "con": ("Con", {"aux/nul.ipynb": work().bytes(), "prn.txt": b"brouillon"}),
        "jr": ("Ali Diop Jr.", {f'fini ?./"final" <2>|*{name}': work().bytes()}),
        "long": ("Awa Sow", {f"{LONG_FOLDER}/{name}": work().bytes()}),
        "crlf": ("Ŋoor Ɓa", {name: crlf.bytes().replace(b"\n", b"\r\n")}),
        "loop": ("Léa Faye", {name: endless.bytes()}),
        "twice": ("Omar Fall", {"ex4 (1).ipynb": work().bytes(), "ex4 (2).ipynb": endless.bytes()}),
    }
    archive, roster = {}, ["Identifiant;Nom complet;Numéro d'identification"]
    for rank, (number, (person, sent)) in enumerate(students.items(), 1001):
        roster.append(f"Participant{rank};{person};{number}")
        archive |= {f"{person}_{rank}_assignsubmission_file/{path}": data for path, data in sent.items()}
    files.write_zip(course / "moodle.zip", archive)
    files.write(course / "liste.csv", "\r\n".join(roster).encode("utf-8-sig"))


@pytest.fixture(scope="module")
def graded(small, tmp_path_factory):
    course = copied(small, tmp_path_factory.mktemp("régression à noter"))
    configure(course, "c.Grading.cell_seconds = 2")
    moodle_files(course)
    regcourse(course, "collect", "seance5", "moodle.zip", "--roster", "liste.csv")
    if why_not_confined():
        assert "c.Grading.unconfined" in regcourse(course, "grade", "seance5", expect=1).text
    configure(course, "c.Grading.unconfined = True")
    assert "! twice" in regcourse(course, "grade", "seance5", expect=3).text
    return course


def test_awkward_names_and_line_ends_change_no_mark(graded):
    marks = {student: automatic(row) for student, row in exported(graded).items() if student != "twice"}
    assert marks == {"con_": 9, "jr": 9, "long": 9, "crlf": 9, "loop": 7}


def test_a_second_collection_finds_nothing_changed(graded):
    regcourse(graded, "collect", "seance5", "moodle.zip", "--roster", "liste.csv")
    assert "Nothing has changed" in regcourse(graded, "grade", "seance5", expect=None).text


def test_the_setting_is_consent_for_nbgrader_too(graded):
    command = [sys.executable, "-P", "-m", "nbgrader", "autograde", "seance5", "--student=crlf", "--force"]
    assert b"Graded 2 notebooks" in subprocess.check_output(command, cwd=graded, stderr=subprocess.STDOUT)
    assert automatic(exported(graded)["crlf"]) == 9


def test_a_console_that_lacks_a_letter_shows_the_rest(graded):
    environment = os.environ | {"PYTHONIOENCODING": "cp850"}
    for arguments, wanted in ((["status", "seance5"], "Léa Faye"), (["--help"], "collect")):
        shown = subprocess.check_output([sys.executable, *COMMAND, *arguments], cwd=graded, env=environment)
        assert wanted in shown.decode("cp850")


@contextlib.contextmanager
def review_server(course):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port, token = free.getsockname()[1], secrets.token_hex(16)

    def ask(action, **arguments):
        body = json.dumps(arguments).encode() if arguments else None
        address = f"http://127.0.0.1:{port}/review/seance5{action}"
        request = urllib.request.Request(address, body, {"Authorization": f"token {token}"})
        with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request) as reply:
            return reply.read().decode()

    options = ["--no-browser", "--ip=127.0.0.1", f"--port={port}", "--ServerApp.port_retries=0"]
    command = [sys.executable, *COMMAND, "review", "seance5", *options, f"--IdentityProvider.token={token}"]
    server, deadline = psutil.Popen(command, cwd=course), time.monotonic() + SERVER_SECONDS
    try:
        while True:
            assert server.poll() is None and time.monotonic() < deadline
            with contextlib.suppress(OSError), socket.create_connection(("127.0.0.1", port)):
                break
            time.sleep(0.5)
        yield ask
    finally:
        for process in [*server.children(recursive=True), server]:
            with contextlib.suppress(psutil.NoSuchProcess):
                process.kill()


def test_the_review_page_grades_again_and_feedback_follows(graded):
    with review_server(graded) as ask:
        assert "<script" in ask("")
        (case,) = json.loads(ask("/student?student=twice"))["cases"]
        ask("/settle", student="twice", notebook=case["notebook"], evidence=case["evidence"], option=0)
    assert automatic(exported(graded)["twice"]) == case["options"][0][1] > 0
    assert "Wrote 6 pages, such as feedback" in regcourse(graded, "feedback", "seance5").text
    assert "Ŋoor Ɓa" in next(graded.glob("feedback/crlf/seance5/*.html")).read_text("utf-8")
    regcourse(graded, "report", "seance5")


@only_on_windows
def test_what_another_program_holds_open_is_named_and_kept(graded):
    exported(graded)
    before = (graded / "marks.csv").read_bytes()
    with (graded / "marks.csv").open():
        refusal = regcourse(graded, "export", "seance5", "-o", "marks.csv", expect=1).text
    assert "marks.csv is open in another program" in refusal
    assert (graded / "marks.csv").read_bytes() == before


def install_windows_python(folder):
    """Returns the command that runs it, from a virtual environment as an assistant would."""
    python = folder / "py"
    if not python.exists():
        # Wine 8 cannot run Python 3.12, and NumPy needs Microsoft's own C library.
        create = ["micromamba", "create", "--yes", "--quiet", "--platform=win-64", "--channel=conda-forge"]
        subprocess.check_call([*create, "--prefix", python, "python=3.11", "ucrt"])
    install = ["uv", "pip", "install", "--quiet", "--python-platform=windows", "--python-version=3.11"]
    places = ["--python", sys.executable, "--target", python / "Lib" / "site-packages"]
    wanted = ["--constraint", ROOT / "requirements.txt", "--reinstall-package=regression-course", ROOT]
    subprocess.check_call([*install, *places, *wanted, "pip", "pytest", "hypothesis", "filelock"])
    # Wheels written in Rust call ProcessPrng, which Wine 8 has only under an older name.
    files.write(folder / "random.def", "EXPORTS\nProcessPrng = advapi32.SystemFunction036\n")
    link = ["ld", "-m", "i386pep", "--shared", "--entry=0", folder / "random.def"]
    subprocess.check_call([*link, "-o", python / "bcryptprimitives.dll"])
    subprocess.check_call(["wine", "winecfg", "-v", "win10"])
    venv = ["-m", "venv", "--without-pip", "--system-site-packages", "venv"]
    run(["wine", python / "python.exe", *venv], folder)
    return ["wine", folder / "venv" / "Scripts" / "python.exe"]


def run(command, folder, **environment):
    """Through pipes: under Wine, Python does not start on a file that Linux has opened."""
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    with subprocess.Popen(command, cwd=folder, env=os.environ | environment, **pipes) as process:
        for line in process.stdout:
            print(line.decode(errors="replace").rstrip(), flush=True)
    assert process.returncode == 0, command


def demo_marks(python, folder, **environment):
    shutil.rmtree(folder, ignore_errors=True)
    run([*python, *COMMAND, "demo", folder.name, f"--students={DEMO_STUDENTS}"], folder.parent, **environment)
    return stored_marks(folder), stored_marks(folder, "manual_score")


def check_under_wine(folder):
    os.environ.update(
        WINEPREFIX=str(folder / "prefix"), WINEDEBUG="-all", WINEDLLOVERRIDES="ucrtbase=n,b;mscoree,mshtml="
    )
    try:
        python = install_windows_python(folder)
        linux = demo_marks([sys.executable], folder / "linux")
        assert any(linux[0].values())
        assert demo_marks([sys.executable], folder / "landlock1", REGCOURSE_LANDLOCK_CAP="1") == linux
        assert demo_marks(python, folder / "windows") == linux
        print(f"The demo's {len(linux[0])} marks are the same on Linux, with Landlock 1 and on Windows.")
        options = ["-q", "-o", "addopts=--import-mode=importlib", "-p", "no:cacheprovider"]
        run([*python, "-P", "-m", "pytest", *options, *PORTABLE_TESTS], ROOT)
    finally:
        subprocess.call(["wineserver", "--kill"])  # Only that of our own prefix.


if __name__ == "__main__":
    with contextlib.nullcontext(sys.argv[1]) if sys.argv[1:] else tempfile.TemporaryDirectory() as place:
        Path(place).mkdir(exist_ok=True)
        check_under_wine(Path(place).resolve())
