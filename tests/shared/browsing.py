"""A real Jupyter server on loopback, and a real browser on it."""

import contextlib
import re
import shutil
import subprocess
import tempfile
import time
from pathlib import Path

from playwright.sync_api import expect, sync_playwright
from support import ENVIRONMENT

TOKEN = "test-token"
# Each window would load an address bar, and each page a new frame. This list replaces Playwright's own.
UNWANTED_FEATURES = """WebUIOmniboxPopup WebUIOmniboxAimPopup WebUIOmniboxFullPopup InitialWebUI
PreloadTopChromeWebUI RenderDocument SpareRendererForSitePerProcess
AvoidUnnecessaryBeforeUnloadCheckSync DestroyProfileOnBrowserClose HttpsUpgrades LensOverlay MediaRouter
OptimizationHints PaintHolding ThirdPartyStoragePartitioning Translate"""
expect.set_options(timeout=60_000)


@contextlib.contextmanager
def serving(folder, *command, **environment):
    """Yields the address of a command that starts Jupyter."""
    with tempfile.TemporaryDirectory() as scratch, Path(scratch, "log").open("w+") as log:
        private = {f"JUPYTER_{kind}_DIR": f"{scratch}/{kind}" for kind in ("RUNTIME", "CONFIG", "DATA")}
        options = ["--no-browser", "--ip=127.0.0.1", "--port=0", f"--IdentityProvider.token={TOKEN}"]
        server = subprocess.Popen(
            [*map(str, command), *options],
            cwd=folder,
            env=ENVIRONMENT | private | environment,
            stdout=log,
            stderr=log,
        )
        try:
            while not (
                address := re.search(
                    r"running at:.*?(http://127.0.0.1:\d+/)", Path(log.name).read_text(), re.S
                )
            ):
                assert server.poll() is None, Path(log.name).read_text()
                time.sleep(0.1)
            yield address[1]
        finally:
            server.terminate()
            server.wait()


@contextlib.contextmanager
def browser_page(own="file://", width=1280, height=900):
    """Fails if the page asks for anything beyond `own`, or opens a dialog, as an injected script would."""
    trespasses = []

    def refuse(route):
        trespasses.append(route.request.url)
        route.abort()

    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path=shutil.which("chromium") or shutil.which("google-chrome"),
            args=[
                "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",  # Workers escape `route`.
                f"--disable-features={','.join(UNWANTED_FEATURES.split())}",
            ],
        )
        page = browser.new_page(viewport={"width": width, "height": height}, locale="en-US")
        page.set_default_timeout(60_000)
        page.context.route(lambda url: not url.startswith(own), refuse)
        page.on("dialog", lambda dialog: (trespasses.append(dialog.message), dialog.dismiss()))
        yield page
        browser.close()
    assert trespasses == []


class Lab:
    """One notebook, open in JupyterLab."""

    def __init__(self, page, address, path):
        self.page, self.address, self.path = page, address, path
        # JupyterLab may ask before it is left.
        page.add_init_script("addEventListener('beforeunload', ask => ask.stopImmediatePropagation())")
        self.open()

    def open(self):
        self.page.goto(f"{self.address}lab/tree/{self.path}?token={TOKEN}&reset")
        self.page.get_by_text("| Inactif").wait_for()

    def cell(self, text):
        return self.page.locator(".jp-CodeCell", has=self.page.locator(".jp-InputArea", has_text=text)).first

    def run(self, cell, source=None):
        cell.locator(".cm-content").click()
        if source is not None:
            expect(self.page.locator(".jp-Notebook.jp-mod-editMode")).to_be_visible()
            self.page.keyboard.press("Control+a")
            self.page.keyboard.insert_text(source)
        self.page.keyboard.press("Control+Enter")

    def run_all(self):
        self.page.get_by_role("menuitem", name="Exécut").first.click()
        self.page.locator(".lm-Menu-item[data-command='runmenu:run-all']").click()

    def output(self, text):
        return self.cell(text).locator(".jp-OutputArea")

    def move_sliders(self):
        """Moves each one, waits for its figure to change, and returns how many there were."""
        moved = 0
        for output in self.page.locator(".jp-OutputArea", has=self.page.locator(".curseurs")).all():
            picture, handles = output.locator("img").last, output.locator(".noUi-handle")
            output.scroll_into_view_if_needed()
            handles.first.wait_for()
            for handle in handles.all():
                before = picture.get_attribute("src")
                is_at_the_top = handle.get_attribute("aria-valuenow") == handle.get_attribute("aria-valuemax")
                handle.press("PageDown" if is_at_the_top else "PageUp")
                expect(picture).not_to_have_attribute("src", before)
                moved += 1
        return moved

    def reopen_with_a_new_kernel(self):
        self.page.get_by_text("| Inactif").wait_for()
        with self.page.expect_response(
            lambda response: response.request.method == "PUT" and ".ipynb" in response.url
        ):
            self.page.keyboard.press("Control+s")
        self.page.goto("about:blank")
        sessions = f"{self.address}api/sessions"
        for session in self.page.request.get(f"{sessions}?token={TOKEN}").json():
            assert self.page.request.delete(f"{sessions}/{session['id']}?token={TOKEN}").ok
        self.open()
