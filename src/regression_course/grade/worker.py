"""A trusted process that grades one student at a time. It does not touch the gradebook."""

import atexit
import contextlib
import ctypes
import gc
import importlib
import os
import pickle
import signal
import sys
import threading
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from pathlib import Path
from typing import TYPE_CHECKING

from regression_language import students

from ..disk import files
from ..disk.archives import CHECKPOINTS, TooLarge, Unpacker
from ..disk.digests import folder_digest
from ..model.course import Course
from ..model.errors import CourseError
from ..model.extras import Extras, sort_out
from ..model.findings import PICTURES, Decision, Record
from ..model.master import Master
from ..model.notebook import Notebook
from ..model.notices import notice
from ..model.settings import Limits
from ..sandbox import launchers
from ..sandbox.interpreter import ONE_THREAD
from ..sandbox.libraries import matplotlib_folder, worth_preloading
from .figure_cache import FigureCache

if TYPE_CHECKING:
    from multiprocessing.connection import Connection

    from .recognise.inventory import Inventory
    from .record.findings import Graded

OBJECTS_BETWEEN_COLLECTIONS = 20_000  # A figure is thousands of short-lived objects.


@dataclass(frozen=True)
class Setup:
    root: Path
    source: Path
    master: Master
    limits: Limits
    extras: Extras
    students_own: list[str]  # the data files of which a student's version counts
    ignore: list[str]
    confined: bool
    language: str = field(default_factory=lambda: students.language)

    @classmethod
    def of(cls, course: Course, master: Master, confined: bool) -> "Setup":
        students_own = course.config.Autograde.get("exclude_overwriting", {}).get(master.assignment, [])
        source, extras = course.folder("source") / master.assignment, sort_out(course, master.assignment)
        return cls(course.root, source, master, course.limits, extras, students_own, course.ignore, confined)


@dataclass(frozen=True)
class Job:
    student: str
    submitted: Path
    autograded: Path
    work: str  # the digest that their files are expected to have
    identifiers: list[str]
    notebooks: dict[str, Decision | None]  # those to grade, each with the assistant's decision


@dataclass
class Done:
    records: dict[str, Record] = field(default_factory=dict)
    disturbed: bool = False
    is_stale: bool = False  # The files were not those expected, or changed while they were read.


class Worker:
    """Its methods import NumPy, once the number of its threads is set. The command itself never does."""

    def __init__(self, setup: Setup) -> None:
        self.setup, students.usual_language = setup, setup.language
        imports = [
            worth_preloading((cell.source for cell in notebook.cells if cell.is_code), setup.extras.names)
            for notebook in setup.master.notebooks
        ]
        self.launcher = launchers.Launcher(setup.root, setup.limits, imports, setup.confined)
        self.is_loaded = False

    def load(self, figures: FigureCache) -> None:
        """Left until the first job, which may never come."""
        from regression_tutor import canvas

        from .recognise.inventory import Recogniser

        canvas.picture_cache = figures.picture
        self.recogniser = Recogniser(self.setup.master, self.setup.source.parent)
        # What the trusted cells need is loaded while the templates start, and not after them.
        cells = (cell for each in self.setup.master.notebooks if each.guided for cell in each.cells)
        trusted = (cell.source for cell in cells if cell.is_code and not cell.is_work)
        for module in worth_preloading(trusted, self.setup.extras.names):
            with contextlib.suppress(Exception):  # The cell that imports it will say why.
                importlib.import_module(module)
        gc.freeze()
        gc.set_threshold(OBJECTS_BETWEEN_COLLECTIONS)
        gc.enable()
        os.chdir(self.setup.source)
        sys.path.append(str(self.setup.source))
        self.is_loaded = True

    def _take_stock(self, job: Job) -> "Inventory":
        from .recognise.inventory import Inventory

        setup = self.setup
        # A checkpoint is never marked unasked, but it may hold what the notebook has lost.
        ignored = [pattern for pattern in setup.ignore if pattern != CHECKPOINTS]
        try:
            unpacker = Unpacker(setup.limits.submission_mb)
            entries = [
                entry
                for entry in unpacker.expand(unpacker.folder(job.submitted))
                if not any(fnmatchcase(part, pattern) for part in entry.parts for pattern in ignored)
            ]
        except TooLarge as cause:
            return Inventory(unreadable={"": [("the submission", str(cause))]})
        return self.recogniser.take_stock(entries, setup.limits, setup.extras.names)

    def _grade(self, job: Job, notebook: Notebook, inventory: "Inventory") -> "Graded":
        from ..sandbox.process import StudentProcess
        from .record.findings import Graded
        from .refer.whole_copies import decide, unknown

        def process(theirs: dict[str, bytes]) -> StudentProcess:
            kept = {name: theirs[name] for name in self.setup.students_own if name in theirs}
            extras = self.setup.extras

            def needed_by(code: str) -> dict[str, bytes]:
                return {name: data for name, data in extras.needed_by(code).items() if name not in kept}

            return StudentProcess(
                self.launcher, self.setup.limits, theirs | extras.included | kept, needed_by
            )

        try:
            return decide(notebook, inventory, job.identifiers, job.notebooks[notebook.name], process)
        except CourseError:
            raise
        except Exception as error:  # One copy must never stop the batch.
            return Graded(unknown(notebook, job.work, [notice("grader_failed", repr(error))]))

    def _has_changed(self, job: Job) -> bool:
        return folder_digest(job.submitted, self.setup.limits.submission_mb * files.MEGABYTE) != job.work

    def grade(self, job: Job) -> Done:
        done, inventory = Done(is_stale=self._has_changed(job)), self._take_stock(job)
        for notebook in self.setup.master.notebooks:
            if notebook.name not in job.notebooks:
                continue
            graded, path = self._grade(job, notebook, inventory), job.autograded / f"{notebook.name}.ipynb"
            if graded.cells is None:
                path.unlink(missing_ok=True)
            else:
                files.write(path, files.notebook_json(graded.cells, notebook.metadata))
            for name, picture in graded.pictures.items():
                files.write(job.autograded / PICTURES / name, picture)
            done.records[notebook.name] = graded.record
            done.disturbed |= graded.disturbed
        done.is_stale |= self._has_changed(job)
        return done


_worker: list[Worker] = []


def _end_with(lifeline: "Connection") -> None:
    """Its other end closes if the command is interrupted or killed. Templates then clear up on their own."""
    with contextlib.suppress(EOFError, OSError):
        lifeline.recv_bytes()
    os._exit(1)


def start(pickled_setup: "ctypes.Array[ctypes.c_char]", lifeline: "Connection") -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    os.environ.update(
        ONE_THREAD, MPLBACKEND="agg", MPLCONFIGDIR=matplotlib_folder(), NBGRADER_EXECUTION="autograde"
    )
    gc.disable()  # Until it is loaded: imports make many objects, and no garbage.
    _worker.append(Worker(pickle.loads(pickled_setup)))
    threading.Thread(target=_end_with, args=(lifeline,), daemon=True).start()
    atexit.register(os._exit, 0)  # It runs last. Unloading the libraries takes as long as grading a student.
    atexit.register(_worker[0].launcher.close)


def grade(job: Job, figures: FigureCache, has_many_jobs: bool) -> Done:
    (worker,) = _worker
    if not worker.is_loaded:
        worker.load(figures)
    worker.launcher.warms_up = has_many_jobs
    return worker.grade(job)
