"""Grading's workers, forked from a server that has made their imports, which take longer than most tests.

A command that `run` starts has workers as users do.
"""

import functools
import multiprocessing
import multiprocessing.forkserver
import os
from unittest import mock

from regression_course.sandbox.interpreter import ONE_THREAD
from regression_course.sandbox.libraries import matplotlib_folder

IMPORTS = [
    "regression_course.grade.worker",
    "regression_course.grade.recognise.inventory",
    "regression_course.grade.refer.whole_copies",
    "regression_helpers",
    "matplotlib.figure",
    "matplotlib.backends.backend_agg",
]


def _environment():
    return {name: value for name, value in os.environ.items() if not name.startswith("PYTEST_")}


@functools.cache
def _start_server():
    multiprocessing.set_forkserver_preload(IMPORTS)
    with mock.patch.dict(os.environ, ONE_THREAD, MPLBACKEND="agg", MPLCONFIGDIR=matplotlib_folder()):
        multiprocessing.forkserver.ensure_running()
    return _environment()


def context():
    """The server keeps its environment, so a test that has set a variable gets a worker of its own."""
    is_usual = os.name == "posix" and _start_server() == _environment()
    return multiprocessing.get_context("forkserver" if is_usual else "spawn")
