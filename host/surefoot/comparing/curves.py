"""Learning curves with 95% intervals, and the page that shows them with the table."""

from collections.abc import Callable, Sequence
from itertools import cycle
from pathlib import Path

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, PercentFormatter

from surefoot.comparing.comparison import Comparison
from surefoot.comparing.measures import first
from surefoot.comparing.results import Result
from surefoot.comparing.statistics import Estimate, median, share
from surefoot.files import whole
from surefoot.reports.page import fill_template, png_of

COLOURS = ("#009e73", "#d55e00", "#0072b2", "#cc79a7", "#e69f00", "#56b4e9", "#000000", "#777777")
DASHES = ("-", "--", "-.", ":", (0, (3, 5)))  # so that curves that coincide can all be seen
MOST_POINTS = 200

Curve = Callable[[Sequence[Result], int], Estimate]  # after so many episodes or trials


def write_report(comparison: Comparison, folder: Path) -> None:
    figure = curves(comparison)
    with whole(folder / "curves.png") as draft:
        draft.write_bytes(png_of(figure))
    facts = {"manifest": comparison, "table": comparison.table(), "notes": comparison.notes}
    fill_template("compare", folder / "report.html", {"curves": figure}, facts)


def curves(comparison: Comparison) -> Figure:
    figure = Figure((11, 4.4), layout="constrained")
    shares, counts = figure.subplots(1, 2)
    if comparison.task.kind == "climb":
        shares.set(xlabel="trial", title="Runs that have climbed")
        counts.set(xlabel="trial", title="Failed trials so far")
        _draw(shares, comparison, lambda runs, n: share([first(r, "climbed") <= n for r in runs]))
        _draw(counts, comparison, lambda runs, n: _failures(runs, n, "climbed"))
    else:
        shares.set(xlabel="episode", title="Runs that reach the goal")
        counts.set(xlabel="episode", title="Failed episodes so far")
        _draw(
            shares, comparison, lambda runs, n: share([r.rounds[n - 1].end == "goal" for r in runs])
        )
        _draw(counts, comparison, lambda runs, n: _failures(runs, n, "goal"))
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
