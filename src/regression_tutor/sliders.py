"""A figure that sliders redraw. It stays still wherever widgets cannot run."""

from collections.abc import Callable
from html import escape
from typing import NamedTuple

from regression_language import students

from .canvas import NO_LIBRARY, as_output, medium
from .display import publish_markdown
from .keeping import frozen
from .session import current

# A widget dies with its kernel. In a reopened notebook JupyterLab puts an English error in its place,
# and only then gives the output this class: the style hides it, and says what to do.
_DEAD_WIDGET = ".jp-OutputArea-output.jupyter-widgets"


def _style() -> str:
    advice = students.gettext("Run this cell to get the sliders back.")
    return f"""<style>
.jp-OutputArea:has(.curseurs) {_DEAD_WIDGET} {{ display: none }}
.jp-OutputArea:has({_DEAD_WIDGET}) .curseurs::after {{
  content: " {advice}"; font-style: italic }}
</style>"""


class Slider(NamedTuple):
    label: str
    lowest: float
    highest: float
    step: float
    start: float


def _animate(invitation: str, draw: Callable[..., bytes], settings: tuple[Slider, ...], still: bytes) -> None:
    import ipywidgets
    from IPython.display import DisplayHandle

    sliders = [
        ipywidgets.FloatSlider(
            start,
            min=lowest,
            max=highest,
            step=step,
            description=label,
            readout=False,
            continuous_update=False,  # Drawing is slower than dragging, and would lag behind it.
            style={"description_width": "9em"},
            layout={"width": "28em", "max_width": "95%"},
        )
        for label, lowest, highest, step, start in settings
    ]
    figure = DisplayHandle()  # An ordinary output, which is saved with the notebook.

    def redraw(_change: object) -> None:
        figure.update(as_output(draw(*(slider.value for slider in sliders))), raw=True)

    for slider in sliders:
        slider.observe(redraw, "value")
    invitation = invitation.replace(" ?", "\u00a0?").replace(" :", "\u00a0:")
    opening = students.gettext("Your turn.")
    words = f'<p class="curseurs"><b>{opening}</b> {escape(invitation)}</p>'
    current().publish({"text/html": _style() + words, "text/plain": invitation})
    hint = students.gettext("Run this cell to show the sliders.")
    # Written out, because Colab's ipywidgets 7 has no method that gives it.
    view = {"version_major": 2, "version_minor": 0, "model_id": ipywidgets.VBox(sliders).model_id}
    current().publish({"application/vnd.jupyter.widget-view+json": view, "text/plain": hint})
    figure.display(as_output(still), raw=True)


def with_sliders(invitation: str, draw: Callable[..., bytes], *settings: Slider) -> None:
    """`draw` takes one value for each slider, and returns a PNG. It keeps the variables as they are now."""
    from IPython.core.getipython import get_ipython

    session = current()
    if not (session.shows and session.draws):
        return
    if other := medium.get():
        session.publish(other.output(draw, invitation, settings))
        return
    try:
        still = draw(*(setting.start for setting in settings))
    except ImportError:
        session.publish({"text/plain": students.gettext(NO_LIBRARY)})
        return
    if hasattr(get_ipython(), "kernel"):
        try:
            _animate(invitation, frozen(draw, session.namespace), settings, still)
            return
        except ImportError:
            publish_markdown(students.gettext("Install `ipywidgets` to move this figure with sliders."))
    session.publish(as_output(still))
