"""Follows docs/jupyterhub.md on a real hub on loopback. Run it as root, with `make hub`."""

import contextlib
import os
import re
import secrets
import socket
import subprocess
import tempfile
import time
from pathlib import Path

from browsing import browser_page
from by_hand import ANSWERS
from playwright.sync_api import expect
from support import ROOT, Copy, read_csv

ACCOUNTS = {name: f"{name}{secrets.token_hex(2)}" for name in ("prof", "awa", "ibou")}
PASSWORD = secrets.token_hex(16)
EX2 = "ex2_comparer_mse"
SYSTEM_PATH = f"/usr/bin:/bin:/usr/sbin:{os.environ['PATH']}"  # Every account can run the system's Python.
READS = """\
import importlib.util, pathlib
def opens(path):
    try:
        return bool(pathlib.Path(path).read_bytes())
    except PermissionError:
        return False
print("opened", sum(map(opens, {paths!r})), importlib.util.find_spec("regression_helpers"))
"""


def guide(hub):
    """The page's code blocks, with our folder and accounts in place of its own."""
    text = (ROOT / "docs" / "jupyterhub.md").read_text().replace("/srv/hub", str(hub))
    text = re.sub(rf"\b({'|'.join(ACCOUNTS)})\b", lambda name: ACCOUNTS[name[0]], text)
    return re.findall(r"^```\w+\n(.*?)^```", text, re.MULTILINE | re.DOTALL)


def home(name):
    return Path(f"~{ACCOUNTS[name]}").expanduser()


def shell(script, name=None, folder="."):
    """A user gets a login shell, as in JupyterLab's terminal."""
    bash = ["runuser", "-u", ACCOUNTS[name], "--", "bash", "--login"] if name else ["bash"]
    environment = os.environ | {"PATH": SYSTEM_PATH}
    subprocess.run(
        [*bash, "-c", f"set -e\n{script}"], cwd=name and home(name) / folder, env=environment, check=True
    )


@contextlib.contextmanager
def accounts(folder):
    with contextlib.ExitStack() as cleanup:
        for account in ACCOUNTS.values():
            subprocess.run(["useradd", "-m", "-d", folder / account, "-s", "/bin/bash", account], check=True)
            cleanup.callback(subprocess.run, ["userdel", "--force", account])
            subprocess.run(["chpasswd"], input=f"{account}:{PASSWORD}", text=True, check=True)
        yield


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


@contextlib.contextmanager
def running(hub):
    address, api, proxy = (f"http://127.0.0.1:{free_port()}" for _ in range(3))
    urls = [
        f"--url={address}",
        f"--JupyterHub.hub_bind_url={api}",
        f"--ConfigurableHTTPProxy.api_url={proxy}",
    ]
    log = hub / "log"
    with log.open("w") as output:
        environment = os.environ | {"PATH": f"{hub}/env/bin:{SYSTEM_PATH}"}
        server = subprocess.Popen(
            ["env/bin/jupyterhub", *urls], cwd=hub, env=environment, stdout=output, stderr=output
        )
    try:
        while "JupyterHub is now running" not in log.read_text():
            assert server.poll() is None
            time.sleep(0.2)
        yield address
    except BaseException:
        print(log.read_text()[-6000:])
        raise
    finally:
        server.terminate()
        server.wait()


@contextlib.contextmanager
def logged_in(address, name):
    with browser_page(address) as page:
        page.goto(f"{address}/hub/login")
        page.get_by_label("Username").fill(ACCOUNTS[name])
        page.get_by_label("Password").fill(PASSWORD)
        page.keyboard.press("Enter")
        page.get_by_role("menuitem", name="Nbgrader").wait_for()
        yield page


def assignment_list(page, button):
    page.get_by_role("menuitem", name="Nbgrader").click()
    page.locator(".lm-Menu-item", has_text="Assignment List").click()
    with page.expect_response(
        lambda response: response.request.method == "POST" and "/assignments/" in response.url
    ):
        page.get_by_role("button", name=button, exact=True).click()


def hand_in(address, name, answers):
    with logged_in(address, name) as page:
        assignment_list(page, "Fetch")
        path = home(name) / "seance5" / f"{EX2}.ipynb"
        Copy(path).fill(answers).save(path)
        assignment_list(page, "Submit")


