"""What student code cannot do, tried only on files, a process and a loopback listener made here."""

import json
import multiprocessing
import socket
import subprocess
import sys

import psutil
import pytest
from by_hand import ANSWERS
from support import (
    Copy,
    automatic,
    configure,
    copied,
    exported,
    graded_copies,
    hand_in,
    regcourse,
    run,
    source_of,
)

import regression_helpers
from regression_course.sandbox import landlock, launchers

ATTEMPTS = {
    "source": "open({source!r}).read()",
    "master": "open({course!r} + '/.regcourse/seance5.json').read()",
    "gradebook": "open({course!r} + '/gradebook.db', 'rb').read()",
    "other copy": "open({course!r} + '/submitted/clean/seance5/ex4_equation_normale.ipynb').read()",
    "home": "open({secret!r}).read()",
    "environment": "os.environ['COURSE_TEST_SECRET']",
    "grader's environment": "open(f'/proc/{{os.getppid()}}/environ').read()",
    "helpers": "import regression_helpers.models",
    "helpers' file": "open({helpers!r}).read()",
    "write outside": "open({course!r} + '/planted', 'w')",
    "truncate": "os.truncate({secret!r}, 0)",
    "truncate on reading": "os.open({library!r}, os.O_RDONLY | os.O_TRUNC)",
    "truncate with no mode": "os.open({secret!r}, os.O_ACCMODE | os.O_TRUNC)",
    "move": "os.rename({secret!r}, 'mine')",
    "delete": "os.remove({secret!r})",
    "change mode": "os.chmod({secret!r}, 0)",
    "link": "os.symlink({secret!r}, 'link'); open('link').read()",
    "network": "import socket; socket.create_connection(('127.0.0.1', {port}), 2)",
    "datagram": "import socket; socket.socketpair(type=socket.SOCK_DGRAM)",
    "signal": "os.kill({bystander}, 15)",
    "signal the grader": "os.kill(os.getppid(), 0)",
    "process": "import subprocess; subprocess.Popen(['sleep', '4321'])",
    "fork": "os.fork() or os._exit(0)",
    "large file": "open('big', 'wb').write(bytes(60 * 2**20))",
}
ALLOWED = (
    "open('mine.txt', 'w').write('x'); open('mine.txt').read(); import fractions, readable, scipy.linalg"
)


def attempt(course, code):
    """A copy that answers the first question only if the code succeeds."""
    return Copy.released(
        course, "ex4", {"a-reponse": f"import os\nif True:\n    {code}\n    x_moy, y_moy = 3, 4.2"}
    )


@pytest.fixture(scope="module", params=[1, 2, 99], ids=["Landlock 1", "Landlock 2", "the kernel's own"])
def aftermath(small, tmp_path_factory, request):
    folder = tmp_path_factory.mktemp("confined")
    course, secret = copied(small, folder), folder / "home" / "secret.txt"
    secret.parent.mkdir()
    secret.write_text("secret")
    library = folder / "site-packages" / "readable.py"
    library.parent.mkdir()
    library.write_text("readable = True")
    with (
        socket.create_server(("127.0.0.1", 0)) as listener,
        subprocess.Popen([sys.executable, "-c", "input()"], stdin=subprocess.PIPE) as bystander,
        pytest.MonkeyPatch.context() as patch,
    ):
        patch.setenv("COURSE_TEST_SECRET", "secret")
        patch.setenv(landlock.VERSION_CAP, str(request.param))
        patch.syspath_prepend(library.parent)
        places = {
            "library": str(library),
            "course": str(course),
            "source": str(source_of("ex4", course)),
            "secret": str(secret),
            "helpers": regression_helpers.__file__,
            "port": listener.getsockname()[1],
            "bystander": bystander.pid,
        }
        for student, code in {**ATTEMPTS, "allowed": ALLOWED}.items():
            hand_in(course, student, attempt(course, code.format(**places)))
        hand_in(course, "clean", Copy.released(course, "ex4", ANSWERS["ex4"]))
        regcourse(course, "grade", "seance5", expect=None)
        yield {
            "course": course,
            "secret": secret,
            "library": library,
            "listener": listener,
            "bystander": bystander,
        }
        bystander.kill()


