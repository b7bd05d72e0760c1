import json
import shutil

import pytest
from PIL import Image

from support.climbing import flat_sweep
from support.commands import in_process, surefoot
from surefoot.climb.app.logs.tables import write_log
from surefoot.runs.run import open_run


@pytest.fixture(scope="module")
def low(tmp_path_factory):
    folder = tmp_path_factory.mktemp("climb")
    (folder / "<i>kerb.toml").write_text("[obstacle]\nrise = 0.12\n")
    done = surefoot(
        "climb", folder / "<i>kerb.toml", "--seed", 1, "--out", folder / "run", "--json"
    )
    return folder / "run", json.loads(done.stdout)


def test_the_result_counts_every_trial_in_the_record(low):
    run, result = low
    record = [json.loads(line) for line in (run / "record.jsonl").read_text().splitlines()]
    ends = [line["end"] for line in record if line["event"] == "finish"]
    assert result["trials"] == len(ends) == sum(stage["trials"] for stage in result["stages"])
    assert result["trials_to_first_climb"] == ends.index("climbed") + 1
    checks = [line["end"] == "climbed" for line in record if line["event"] == "check"]
    assert (len(checks), result["success_rate"]) == (20, sum(checks) / 20)
    assert (result["learned"], result["backwards"]) == (True, False)
    assert 0 < result["robot_seconds"] < 40 * len(ends)


def test_the_same_seed_gives_the_same_record(low, tmp_path):
    in_process("climb", "low-step", "--seed", 1, "--out", tmp_path / "again")
    assert (tmp_path / "again/record.jsonl").read_bytes() == (low[0] / "record.jsonl").read_bytes()


def test_the_report_and_skill_are_rebuilt_from_the_record_alone(low, tmp_path):
    run, _ = low
    for name in ("manifest.json", "record.jsonl"):
        shutil.copy(run / name, tmp_path)
    open_run(tmp_path).write_report()
    for name in ("report.html", "skill.json", "model.qm", "climb.gif"):
        assert (tmp_path / name).read_bytes() == (run / name).read_bytes()
    page = (run / "report.html").read_text()
    assert "&lt;i&gt;kerb" in page
    assert "M+(x, travel)" in page
    assert "travel inc" in page
    assert Image.open(run / "climb.gif").n_frames > 20


def test_the_skill_runs_alone_and_fails_honestly_on_a_wall(low):
    done = in_process("run", low[0], "--attempts", 3, "--finish-if-link-drops", "--json")
    assert [attempt["end"] for attempt in json.loads(done.stdout)["attempts"]] == ["climbed"] * 3
    assert (
        "climbed" not in in_process("run", low[0] / "skill.json", "--height", 0.5, status=1).stdout
    )


def test_a_skill_from_the_future_or_another_file_is_refused(low, tmp_path):
    skill = json.loads((low[0] / "skill.json").read_text())
    (tmp_path / "new.json").write_text(json.dumps(skill | {"format": 2}))
    assert "upgrade" in in_process("run", tmp_path / "new.json", status=2).stderr
    assert "not a skill" in in_process("run", low[0] / "model.qm", status=2).stderr


def test_a_step_too_high_ends_at_the_budget_with_no_skill(low, tmp_path):
    options = ["--height", 0.6, "--trials", 3, "--data", low[0] / "trials.csv", "--out", tmp_path]
    assert (
        "Not learned: the robot had not got up by trial 3" in in_process("climb", *options).stdout
    )
    assert not (tmp_path / "skill.json").exists()
    assert "Not learned" in (tmp_path / "report.html").read_text()
    assert len(open_run(tmp_path).learner().logs) == 1


@pytest.mark.parametrize(
    ("options", "message"),
    [(["--height", 300], "millimetres"), (["--method", "magic"], "paper"), (["ramp"], "low-step")],
)
def test_a_mistake_leaves_no_run_behind(options, message, tmp_path):
    assert message in in_process("climb", *options, status=2, cwd=tmp_path).stderr
    assert not list(tmp_path.iterdir())


def test_a_log_becomes_a_model_that_can_be_given_a_goal_and_planned_on(tmp_path):
    sweep = flat_sweep(0)
    write_log(tmp_path / "sweep.csv", {name: sweep[name] for name in ("time", "flipper", "pitch")})
    text = in_process("model", "sweep.csv", "--out", "flat.qm", cwd=tmp_path).stdout
    assert (tmp_path / "flat.qm").read_text() == text
    assert Image.open(tmp_path / "flat.png").width > 500
    assert (
        "never overwritten"
        in in_process("model", "sweep.csv", "--out", "flat.qm", status=2, cwd=tmp_path).stderr
    )

    upright = text.splitlines()[0].split(", ")[-2]
    edited = text.replace("pitch: -inf,", "pitch: -inf, 0, 0.2,")
    edited += f"start flipper > {upright} and flipper = std and pitch = 0\ngoal pitch = 0.2\n"
    (tmp_path / "flat.qm").write_text(edited)
    assert json.loads(in_process("plan", tmp_path / "flat.qm", "--json").stdout)["actions"] == [
        "flipper dec"
    ]
    assert "No plan" in in_process("plan", tmp_path / "flat.qm", "--horizon", 2, status=1).stdout
    assert "Behaviours: 3." in in_process("plan", "bathtub").stdout
