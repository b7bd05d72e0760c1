"""`surefoot sim rig`, and the person beside it."""

import re
import tomllib
from contextlib import contextmanager
from pathlib import Path

from docs.terminal import started


class Rig:
    def __init__(self, running):
        self._running = running
        self.task = Path(running.stdout.shows(r"and (\S+) reaches it")[1])
        menu = running.stdout.shows(r"(?s)person does:\n(.*)  Ctrl-C")[1]
        self.acts = {line.split()[0] for line in menu.splitlines()}
        settings = tomllib.loads(self.task.read_text())
        self.robot = settings["robot"]
        self.places = {"port": self.robot["port"], "camera": settings["camera"]["source"]}

    def person(self, act=""):
        self._running.type(act)
        assert self._running.stdout.shows(r"(Done|Not yet).*\n")[0] == "Done.\n"


@contextmanager
def rehearsing(line):
    with started(line) as running:
        yield Rig(running)


def faults(printed):
    """Return what the doctor said of each check that failed."""
    return dict(re.findall(r"FAIL +(\w+) +(.*)", printed))
