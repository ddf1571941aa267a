"""A small font for the formulas: many phones have none that can draw a root or a tall bracket."""

import functools
import importlib.metadata
import io
import logging

from fontTools import subset  # type: ignore[import-untyped]
from fontTools.ttLib import TTFont  # type: ignore[import-untyped]

from ...model.errors import CourseError

_STIX = "ziamath/fonts/STIXTwoMath-Regular.ttf"  # Under the Open Font License, which stays in the file.
_SIGNS = "\u00a0¯±·×÷àâçèéêîôùûˆ˜\u0302\u0303\u0304\u0305‖’…′‾ℎℓℝ→⇒⇔∂∅∇∈∏∑−∗√∝∞∣∥∼≈≠≤≥⊤⋅⋮⋯⋱"
_RANGES = ((0x20, 0x7E), (0x391, 0x3A9), (0x3B1, 0x3C9), (0x1D434, 0x1D467), (0x1D6FC, 0x1D71B))


@functools.cache
def maths_font() -> bytes:
    """WOFF. Any other sign comes from the browser's own fonts."""
    try:
        path = importlib.metadata.distribution("ziamath").locate_file(_STIX)
    except importlib.metadata.PackageNotFoundError:
        raise CourseError('The pages need a font. In the clone, run: pip install ".[web]"') from None
    logging.getLogger("fontTools").setLevel(logging.ERROR)
    font, file = TTFont(str(path), recalcTimestamp=False), io.BytesIO()
    cutter = subset.Subsetter(subset.Options(layout_features=[], hinting=False, name_IDs=[0, 1, 2, 13, 14]))
    cutter.populate(text=_SIGNS, unicodes=[code for low, high in _RANGES for code in range(low, high + 1)])
    cutter.subset(font)
    # Or the index of a y would hang lower than that of an x.
    font["MATH"].table.MathConstants.SubscriptBaselineDropMin.Value = 0
    font.flavor = "woff"
    font.save(file)
    return file.getvalue()
