"""How many processes work at once, in a build as in grading."""

import os

MOST_WORKERS = 16  # Each holds two Python processes with the libraries loaded.


def worker_count() -> int:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    return min(cores, MOST_WORKERS)
