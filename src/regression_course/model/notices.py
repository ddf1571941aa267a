"""What grading has to tell an assistant. It is stored as a code with its values, and worded only here."""

import msgspec

WORDING = {
    # Repairs and incidents.
    "recognised_in": "recognised in {0}",
    "passed_over": "{0} is blank or the same, and was passed over",
    "not_handed_in": "not handed in: it counts as zero",
    "no_ids": "cell ids were missing, so cells were recognised by their content",
    "duplicated": "cell {0} was duplicated or split",
    "retyped": "the type of cell {0} was restored",
    "edited": "locked cell {0} was edited, and is restored",
    "restored": "missing cells were restored: {0}",
    "reordered": "cells were put back in order",
    "test_lowered": "test {0} was put back below its answer",
    "answer_raised": "the answer to {0}, given below its test, was used",
    "text_joined": "the answer to {0} takes in text from another cell",
    "from_saved_checks": "answers were taken from the student's saved checks: {0}",
    "away_from_check": "answers given away from their check were used: {0}",
    "stopped": "cell {0} was stopped, or ended its process",
    "too_slow": "cell {0} was interrupted at the time limit",
    "out_of_memory": "cell {0} reached the limit on memory",
    "function_stopped": "the function {0} was stopped, or ended its process",
    # Why a whole copy needs attention.
    "unreadable": "{0} is unreadable: {1}",
    "collected": "{0}",
    "differing_copies": "there are {0} differing copies: {1}",
    "fuller_checkpoint": "the checkpoint {0} holds more answers than the notebook",
    "shared_file": "its file holds other exercises too",
    "practice_edition": "it is the practice edition, which has solutions and may have other numbers",
    "teachers_notebook": "it is the teacher's notebook, with its hidden tests",
    "earlier_data": "it was worked on the data of an earlier build",
    "unknown_data": "its data cell matches no build that is known here",
    "numbers_gone": "it is the personal edition, whose numbers are gone: restore personal/, and build again",
    "no_identifier": "no identifier was typed",
    "other_identifier": "the identifier typed, {0}, is not this student's",
    "other_numbers": "its answers fit other numbers than this student's",
    "other_table": "its saved table shows other numbers than this student's: was personal/ drawn again?",
    "abandoned": "{0} could not be marked: {1}",
    "grader_failed": "the grader failed on it with {0}",
    "cannot_cross": "test {0} failed on a value that cannot cross to it as data",
    "missing_module": "it imports {0}, which is not installed here",
    "denied": "it uses {0}, which confinement denies",
    "denied_process": "it uses a process or the network, which confinement denies",
    "file_elsewhere": "it opens {0}, which is not beside the notebook",
    "threads": "it starts more threads than its memory allows",
    "command": "it runs a system command, which is not done here",
    "command_output": "it reads the output of a system command, which is not run here",
    # On which numbers a copy may be marked.
    "on_current_data": "the current data",
    "on_copys_data": "the data in the copy",
    "on_own_numbers": "the student's own numbers ({0})",
    "on_sheets_numbers": "the sheet's numbers, shown when none is typed",
    "on_typed_numbers": "the numbers of {0}",
    "on_fitting_numbers": "the numbers that its answers fit",
    # Why a person must see a part.
    "unread": "Not read: {0}",
    "doubt": "{0}: {1}",
    "rival": "{0} was marked on {1}, and the copy also holds {2}, which would earn more.",
    "near": "{0} is very near a right value, as if a step on the way had been rounded.",
    "reversed": "{0} holds the right values, in reverse order.",
    "percentage": "{0} would be right as a percentage.",
    "unsupported": "{0} follows from a value that may be no attempt, or that leaves nothing to work out.",
    "follows_doubt": "{0} earns its marks if it follows from {1}, or repeats the slip made there.",
    # A sentence that an earlier version stored.
    "as_written": "{0}",
}


class Notice(msgspec.Struct, frozen=True, array_like=True, gc=False):
    code: str
    values: tuple[str, ...] = ()

    def __str__(self) -> str:
        return WORDING[self.code].format(*self.values)


def notice(code: str, *values: object) -> Notice:
    return Notice(code, tuple(map(str, values)))


def plural(count: int, noun: str) -> str:
    return f"{count} {noun}" if count == 1 else f"{count} {noun}s"
