"""`surefoot model`."""

import sys
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from surefoot.errors import InputError

Names = list[str] | None
MOST_PANELS = 18


def model(
    log: Annotated[Path, Argument(help="A CSV file with a header.")],
    control: Annotated[
        Names, Option(help="A column that was varied. Repeatable. [default: flipper, travel]")
    ] = None,
    output: Annotated[
        Names, Option(help="A column to explain. Repeatable. [default: x, z, pitch]")
    ] = None,
    guard: Annotated[
        Names, Option(help="Another column that may bound regions. [default: backwards, x]")
    ] = None,
    nulls: Annotated[
        bool, Option("--nulls", help="Give no rules where there are no samples, as in the paper.")
    ] = False,
    out: Annotated[
        Path | None,
        Option(metavar="MODEL", help="Gets the model, with its plot beside it as .png."),
    ] = None,
) -> None:
    """Induce a qualitative model from a log, print it and plot it."""
    plot = out.with_suffix(".png") if out else Path(f"{log.stem}.regions.png")
    if out and (out == plot or out.exists() or plot.exists()):
        raise InputError(
            f"{out} or {plot} is in the way, and is never overwritten; use another --out"
        )

    import numpy as np

    from surefoot.climb.induction import induce
    from surefoot.climb.notation import model_text
    from surefoot.logs.systems import read_system
    from surefoot.reports import climb_figures
    from surefoot.reports.page import png_of

    (table, warnings), system = read_system(log, control or (), output or (), guard or ())
    for warning in warnings:
        print(f"surefoot: {warning}", file=sys.stderr)
    induced = induce(table, system, np.random.default_rng(0) if nulls else None)
    if not induced.rules:
        raise InputError(
            f"{log} has too few rows in which just one of {', '.join(system.controls)} moves; "
            "log more, or remove the time column if the rows are separate experiments"
        )
    print(text := model_text(induced), end="")
    if out:
        out.write_text(text, encoding="utf-8")
    pairs = [(one, other) for one in system.controls for other in system.outputs]
    if len(pairs) > MOST_PANELS:
        related = {rule.variables[::-1] for rule in induced.rules}
        pairs = ([pair for pair in pairs if pair in related] or pairs)[:MOST_PANELS]
        print(f"The plot shows {len(pairs)} pairs, leaving out steady ones first.", file=sys.stderr)
    plot.write_bytes(png_of(climb_figures.regions(table, induced, pairs)))
    print(f"Plot: {plot}", file=sys.stderr)
