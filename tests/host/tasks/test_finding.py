import pytest

from surefoot.errors import InputError
from surefoot.tasks.climb import ClimbTask
from surefoot.tasks.finding import built_in_files, load_task
from surefoot.tasks.mission import MissionTask
from surefoot.tasks.navigate import NavigateTask


@pytest.mark.parametrize(
    ("name", "wanted", "verb"),
    [
        ("high-step", NavigateTask, "climb"),
        ("dropout", NavigateTask, "mission"),
        ("Ledge", ClimbTask, "navigate"),
        ("dropout", ClimbTask, "mission"),
        ("stairs", MissionTask, "climb"),
    ],
)
def test_another_verbs_task_is_refused_by_that_verbs_name(name, wanted, verb):
    for given in (name, str(built_in_files(verb)[name.lower()])):
        with pytest.raises(InputError, match=f"it is for `surefoot {verb}`"):
            load_task(given, wanted)


def test_a_mission_needs_no_obstacles():
    assert load_task("paper", MissionTask)[1].obstacles == ()


def test_a_file_may_have_the_name_of_another_verbs_built_in_task(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "paper").write_text("obstacle.rise = 0.2")
    assert load_task("paper", ClimbTask)[1].height == 0.2
