"""From `surefoot sim rig` to a clean bill of health, by the command line alone."""

import re
import subprocess

from support.commands import COMMAND, surefoot
from surefoot.tasks.climb import ClimbTask
from surefoot.tasks.loading import load

COURSE = """
[course]
bounds = { box = [0.3, 0.3, 1.7, 1.2] }
goal = { box = [1.5, 0.3, 1.7, 1.2] }
start = [0.9, 0.6, 0.0]
"""


def test_doctor_names_each_fault_until_all_is_well(tmp_path):
    task, pipe = tmp_path / "rehearsal.toml", subprocess.PIPE
    with subprocess.Popen(
        [*COMMAND, "sim", "rig", task], stdin=pipe, stdout=pipe, text=True
    ) as rig:

        def person(act):
            print(act, file=rig.stdin, flush=True)
            assert rig.stdout.readline() == "Done.\n"

        def faults():
            lines = surefoot("doctor", task, status=1).stdout
            return dict(re.findall(r"FAIL +(\w+) +(.*)", lines))

        try:
            assert any("Ctrl-C" in line for line in rig.stdout)
            assert "4 markers fit" in surefoot("calibrate", task).stdout
            person("bump")
            person("cover")
            found = faults()
            assert list(found) == ["task", "calibration", "marker"]
            assert "surefoot serve" in found["task"]
            assert "surefoot calibrate" in found["calibration"]
            assert "uncover" in found["marker"]

            assert "as before" in surefoot("calibrate", task).stdout
            task.write_text(task.read_text() + COURSE)
            person("cover")
            person("")
            lines = surefoot("doctor", task).stdout
            assert len(lines.splitlines()) == 7
            x, y = map(float, re.search(r"at \((.*), (.*)\)", lines).groups())
            assert abs(x - 0.9) + abs(y - 0.6) < 0.06
        finally:
            rig.terminate()


def test_init_writes_a_task_with_no_course_and_overwrites_nothing(tmp_path):
    surefoot("init", "--port", 'COM"5\\', cwd=tmp_path)
    assert "surefoot serve" in surefoot("navigate", "task.toml", status=2, cwd=tmp_path).stderr
    written = (tmp_path / "task.toml").read_text()
    assert "already exists" in surefoot("init", status=2, cwd=tmp_path).stderr
    assert "new name" in surefoot("sim", "rig", "task.toml", status=2, cwd=tmp_path).stderr
    assert (tmp_path / "task.toml").read_text() == written

    surefoot("init", "step.toml", "--climb", 0.12, "--camera", 2, cwd=tmp_path)
    task = load(ClimbTask, tmp_path / "step.toml")
    assert (task.obstacle.rise, task.camera.source, task.robot.simulated) == (0.12, 2, False)
    assert (
        "millimetres" in surefoot("init", "b.toml", "--climb", 120, status=2, cwd=tmp_path).stderr
    )
