"""Times whole commands on simulated classes."""

import os
import shutil
import subprocess
import sysconfig
import time
from dataclasses import dataclass
from pathlib import Path

import psutil

from regression_course.cli.common import NEEDS_ATTENTION
from regression_course.demo import classroom, downloads
from regression_course.editions import scaffold
from regression_course.editions.release import build
from regression_course.model.course import Course
from regression_course.model.settings import CONFIG_FILE

PLAIN_CONFIG = 'c = get_config()\nc.CourseDirectory.course_id = "regression"\n'
ENVIRONMENT = {**os.environ, "PATH": os.pathsep.join([sysconfig.get_path("scripts"), os.environ["PATH"]])}


@dataclass
class Run:
    seconds: float
    peak_mb: float


def _resident(process: psutil.Process) -> int:
    try:
        return sum(member.memory_info().rss for member in [process, *process.children(recursive=True)])
    except psutil.Error:
        return 0


def timed(folder: Path, *command: str, may_flag: bool = False) -> Run:
    """Memory is the sum of resident sizes, which counts shared pages once per process."""
    started, peak = time.perf_counter(), 0
    with (folder / "commands.log").open("a") as log:
        process = subprocess.Popen(command, cwd=folder, env=ENVIRONMENT, stdout=log, stderr=log)
        watched, next_look = psutil.Process(process.pid), 0.0
        while process.poll() is None:
            if time.perf_counter() > next_look:
                peak, next_look = max(peak, _resident(watched)), time.perf_counter() + 0.5
            time.sleep(0.01)
    if process.returncode and not (may_flag and process.returncode == NEEDS_ATTENTION):
        raise SystemExit(f"{' '.join(command)} failed:\n{(folder / 'commands.log').read_text()[-3000:]}")
    return Run(time.perf_counter() - started, peak / 2**20)


def collected_class(folder: Path, assignment: str, size: int, personal: bool = False) -> Run:
    """Make a course folder with a simulated class in submitted/, and return the time that `collect` took."""
    scaffold.init(folder)
    course = Course.open(folder)
    master = build(course, [assignment], personal)[0].master
    students = classroom.simulate(course, master, size)
    archive, worksheet = downloads.write_moodle_files(students, folder / "moodle", damaged=False)
    return timed(folder, "regcourse", "collect", assignment, str(archive), "--roster", str(worksheet))


def plain_copy(folder: Path, target: Path, students: slice) -> Path:
    """The same course, not yet graded, with our plug-ins off and only some of its students."""
    shutil.copytree(folder, target)
    (target / CONFIG_FILE).write_text(PLAIN_CONFIG)
    everyone = sorted((target / "submitted").iterdir())
    for student in set(everyone) - set(everyone[students]):
        shutil.rmtree(student)
    return target
