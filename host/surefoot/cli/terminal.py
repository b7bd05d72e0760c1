"""The person at the terminal: progress on stderr, questions, and the result on stdout."""

import json
import sys
from contextlib import ExitStack
from typing import Any, Self

import rich.console
import rich.progress

from surefoot.compiled import compiling_notice
from surefoot.errors import InputError, NeedsPersonError, SurefootError
from surefoot.plugins import stdout_on_stderr
from surefoot.runs.console import Console
from surefoot.runs.display import Aside, Narrator, RoundEnd
from surefoot.runs.record import Event, Paused, Resumed
from surefoot.runs.run import Run
from surefoot.tasks.devices import RealDevices


def run_at_terminal(run: Run[Any], as_json: bool, unattended: bool = False) -> None:
    """Carry a run on, write its report and print its result. The robot is released first."""
    run.check_free()
    terminal = Terminal(run.most_rounds, run.round_name, run.narrator(), unattended=unattended)
    with stdout_on_stderr(), terminal, run.reported():
        try:
            if not run.finished():
                with RealDevices(run.manifest.task, run.task_file) as devices:
                    run.carry_on(devices, terminal)
        except (SurefootError, OSError, KeyboardInterrupt):
            if run.on_disk:
                terminal.say(f"Stopped. All so far is recorded: `surefoot resume {run.path}`")
            raise
        terminal.begin("Writing the report")
    if as_json:
        print(json.dumps({"run": str(run.path), "seed": run.manifest.seed} | run.summary()))
    else:
        print(*run.result_lines(), f"Report: {run.report_path}", sep="\n")


class Terminal(Console):
    """Prints a line for each of `total` episodes or trials, under a live bar."""

    def __init__(
        self,
        total: int,
        round_name: str = "",
        narrator: Narrator | None = None,
        *,
        unattended: bool = False,
    ) -> None:
        self.unattended = unattended
        self._total, self._round_name, self._narrator = total, round_name, narrator or Narrator()
        self._out = rich.console.Console(stderr=True, markup=False, highlight=False, soft_wrap=True)
        self._bar = rich.progress.Progress(
            rich.progress.SpinnerColumn(),
            rich.progress.BarColumn(),
            rich.progress.TimeElapsedColumn(),
            rich.progress.TextColumn("{task.description}", markup=False),
            console=self._out,
            transient=True,
            redirect_stdout=False,
            disable=not self._out.is_terminal,
        )
        self._task = self._bar.add_task("Setting up", total=total)
        self._exits = ExitStack()

    def __enter__(self) -> Self:
        self._exits.enter_context(self._bar)
        self._exits.enter_context(compiling_notice(self.say))
        return self

    def __exit__(self, *exception: object) -> None:
        self._exits.close()

    def say(self, text: str, style: str | None = None) -> None:
        self._out.print(text, style=style)

    def begin(self, activity: str) -> None:
        self._bar.update(self._task, description=activity)

    def show(self, event: Event) -> None:
        if isinstance(event, Paused):
            self.say(f"Paused: {event.reason}", "yellow")
        elif isinstance(event, Resumed):
            self.say("Carrying on.")
        elif isinstance(told := self._narrator.tell(event), RoundEnd):
            self._bar.update(self._task, completed=told.number + 1)
            count = f"{told.number + 1:>{len(str(self._total))}}/{self._total}"
            name, look = self._round_name.capitalize(), told.look
            self.say(f"{name} {count} {look.words}{told.detail}", look.colour)
        elif isinstance(told, Aside):
            self.say(told.text, "dim")
        elif told:
            self.begin(told)

    def ask(self, request: str) -> None:
        if self.unattended:
            raise NeedsPersonError(request)
        _forget_typed_lines()
        self._bar.stop()  # while the person types
        try:
            self.say(f"{request}. Then press Enter.", "bold")
            _typed_line()
        finally:
            self._bar.start()


class Questions:
    """Puts questions whose answers are typed."""

    def say(self, text: str) -> None:
        print(text, file=sys.stderr)

    def answer(self, question: str) -> str:
        _forget_typed_lines()
        self.say(f"\n{question}")
        return _typed_line()


def _typed_line() -> str:
    if not (line := sys.stdin.readline()):
        raise InputError("nobody can press Enter, because input has ended; run in a terminal")
    return line.strip()


def _forget_typed_lines() -> None:
    """Drop typed input, or a double Enter could start the robot in someone's hand."""
    if not sys.stdin.isatty():
        return
    if sys.platform == "win32":
        import msvcrt

        while msvcrt.kbhit():
            msvcrt.getwch()
    else:
        import termios

        termios.tcflush(sys.stdin, termios.TCIFLUSH)
