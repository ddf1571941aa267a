"""A new Python that runs `template`, with a fresh environment and a socket to the grader."""

import json
import os
import socket
import subprocess
import sys
from collections.abc import Mapping

from .libraries import matplotlib_folder

ONE_THREAD = dict.fromkeys(
    ["OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"], "1"
)
_KEPT_VARIABLES = (
    "LD_LIBRARY_PATH",
    "OPENBLAS_CORETYPE",
    "OPENBLAS_L2_SIZE",
    "SYSTEMROOT",
    "WINDIR",
    "REGCOURSE_LANDLOCK_CAP",
)
# Without these, macOS aborts a forked process that calls its frameworks, or asks for the system's proxy.
_FORKING_ON_MACOS = {"OBJC_DISABLE_INITIALIZE_FORK_SAFETY": "YES", "no_proxy": "*"}
_PROGRAM = ("-P", "-m", "regression_course.sandbox.template")


def _environment(home: str, python_path: str) -> dict[str, str]:
    return {
        **{name: os.environ[name] for name in _KEPT_VARIABLES if name in os.environ},
        **ONE_THREAD,
        **(_FORKING_ON_MACOS if sys.platform == "darwin" else {}),
        "PATH": os.defpath,
        "USER": "student",
        "HOME": home,
        "USERPROFILE": home,
        "NBGRADER_EXECUTION": "autograde",
        "PYTHONPATH": python_path,
        "PYTHONHASHSEED": "0",  # The order of a set must not change a mark.
        "PYTHONUTF8": "1",  # Nor must Windows' code page.
        "LANG": "C.UTF-8",
        "JOBLIB_MULTIPROCESSING": "0",
        "MPLCONFIGDIR": matplotlib_folder(),
    }


class Interpreter:
    """It starts in the background, out of reach of the terminal's Ctrl+C."""

    def __init__(self, settings: Mapping[str, object], scratch: str, python_path: str) -> None:
        self.connection, theirs = socket.socketpair()
        environment = _environment(scratch, python_path)
        argument = json.dumps({**settings, "scratch": scratch, "control": theirs.fileno()})
        with theirs:
            if sys.platform == "win32":
                from .winjob import ProcessFamily

                # A virtual environment's python.exe only starts the real one, which needs the socket.
                self._process = subprocess.Popen(
                    [vars(sys)["_base_executable"], *_PROGRAM, argument],
                    env={**environment, "__PYVENV_LAUNCHER__": sys.executable},
                    cwd=scratch,
                    stdin=subprocess.PIPE,
                    stdout=subprocess.DEVNULL,
                    creationflags=subprocess.CREATE_NEW_PROCESS_GROUP,
                )
                self._family = ProcessFamily(self._process.pid)
                assert self._process.stdin
                with self._process.stdin as pipe:
                    pipe.write(theirs.share(self._process.pid))
            else:
                self._process = subprocess.Popen(
                    [sys.executable, *_PROGRAM, argument],
                    env=environment,
                    cwd=scratch,
                    pass_fds=[theirs.fileno()],
                    stdin=subprocess.DEVNULL,
                    stdout=subprocess.DEVNULL,
                    start_new_session=True,
                )

    def kill(self) -> int:
        """Returns its exit code. One that was dying already keeps its own."""
        if sys.platform == "win32":
            self._family.kill()
        else:
            self._process.kill()
        code = self._process.wait()
        self.connection.close()
        return code
