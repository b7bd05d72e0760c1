"""A finished comparison, as a table, as JSON and as CSV files."""

import csv
import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from surefoot.comparing.contenders import DEMONSTRATED, ComparedTask
from surefoot.comparing.measures import Measure, measures_for
from surefoot.comparing.published import Paper
from surefoot.comparing.results import Result
from surefoot.comparing.statistics import Estimate
from surefoot.files import whole


@dataclass(frozen=True)
class Comparison:
    name: str
    task: ComparedTask
    seeds: range
    runs: dict[str, list[Result]]  # by contender, in order of seed
    published: Paper | None

    def table(self) -> list[list[str]]:
        """Return a heading, then a row for each measure and for its published figures."""
        rows = [["", *self.runs]]
        for measure, estimates, figures in self._rows():
            rows.append([measure.title, *(_text(measure, one) for one in estimates)])
            if any(figure is not None for figure in figures):
                rows.append(
                    ["(published)", *("" if f is None else measure.text(f) for f in figures)]
                )
        return rows

    @property
    def notes(self) -> list[str]:
        seeds = self.seeds
        which = f"Seeds {seeds[0]} to {seeds[-1]}" if len(seeds) > 1 else f"Seed {seeds[0]}"
        notes = [f"{which}, simulated. Shares are means and the rest medians, with 95% intervals."]
        if len(seeds) < 6:
            notes.append("With under six seeds, a median's interval is only the range of the runs.")
        if any(DEMONSTRATED in contender for contender in self.runs):
            notes.append("A demonstrated method is first shown ten climbs, which are not counted.")
        return notes + ([f"Published: {self.published.source}"] if self.published else [])

    def summary(self) -> list[dict[str, Any]]:
        """Return each estimate. None stands for never, and for no published figure."""
        return [
            {"contender": contender, "measure": measure.key}
            | {key: _finite(value) for key, value in estimate._asdict().items()}
            | {"published": figure}
            for measure, estimates, figures in self._rows()
            for contender, estimate, figure in zip(self.runs, estimates, figures, strict=True)
            if estimate
        ]

    def write_csv(self, folder: Path) -> None:
        measures, runs = measures_for(self.task), [r for own in self.runs.values() for r in own]
        summary = self.summary()
        _write(folder / "summary.csv", list(summary[0]), (row.values() for row in summary))
        _write(
            folder / "runs.csv",
            ["contender", "seed", *(measure.key for measure in measures)],
            ([run.contender, run.seed, *(_finite(m.of(run)) for m in measures)] for run in runs),
        )
        climbing = self.task.kind == "climb"
        unit, *more = ("trial", "seconds", "stage") if climbing else ("episode", "steps", "reward")
        _write(
            folder / f"{unit}s.csv",
            ["contender", "seed", unit, "end", *more],
            (
                [run.contender, run.seed, number, end, f"{length:g}", stage if climbing else reward]
                for run in runs
                for number, (end, length, reward, stage) in enumerate(run.rounds, 1)
            ),
        )

    def _rows(self) -> Iterator[tuple[Measure, list[Estimate | None], list[float | None]]]:
        published = self.published.figures if self.published else {}
        for measure in measures_for(self.task):
            estimates = [measure.over(runs) for runs in self.runs.values()]
            figures = [published.get(contender, {}).get(measure.key) for contender in self.runs]
            if any(estimates) or any(figures):
                yield measure, estimates, figures


def _text(measure: Measure, estimate: Estimate | None) -> str:
    if estimate is None:
        return ""
    value, *ends = estimate
    low, high = (f"{100 * end:.0f}" if measure.tries else measure.text(end) for end in ends)
    return f"{measure.text(value)} ({low} to {high})"


def _finite(value: float | None) -> float | None:
    return None if value is None or math.isinf(value) else round(value, 4)


def _write(path: Path, heading: Sequence[str], rows: Iterable[Iterable[object]]) -> None:
    with whole(path) as draft, draft.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([heading, *rows])
