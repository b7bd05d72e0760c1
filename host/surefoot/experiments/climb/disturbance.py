"""A trial that was disturbed is taken back, and made again once things are put right."""

from collections.abc import Callable

from surefoot.climb.trials import Began, Checked, Finished
from surefoot.runs.events import Discarded, Event, Paused, Recorder, Resumed
from surefoot.vision.frames import NotSeenError


def despite_disturbances(work: Callable[[Recorder], None], record: Recorder) -> None:
    """Do work that starts from the record, and whose first act is to have the robot placed."""
    paused = in_trial = False

    def note(event: Event) -> None:
        nonlocal paused, in_trial
        if paused and isinstance(event, Began | Checked):
            paused = False
            record(Resumed())
        if isinstance(event, Began | Finished):
            in_trial = isinstance(event, Began)
        record(event)

    while True:
        try:
            return work(note)
        except NotSeenError as trouble:
            if in_trial:
                record(Discarded())
            paused, in_trial = True, False
            record(Paused(f"{trouble}. That attempt does not count"))
