import re
from pathlib import Path

import pytest

from docs.pages import commands, steps, tries
from docs.rehearsal import faults
from docs.terminal import check_output, enter, started
from support.ros import NAMESPACE, private_network


@pytest.fixture(autouse=True)
def network(tmp_path):
    with private_network(tmp_path):
        yield


def test_the_doctor_asks_about_the_time_out_until_it_is_confirmed():
    init, doctor, _ = steps("ros2.md")
    enter(init)
    task = Path("task.toml")
    task.write_text(task.read_text().replace('"/', f'"{NAMESPACE}/'))
    with started("surefoot sim ros2") as base:
        base.first_line()
        found = faults(enter(doctor, status=1))
        assert list(found) == ["task", "safety"]
        assert "does the base stop by itself" in found["safety"]
        task.write_text(task.read_text().replace("silent = false", "silent = true"))
        assert list(faults(enter(doctor, status=1))) == ["task"]


@pytest.mark.slow
@tries(task="ros2.md toml 1", block="ros2.md sh 1", shown="ros2.md output 1")
def test_the_rehearsal_reaches_the_goal(task, block, shown):
    Path("ros.toml").write_text(task)
    sim, doctor, navigate = commands(block)
    with started(sim) as base:
        base.first_line()
        printed = enter(doctor) + enter(navigate, typed="\n")
        check_output(shown, printed)
        assert "in 1 of 1" in printed
        base.type()
        base.stdout.shows("Done")
        assert re.search(r"at \(0\.[34]\d, 0\.[34]\d\)", enter(doctor))
