"""What runs beside the student: reading answers, checking their form, tables and figures.

This package is copied into every handout, so it holds no solution.
"""

from . import figures
from .checking import check
from .display import show, table
from .forms import Chart, Choice, Count, Form, Frame, Function, Matrix, Number, Percent, Row, Several
from .personal import personal_data
from .session import answer, expect

verifier = check

__all__ = [
    "Chart",
    "Choice",
    "Count",
    "Form",
    "Frame",
    "Function",
    "Matrix",
    "Number",
    "Percent",
    "Row",
    "Several",
    "answer",
    "check",
    "expect",
    "figures",
    "personal_data",
    "show",
    "table",
    "verifier",
]
