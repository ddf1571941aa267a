"""What grading has to tell an assistant. It is stored as a code with its values, and worded only here."""

import re

import msgspec

from regression_language import N_, staff

from .stored_causes import translated

# A notice's values come in the order in which the English names them.
WORDING = {
    # Repairs and incidents.
    "recognised_in": N_("recognised in {file}"),
    "passed_over": N_("{file} is blank or the same, and was passed over"),
    "not_handed_in": N_("not handed in: it counts as zero"),
    "no_ids": N_("cell ids were missing, so cells were recognised by their content"),
    "duplicated": N_("cell {cell} was duplicated or split"),
    "retyped": N_("the type of cell {cell} was restored"),
    "edited": N_("locked cell {cell} was edited, and is restored"),
    "restored": N_("missing cells were restored: {cells}"),
    "reordered": N_("cells were put back in order"),
    "test_lowered": N_("test {cell} was put back below its answer"),
    "answer_raised": N_("the answer to {cell}, given below its test, was used"),
    "text_joined": N_("the answer to {cell} takes in text from another cell"),
    "from_saved_checks": N_("answers were taken from the student's saved checks: {names}"),
    "away_from_check": N_("answers given away from their check were used: {names}"),
    "stopped": N_("cell {cell} was stopped, or ended its process"),
    "too_slow": N_("cell {cell} was interrupted at the time limit"),
    "out_of_memory": N_("cell {cell} reached the limit on memory"),
    "function_stopped": N_("the function {name} was stopped, or ended its process"),
    # Why a whole copy needs attention.
    "unreadable": N_("{file} is unreadable: {cause}"),
    "collected": "{cause}",
    "differing_copies": N_("there are {number} differing copies: {files}"),
    "fuller_checkpoint": N_("the checkpoint {file} holds more answers than the notebook"),
    "shared_file": N_("its file holds other exercises too"),
    "practice_edition": N_("it is the practice edition, which has solutions and may have other numbers"),
    "teachers_notebook": N_("it is the teacher's notebook, with its hidden tests"),
    "earlier_data": N_("it was worked on the data of an earlier build"),
    "unknown_data": N_("its data cell matches no build that is known here"),
    "numbers_gone": N_(
        "it is the personal edition, whose numbers are gone: restore personal/, and build again"
    ),
    "no_identifier": N_("no identifier was typed"),
    "other_identifier": N_("the identifier typed, {identifier}, is not this student's"),
    "other_numbers": N_("its answers fit other numbers than this student's"),
    "other_table": N_("its saved table shows other numbers than this student's: was personal/ drawn again?"),
    "abandoned": N_("{file} could not be marked: {cause}"),
    "grader_failed": N_("the grader failed on it with {error}"),
    "cannot_cross": N_("test {cell} failed on a value that cannot cross to it as data"),
    "missing_module": N_("it imports {module}, which is not installed here"),
    "denied": N_("it uses {path}, which confinement denies"),
    "denied_process": N_("it uses a process or the network, which confinement denies"),
    "file_elsewhere": N_("it opens {path}, which is not beside the notebook"),
    "threads": N_("it starts more threads than its memory allows"),
    "command": N_("it runs a system command, which is not done here"),
    "command_output": N_("it reads the output of a system command, which is not run here"),
    "keyboard": N_("it waits for an entry at the keyboard"),
    "cut_off": N_("a cell reached a limit on time or memory, or ended its process"),
    # On which numbers a copy may be marked.
    "on_current_data": N_("the current data"),
    "on_copys_data": N_("the data in the copy"),
    "on_own_numbers": N_("the student's own numbers ({identifier})"),
    "on_sheets_numbers": N_("the sheet's numbers, shown when none is typed"),
    "on_typed_numbers": N_("the numbers of {identifier}"),
    "on_fitting_numbers": N_("the numbers that its answers fit"),
    # Why a person must see a part.
    "unread": N_("Not read: {text}"),
    "doubt": N_("{subject}: {detail}"),
    "rival": N_("{name} was marked on {value}, and the copy also holds {other}, which would earn more."),
    "near": N_("{name} is very near a right value, as if a step on the way had been rounded."),
    "reversed": N_("{name} holds the right values, in reverse order."),
    "other_comma": N_(
        "{name} would earn more if {value} were read the other way: with decimals, or with thousands."
    ),
    "percentage": N_("{name} would be right as a percentage."),
    "other_unit": N_("{name} may be right in another unit, such as francs for thousands of francs."),
    "unsupported": N_(
        "{name} follows from a value that may be no attempt, or that leaves nothing to work out."
    ),
    "follows_doubt": N_(
        "{name} earns its marks if it follows from {others}, or repeats the slip made there."
    ),
    # A sentence that an earlier version stored.
    "as_written": "{text}",
}


class Notice(msgspec.Struct, frozen=True, array_like=True, gc=False):
    code: str
    values: tuple[str, ...] = ()

    def __str__(self) -> str:
        message = WORDING[self.code]
        values = dict(zip(re.findall(r"\{(\w+)\}", message), self.values, strict=False))
        if "cause" in values:
            values["cause"] = translated(values["cause"])
        return staff.gettext(message, **values)


def notice(code: str, *values: object) -> Notice:
    return Notice(code, tuple(map(str, values)))


def plural(count: int, noun: str) -> str:
    return f"{count} {noun}" if count == 1 else f"{count} {noun}s"
