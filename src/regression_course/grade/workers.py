"""The workers, one per core, and the sharing out of students among them."""

import contextlib
import multiprocessing
import os
import pickle
import signal
from collections.abc import Iterator
from concurrent.futures import BrokenExecutor, Future, ProcessPoolExecutor, as_completed

from ..model.cores import worker_count
from ..model.errors import CourseError
from . import worker
from .figure_cache import FigureCache

# Spawned, not forked: this process may be a Jupyter server, with threads and a token.
CONTEXT = multiprocessing.get_context("spawn")


@contextlib.contextmanager
def _interrupts_held() -> Iterator[None]:
    """A worker started meanwhile inherits this, so Ctrl+C cannot catch it in its imports."""
    with contextlib.ExitStack() as stack:
        if hasattr(signal, "pthread_sigmask"):
            before = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
            stack.callback(signal.pthread_sigmask, signal.SIG_SETMASK, before)
        yield


class Workers:
    """One worker starts at once, while the caller finds the jobs. Others start if they are needed."""

    def __init__(self, setup: worker.Setup) -> None:
        # Through a pipe, it would hold this process until the worker reads it, and for ever if that dies.
        shared = CONTEXT.RawArray("c", len(pickled := pickle.dumps(setup)))
        shared[:] = pickled
        self._size = worker_count()
        theirs, self._lifeline = CONTEXT.Pipe(duplex=False)
        self._executor = ProcessPoolExecutor(self._size, CONTEXT, worker.start, (shared, theirs))

    def __enter__(self) -> "Workers":
        with _interrupts_held():
            self._first_is_up = self._executor.submit(os.getpid)
        return self

    def __exit__(self, failure: type[BaseException] | None, *_: object) -> None:
        """After a failure or Ctrl+C, the workers end at once."""
        with self._lifeline:
            self._executor.shutdown(wait=failure is None)

    def results(
        self, jobs: list[worker.Job], figures: FigureCache
    ) -> Iterator[tuple[worker.Job, worker.Done]]:
        """A student whose run was disturbed is graded again at the end, with the machine to themselves."""

        def submit(job: worker.Job) -> Future[worker.Done]:
            with _interrupts_held():
                return self._executor.submit(worker.grade, job, figures, len(jobs) > self._size)

        disturbed = []
        try:
            self._first_is_up.result()  # While it is busy, a job would start one worker too many.
            pending = {submit(job): job for job in jobs}
            for future in as_completed(pending):
                job, done = pending.pop(future), future.result()
                if done.disturbed:
                    disturbed.append(job)
                else:
                    yield job, done
            for job in disturbed:
                yield job, submit(job).result()
        except BrokenExecutor as error:
            message = "A grading process died. Marks so far are saved: run the command again."
            raise CourseError(message) from error
