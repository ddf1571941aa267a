"""Our own settings, and which of nbgrader's hold for the stages that we run in its place."""

from typing import Annotated, Literal, TypeVar

import msgspec
from traitlets.config.loader import Config, LazyConfigValue

from regression_language import languages

from .errors import CourseError

CONFIG_FILE = "nbgrader_config.py"

Amount = Annotated[float, msgspec.Meta(gt=0)]
Size = Annotated[int, msgspec.Meta(gt=0)]

_NO_TIMEOUT = 24 * 3600  # Stands for nbgrader's "no limit".


class Limits(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """The limits in the `c.Grading` section of nbgrader_config.py, which describes each."""

    cell_seconds: Amount = 15
    notebook_seconds: Amount = 120
    memory_mb: Amount = 2048
    file_mb: Amount = 50
    output_characters: Size = 20_000
    figures_mb: Amount = 5
    notebook_mb: Amount = 50
    notebook_cells: Size = 1000
    submission_mb: Amount = 200
    collection_mb: Amount = 5000


class MarkingSettings(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """`c.Marking`."""

    withhold_rubric: bool = False


class TermSettings(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """`c.Term`."""

    weights: dict[str, Annotated[float, msgspec.Meta(ge=0, le=1e6)]] = {}
    absent: Literal["zero", "skip"] = "zero"


class LanguageSettings(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """`c.Language`."""

    students: str = "fr"
    staff: str | None = None  # The review page then follows the browser, and the rest is in English.

    def __post_init__(self) -> None:
        for language in {self.students, self.staff} - {None, *languages()}:
            raise ValueError(f"{language!r} is none of {', '.join(languages())}")


Section = TypeVar("Section", LanguageSettings, MarkingSettings, TermSettings)


def section(config: Config, name: str, kind: type[Section]) -> Section:
    try:
        return msgspec.convert(dict(config[name]), kind, strict=False)
    except msgspec.ValidationError as error:
        guide = "languages" if kind is LanguageSettings else "term"
        raise CourseError(
            f"c.{name} in {CONFIG_FILE}: {error}. It takes {', '.join(kind.__struct_fields__)}: "
            f"see docs/{guide}.md."
        ) from error


_ANY = object()
_ALWAYS_ON = {"enabled": True}
_CONVERTER = dict.fromkeys(["force", "pre_convert_hook", "post_convert_hook", "permissions"], _ANY)
_EXECUTE = _ALWAYS_ON | {
    "timeout": _ANY,
    "interrupt_on_timeout": True,
    "allow_errors": True,
    "kernel_name": "python3",
}
_OUR_STAGES = "regression_course.plugins.stages"
# In these sections, a setting is honoured with any value, or with the one given, or not at all.
_HONOURED: dict[str, dict[str, object]] = {
    "BaseConverter": _CONVERTER,
    "GenerateAssignment": _CONVERTER
    | {"exporter_class": f"{_OUR_STAGES}.Build", "create_assignment": _ANY, "no_database": _ANY},
    "Autograde": _CONVERTER
    | {"exporter_class": f"{_OUR_STAGES}.Grade", "create_student": _ANY, "exclude_overwriting": _ANY},
    "GenerateFeedback": _CONVERTER | {"exporter_class": f"{_OUR_STAGES}.Feedback"},
    **dict.fromkeys(["Execute", "ExecutePreprocessor", "NotebookClient"], _EXECUTE),
    "OverwriteCells": _ALWAYS_ON | {"add_missing_cells": True},
    "ClearSolutions": _ALWAYS_ON
    | dict.fromkeys(["code_stub", "text_stub", "begin_solution_delimeter", "end_solution_delimeter"], _ANY)
    | {"enforce_metadata": True},
    "ClearHiddenTests": _ALWAYS_ON
    | {"begin_test_delimeter": _ANY, "end_test_delimeter": _ANY, "enforce_metadata": True},
    "ClearMarkScheme": _ALWAYS_ON
    | dict.fromkeys(["begin_mark_scheme_delimeter", "end_mark_scheme_delimeter"], _ANY)
    | {"check_attachment_leakage": _ANY, "enforce_metadata": True},
    "AssignLatePenalties": _ALWAYS_ON | {"plugin_class": _ANY},
    **dict.fromkeys(
        """NbGraderPreprocessor CheckCellMetadata ClearOutput ClearMetadataPreprocessor ComputeChecksums
        CSSHTMLHeaderPreprocessor DeduplicateIds GetGrades LimitOutput OverwriteKernelspec SaveAutoGrades
        SaveCells""".split(),  # noqa: SIM905
        dict[str, object](_ALWAYS_ON),
    ),
}
_LAYOUTS = ("{nbgrader_step}/{student_id}/{assignment_id}", r"{nbgrader_step}\{student_id}\{assignment_id}")


def _is_honoured(config: Config, section: str, name: str) -> bool:
    if (section, name) == ("SaveCells", "enabled") and config.GenerateAssignment.get("no_database"):
        return True  # --no-db sets both.
    if name not in _HONOURED[section]:
        return False
    allowed = _HONOURED[section][name]
    return allowed is _ANY or str(allowed) == str(config[section][name])


def refuse_unsupported(config: Config) -> None:
    names = [
        f"{section}.{name}"
        for section in _HONOURED
        for name in config[section]
        if not _is_honoured(config, section, name)
    ]
    if config.CourseDirectory.get("directory_structure", _LAYOUTS[0]) not in _LAYOUTS:
        names.append("CourseDirectory.directory_structure")
    if config.HTMLExporter.get("template_file", "offline.html.j2") != "offline.html.j2":
        names.append("HTMLExporter.template_file")
    if names:
        raise CourseError(
            f"regcourse cannot honour {', '.join(names)}. Remove the setting from {CONFIG_FILE}, or its flag "
            "from the command."
        )


def patterns(config: Config, name: str, default: list[str]) -> list[str]:
    """A list of `c.CourseDirectory`, which the configuration may also have extended in place."""
    value = config.CourseDirectory.get(name, default)
    return list(value.get_value(default) if isinstance(value, LazyConfigValue) else value)


def allows_unconfined(config: Config) -> bool:
    """The teacher's consent to grade without confinement, on a system that has none."""
    try:
        return msgspec.convert(config.Grading.get("unconfined", False), bool, strict=False)
    except msgspec.ValidationError as error:
        raise CourseError(f"c.Grading.unconfined in {CONFIG_FILE} takes True or False.") from error


def limits(config: Config) -> Limits:
    """nbgrader's own time limit, if it is set, comes before `cell_seconds`."""
    settings = {name: value for name, value in config.Grading.items() if name != "unconfined"}
    execute = {**config.NotebookClient, **config.ExecutePreprocessor, **config.Execute}
    try:
        if "timeout" in execute:
            timeout = -1 if str(execute["timeout"]) == "None" else float(execute["timeout"])
            settings["cell_seconds"] = timeout if timeout > 0 else _NO_TIMEOUT
            settings.setdefault("notebook_seconds", Limits().notebook_seconds)
            settings["notebook_seconds"] += settings["cell_seconds"]
        return msgspec.convert(settings, Limits, strict=False)
    except (ValueError, TypeError) as error:
        raise CourseError(
            f"c.Grading or c.Execute.timeout in {CONFIG_FILE}: {error}. Give a positive number for one of "
            f"{', '.join(Limits.__struct_fields__)}."
        ) from error
