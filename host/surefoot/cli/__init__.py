"""The `surefoot` command. Verbs import what is heavy only when they run."""

import io
import select
import signal
import sys
from collections.abc import Callable
from typing import Any

import typer
from typer.core import TyperGroup

from surefoot.cli import boards, calibrate, compare, runs, serve, setting_up, sim, terrain
from surefoot.errors import SurefootError, in_words
from surefoot.kinds import all_kinds
from surefoot.memory import return_large_blocks


def application() -> typer.Typer:
    """Return the command with all its verbs: the shared ones, and those of each kind of task."""
    app = typer.Typer(
        cls=Verbs,
        help="Teach a small robot to cross ground it has never driven on, in a handful of trials.",
        no_args_is_help=True,
        add_completion=False,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
    )
    verbs: tuple[Callable[..., None], ...] = (
        *(setting_up.init, setting_up.markers, calibrate.calibrate, setting_up.doctor),
        *(verb for kind in all_kinds() for verb in kind.verbs),
        *(runs.resume, runs.report, serve.serve, compare.compare, terrain.terrain),
        *(boards.bringup, boards.flash, boards.jog, boards.rearm),
    )
    for verb in verbs:
        app.command()(verb)
    app.add_typer(sim.app, name="sim")
    return app


def main() -> None:
    # A kill or a closed terminal unwinds like Ctrl-C, which releases the motors on the way.
    for name in ("SIGTERM", "SIGHUP", "SIGBREAK"):
        if hasattr(signal, name) and signal.getsignal(getattr(signal, name)) != signal.SIG_IGN:
            signal.signal(getattr(signal, name), signal.default_int_handler)
    if isinstance(sys.stdout, io.TextIOWrapper):  # a pipe on Windows may not hold every letter
        sys.stdout.reconfigure(errors="backslashreplace")
    return_large_blocks()
    try:
        application()()
    except (SurefootError, OSError) as error:
        print(f"surefoot: {in_words(error)}", file=sys.stderr)
        sys.exit(2)


class Verbs(TyperGroup):
    """Runs a verb, and lets any unexpected error out with its traceback.

    typer takes every `EOFError` for Ctrl-D and prints only "Aborted!". It takes every broken pipe
    for a reader such as `head` that has had enough, and prints nothing.
    """

    def invoke(self, ctx: Any) -> Any:
        try:
            return super().invoke(ctx)
        except (EOFError, BrokenPipeError) as error:
            if isinstance(error, BrokenPipeError) and _stdout_is_closed():
                raise
            raise RuntimeError(f"a fault in Surefoot: {error!r}") from error


def _stdout_is_closed() -> bool:
    if sys.platform == "win32":  # which reports that as another error
        return False
    poll = select.poll()
    poll.register(1, select.POLLERR | select.POLLHUP)
    return bool(poll.poll(0))
