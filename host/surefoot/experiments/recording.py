"""What happens to each event of an experiment, and to any fault."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Any

from surefoot.climb.trials import Checked, Finished
from surefoot.clock import Clock
from surefoot.experiments.desk import Desk, DiscardWanted
from surefoot.experiments.person import Person
from surefoot.navigate.episodes import Stepped
from surefoot.robots import Robot
from surefoot.runs.events import Discarded, Event, Paused, Recorder, Resumed, Stopped
from surefoot.runs.folder import RunFolder

AT_REST = (Stepped, Finished, Checked)  # a trial's clock cannot be paused


@contextmanager
def recording(run: RunFolder[Any], clock: Clock, robot: Robot, desk: Desk) -> Iterator[Recorder]:
    """Yield a function that puts an event on the disk, and then shows it at the desk.

    Any exception stops the robot, and is recorded.
    """
    with run.writing(clock) as append:

        def record(event: Event) -> None:
            append(event)
            desk.show(event)
            if desk.pause_wanted and isinstance(event, AT_REST):
                record(Paused("you asked for a pause"))
                Person(robot, desk).ask("Make sure that nobody is holding the robot")
                record(Resumed())

        try:
            yield record
        except BaseException as cause:
            robot.stop()
            with suppress(OSError):  # the disk may be what failed
                append(Stopped(str(cause) or "interrupted"))
            raise


def with_discards(work: Callable[[], None], record: Recorder) -> None:
    """Do work that starts from the record, and start it again after each discard."""
    while True:
        try:
            return work()
        except DiscardWanted:
            record(Discarded())
