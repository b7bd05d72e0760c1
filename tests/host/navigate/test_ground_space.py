import math

import numpy as np
import pytest

from surefoot.navigate import Course
from surefoot.navigate.planning.grid import Grid
from surefoot.navigate.planning.ground_space import GroundSpace
from surefoot.navigate.planning.stencils import nearest_stencil, stack, unbiased_stencil
from surefoot.navigate.planning.sweeps import ValueTable


def test_values_over_mixed_grounds_match_a_naive_backup():
    rng, (headings, rows, cols) = np.random.default_rng(0), (4, 5, 37)
    goal = rng.random((rows, cols)) < 0.05
    grid = Grid(Course(goal * 0, np.ones_like(goal), goal, 1.0), 1.0, headings)
    grid.free_runs[:] = np.inf
    shares = (
        rng.dirichlet([1] * 3, (headings, rows, cols, 2))
        * (rng.random((rows, cols, 2, 3)) < 0.8)
        * 0.9
    )
    stencils = [nearest_stencil(rng.normal(0, 1, (3, 3)), 1.0, headings) for _ in range(6)]
    space = GroundSpace(grid, np.arange(headings * rows * cols).reshape(headings, rows, cols))
    space.weigh(shares.reshape(-1, 2, 3))
    table = ValueTable(space, stack(stencils, np.zeros((3, 2, headings)), 1.0), 0, 1, 0)
    table.converge(1e-7, 1000)

    def worth(heading, row, col, action, ground):
        starts, targets, weights = stencils[2 * ground + action]
        entries = slice(starts[heading], starts[heading + 1])
        return shares[heading, row, col, action, ground] * sum(
            weight * table.values[turned, row + down, col + across]
            for (turned, down, across), weight in zip(
                targets[entries], weights[entries], strict=True
            )
            if 0 <= row + down < rows and 0 <= col + across < cols
        )

    for state in np.argwhere(grid.live).tolist():
        best = max(sum(worth(*state, action, ground) for ground in range(3)) for action in range(2))
        assert table.values[*state] == pytest.approx(best, abs=1e-5)


@pytest.mark.parametrize("pull", [(0, 0), (0.3, -0.7)])
def test_a_stencil_keeps_the_mean_move_at_every_heading(pull):
    outcomes = np.random.default_rng(0).normal((2, 0.5, 0), 0.3, (50, 3))
    terms = np.array([pull, (pull[1], -pull[0]), (0, 0)], float)
    starts, targets, weights = unbiased_stencil(outcomes, np.full(50, 0.02), terms, 1.0, 12, 1e-4)
    for heading in range(12):
        entries = slice(starts[heading], starts[heading + 1])
        facing = np.exp(1j * math.tau * heading / 12)
        mean = complex(*outcomes.mean(axis=0)[:2]) * facing + complex(*pull)
        assert weights[entries] @ targets[entries, 1:] @ (1j, 1) == pytest.approx(mean, abs=0.01)
