"""A planner that is told the simulator's truth, to show what an arena allows.

It shares no code with the agents. It takes the ground under the wheels at some point of a move to
hold for all of it, and keeps a margin, so its score is a lower bound on the best possible.
"""

import math
from types import SimpleNamespace

import numba
import numpy as np
from wheels_only import drive

from surefoot_sim.wheels import Chassis

CELL, HEADINGS = 0.015, 48
SAMPLES, PLANNED = 200, 48  # of a move: for choosing one, and in each backup
DISCOUNT = 0.9995  # so twenty steps are worth one chance in a hundred
MARGIN = 0.012  # metres from an edge, for what the grid and the samples miss
PARTS = np.array([1, 3, 5]) / 6  # of a move, at which the ground is looked up
SWEEPS, TOLERANCE = 80, 1e-3


class Oracle:
    """An agent for a `WheelsOnly` world. It plans again whenever the floor changes."""

    plans = {}  # noqa: RUF012  # by floor, since they do not depend on the seed

    def __init__(self, world, course, actions, seed):
        self._world, self._course, self._actions = world, course, actions
        self._travels = np.array([world.task.robot.actions[action] for action in actions])
        self._layout = None

    def observe(self, pose, action, next_pose):
        pass

    def act(self, pose):
        world, course = self._world, self._course
        if not np.array_equal(self._layout, world.arena.layout):
            self._layout = world.arena.layout.copy()
            if (key := (world.task.model_dump_json(), self._layout.tobytes())) not in self.plans:
                self.plans[key] = self._plan()
            self._values, self._stances, self._moves, self._pulls = self.plans[key]
        place, facing, worth = complex(*pose[:2]), np.exp(1j * pose[2]), []
        for action in range(len(self._actions)):
            under = self._stance_at(place, facing, action, PARTS)
            stances = abs(self._stances - under[:, None]).argmin(axis=1)
            moves, turns = self._moves[stances, action].swapaxes(0, 1)
            shifts = (facing * moves + self._pulls[stances, action, None]).ravel()
            turns = turns.ravel()
            ends = place + shifts - complex(*course.origin)
            at = (pose[2] + turns.real) / math.tau * HEADINGS, ends.imag / CELL, ends.real / CELL
            k, row, col = np.rint(at[0]).astype(int), at[1].astype(int), at[2].astype(int)
            values = self._values.take(
                np.ravel_multi_index((k, row, col), self._values.shape, ("wrap", "clip", "clip"))
            )
            values[self._under(course.goal, place + shifts)] = 1
            way = place + shifts * np.linspace(0.125, 1, 8)[:, None]
            room = self._under(course.clearance, way).min(axis=0) * course.resolution
            worth.append((values * np.minimum(room / MARGIN, 1)).mean() + 1e-3 * room.mean())
        return self._actions[np.argmax(worth)]

    def _under(self, cells, places, grid=None):
        grid = grid or self._course
        at = (places - complex(*grid.origin)) / grid.resolution
        rows, cols = np.floor(at.imag).astype(int), np.floor(at.real).astype(int)
        return cells[rows.clip(0, len(cells) - 1), cols.clip(0, cells.shape[1] - 1)]

    def _stance_at(self, places, facing, action, part):
        """Return the surfaces under the left wheel, centre and right wheel, as one number."""
        arena, half = self._world.arena, self._world.gauge / 2
        middle = places + facing * self._travels[action].mean() * part
        alike = np.array([arena.surfaces.index(surface) for surface in arena.surfaces])
        left, centre, right = (
            alike[self._under(arena.layout, middle + 1j * facing * side, arena)]
            for side in (half, 0, -half)
        )
        return (centre * 128 + left) * 128 + right

    def _sample(self, stance, travel, rng):
        """Return moves as complex numbers and turns, in the robot's frame, and the room's pull."""
        world, surfaces = self._world, self._world.arena.surfaces
        centre, left, right = (surfaces[n] for n in np.unravel_index(stance, (128,) * 3))

        def surface_at(x, y):
            here_x, here_y, heading = chassis.pose
            side = (y - here_y) * math.cos(heading) - (x - here_x) * math.sin(heading)
            return centre if side == 0 else left if side > 0 else right

        ground, ends = SimpleNamespace(surface_at=surface_at), []
        for _ in range(SAMPLES):
            chassis = Chassis(ground, world.gauge, world.task.robot.turning_gauge, rng)
            ends.append(drive(chassis, travel.tolist()))
        x, y, turns = np.transpose(ends)
        pull = complex(*centre.pull) * abs(travel).mean()
        return (x + 1j * y - pull, turns), pull

    def _plan(self):
        course, rng, actions = self._course, np.random.default_rng(0), range(len(self._actions))
        shape = np.ceil(np.multiply(course.allowed.shape, course.resolution / CELL)).astype(int)
        rows, cols = (np.indices(shape) + 0.5) * CELL
        places = cols + 1j * rows + complex(*course.origin)
        facings = np.exp(1j * math.tau * np.arange(HEADINGS) / HEADINGS)
        ways = facings[:, None, None, None]
        under = np.array([self._stance_at(places[..., None], ways, a, PARTS) for a in actions])
        stances, index = np.unique(under, return_inverse=True)
        sampled = [[self._sample(s, travel, rng) for travel in self._travels] for s in stances]
        moves = np.array([[move for move, _ in row] for row in sampled])
        pulls = np.array([[pull for _, pull in row] for row in sampled])

        # Each heading backs up its own draw of the samples, from random poses within the state.
        drawn = moves[..., rng.integers(SAMPLES, size=(HEADINGS, PLANNED))]
        shifts = (drawn[:, :, 0] * facings[:, None] + pulls[..., None, None]) / CELL
        turns = drawn[:, :, 1].real / math.tau * HEADINGS + np.arange(HEADINGS)[:, None]
        offsets = np.stack([turns, shifts.imag, shifts.real], axis=-1)
        offsets = np.floor(offsets + rng.random(offsets.shape)).astype(np.int64)
        offsets[..., 0] %= HEADINGS
        goal, room = self._under(course.goal, places), self._under(course.clearance, places)
        allowed = room * course.resolution > MARGIN
        values = np.tile(goal.astype(np.float32), (HEADINGS, 1, 1))
        live = np.argwhere((room > 0) & ~goal)
        for sweep in range(SWEEPS):
            order = live[np.argsort(live @ [(1, 1), (-1, 1), (-1, -1), (1, -1)][sweep % 4])]
            if _sweep(values, order, index.reshape(under.shape), offsets, allowed) < TOLERANCE:
                break
        return values, stances, moves, pulls


@numba.njit(cache=True)
def _sweep(values, cells, stances, offsets, allowed):
    change, (rows, cols) = 0.0, allowed.shape
    for row, col in cells:
        for k in range(HEADINGS):
            best = 0.0
            for action in range(len(stances)):
                total, under = 0.0, stances[action, k, row, col]
                for n in range(PLANNED):
                    to_k, up, across = offsets[under[n % len(PARTS)], action, k, n]
                    to_row, to_col = row + up, col + across
                    if 0 <= to_row < rows and 0 <= to_col < cols:
                        on_the_way = allowed[(row + to_row) >> 1, (col + to_col) >> 1]
                        total += values[to_k, to_row, to_col] * on_the_way
                best = max(best, DISCOUNT * total / PLANNED)
            change = max(change, abs(best - values[k, row, col]))
            values[k, row, col] = best
    return change
