"""Until the `lab` command imports study_order."""

from .study_order import page

PAGE = "COMMENCER.md"
__all__ = ["PAGE", "page"]
