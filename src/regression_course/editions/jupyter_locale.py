"""The language of Jupyter's own menus."""

from importlib.metadata import entry_points

from regression_language import students


def jupyter_locale() -> str:
    """That of the students, if its language pack is installed, as `fr_FR` is. Otherwise English."""
    packs = sorted(entry_points(group="jupyterlab.languagepack").names)
    return next((name for name in packs if name.split("_")[0] == students.language), "en")
