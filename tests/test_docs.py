"""The manual's links lead somewhere, and its examples work."""

import re
import shlex
import tomllib
from pathlib import Path

import cv2
import numpy as np
import pytest
import typer.main

from support.commands import surefoot
from surefoot.cli import app
from surefoot.tasks.climb import ClimbTask
from surefoot.tasks.loading import load
from surefoot.tasks.mission import MissionTask
from surefoot.tasks.navigate import NavigateTask
from surefoot.tasks.setup import AnyTrackedTask

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def examples(page, language):
    return re.findall(f"```{language}\n(.*?)```", page.read_text(encoding="utf-8"), re.DOTALL)


def first_example(page, language):
    return examples(ROOT / "docs" / page, language)[0]


def commands(page):
    """Return the arguments of each `surefoot` command in the page's shell examples."""
    lines = (line for block in examples(page, "sh") for line in block.splitlines())
    words = (shlex.split(line.partition(" > ")[0], comments=True) for line in lines)
    return [each[1:] for each in words if each[:1] == ["surefoot"]]


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(encoding="utf-8"), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links(page):
    links = re.findall(r"\]\(([\w./-]*)(?:#([\w-]+))?\)", page.read_text(encoding="utf-8"))
    for path, anchor in links:
        target = page.parent / path if path else page
        assert target.exists(), path
        assert not anchor or anchor in anchors(target), anchor


def test_the_navigation_loop_ends_in_the_goal():
    names = {}
    exec(first_example("python.md", "python"), names)
    assert names["course"].goal[int(names["pose"][1] * 100), int(names["pose"][0] * 100)]


def test_the_other_python_examples_run(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    halves = np.repeat([[(40, 140, 40), (200, 60, 60)]], 80, axis=1).repeat(120, axis=0)
    cv2.imwrite("arena.jpg", halves.astype(np.uint8))
    exec(first_example("terrain.md", "python"), names := {})
    assert names["labels"][0, 0] != names["labels"][0, -1]
    exec(first_example("models.md", "python"), {})
    assert "M+(flow, valve)" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("page", "kind", "simulated"),
    [
        ("tasks.md", NavigateTask, True),
        ("nxt.md", NavigateTask, False),
        ("climbing.md", ClimbTask, True),
        ("mission.md", MissionTask, True),
        ("tracked.md", AnyTrackedTask, True),
    ],
)
def test_the_example_tasks_load(tmp_path, page, kind, simulated):
    (path := tmp_path / "task.toml").write_text(first_example(page, "toml"))
    assert load(kind, path).robot.simulated == simulated


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_verb_and_option_that_is_named_exists(page):
    inline = re.findall(r"`surefoot ([a-z][^`]*)`", page.read_text(encoding="utf-8"))
    for words in commands(page) + [each.split() for each in inline]:
        command = typer.main.get_command(app).commands[words[0]]
        if words[0] == "sim" and words[1:]:
            command = command.commands[words[1]]
        known = {name for parameter in command.params for name in parameter.opts}
        assert {word for word in words if word.startswith("--")} <= known, words


def test_the_commands_that_need_no_device_run_as_given(tmp_path):
    """Each learning verb is given a short budget."""
    budgets = {"navigate": ["--episodes", 1], "climb": ["--trials", 1]}
    pages = [ROOT / "README.md", ROOT / "docs/runs.md", ROOT / "docs/models.md"]
    given = [words for page in pages for words in commands(page)]
    chosen = [words for words in given if words[0] in (*budgets, "resume", "plan")]
    assert len(chosen) >= 5
    for words in chosen:
        surefoot(*words, *budgets.get(words[0], []), cwd=tmp_path)


def test_every_dependency_has_its_licence_named():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    named = re.findall(r"[\w-]+", (ROOT / "docs/licences.md").read_text(encoding="utf-8"))
    assert {re.match(r"[\w-]+", each)[0] for each in project["dependencies"]} <= set(named)
