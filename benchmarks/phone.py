"""From an empty cache to a first check, by touch on a slow connection: by the pages, then by JupyterLite."""

import contextlib
import functools
import gzip
import http.server
import shutil
import statistics
import threading
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from playwright.sync_api import Browser, Page, sync_playwright

from regression_course.editions import scaffold
from tests.shared import local_pyodide

from .measuring import timed

BYTES_PER_SECOND, LATENCY = 1.6e6 / 8, 0.15
PACKET = 4096
VISITS = 3  # Of each page. JupyterLite takes minutes, so it gets one.
PATIENCE_MS = 900_000


class Question(NamedTuple):
    notebook: str
    name: str
    typed: str
    state: str  # as the page has it
    words: str  # as the notebook has it


QUESTIONS = (
    Question("cours/c1_modele", "duree_prevue", "37", "right", "duree_prevue : Juste"),
    Question("seance5/ex4_equation_normale", "x_moy", "3", "recorded", "x_moy : réponse enregistrée"),
)


@dataclass
class Connection:
    """Slowed in the server, since the browser's own throttling spares its workers."""

    sent: list[bytes] = field(default_factory=list)
    busy: threading.Lock = field(default_factory=threading.Lock)
    free_at: float = 0

    def wait_for_room(self, size: int) -> None:
        with self.busy:
            self.free_at = turn = max(self.free_at, time.monotonic()) + size / BYTES_PER_SECOND
        time.sleep(max(0, turn - time.monotonic()))


class _SlowFiles(http.server.SimpleHTTPRequestHandler):
    """It does not compress, which is the worst case. A new connection costs one more round trip."""

    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def __init__(self, line: Connection, *arguments: Any, directory: str) -> None:
        self.line = line
        time.sleep(LATENCY)
        with contextlib.suppress(ConnectionError):
            super().__init__(*arguments, directory=directory)

    def send_head(self) -> Any:
        time.sleep(LATENCY)
        return super().send_head()

    def copyfile(self, source: Any, outputfile: Any) -> None:
        content = source.read()
        self.line.sent.append(content)
        for start in range(0, len(content), PACKET):
            self.line.wait_for_room(len(packet := content[start : start + PACKET]))
            outputfile.write(packet)

    def log_message(self, format: str, *args: object) -> None:
        pass


@contextlib.contextmanager
def _visit(browser: Browser, site: Path) -> Iterator[tuple[Page, Connection]]:
    line = Connection()
    handler = functools.partial(_SlowFiles, line, directory=str(site))
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        with browser.new_context(
            base_url=f"http://127.0.0.1:{server.server_port}/",
            viewport={"width": 360, "height": 740},
            has_touch=True,
            is_mobile=True,
        ) as context:
            context.set_default_timeout(PATIENCE_MS)
            yield context.new_page(), line
        server.shutdown()


def _by_the_page(page: Page, question: Question) -> None:
    page.goto(f"{question.notebook}.html", wait_until="domcontentloaded")
    page.locator(f"input[name={question.name}]").tap()
    page.keyboard.type(question.typed)
    page.get_by_role("button", name="Vérifier").first.tap()
    page.locator(f"[data-name={question.name}] .verdict[data-state={question.state}]").wait_for()


def _by_the_notebook(page: Page, question: Question) -> None:
    page.goto(f"notebooks/index.html?path={question.notebook}.ipynb", wait_until="domcontentloaded")
    page.locator(".cm-content", has_text=f"{question.name} = ...").tap()
    page.keyboard.press("Control+a")
    page.keyboard.insert_text(f"{question.name} = {question.typed}")
    page.locator(".cm-content", has_text=f'verifier("{question.name}"').tap()
    page.get_by_role("button", name="Exécuter", exact=True).tap()
    page.get_by_text(question.words).wait_for()


def _weight(responses: list[bytes]) -> str:
    compressed = sum(min(len(content), len(gzip.compress(content))) for content in responses)
    return f"{sum(map(len, responses)) / 1000:,.0f} kB ({compressed / 1000:,.0f} kB if compressed)"


def _measure(
    browser: Browser, site: Path, question: Question, route: Callable[[Page, Question], None]
) -> None:
    is_page, times = route is _by_the_page, []
    for _ in range(VISITS if is_page else 1):
        with _visit(browser, site) as (page, line):
            started = time.perf_counter()
            route(page, question)
            times.append(time.perf_counter() - started)
            needed = list(line.sent)  # With those that are still on their way.
            if is_page:
                page.locator("#kept").wait_for()
    print(
        f"{question.notebook}, {'page' if is_page else 'JupyterLite'}: first check after "
        f"{statistics.median(times):.1f} s and {_weight(needed)}"
        + (f"; ready for offline after {_weight(line.sent)}" if is_page else ""),
        flush=True,
    )


def compare(site: Path, routes: tuple[Callable[[Page, Question], None], ...]) -> None:
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path=shutil.which("chromium") or shutil.which("google-chrome"),
            args=["--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"],
        )
        for route in routes:
            for question in QUESTIONS:
                _measure(browser, site, question, route)


def phone(scratch: Path) -> None:
    """The tests' Pyodide has NumPy alone, so JupyterLite's figures leave out matplotlib and scikit-learn."""
    scaffold.init(course := scratch / "course")
    has_pyodide = local_pyodide.INSTALLED.is_dir()
    options = ["--pyodide", str(local_pyodide.distribution(scratch / "pyodide"))] if has_pyodide else []
    timed(course, "regcourse", "build", "seance5", "--web", *options)
    compare(course / "site", (_by_the_page, _by_the_notebook) if has_pyodide else (_by_the_page,))
    if not has_pyodide:
        print("JupyterLite was not measured: `make test` installs its Pyodide, where there is npm.")
