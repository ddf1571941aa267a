"""What still holds without confinement. These tests run on every system."""

import contextlib
import os
import re
import sys

import psutil
import pytest

from regression_course.model.settings import Limits
from regression_course.sandbox import launchers
from regression_course.sandbox.process import StudentProcess

LIMITS = Limits(cell_seconds=0.5, memory_mb=100)
WAYS = {"forked": True, "started ahead": False} if launchers.CAN_FORK else {"started ahead": False}


@pytest.fixture(scope="module", params=WAYS)
def launcher(request, tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(launchers, "CAN_FORK", WAYS[request.param])
        patch.setenv("COURSE_TEST_SECRET", "secret")
        made = launchers.Launcher(tmp_path_factory.mktemp("course"), LIMITS, [], confined=False)
        with contextlib.closing(made):
            yield made


def test_students_share_nothing(launcher):
    look = """import os, numpy
seen = [hasattr(numpy, "mine"), os.path.exists("mine"), "COURSE_TEST_SECRET" in os.environ]
pid, order, text = os.getpid(), hash("a") % 1000, open("données.txt").read()
numpy.mine = open("mine", "w")"""
    found = []
    for _ in range(2):
        with StudentProcess(launcher, LIMITS, {"données.txt": "maïs".encode()}) as process:
            assert process.run(look, is_students=True).error == ""
            assert (process.fetch("seen"), process.fetch("text")) == ([False] * 3, "maïs")
            found.append((process.fetch("pid"), process.fetch("order")))
    (first, order), (second, same_order) = found
    assert len({first, second, os.getpid()}) == 3 and order == same_order
    assert not psutil.pid_exists(first)


def test_a_slow_cell_keeps_what_it_has_computed(launcher):
    with StudentProcess(launcher, LIMITS, {}) as process:
        run = process.run("a = 3\nwhile True: pass", is_students=True)
        assert run.incident == "too_slow"
        assert process.fetch("a") == 3


def test_memory_is_limited_and_the_other_cells_are_kept(launcher):
    greedy = "import time\nblock = b'x' * (700 * 2**20)\ntime.sleep(30)"
    with StudentProcess(launcher, Limits(memory_mb=LIMITS.memory_mb), {}) as process:
        process.run("a = 3", is_students=True)
        run = process.run(greedy, is_students=True)
        assert run.incident and re.search("MemoryError|trop de mémoire", run.error)
        assert process.fetch("a") == 3


def test_what_a_student_starts_ends_with_them(launcher):
    if not launchers.CAN_FORK and sys.platform != "win32":
        pytest.skip("Without fork, it takes Windows' job objects.")
    command = [sys.executable, "-c", "import time; time.sleep(60)"]
    with StudentProcess(launcher, Limits(), {}) as process:
        process.run(f"import subprocess\npid = subprocess.Popen({command!r}).pid", is_students=True)
        started = psutil.Process(process.fetch("pid"))
    with contextlib.suppress(psutil.TimeoutExpired):
        started.wait(2)
    assert not started.is_running() or started.status() == psutil.STATUS_ZOMBIE
