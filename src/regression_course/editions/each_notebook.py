"""Makes something of each source notebook: on every core, and not again until the notebook changes."""

import contextlib
import itertools
import multiprocessing
import signal
import sys
import threading
from collections.abc import Callable, Generator, Iterable, Iterator, Mapping
from dataclasses import dataclass
from multiprocessing import connection
from pathlib import Path
from typing import Generic, TypeVar

from ..model.cores import worker_count
from ..model.course import Course
from ..model.errors import CourseError
from ..views.progress import track
from .clearing import Clearing
from .rehearsal import Rehearser, rehearsing
from .unchanged import NotebookResults

Result = TypeVar("Result")
Maker = Callable[[Path, Clearing, Rehearser], Result]


@dataclass
class _Jobs(Generic[Result]):
    course: Course
    makers: Mapping[Path, Maker[Result]]
    unconfined: bool

    def run(self, paths: Iterable[Path]) -> Generator[Result, None, None]:
        clearing = Clearing(self.course)
        for folder, notebooks in itertools.groupby(paths, lambda path: path.parent):
            with rehearsing(self.course, folder.name, self.unconfined) as rehearser:
                yield from (self.makers[path](path, clearing, rehearser) for path in notebooks)

    def _work(self, paths: Iterator[Path], parent: connection.Connection) -> None:
        signal.signal(signal.SIGINT, signal.SIG_IGN)
        begun: list[Path] = []

        def noted() -> Iterator[Path]:
            for path in paths:
                begun.append(path)
                yield path

        try:
            for result in self.run(noted()):
                parent.send((begun[-1], result))
        except (CourseError, OSError) as error:
            parent.send((begun[-1], CourseError(str(error))))

    @contextlib.contextmanager
    def _workers(self, count: int) -> Iterator[list[connection.Connection]]:
        """They start far apart, since each assignment that a worker takes up costs it a start."""
        context, paths = multiprocessing.get_context("fork"), list(self.makers)
        free = {path: context.Lock() for path in paths}
        with contextlib.ExitStack() as stack:
            pipes = []
            for start in (rank * len(paths) // count for rank in range(count)):
                taken = (path for path in paths[start:] + paths[:start] if free[path].acquire(block=False))
                ours, theirs = context.Pipe(duplex=False)
                with theirs:
                    worker = context.Process(target=self._work, args=(taken, theirs))
                    worker.start()
                stack.callback(worker.join)
                stack.callback(worker.terminate)
                pipes.append(stack.enter_context(ours))
            yield pipes

    def _in_order(self, pipes: list[connection.Connection]) -> Iterator[Result]:
        """So that the fault which is reported is always the first."""
        arrived: dict[Path, Result | CourseError] = {}
        for path in self.makers:
            while path not in arrived:
                if not pipes:
                    raise CourseError(f"The process that was building {path.name} died.")
                for pipe in filter(connection.wait(pipes).__contains__, list(pipes)):
                    try:
                        arrived.update([pipe.recv()])
                    except EOFError:
                        pipes.remove(pipe)
            if isinstance(result := arrived[path], CourseError):
                raise result
            yield result

    @contextlib.contextmanager
    def results(self) -> Iterator[Iterator[Result]]:
        # Forking spares each worker the import of nbgrader. It is unsafe on a Mac, and in a Jupyter server.
        can_fork = sys.platform == "linux" and threading.active_count() == 1
        if can_fork and (count := min(worker_count(), len(self.makers))) > 1:
            Clearing(self.course)  # A fault in the settings belongs to no notebook.
            with self._workers(count) as pipes:
                yield self._in_order(pipes)
        else:
            with contextlib.closing(self.run(self.makers)) as results:
                yield results


def each_notebook(
    course: Course, makers: Mapping[Path, Maker[Result]], unconfined: bool = False
) -> dict[Path, Result]:
    """What each notebook's maker returns.

    A maker is a module's function, or a `functools.partial` of one. It and its result must pickle, and the
    result may depend only on its arguments, the notebook, the files beside it and the settings.
    """
    kept = NotebookResults(course, makers, unconfined)
    found: dict[Path, Result] = kept.still_true()
    if outdated := {path: maker for path, maker in makers.items() if path not in found}:
        names = ", ".join(dict.fromkeys(path.parent.name for path in outdated))
        with _Jobs(course, outdated, unconfined).results() as results:
            fresh = dict(zip(outdated, track(results, f"Building {names}", len(outdated)), strict=True))
        kept.keep(fresh)
        found |= fresh
    return {path: found[path] for path in makers}
