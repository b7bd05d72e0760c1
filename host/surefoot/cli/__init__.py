"""The `surefoot` command. Verbs import what is heavy only when they run."""

import io
import signal
import sys

import typer

from surefoot.cli import (
    climb,
    compare,
    flash,
    lab_setup,
    mission,
    models,
    navigate,
    report,
    resume,
    run,
    serve,
    sim,
    terrain,
    tracked,
)
from surefoot.errors import SurefootError, in_words

app = typer.Typer(
    help="Teach a small robot to cross ground it has never driven on, in a handful of trials.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
app.command()(lab_setup.init)
app.command()(lab_setup.markers)
app.command()(lab_setup.calibrate)
app.command()(lab_setup.doctor)
app.command()(navigate.navigate)
app.command()(climb.climb)
app.command()(mission.mission)
app.command()(resume.resume)
app.command()(serve.serve)
app.command()(compare.compare)
app.command()(run.run)
app.command()(models.model)
app.command()(models.plan)
app.command()(terrain.terrain)
app.command()(report.report)
app.command()(flash.flash)
app.command()(tracked.jog)
app.command()(tracked.rearm)
app.add_typer(sim.app, name="sim")


def main() -> None:
    # A kill or a closed terminal unwinds like Ctrl-C, which releases the motors on the way.
    for name in ("SIGTERM", "SIGHUP", "SIGBREAK"):
        if hasattr(signal, name) and signal.getsignal(getattr(signal, name)) != signal.SIG_IGN:
            signal.signal(getattr(signal, name), signal.default_int_handler)
    if isinstance(sys.stdout, io.TextIOWrapper):  # a pipe on Windows may not hold every letter
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        app()
    except (SurefootError, OSError) as error:
        print(f"surefoot: {in_words(error)}", file=sys.stderr)
        sys.exit(2)
