"""A kill can leave any prefix of the record, so most of these cut one and carry it on."""

import json
import random
import shutil
import subprocess
import time

import pytest

from support.commands import COMMAND, in_process, surefoot
from surefoot.climb.app.history import ClimbHistory
from surefoot.climb.app.run import ClimbRun
from surefoot.climb.app.task import ClimbTask
from surefoot.climb.trials import trials_of
from surefoot.clock import WallClock
from surefoot.errors import InputError
from surefoot.navigate import Navigator
from surefoot.navigate.app.run import NavigateRun
from surefoot.navigate.app.task import NavigateTask
from surefoot.navigate.episodes import Ended, Started, Stepped
from surefoot.navigate.trips import TripStarted
from surefoot.runs.console import Console
from surefoot.runs.record import Discarded
from surefoot.runs.resuming import take_up
from surefoot.runs.run import open_run
from surefoot.settings.loading import load
from surefoot.tasks.devices import RealDevices

TASK = """
[course]
bounds = { box = [0.2, 0.2, 1.2, 0.9] }
goal = { box = [1.0, 0.2, 1.2, 0.9] }
start = [0.5, 0.55, 0.0]
[learning]
episodes = 3
"""
REAL = (
    TASK
    + """
[robot]
port = "/dev/rfcomm0"
[camera]
source = "http://user:secret@127.0.0.1:9/video"
"""
)


def carry_on(run):
    run.carry_on(RealDevices(run.manifest.task), Console())
    return run


def planned(folder, text=TASK):
    (path := folder / "task.toml").write_text(text)
    task = load(NavigateTask, path)
    return NavigateRun.of_file(path, task, task, 0, folder / "run")


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    return carry_on(planned(tmp_path_factory.mktemp("resume")))


def cut_copy(run, folder, size):
    shutil.copytree(run.path, folder)
    (folder / "record.jsonl").write_bytes(run.record.path.read_bytes()[:size])
    return open_run(folder)


def test_a_record_cut_anywhere_keeps_every_whole_step_and_finishes(finished, tmp_path, monkeypatch):
    taught, observe = [], Navigator.observe
    monkeypatch.setattr(Navigator, "observe", lambda n, *a: taught.append(a) or observe(n, *a))
    for size in random.Random(0).sample(range(finished.record.size), 4):
        run = cut_copy(finished, tmp_path / str(size), size)
        before = run.events()
        taught.clear()
        events = carry_on(run).events()
        assert events[: len(before)] == before
        assert isinstance(events[len(before)], Started | TripStarted)  # it is located first
        assert [e.episode for e in events if isinstance(e, Ended)] == [0, 1, 2]
        assert taught == [e[1:4] for e in events if isinstance(e, Stepped) and e.learned]
        times = [json.loads(line)["time"] for line in run.record.path.read_text().splitlines()]
        assert times == sorted(times)


def test_a_discarded_episode_is_forgotten_and_driven_again(finished, tmp_path):
    run = cut_copy(finished, tmp_path / "run", None)
    with run.writing(WallClock()) as record:
        record(Discarded())
    assert {step.episode for step in run.history().learned_steps} == {0, 1}
    assert not run.finished()
    assert len(carry_on(run).history().endings) == 3
    assert run.record.path.read_bytes().startswith(finished.record.path.read_bytes())


def test_a_discard_takes_back_the_try_that_was_cut_off_too(finished, tmp_path):
    run = cut_copy(finished, tmp_path / "run", finished.record.size - 300)
    with carry_on(run).writing(WallClock()) as record:
        record(Discarded())
    assert {step.episode for step in run.history().learned_steps} == {0, 1}


