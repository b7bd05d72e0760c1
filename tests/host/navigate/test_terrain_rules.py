"""Which small and rare terrains a task keeps, for each agent."""

import json
from pathlib import Path

import numpy as np
import pytest

from surefoot.comparing import results
from surefoot.navigate.app.task import NavigateTask
from surefoot.navigate.app.terrain import terrain_of
from surefoot.settings.loading import overridden, validate

STORED = json.loads(
    (Path(__file__).parents[2] / "formats/1/comparison/comparison.json").read_text()
)
PAPER = {"smallest_region": 0.036, "rare_share": 0.1}


def task_with(terrain):
    return validate(NavigateTask, STORED["task"] | {"terrain": terrain}, "a test", stored=True)


@pytest.mark.parametrize(
    ("agent", "given", "kept"),
    [
        ("surefoot", {}, True),
        ("surefoot", PAPER, False),
        ("ram-rmax", {}, False),
        ("rmax", {}, False),
        ("fitted-q", {}, False),
        ("ram-rmax", {"smallest_region": 0, "rare_share": 0}, True),
    ],
)
def test_a_patch_five_centimetres_wide_is_merged_only_under_the_papers_rules(agent, given, kept):
    task = overridden(task_with(given), learning={"agent": agent})
    course = task.open_course()
    row, col = (int(at / course.resolution) for at in task.course.start[1::-1])
    half = round(0.025 / course.resolution)
    floor = np.random.default_rng(0).integers(90, 110, (*course.terrain.shape, 3), np.uint8)
    floor[row - half : row + half, col - half : col + half] = 240
    terrain = terrain_of(task, course, None, floor)
    assert terrain.max() == terrain[row, col] == kept


def test_a_stored_comparison_with_the_rules_left_out_keeps_its_fingerprint():
    assert task_with({}).model_dump(context="fingerprint")["terrain"].items() >= PAPER.items()
    assert results.fingerprint(task_with(PAPER)) != results.fingerprint(task_with({}))
