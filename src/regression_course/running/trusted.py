"""Runs the teacher's cells in this process, and keeps their outputs."""

import base64
import contextlib
import io
import sys
import warnings
from dataclasses import dataclass, field

from regression_marking import cells
from regression_marking.marking import Score
from regression_tutor.session import Session, using

from ..disk.files import NotebookJson


@dataclass
class Outcome:
    outputs: list[NotebookJson] = field(default_factory=list)
    value: object = None
    error: BaseException | None = None


@dataclass
class RecordingSession(Session):
    outputs: list[NotebookJson] = field(default_factory=list)

    def publish(self, bundle: NotebookJson, metadata: dict[str, object] | None = None) -> None:
        self.outputs.append({"output_type": "display_data", "data": bundle, "metadata": {}})


def _flush_pyplot(session: RecordingSession) -> None:
    pyplot = sys.modules.get("matplotlib.pyplot")
    if pyplot is None:
        return
    for number in pyplot.get_fignums() if session.draws else ():
        png = io.BytesIO()
        pyplot.figure(number).savefig(png, format="png")
        session.publish({"image/png": base64.b64encode(png.getvalue()).decode(), "text/plain": "<figure>"})
    pyplot.close("all")


def execute(source: str, namespace: cells.Namespace, session: RecordingSession) -> Outcome:
    outcome, printed = Outcome(), io.StringIO()
    session.outputs, session.last_checked = outcome.outputs, ()
    with using(session), contextlib.redirect_stdout(printed), warnings.catch_warnings():
        warnings.simplefilter("ignore")
        try:
            outcome.value = cells.execute(source, namespace)
        except KeyboardInterrupt:
            raise
        except BaseException as error:  # pytest's failures are no `Exception`.
            outcome.error = error
        _flush_pyplot(session)
    if printed.getvalue():
        outcome.outputs.insert(0, {"output_type": "stream", "name": "stdout", "text": printed.getvalue()})
    if outcome.error is not None:
        name, message = type(outcome.error).__name__, str(outcome.error)
        outcome.outputs.append(
            {"output_type": "error", "ename": name, "evalue": message, "traceback": [f"{name}: {message}"]}
        )
    elif outcome.value is not None:
        data = {"text/plain": repr(outcome.value)}
        if isinstance(outcome.value, Score) and session.draws:
            data["text/html"] = outcome.value._repr_html_()
        outcome.outputs.append(
            {"output_type": "execute_result", "data": data, "metadata": {}, "execution_count": 1}
        )
    return outcome
