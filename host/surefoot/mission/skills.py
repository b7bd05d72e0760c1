"""Skills as a mission knows them."""

from typing import NamedTuple

from surefoot.climb.trials import Manoeuvre
from surefoot.mission.obstacles import Kind


class KnownSkill(NamedTuple):
    """A skill, and how it did before the mission."""

    kind: Kind
    manoeuvre: Manoeuvre
    start: float  # how far before the first riser the robot's centre begins
    seconds: float
    attempts: int
    climbs: int
    run_out: float = 0.0  # how far past the last edge the robot's centre ends

    def with_slip(self, travel: float) -> Manoeuvre:
        """Return its moves for a floor on which the tracks must run so far to gain a metre."""
        way, gone, moves = -1 if self.manoeuvre.backwards else 1, 0.0, []
        for move in self.manoeuvre.moves:
            if move.control == "travel":
                before, gone = gone, gone + way * move.target
                on_floor = min(gone, self.start) - min(before, self.start)
                move = move._replace(target=move.target + way * on_floor * (travel - 1))
            moves.append(move)
        return self.manoeuvre._replace(moves=tuple(moves))
