"""`surefoot serve` as a process, with a client for its API and a browser for its page."""

import re
import shutil
import signal
import subprocess
from contextlib import contextmanager
from tempfile import TemporaryFile

import httpx
from playwright.sync_api import expect, sync_playwright

from support.commands import COMMAND
from support.programs import wait_until

PATIENCE = 90  # seconds
QUIET = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-sync"]


class Daemon(httpx.Client):
    def __init__(self, address):
        self.address = address
        self.origin, token = address.split("/#token=")
        headers = {"Authorization": f"Bearer {token}"}
        super().__init__(
            base_url=f"{self.origin}/api", headers=headers, timeout=PATIENCE, trust_env=False
        )

    def call(self, method, path, body=None, status=200):
        response = self.request(method, path, json=body)
        assert response.status_code == status, response.text
        return response.json()

    def state_when(self, condition):
        return until(lambda: condition(state := self.call("GET", "state")) and state)

    def idle(self):
        return self.state_when(lambda state: state["activity"] == "idle")

    def open_request(self, words=""):
        def asks(state):
            assert not state["error"], state["error"]
            return state["request"] and words in state["request"]["text"]

        return self.state_when(asks)["request"]["id"]


def until(condition, period=0.03):
    return wait_until(condition, PATIENCE, period)


@contextmanager
def serving(task, folder):
    command = [*COMMAND, "serve", str(task), "--port", "0"]
    with (
        TemporaryFile("w+") as errors,
        subprocess.Popen(
            command, cwd=folder, stdout=subprocess.PIPE, stderr=errors, text=True
        ) as process,
    ):
        try:
            address = process.stdout.readline()
            assert address, errors.seek(0) or errors.read()
            with Daemon(address.strip()) as daemon:
                yield daemon
        finally:
            process.send_signal(signal.SIGTERM)
            process.wait(PATIENCE)
            errors.seek(0)
            said = errors.read()
            assert not re.search("Traceback|Warning", said), said


@contextmanager
def browsing(daemon, width=1280, height=860, **context):
    """Yield the page. It must throw nothing, and ask for nothing but the daemon's own files."""
    chromium = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "chrome"))))
    expect.set_options(timeout=1000 * PATIENCE)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium, args=QUIET)
        page = browser.new_page(viewport={"width": width, "height": height}, **context)
        page.set_default_timeout(1000 * PATIENCE)
        faults, addresses = [], set()
        page.on("pageerror", lambda error: faults.append(error.stack))
        page.on("request", lambda request: addresses.add(request.url.removeprefix("blob:")))
        page.on("dialog", lambda dialog: dialog.accept())
        page.goto(daemon.address)
        try:
            yield page
        except BaseException as failure:
            failure.add_note(f"The page said:\n{page.inner_text('body')}")
            raise
        finally:
            browser.close()
            assert not faults, faults[0]
        assert all(address.startswith(daemon.origin) for address in addresses)
