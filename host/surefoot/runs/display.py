"""The forms in which a run's results are shown, alike in the terminal, the report and the page."""

from typing import NamedTuple

from surefoot.runs.record import Event

GOOD, BAD, NEITHER = ("#009e73", "o"), ("#d55e00", "X"), ("#777777", "s")


class Look(NamedTuple):
    """How one way for an episode or trial to end is shown."""

    words: str
    colour: str
    marker: str  # matplotlib's


class Headline(NamedTuple):
    """One of a run's main figures, such as "19 of 20" with "episodes reached the goal"."""

    figure: str
    caption: str


class RoundEnd(NamedTuple):
    """A line of progress for an episode or trial that has ended."""

    number: int  # counting from 0
    look: Look
    detail: str


class Aside(NamedTuple):
    """A line of progress for something that happened between rounds."""

    text: str


class Narrator:
    """Puts a run's events into words, in order. Each kind of run has a subclass."""

    def tell(self, event: Event) -> str | RoundEnd | Aside | None:
        """Return what the robot is now doing, or how something ended, or None for neither."""
        return None
