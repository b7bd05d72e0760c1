"""A run's folder, read as the manual describes it."""

import json
from pathlib import Path


def task_of(run):
    return json.loads(Path(run, "manifest.json").read_text())["task"]


def events(run, kind):
    lines = Path(run, "record.jsonl").read_text().split("\n")[:-1]  # the last may be half written
    return [event for event in map(json.loads, lines) if event["event"] == kind]


def ends(run, kind="end"):
    return [event["end"] for event in events(run, kind)]


def files(folder):
    return {path.name for path in Path(folder).iterdir() if not path.name.startswith(".")}


def run_with(kind):
    """Return a run of this folder that has recorded such an event, or None."""
    runs = (record.parent for record in Path().glob("runs/*/record.jsonl"))
    return next((run for run in runs if events(run, kind)), None)
