"""The latest actions, which the robot undoes one by one when it is cut off, if its host so asks."""

from surefoot_protocol import messages
from surefoot_protocol.ticks import elapsed


class Trail:
    def __init__(self, most: int) -> None:
        self._most = most
        self._moves: list[tuple[int, int]] = []
        self._unheard_since: int | None = None  # the end of an action, until the host knows of it
        self.retracing = False

    def note(self, result: messages.Result, action: bool) -> None:
        """Take the result of a motion. Nothing before a climb, a stop or a stall can be undone."""
        if not action or result.ending not in (messages.DONE, messages.LINK_LOST):
            self._moves = []
        elif self._most and not self.retracing:
            self._moves = (self._moves + [(result.left, result.right)])[-self._most :]
            self._unheard_since = result.stamp

    def hear(self, stamp: int) -> None:
        if self._unheard_since is not None and elapsed(self._unheard_since, stamp) >= 0:
            self._unheard_since = None

    def way_back(self) -> tuple[int, int] | None:
        """Return the travel that undoes the latest move, if one should be undone."""
        if self._unheard_since is None or not self._moves:
            return None
        left, right = self._moves.pop()
        self.retracing = True
        return -left, -right
