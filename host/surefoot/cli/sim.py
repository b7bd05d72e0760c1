"""`surefoot sim`: simulated devices that other programs connect to."""

import sys

import typer

from surefoot.errors import InputError

app = typer.Typer(
    help="Serve a simulated robot in real time.", no_args_is_help=True, rich_markup_mode=None
)


@app.command()
def nxt() -> None:
    """Serve a virtual NXT brick. The first line printed is its serial port's path."""
    if sys.platform == "win32":
        raise InputError("Windows has no pseudo-terminals; use Linux, macOS or WSL for this")

    import numpy as np

    from surefoot.clock import WallClock
    from surefoot_sim.nxt.brick import VirtualBrick
    from surefoot_sim.nxt.link import VirtualPort, serve_on_pty

    clock = WallClock()
    port = VirtualPort(VirtualBrick(clock), clock, np.random.default_rng())
    serve_on_pty(port, announce=lambda path: print(path, flush=True))
