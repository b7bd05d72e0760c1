import csv
import json
import os
import signal
import subprocess

import joblib
import pytest

from support.commands import COMMAND, in_process, surefoot
from surefoot.cli.compare import compare
from surefoot.errors import InputError
from surefoot.tasks.task import built_in_files

SHORT = ("--episodes", 1, "--agent", "ram-rmax,RAM-Rmax:no-terrain", "--seeds", 2)


def rows(path):
    with path.open(encoding="utf-8") as file:
        return list(csv.DictReader(file))


def test_an_interrupted_comparison_carries_on_and_its_runs_are_those_of_navigate(tmp_path):
    (scratch := tmp_path / "scratch").mkdir()
    command = [*COMMAND, "compare", *map(str, SHORT), "--jobs", "2"]
    options = {"cwd": tmp_path, "env": os.environ | {"TMPDIR": str(scratch)}}
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True, **options) as process:
        next(line for line in process.stderr if line.startswith("Run 1/4"))
        process.send_signal(signal.SIGTERM)
        assert "Traceback" not in process.stderr.read()
    assert process.returncode == 130
    assert not list(scratch.glob("surefoot-*"))
    (folder,) = (tmp_path / "runs").iterdir()
    kept = (folder / "results.jsonl").read_bytes()
    (folder / "results.jsonl").write_bytes(kept + b'{"contender": "ram')

    done = surefoot("compare", *SHORT, "--published", "--jobs", 1, "--json", **options)
    assert (folder / "results.jsonl").read_bytes().startswith(kept)
    assert len((folder / "results.jsonl").read_bytes().splitlines()) == 4
    goals = [row for row in json.loads(done.stdout)["summary"] if row["measure"] == "goal"]
    assert [row["published"] for row in goals] == [0.61, 0.22]
    assert "61%" in (folder / "report.html").read_text(encoding="utf-8")

    alone = ("--agent", "ram-rmax", "--no-terrain", "--seed", 1, "--episodes", 1, "--json")
    (expected,) = json.loads(in_process("navigate", *alone, cwd=tmp_path).stdout)["episodes"]
    last = rows(folder / "episodes.csv")[-1]
    assert {key: last[key] for key in expected} == {k: str(v) for k, v in expected.items()}


def test_methods_are_compared_on_a_backend_that_cannot_stream(tmp_path, capsys):
    class Plain(joblib.parallel.ThreadingBackend):
        supports_return_generator = False

    (task := tmp_path / "step.toml").write_text("[Obstacle]\nrise = 0.3\n[learning]\nchecks = 1")
    with joblib.parallel_config(Plain(), n_jobs=1):
        compare(str(task), seeds=1, trials=3, out=tmp_path / "out")
    ours, shown = rows(tmp_path / "out" / "runs.csv")
    assert (ours["trials"], ours["pass_1_trials"]) == ("3", "")
    assert (shown["contender"], shown["pass_1_trials"]) == ("paper:demonstrated", "3")
    never = not (ours["first_climb"] and shown["first_climb"])
    printed = capsys.readouterr().out
    assert ("never" in printed.partition("Runs that learned")[0]) == never
    assert "never to never" not in printed
    with pytest.raises(InputError, match="other settings"):
        compare(str(task), seeds=1, trials=4, out=tmp_path / "out")


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"task": "steps"}, "paper.*stairs"),
        ({"contenders": ["paper"]}, "use surefoot, follower, ram-rmax"),
        ({"task": "stairs", "contenders": ["surefoot:demonstrated"]}, "no variation"),
        ({"task": "stairs", "episodes": 3}, "use --trials"),
        ({"height": 0.1}, "navigation task"),
        ({"episodes": 0}, "episodes"),
    ],
)
def test_mistakes_are_named_before_anything_is_written(tmp_path, options, cause):
    with pytest.raises(InputError, match=cause):
        compare(**options, out=tmp_path / "out")
    assert not (tmp_path / "out").exists()


def test_a_folder_of_other_things_is_left_alone(tmp_path):
    (tmp_path / "runs.csv").write_text("mine")
    with pytest.raises(InputError, match="in use"):
        compare(out=tmp_path)
    assert os.listdir(tmp_path) == ["runs.csv"]


def test_results_are_not_reused_once_a_file_of_the_task_has_changed(tmp_path):
    (labels := tmp_path / "labels.png").write_text("no picture")
    text = built_in_files("navigate")["paper"].read_text() + "[terrain]\nlabels = 'labels.png'"
    (task := tmp_path / "task.toml").write_text(text)
    with pytest.raises(InputError, match=r"surefoot, seed 0: .*labels\.png"):
        compare(str(task), jobs=1, out=tmp_path / "out")
    (tmp_path / "out" / "results.jsonl").write_text(
        '{"contender": "rmax", "seed": 0, "rounds": [{"end": "out", "length": 3}]}\n'
    )
    labels.write_text("another")
    with pytest.raises(InputError, match="another task"):
        compare(str(task), out=tmp_path / "out")


def test_a_run_outlasts_its_battery(tmp_path):
    text = built_in_files("navigate")["paper"].read_text()
    (task := tmp_path / "task.toml").write_text(
        text.replace("floor =", "battery_sag = 100\nfloor =")
    )
    compare(str(task), ["surefoot"], seeds=1, episodes=4, out=tmp_path / "out")
    assert len(rows(tmp_path / "out" / "episodes.csv")) == 4
