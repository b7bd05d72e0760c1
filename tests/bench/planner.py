"""`solve` beside QuantEcon's `DiscreteDP`, and the default agent's time for each step.

python tests/bench/planner.py [peer] [large] [steps] [looks]        (peer needs the `bench` extra)
"""

import math
import resource
import sys
import time
from pathlib import Path

import numpy as np
import scipy.sparse

sys.path.insert(0, str(Path(__file__).parents[1]))

from support.toy_world import Ground, X, Y, random_world
from surefoot.navigate import Course, Navigator, solve

METHODS = ("value_iteration", "modified_policy_iteration")
WORLDS = range(100, 103)


def problem(cols, rows):
    """Two terrains, a wall, three actions, and 60 outcomes for each pair."""
    rng, size = np.random.default_rng(0), 1.92 / cols
    y, x = (np.mgrid[:rows, :cols] + 0.5) * size
    allowed = ~((abs(x - 1.0) < 0.08) & (y < 0.9))
    course = Course(x + 0.3 * y > 1.1, allowed, np.hypot(x - 1.6, y - 0.3) < 0.1, size)
    outcomes = [
        [
            rng.normal(mean, np.multiply(noise, (0.1, 0.07, 1)), (60, 3))
            for mean in ((0.02, 0, 0.6), (0.1, 0, 0), (0.02, 0, -0.6))
        ]
        for noise in (0.2, 0.05)
    ]
    return course, outcomes


def as_matrix(course, outcomes, headings):
    """Return the same problem in QuantEcon's sparse form; the last state is the end."""
    from quantecon.markov import DiscreteDP

    rows, cols = course.terrain.shape
    row, col = np.indices((rows, cols)).reshape(2, -1, 1)
    states, blocks, rewards = headings * rows * cols, [], []
    for k, action in np.ndindex(headings, 3):
        ahead, left, turn = np.array(outcomes)[course.terrain.ravel().astype(int), action].T
        move = (ahead + 1j * left).T * np.exp(1j * math.tau * k / headings) / course.resolution
        r, c = row + np.rint(move.imag).astype(int), col + np.rint(move.real).astype(int)
        to_k = (k + np.rint(turn.T * headings / math.tau).astype(int)) % headings
        on = r.clip(0, rows - 1), c.clip(0, cols - 1)
        out = (r != on[0]) | (c != on[1]) | ~course.allowed[on]
        goal = course.goal[on] & ~out
        rewards.append(np.where(out, -1, np.where(goal, 1, -0.01)).mean(axis=1))
        target = np.where(out | goal, states, (to_k * rows + r) * cols + c).ravel()
        entries = np.full(target.size, 1 / 60), (np.arange(target.size) // 60, target)
        blocks.append(scipy.sparse.csr_matrix(entries, (rows * cols, states + 1)))
    blocks.append(scipy.sparse.csr_matrix(([1.0], ([0], [states])), (1, states + 1)))
    k, action, cell = np.indices((headings, 3, rows * cols)).reshape(3, -1)
    pairs = np.append(k * rows * cols + cell, states), np.append(action, 0)
    return DiscreteDP(np.append(rewards, 0), scipy.sparse.vstack(blocks, "csr"), 0.99, *pairs)


def timed(work, repeats):
    seconds = []
    for _ in range(repeats):
        began = time.perf_counter()
        result = work()
        seconds.append(time.perf_counter() - began)
    return min(seconds), result


def compare(cols, rows, headings, repeats):
    course, outcomes = problem(cols, rows)
    ours, values = timed(lambda: solve(course, outcomes, headings), repeats)
    peer = as_matrix(course, outcomes, headings)
    results = [
        (*timed(lambda m=m: peer.solve(m, epsilon=1e-4, max_iter=9999).v, repeats), m)
        for m in METHODS
    ]
    theirs, expected, method = min(results, key=lambda result: result[0])
    gap = abs(values - expected[:-1].reshape(values.shape))[:, course.allowed & ~course.goal].max()
    print(
        f"{cols}x{rows}x{headings}: solve {ours * 1000:.1f} ms, QuantEcon's {method} "
        f"{theirs * 1000:.0f} ms: {theirs / ours:.1f}x; values differ by {gap:.0e}"
    )


def peer():
    compare(40, 30, 10, repeats=5)
    compare(160, 120, 36, repeats=2)


def large():
    solve(*problem(40, 30))
    for headings in (36, 360):
        began = time.process_time()
        seconds, _ = timed(lambda headings=headings: solve(*problem(640, 480), headings).shape, 1)
        megabytes = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
        print(
            f"640x480x{headings}: {seconds:.2f} s, {time.process_time() - began:.2f} s of "
            f"processor time, {megabytes:.0f} MB"
        )


def step_times(world, count):
    """Return the milliseconds that each step's `observe` and `act` take."""
    seconds = []
    navigator, pose = Navigator(world.course, world.moves), world.start
    action = navigator.act(pose)
    for _ in range(count):
        next_pose = world.step(pose, action)
        ended = world.ending(pose, next_pose)
        began = time.perf_counter()
        navigator.observe(pose, action, next_pose)
        pose = world.start if ended else next_pose
        action = navigator.act(pose)
        seconds.append(time.perf_counter() - began)
    return 1000 * np.array(seconds)


def tell(name, milliseconds):
    median, most, worst = np.quantile(milliseconds, (0.5, 0.99, 1))
    print(f"observe and act, {name}: median {median:.1f} ms, 99% {most:.0f}, worst {worst:.0f}")


def steps():
    step_times(random_world(0), 10)  # loads the compiled code
    times = np.array([step_times(random_world(seed), 3100) for seed in WORLDS])
    for first, last in ((0, 100), (100, 1100), (2100, 3100)):
        tell(f"steps {first:,} to {last:,}", times[:, first:last])


def looks():
    """A chequer of two grounds, which looks like two terrains or like twelve."""
    step_times(random_world(0), 10)
    squares = (X // 0.48 + 4 * (Y // 0.48)).astype(int)
    kinds = (squares + squares // 4) % 2
    for labels, ground_of in ((kinds, lambda n: n % 2), (squares, lambda n: (n + n // 4) % 2)):
        seconds = []
        for seed in WORLDS:
            world = random_world(seed)
            world.course = world.course.replace(terrain=labels)
            world.grounds = [(Ground(), Ground(0.6, 0.12))[ground_of(n)] for n in range(12)]
            seconds.append(step_times(world, 400))
        tell(f"{labels.max() + 1} looks, {np.sum(seconds) / 1000:.1f} s in all", seconds)


if __name__ == "__main__":
    parts = {part.__name__: part for part in (large, peer, steps, looks)}  # large first, for its MB
    for name in sys.argv[1:] or parts:
        parts[name]()