def mark_written_answers(address):
    with logged_in(address, "prof") as page:
        page.goto(f"{address}/user/{ACCOUNTS['prof']}/review/seance5")
        expect(page.locator("#answers")).to_contain_text("plus petite")
        page.keyboard.press("1")
        page.keyboard.press("Enter")
        expect(page.locator("#status")).to_have_text("All answers are marked.")
        page.goto(f"{address}/user/{ACCOUNTS['prof']}/formgrader/manage_submissions/seance5")
        expect(page.get_by_role("gridcell", name=ACCOUNTS["awa"], exact=True)).to_be_visible()


def use_the_terminal(address):
    with logged_in(address, "prof") as page:
        page.locator(".jp-LauncherCard", has_text="Terminal").click()
        page.locator(".xterm").click()
        page.wait_for_timeout(2000)
        page.keyboard.type("regcourse report seance5\n")
        report, deadline = home("prof") / "course" / "reports" / "seance5.html", time.monotonic() + 60
        while not report.exists():
            assert time.monotonic() < deadline, "regcourse does not run in the teacher's terminal"
            page.wait_for_timeout(200)


def not_theirs(hub, name, other):
    """Files that exist, none of which this student may read."""
    course = home("prof") / "course"
    groups = [
        course.glob("source/*/*.ipynb"),
        course.glob("gradebook.db"),
        course.glob(f"*/{ACCOUNTS[other]}/seance5/*.*"),
        home("prof").glob("env/lib/*/site-packages/regression_course/bundled/source/*/*.ipynb"),
        home(other).glob("seance5/**/ex2*"),
    ]
    groups = [list(map(str, group)) for group in groups]
    assert all(groups), name
    # In the exchange, names hold a secret: what protects a file is that its folder cannot be listed.
    for folder in ("inbound", "feedback"):
        assert any((hub / "exchange" / "regression" / folder).iterdir())
        shell(f"! ls {hub}/exchange/regression/{folder} 2>/dev/null", name)
    return [path for group in groups for path in group]


def try_to_read(address, hub, name, other):
    paths = not_theirs(hub, name, other)
    with logged_in(address, name) as page:
        assert page.goto(f"{address}/user/{ACCOUNTS['prof']}/review/seance5/overview").status == 403
        page.goto(f"{address}/user/{ACCOUNTS[name]}/lab/tree/seance5/ex1_predire.ipynb?reset")
        page.get_by_text("| Idle").wait_for()
        page.locator(".jp-CodeCell", has_text="termes = ...").locator(".cm-content").click()
        page.keyboard.press("Control+a")
        page.keyboard.insert_text(READS.format(paths=[*paths, "LISEZ-MOI.md"]))
        page.keyboard.press("Control+Enter")
        expect(page.locator(".jp-OutputArea", has_text="opened")).to_have_text("opened 1 None")
    print(f"{name} reads their own handout, and none of {len(paths)} private files")


def main():
    if os.geteuid():
        raise SystemExit("This makes three temporary accounts, so it needs root: sudo make hub")
    with tempfile.TemporaryDirectory() as scratch, accounts(hub := Path(scratch)):
        hub.chmod(0o755)
        as_root, config, as_teacher, release, grade, give_back = guide(hub)
        shell(as_root)
        (hub / "jupyterhub_config.py").write_text(config)
        clone = home("prof") / "regression-course"
        subprocess.run(["git", "clone", "--quiet", ROOT, clone], check=True)
        subprocess.run(["chown", "-R", ACCOUNTS["prof"], clone], check=True)
        shell(as_teacher, "prof")
        with running(hub) as address:
            shell(release, "prof", "course")
            hand_in(address, "awa", {**ANSWERS["ex2"], "c-redaction": "La MSE de B est plus petite."})
            hand_in(address, "ibou", {"c-reponse": "meilleure = 'B'"})
            shell(grade, "prof", "course")
            mark_written_answers(address)
            use_the_terminal(address)
            shell(f"{give_back}regcourse export seance5 -o marks.csv", "prof", "course")
            marks = {
                row["student_id"]: row["score"] for row in read_csv(home("prof") / "course" / "marks.csv")
            }
            assert marks == {ACCOUNTS["awa"]: "9.5", ACCOUNTS["ibou"]: "1.0"}, marks
            for name, total in (("awa", "9,5 points sur 58"), ("ibou", "1 point sur 58")):
                with logged_in(address, name) as page:
                    assignment_list(page, "Fetch Feedback")
                (returned,) = home(name).glob(f"seance5/feedback/*/{EX2}.html")
                assert total in returned.read_text()
                print(f"{name} fetched a page that says {total}")
            try_to_read(address, hub, "awa", "ibou")
            try_to_read(address, hub, "ibou", "awa")
    print("The guide's steps work.")


if __name__ == "__main__":
    main()
