"""Which answers each open page is on, so that assistants who share a server are steered apart."""

import time

GONE_SECONDS = 15  # A page reports every few seconds.


class Presence:
    def __init__(self) -> None:
        self._pages: dict[tuple[str, str], tuple[list[str], float]] = {}

    def report(self, assignment: str, page: str, answers: list[str]) -> list[list[str]]:
        """Returns the answers on each other page's screen."""
        now = time.monotonic()
        self._pages = {key: seen for key, seen in self._pages.items() if now - seen[1] < GONE_SECONDS}
        self._pages[assignment, page] = answers, now
        return [
            at
            for (name, other), (at, _) in self._pages.items()
            if at and name == assignment and other != page
        ]
