"""Where a person follows an experiment: a terminal, or the daemon's page."""

from typing import Protocol

from surefoot.runs.events import Event


class Desk(Protocol):
    """Any call may raise, which stops the robot and ends the run."""

    @property
    def pause_wanted(self) -> bool: ...

    def say(self, text: str) -> None: ...

    def show(self, event: Event) -> None:
        """Take note of an event that is already recorded. Must be quick."""

    def ask(self, request: str) -> None:
        """Return once the person has done it."""


class Unattended:
    """For simulated runs that nobody watches."""

    pause_wanted = False

    def say(self, text: str) -> None:
        """Nobody is there to hear it."""

    def show(self, event: Event) -> None:
        """The record has it."""

    def ask(self, request: str) -> None:
        """A simulated rig has its own stand-in for the person."""
