"""Progress on stderr: a line for each episode or trial, under a live bar on a terminal."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Self

import rich.progress
from rich.console import Console

from surefoot.climb.trials import Began, Checked, Finished
from surefoot.compiled import compiling_notice
from surefoot.navigate.episodes import Ended, Stepped
from surefoot.runs.endings import ENDINGS
from surefoot.runs.events import Event, Paused, Resumed
from surefoot.runs.navigate_history import seconds_of
from surefoot.tasks.mission import PASSAGE_NAMES


class Progress:
    def __init__(self, total: int) -> None:
        self._console = Console(stderr=True, markup=False, highlight=False, soft_wrap=True)
        self._bar = rich.progress.Progress(
            rich.progress.SpinnerColumn(),
            rich.progress.BarColumn(),
            rich.progress.TimeElapsedColumn(),
            rich.progress.TextColumn("{task.description}", markup=False),
            console=self._console,
            transient=True,
            redirect_stdout=False,
            disable=not self._console.is_terminal,
        )
        self._task = self._bar.add_task("Setting up", total=total)
        self._total, self._steps = total, 0
        self._purpose = ""
        self._timed: list[Stepped] = []  # the steps of a mission's crossing
        self._exits = ExitStack()

    def __enter__(self) -> Self:
        self._exits.enter_context(self._bar)
        self._exits.enter_context(compiling_notice(self.say))
        return self

    def __exit__(self, *exception: object) -> None:
        self._exits.close()

    def say(self, text: str, style: str | None = None) -> None:
        self._console.print(text, style=style)

    def begin(self, activity: str) -> None:
        self._bar.update(self._task, description=activity)

    @contextmanager
    def hidden(self) -> Iterator[None]:
        """Take the bar away while a person types."""
        self._bar.stop()
        try:
            yield
        finally:
            self._bar.start()

    def show(self, event: Event) -> None:
        match event:
            case Stepped():
                self._steps += 1
                self._timed += [event] * (event.seconds is not None)
                self.begin(f"{self._unit} {event.episode + 1}, step {self._steps}: {event.action}")
            case Ended():
                self._finish_episode(event)
            case Began():
                self._purpose = f"{event.purpose}, {'backwards' if event.backwards else 'forwards'}"
                self.begin(f"Trial {event.trial + 1}: {self._purpose}")
            case Finished():
                self._finish("Trial", event.trial, event.end, f" ({self._purpose})")
            case Checked():
                self._steps += 1
                self.begin(f"Checking the skill: attempt {self._steps} {ENDINGS[event.end].words}")
            case Paused():
                self.say(f"Paused: {event.reason}", "yellow")
            case Resumed():
                self.say("Carrying on.")

    @property
    def _unit(self) -> str:
        return "Crossing" if self._timed else "Episode"

    def _finish_episode(self, ended: Ended) -> None:
        end, detail = ended.end, f" after {ended.steps} steps"
        if steps := self._timed:
            notable = [
                step.action + " (retraced)" * (step.mishap == "retraced")
                for step in steps
                if step.mishap or step.action.startswith(PASSAGE_NAMES)
            ]
            detail += f" and {seconds_of(steps):.0f} s"
            detail += f": {', '.join(notable)}" * bool(notable)
        mishap = steps[-1].mishap if steps and end == "out" else None
        self._finish(self._unit, ended.episode, mishap if mishap in ENDINGS else end, detail)
        self._timed = []

    def _finish(self, unit: str, number: int, end: str, detail: str) -> None:
        self._steps = 0
        self._bar.update(self._task, completed=number + 1)
        outcome, colour, _ = ENDINGS[end]
        count = f"{number + 1:>{len(str(self._total))}}/{self._total}"
        self.say(f"{unit} {count} {outcome}{detail}", colour)
