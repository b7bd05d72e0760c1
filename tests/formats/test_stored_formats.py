"""Files as each format version stored them. The samples are never written again."""

import shutil
from pathlib import Path

import pytest

from support.commands import in_process
from surefoot.climb.app.skill import SkillFile
from surefoot.comparing.results import read_results
from surefoot.navigate.app.task import NavigateTask
from surefoot.settings.loading import load
from surefoot.vision.calibration_file import load_calibration

FIRST = Path(__file__).with_name("1")


@pytest.mark.parametrize(
    ("kind", "words"), [("navigate", "2 of 2"), ("climb", "Trial 2"), ("mission", "Climb 1")]
)
def test_runs(tmp_path, kind, words):
    run = shutil.copytree(FIRST / kind, tmp_path / kind)
    in_process("report", run)
    assert words in (run / "report.html").read_text(encoding="utf-8")


def test_calibration():
    calibration = load_calibration(FIRST / "calibration.toml")
    assert calibration.locate([(320, 240)])[0] == pytest.approx(calibration.camera[:2], abs=0.2)
    assert sorted(calibration.markers) == [1, 2, 3, 4]


def test_task():
    assert load(NavigateTask, FIRST / "navigate.toml").simulation.patches[0].surface == "sand"


def test_skill():
    assert not SkillFile.load(FIRST / "skill.json").backwards
    for skill in ("skill.json", "mission"):
        assert "climbed" in in_process("run", FIRST / skill).stdout


def test_comparison():
    results = read_results(FIRST / "comparison")
    assert [(result.seed, len(result.rounds)) for result in results] == [(0, 2), (1, 2)]
