"""The manual's links lead somewhere, and its examples work."""

import re
import tomllib
from pathlib import Path

import pytest

from surefoot.tasks.loading import load
from surefoot.tasks.navigate import NavigateTask

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def first_example(page, language):
    text = (ROOT / "docs" / page).read_text(encoding="utf-8")
    return re.search(f"```{language}\n(.*?)```", text, re.DOTALL)[1]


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
    exec(first_example("navigation.md", "python"), names)
    assert names["course"].goal[int(names["pose"][1] * 100), int(names["pose"][0] * 100)]


@pytest.mark.parametrize(("page", "simulated"), [("tasks.md", True), ("nxt.md", False)])
def test_the_example_tasks_load(tmp_path, page, simulated):
    (path := tmp_path / "task.toml").write_text(first_example(page, "toml"))
    assert load(NavigateTask, path).robot.simulated == simulated


def test_every_dependency_has_its_licence_named():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    named = re.findall(r"[\w-]+", (ROOT / "docs/licences.md").read_text(encoding="utf-8"))
    assert {re.match(r"[\w-]+", each)[0] for each in project["dependencies"]} <= set(named)
