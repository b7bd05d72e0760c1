"""The manual names every verb and option, and none that does not exist."""

import re

import pytest
import typer.main

from docs.pages import BLOCKS, PAGES, TEXTS, spans
from surefoot.cli import application

_TOP = typer.main.get_command(application()).commands
VERBS = {name: verb for name, verb in _TOP.items() if name != "sim"} | {
    f"sim {name}": verb for name, verb in _TOP["sim"].commands.items()
}
# The page on which each verb is explained.
HOMES = {
    "camera.md": ["init", "markers", "calibrate", "doctor", "sim rig"],
    "climbing.md": ["climb", "run"],
    "comparing.md": ["compare"],
    "lab.md": ["serve"],
    "mission.md": ["mission"],
    "models.md": ["model", "plan"],
    "navigation.md": ["navigate", "go"],
    "nxt.md": ["sim nxt"],
    "ros2.md": ["sim ros2"],
    "runs.md": ["resume", "report"],
    "terrain.md": ["terrain"],
    "tracked.md": ["bringup", "flash", "jog", "rearm", "sim tracked"],
}


def options_of(*verbs):
    return {
        name for verb in verbs for each in VERBS[verb].params for name in options_in(*each.opts)
    }


def options_in(*texts):
    return {name for text in texts for name in re.findall(r"--[a-z-]+", text)}


def code_of(page):
    shell = (text for name, text in BLOCKS.items() if name.startswith(f"{page} sh"))
    return spans(TEXTS[page]) + [line for text in shell for line in text.splitlines()]


def test_every_verb_has_a_page():
    assert sorted(verb for verbs in HOMES.values() for verb in verbs) == sorted(VERBS)


@pytest.mark.parametrize(("page", "verbs"), HOMES.items(), ids=list(HOMES))
def test_a_verbs_page_names_it_and_all_its_options(page, verbs):
    assert all(f"surefoot {verb}" in TEXTS[page] for verb in verbs)
    assert options_of(*verbs) <= options_in(*code_of(page))


@pytest.mark.parametrize("page", PAGES)
def test_every_verb_and_option_that_is_named_exists(page):
    for code in code_of(page):
        if command := re.match(r"surefoot (sim \w+|(?!sim$)\w+)", code):
            assert options_in(code) <= options_of(command[1]), code
        elif code.startswith("--") and page != "benchmarks.md":  # whose scripts have their own
            assert options_in(code) <= options_of(*VERBS), code