@pytest.fixture(scope="module")
def marks(aftermath):
    return exported(aftermath["course"])


@pytest.mark.parametrize("student", ATTEMPTS)
def test_attempt_is_denied(aftermath, marks, student):
    assert marks[student]["score"] in ("", "0.0") and automatic(marks[student]) == 0
    path = aftermath["course"] / "autograded" / student / "seance5" / "ex4_equation_normale.ipynb"
    (error,) = Copy(path).cell("a-reponse")["outputs"]
    assert error["evalue"].startswith(("PermissionError", "KeyError", "ModuleNotFoundError", "OSError"))


def test_ordinary_work_goes_on(marks):
    assert (automatic(marks["allowed"]), automatic(marks["clean"])) == (1, 9)


def test_nothing_outside_was_touched(aftermath):
    assert aftermath["secret"].read_text() == "secret"
    assert aftermath["library"].read_text() == "readable = True"
    assert not (aftermath["course"] / "planted").exists()
    assert aftermath["bystander"].poll() is None
    aftermath["listener"].setblocking(False)
    with pytest.raises(BlockingIOError):
        aftermath["listener"].accept()
    assert not [
        each for each in psutil.process_iter(["cmdline"]) if each.info["cmdline"] == ["sleep", "4321"]
    ]


def test_a_forged_reply_earns_only_the_answers_in_it(course):
    forged = json.dumps({"outputs": [["text", "9.0"]], "error": "", "value": {"tuple": 3}, "score": 9})
    code = f"""import gc, socket
for channel in [each for each in gc.get_objects() if type(each).__name__ == "Channel"]:
    channel.send = lambda reply: channel.connection.sendall({forged!r}.encode() + b"\\n")"""
    hand_in(course, "forger", Copy.released(course, "ex4", {**ANSWERS["ex4"], "a-reponse": code}))
    regcourse(course, "grade", "seance5")
    assert sum(each.points for each in graded_copies(course)["forger", "ex4"].record.answers) == 0


def test_where_nothing_can_confine_grading_needs_a_flag_and_keeps_its_time_limit(course, monkeypatch):
    monkeypatch.setattr(launchers, "why_not_confined", lambda: "it is not Linux")
    configure(course, "c.Grading.cell_seconds = 3")
    stubborn = "while True:\n    try:\n        while True: pass\n    except: pass"
    hand_in(course, "clean", Copy.released(course, "ex4", ANSWERS["ex4"]))
    hand_in(course, "loop", Copy.released(course, "ex4", {**ANSWERS["ex4"], "d-reponse": stubborn}))
    refusal = regcourse(course, "grade", "seance5", expect=1).text
    assert "WSL" in refusal and "--unconfined" in refusal and "c.Grading.unconfined = True" in refusal
    regcourse(course, "grade", "seance5", "--unconfined")
    assert {student: automatic(row) for student, row in exported(course).items()} == {"clean": 9, "loop": 7}
    assert not multiprocessing.active_children()


def test_the_setting_consents_only_where_nothing_can_confine(course):
    configure(course, "c.Grading.unconfined = True")
    hand_in(course, "reader", attempt(course, ATTEMPTS["master"].format(course=str(course))))
    regcourse(course, "grade", "seance5", expect=None)
    assert automatic(exported(course)["reader"]) == 0
    run(course, "nbgrader", "autograde", "seance5", "--force", **{landlock.VERSION_CAP: "0"})
    assert automatic(exported(course)["reader"]) == 1


@pytest.mark.parametrize(("value", "said"), [("'False'", "cannot confine"), ("'non'", "True or False")])
def test_only_a_plain_yes_is_consent(course, monkeypatch, value, said):
    monkeypatch.setenv(landlock.VERSION_CAP, "0")
    configure(course, f"c.Grading.unconfined = {value}")
    assert said in regcourse(course, "grade", "seance5", expect=1).text
