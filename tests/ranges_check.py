"""`make ranges`: the product on the oldest and on the newest versions that pyproject.toml allows."""

import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).parents[1]
PINNED = Path(sys.executable).parent
EDITIONS = ("print seance5", "quiz seance5 -o quiz.xml --versions 1", "build seance5 --web", "build multiple")


def run(folder, *command, expect=0):
    done = subprocess.run(list(map(str, command)), cwd=folder, capture_output=True, text=True)
    if done.returncode != expect:
        sys.exit(f"{' '.join(map(str, command))}\n{done.stdout}{done.stderr}")
    return done.stdout


def demo_marks(scripts, folder):
    folder.mkdir(exist_ok=True)
    run(folder, scripts / "regcourse", "demo", "--students", 12)
    return run(folder / "demo", scripts / "regcourse", "status", "seance5")


def check(resolution, folder, expected):
    uv, scripts = [sys.executable, "-m", "uv"], folder / "bin"
    run(ROOT, *uv, "venv", "--python", sys.executable, folder)
    options = ["--python", folder, "--resolution", resolution, "--compile-bytecode"]
    run(ROOT, *uv, "pip", "install", *options, ".[print,web]")
    if (marks := demo_marks(scripts, folder)) != expected:
        sys.exit(f"{resolution}: the demo's marks differ.\n{marks}\nWith the pinned versions:\n{expected}")
    run(folder / "demo", scripts / "regcourse", "grade", expect=2)  # An argument is missing.
    run(folder, scripts / "regcourse", "init", "course")
    for path in sorted(folder.glob("course/source/cours/*.ipynb"))[1:]:  # Their pages take long to draw.
        path.unlink()
    for command in EDITIONS:
        run(folder / "course", scripts / "regcourse", *command.split())
    print(f"{resolution}: the same marks, and each edition builds.")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        pinned = demo_marks(PINNED, Path(scratch, "pinned"))
        for resolution in sys.argv[1:] or ("lowest-direct", "highest"):
            check(resolution, Path(scratch, resolution), pinned)
