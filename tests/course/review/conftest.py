"""One review server for all these tests, and tabs that are used again: both are slow to start."""

import shutil

import pytest
from browsing import TOKEN, browser_page, serving
from desk_class import leave
from pseudo_language import write_catalogues
from support import copied

NETWORK = """const send = window.fetch;
window.fetch = async (address, request) => {
  const isSave = /(mark|save|settle)$/.test(address);
  if (isSave) await (window.savesWaitFor ?? new Promise((go) => setTimeout(go, 50)));
  if (window.isOffline) throw new TypeError("offline");
  const response = await send(address, request);
  if (isSave && window.losesReplies) await new Promise(() => { window.isReplyLost = true; });
  return response;
};"""


@pytest.fixture(scope="session")
def server(small, tmp_path_factory):
    """Its folder and its address."""
    folder = copied(small, scratch := tmp_path_factory.mktemp("served"))
    with serving(folder, "regcourse", "review", "seance5", **write_catalogues(scratch / "locale")) as address:
        yield folder, address


@pytest.fixture(scope="session")
def serve(server):
    """Puts a copy of a course in the server's folder, and returns that."""

    def put(course):
        for path in server[0].iterdir():
            shutil.rmtree(path) if path.is_dir() else path.unlink()
        return shutil.copytree(course, server[0], dirs_exist_ok=True)

    return put


class Tabs:
    def __init__(self, browser, address):
        self.browser, self.address, self.errors = browser, address, []
        self.context, self.free, self.used = browser.new_context(), [], []
        self.context.add_init_script(NETWORK)
        self.context.on("weberror", lambda error: self.errors.append(error.error))

    def open(self, entry=None, language="en-US"):
        """A tab on the review page, once it has the whole class, and on that entry of its menu."""
        page = self.free.pop() if self.free else self.context.new_page()
        self.used.append(page)
        page.set_viewport_size({"width": 1366, "height": 900})
        page.set_extra_http_headers({"Accept-Language": language})
        page.goto(f"{self.address}review/seance5?token={TOKEN}")
        page.wait_for_function("() => isWhole && section")
        if entry:
            page.locator("#menu").get_by_role("button", name=entry).click()
        return page

    def release(self):
        while self.used:
            self.free.append(page := self.used.pop())
            leave(page, self.address)
        errors, self.errors = self.errors, []
        assert errors == []


@pytest.fixture(scope="module")
def tabs(server):
    with browser_page(server[1]) as page:
        yield Tabs(page.context.browser, server[1])


@pytest.fixture
def tab(tabs):
    yield tabs.open
    tabs.release()