@pytest.mark.parametrize("method", ["surefoot", "paper"])
def test_a_climb_cut_anywhere_goes_on_with_the_next_trial(tmp_path, method):
    learning = {"method": method, "trials": 5, "play": 2, "checks": 2}
    task = ClimbTask.model_validate({"obstacle": {"rise": 0.07}, "learning": learning})
    whole = carry_on(ClimbRun.new(tmp_path / "whole", "step", task, 0))
    lines = whole.record.path.read_bytes().splitlines(keepends=True)
    openings = [at + 1 for at, line in enumerate(lines) if b'"trial", "time"' in line]
    for count in (openings[0], openings[-2] + 1, openings[-1], len(lines) - 1):
        run = cut_copy(whole, tmp_path / str(count), len(b"".join(lines[:count])) + 5)
        before = run.events()
        events = carry_on(run).events()
        assert events[: len(before)] == before
        assert [trial.began.trial for trial in trials_of(events)] == [*range(5)]
        assert len(ClimbHistory.of(events).checks) == 2 * bool(run.learner().manoeuvre())
        assert run.finished()


def test_a_killed_process_is_resumed_by_the_verb_and_not_while_it_lives(tmp_path):
    (task := tmp_path / "task.toml").write_text(TASK)
    command = [*COMMAND, "navigate", task, "--episodes", "100000", "--out", tmp_path / "run"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as host:
        try:
            assert any("Episode" in line for line in host.stderr)
            with pytest.raises(InputError, match="another process"):
                carry_on(open_run(tmp_path / "run"))
        finally:
            host.kill()
    done = len(open_run(tmp_path / "run").history().endings)
    manifest = tmp_path / "run/manifest.json"
    manifest.write_text(manifest.read_text().replace("100000", str(done + 2)))
    result = json.loads(in_process("resume", tmp_path / "run", "--json").stdout)
    assert len(result["episodes"]) == done + 2
    assert (tmp_path / "run/report.html").stat().st_mtime > time.time() - 240


def created(folder, text):
    run = planned(folder, text)
    with run.writing(WallClock()):
        return open_run(run.path)


@pytest.mark.parametrize(
    ("old", "new", "named"),
    [
        ("1.0, 0.2, 1.2", "0.9, 0.2, 1.2", r"course.goal was \[box \[1.0, .* now \[box \[0.9, "),
        ("[robot]", "[robot]\npower = 40", "robot.power was 30 and is now 40"),
        ('port = "/dev/rfcomm0"', "", "the robot is now simulated"),
        ("[camera]", "[camera]\nsize = [320, 240]", "camera.size"),
    ],
)
def test_a_changed_setup_is_refused_by_name(tmp_path, old, new, named):
    run = created(tmp_path, REAL)
    (tmp_path / "task.toml").write_text(REAL.replace(old, new))
    with pytest.raises(InputError, match=named):
        take_up(run)


def test_a_cable_may_go_into_another_socket_and_the_task_file_may_move(tmp_path):
    run = created(tmp_path, REAL)
    assert "secret" not in (run.path / "manifest.json").read_text()
    (tmp_path / "task.toml").unlink()
    with pytest.raises(InputError, match="--task"):
        take_up(run)
    (moved := tmp_path / "moved.toml").write_text(REAL.replace("rfcomm0", "rfcomm1"))
    take_up(run, moved)
    assert run.manifest.task.robot.port == "/dev/rfcomm1"
    assert "secret" in run.manifest.task.camera.source


def test_a_mat_laid_on_the_floor_meanwhile_is_refused(finished, tmp_path):
    run = cut_copy(finished, tmp_path / "run", 300)
    manifest = json.loads((run.path / "manifest.json").read_text())
    mat = {"surface": "wood", "area": {"box": [0.6, 0.3, 0.9, 0.6]}}
    manifest["task"]["simulation"]["patches"] = [mat]
    with pytest.raises(InputError, match=r"floor has changed.* around \(0\.[78]\d, 0\.4\d\)"):
        carry_on(NavigateRun.from_manifest(run.path, manifest))


def test_a_full_disk_stops_the_robot_and_leaves_a_record_that_resumes(tmp_path, finished):
    resource = pytest.importorskip("resource")
    run = cut_copy(finished, tmp_path / "run", 300)

    def fill_disk():
        resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000))

    assert "free space" in surefoot("resume", run.path, status=2, preexec_fn=fill_disk).stderr
    assert run.record.path.read_bytes().endswith(b"}\n")
    assert len(carry_on(run).history().endings) == 3
