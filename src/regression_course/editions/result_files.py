"""Files that a solution writes in a way that its text does not show. They must not go out either."""

from msgspec.structs import replace

from ..model.cells import Editable
from ..model.errors import CourseError
from .rehearsal import Rehearsal, Rehearser


def _is_an_input(name: str, solved: Rehearsal, rehearser: Rehearser) -> bool:
    """Whether the solutions fail without it."""
    notebook, code = solved.notebook, f"__import__('os').remove({name!r})"
    cells = [Editable(id="removal", source=code, released=""), *notebook.cells]
    # Under another name, it gets a process and files of its own.
    without = rehearser.rehearse(replace(notebook, name=f"{notebook.name} without {name}", cells=cells))
    return any(without.error(cell) and not solved.error(cell) for cell in notebook.cells)


def check_none_goes_out(solved: Rehearsal, rehearser: Rehearser) -> None:
    """`solved` is the rehearser's latest run."""
    rewritten = rehearser.process.rewritten_files() if rehearser.process else set()
    for name in sorted(rewritten & rehearser.extras.maybe_results):
        if not _is_an_input(name, solved, rehearser):
            raise CourseError(
                f"{solved.notebook.name} writes {name}, and students would get yours, with its results. "
                f"Delete it from the folder {rehearser.folder.name}."
            )
