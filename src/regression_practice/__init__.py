"""The practice edition's runtime: instant verdicts, hints, solutions and new numbers.

It runs the hidden tests, so it goes only into practice handouts and lessons.
"""

from .commands import check, current_data, hint, new_numbers, original_numbers, solution, start, summary

verifier, indice, bilan = check, hint, summary
nouveaux_nombres, nombres_de_depart = new_numbers, original_numbers

__all__ = [
    "bilan",
    "check",
    "current_data",
    "hint",
    "indice",
    "new_numbers",
    "nombres_de_depart",
    "nouveaux_nombres",
    "original_numbers",
    "solution",
    "start",
    "summary",
    "verifier",
]
