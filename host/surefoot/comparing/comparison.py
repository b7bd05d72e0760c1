"""A finished comparison, as a table, as JSON, as CSV files and as a page with learning curves."""

import csv
import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import cycle
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, PercentFormatter

from surefoot.comparing.results import Result
from surefoot.comparing.rules import ComparisonRules, Measure, Paper
from surefoot.comparing.statistics import Estimate, median, share
from surefoot.files import atomic_write
from surefoot.kinds import kind_named
from surefoot.runs.report import fill_template, png_of
from surefoot.tasks.task import Task

COLOURS = ("#009e73", "#d55e00", "#0072b2", "#cc79a7", "#e69f00", "#56b4e9", "#000000", "#777777")
DASHES = ("-", "--", "-.", ":", (0, (3, 5)))  # so that curves that coincide can all be seen
MOST_POINTS = 200

Curve = Callable[[Sequence[Result], int], Estimate]  # after so many episodes or trials


@dataclass(frozen=True)
class Comparison:
    name: str
    task: Task
    seeds: range
    runs: dict[str, list[Result]]  # by contender, in order of seed
    published: Paper | None

    @property
    def rules(self) -> ComparisonRules[Any]:
        return kind_named(self.task.kind).comparison

    @property
    def round_name(self) -> str:
        return kind_named(self.task.kind).run.round_name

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
        notes += self.rules.notes(self.runs)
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
        measures, runs = (
            self.rules.measures(self.task),
            [r for own in self.runs.values() for r in own],
        )
        summary = self.summary()
        _write(folder / "summary.csv", list(summary[0]), (row.values() for row in summary))
        _write(
            folder / "runs.csv",
            ["contender", "seed", *(measure.key for measure in measures)],
            ([run.contender, run.seed, *(_finite(m.of(run)) for m in measures)] for run in runs),
        )
        unit, (length, other) = self.round_name, self.rules.columns
        _write(
            folder / f"{unit}s.csv",
            ["contender", "seed", unit, "end", length, other],
            (
                [run.contender, run.seed, number, one.end, f"{one.length:g}", getattr(one, other)]
                for run in runs
                for number, one in enumerate(run.rounds, 1)
            ),
        )

    def _rows(self) -> Iterator[tuple[Measure, list[Estimate | None], list[float | None]]]:
        published = self.published.figures if self.published else {}
        for measure in self.rules.measures(self.task):
            estimates = [measure.over(runs) for runs in self.runs.values()]
            figures = [published.get(contender, {}).get(measure.key) for contender in self.runs]
            if any(estimates) or any(figures):
                yield measure, estimates, figures


def _text(measure: Measure, estimate: Estimate | None) -> str:
    if estimate is None:
        return ""
    value, *ends = estimate
    if all(map(math.isinf, estimate)):
        return measure.text(value)
    low, high = (f"{100 * end:.0f}" if measure.tries else measure.text(end) for end in ends)
    return f"{measure.text(value)} ({low} to {high})"


def _finite(value: float | None) -> float | None:
    return None if value is None or math.isinf(value) else round(value, 4)


def _write(path: Path, heading: Sequence[str], rows: Iterable[Iterable[object]]) -> None:
    with atomic_write(path) as draft, draft.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([heading, *rows])


def write_report(comparison: Comparison, folder: Path) -> None:
    figure = curves(comparison)
    with atomic_write(folder / "curves.png") as draft:
        draft.write_bytes(png_of(figure))
    facts = {"manifest": comparison, "table": comparison.table(), "notes": comparison.notes}
    fill_template("surefoot.comparing", folder / "report.html", {"curves": figure}, facts)


def curves(comparison: Comparison) -> Figure:
    figure = Figure((11, 4.4), layout="constrained")
    shares, counts = figure.subplots(1, 2)
    rules, unit = comparison.rules, comparison.round_name
    shares.set(xlabel=unit, title=rules.curve_title)
    counts.set(xlabel=unit, title=f"Failed {unit}s so far")
    _draw(shares, comparison, lambda runs, n: share([rules.has_succeeded(r, n) for r in runs]))
    _draw(counts, comparison, lambda runs, n: _failures(runs, n, rules.success))
    shares.set_ylim(-0.03, 1.03)
    shares.yaxis.set_major_formatter(PercentFormatter(1))
    counts.yaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
    keys = shares.get_legend_handles_labels()
    figure.legend(*keys, loc="outside lower center", ncols=5, frameon=False)
    return figure


def _failures(runs: Sequence[Result], count: int, success: str) -> Estimate:
    return median([sum(one.end != success for one in run.rounds[:count]) for run in runs])


def _draw(axes: Axes, comparison: Comparison, curve: Curve) -> None:
    for (name, runs), colour, dash in zip(comparison.runs.items(), cycle(COLOURS), cycle(DASHES)):
        longest = max(len(run.rounds) for run in runs)
        counts = np.unique(np.linspace(1, longest, MOST_POINTS).round().astype(int))
        values, lows, highs = np.transpose([curve(runs, count) for count in counts])
        axes.plot(
            counts, values, ls=dash, color=colour, label=name, marker="o" if longest == 1 else ""
        )
        axes.fill_between(counts, lows, highs, color=colour, alpha=0.1, linewidth=0)
    axes.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
    axes.grid(alpha=0.25)
