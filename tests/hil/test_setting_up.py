from support.commands import in_process
from surefoot.climb.app.task import ClimbTask
from surefoot.settings.loading import load


def test_init_writes_a_task_with_no_course_and_overwrites_nothing(tmp_path):
    in_process("init", "--port", 'COM"5\\', cwd=tmp_path)
    assert "surefoot serve" in in_process("navigate", "task.toml", status=2, cwd=tmp_path).stderr
    written = (tmp_path / "task.toml").read_text()
    assert "already exists" in in_process("init", status=2, cwd=tmp_path).stderr
    assert "new name" in in_process("sim", "rig", "task.toml", status=2, cwd=tmp_path).stderr
    assert (tmp_path / "task.toml").read_text() == written

    in_process("init", "step.toml", "--climb", 0.12, "--camera", 2, cwd=tmp_path)
    task = load(ClimbTask, tmp_path / "step.toml")
    assert (task.obstacle.rise, task.camera.source, task.robot.simulated) == (0.12, 2, False)
    assert (
        "millimetres" in in_process("init", "b.toml", "--climb", 120, status=2, cwd=tmp_path).stderr
    )
