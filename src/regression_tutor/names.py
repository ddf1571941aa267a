"""What students call, in every language: a notebook keeps its names when the course changes language."""

import functools
import re

CHECKS = ("check", "verifier")
# `check` is also a word for a function of one's own. Ours is given names, in quotes.
_CALL = r"""(?:\bverifier\(|(?:(?<![\w.])|(?<=tutor\.))check\((?=\s*["']))"""


def is_a_check(source: str) -> bool:
    """Whether the cell starts with a call of the check."""
    return bool(re.match(_CALL, source))


@functools.lru_cache
def names_checked(source: str) -> frozenset[str]:
    calls = re.findall(rf"(?m)^[^#\n]*{_CALL}(.*)\)", source)
    return frozenset(name for arguments in calls for name in re.findall(r"\w+", arguments))
