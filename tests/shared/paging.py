"""The site on a loopback server that can be cut off, and a phone on it."""

import contextlib
import functools
import http.server
import shutil
import threading
import zipfile

from playwright.sync_api import expect, sync_playwright
from support import ROOT

AXE = ROOT / ".venv" / "pyodide" / "node_modules" / "axe-core" / "axe.min.js"
expect.set_options(timeout=60_000)


class _Files(http.server.SimpleHTTPRequestHandler):
    def end_headers(self):
        self.send_header("Cache-Control", "no-cache")
        super().end_headers()

    def handle(self):
        if self.server.is_reachable:
            with contextlib.suppress(ConnectionError):
                super().handle()

    def log_message(self, *_):
        pass


@contextlib.contextmanager
def serving(folder):
    """The site is under a path, as on GitHub Pages."""
    handler = functools.partial(_Files, directory=str(folder))
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        server.is_reachable, server.address = True, f"http://127.0.0.1:{server.server_port}/site/"
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        yield server
        server.shutdown()


@contextlib.contextmanager
def chromium():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(
            executable_path=shutil.which("chromium") or shutil.which("google-chrome"),
            args=["--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"],
        )


class Phone:
    """A browser with nothing stored. `faults` are its scripts' errors, and dialogs that nobody expected."""

    def __init__(self, browser, server, **options):
        self.server, self.faults = server, []
        screen = {"viewport": {"width": 360, "height": 740}, "has_touch": True, "is_mobile": True}
        self.context = browser.new_context(**screen | options)
        self.page = self.context.new_page()
        self.page.on("pageerror", lambda error: self.faults.append(str(error)))
        self.page.on("dialog", lambda dialog: (self.faults.append(dialog.message), dialog.dismiss()))

    def open(self, path):
        self.page.goto(f"{self.server.address}{path}.html")
        return self

    def answer(self, name):
        return self.page.locator(f'[data-name="{name}"]')

    def type(self, **answers):
        for name, typed in answers.items():
            fields = self.answer(name).locator("input, textarea")
            for rank, text in enumerate([typed] if isinstance(typed, str) else typed):
                fields.nth(rank).fill(text)
        return self

    def tap(self, words, name=None):
        within = self.answer(name) if name else self.page.locator("main")
        within.get_by_role("button", name=words).or_(within.get_by_role("link", name=words)).first.tap()

    def check(self, name):
        self.page.locator("form", has=self.answer(name)).get_by_role("button", name="Vérifier").tap()
        return self.answer(name).locator(".verdict")

    @contextlib.contextmanager
    def offline(self):
        expect(self.page.locator("#kept")).to_be_visible()
        self.server.is_reachable = False
        try:
            yield
        finally:
            self.server.is_reachable = True

    def download(self, path):
        """From the page for handing in. Returns the zip's files, by name."""
        with self.page.expect_download() as download:
            self.tap("Télécharger pour rendre")
        download.value.save_as(path)
        with zipfile.ZipFile(path) as archive:
            assert archive.testzip() is None
            return {name.partition("/")[2]: archive.read(name) for name in archive.namelist()}

    def serious_faults(self):
        self.page.evaluate(AXE.read_text("utf-8"))
        found = self.page.evaluate("axe.run({resultTypes: ['violations'], preload: false})")["violations"]
        serious = [each for each in found if each["impact"] in ("serious", "critical")]
        return [(each["id"], node["html"][:200]) for each in serious for node in each["nodes"]]
