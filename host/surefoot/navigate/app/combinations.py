"""The long strides, curves and reverse moves that are made from a robot's actions."""

from collections.abc import Mapping

Drives = Mapping[str, tuple[float, float]]  # each action's left and right wheel travel
Combinations = dict[str, dict[str, float]]

STRAIGHTS = (2, 3, 5)  # times the straight action
TURNS = (2, 4)  # times a turn
CURVES = ((1, 1), (2, 1), (4, 1), (2, 2), (3, 3))  # times the straight action, and times a turn
LONGEST = 1.0  # metres of a wheel in one move
MOST_REVERSED = 8


def reversals(drives: Drives) -> Combinations:
    """Return each action run backwards, unless the robot has that move already."""
    missing = [name for name, (a, b) in drives.items() if (-a, -b) not in drives.values()]
    return _new(drives, [{name: -1} for name in missing[:MOST_REVERSED]])


def strides(drives: Drives) -> Combinations:
    """Return multiples of the longest straight action and the widest turns, and curves of both."""
    ahead = [name for name, (left, right) in drives.items() if left == right > 0]
    if not ahead:
        return {}
    straight = max(ahead, key=drives.__getitem__)
    by_turn = sorted(drives, key=lambda name: drives[name][1] - drives[name][0])
    turns = [name for name in (by_turn[-1], by_turn[0]) if drives[name][0] != drives[name][1]]
    parts: list[dict[str, float]] = [{straight: times} for times in STRAIGHTS]
    parts += [{turn: times} for turn in turns for times in TURNS]
    parts += [{straight: on, turn: round_} for turn in turns for on, round_ in CURVES]
    return _new(drives, parts)


def with_combinations(drives: Drives, combinations: Combinations) -> dict[str, tuple[float, float]]:
    """Return the wheel travel of the actions, and of these combinations of them."""
    return {**drives, **{name: _travel(drives, parts) for name, parts in combinations.items()}}


def _new(drives: Drives, combinations: list[dict[str, float]]) -> Combinations:
    named = {" + ".join(map(_in_words, parts.items())): parts for parts in combinations}
    return {
        name: parts
        for name, parts in named.items()
        if name not in drives and max(map(abs, _travel(drives, parts))) <= LONGEST
    }


def _in_words(part: tuple[str, float]) -> str:
    name, times = part
    return name if times == 1 else f"{name} backwards" if times == -1 else f"{times:g} {name}"


def _travel(drives: Drives, parts: Mapping[str, float]) -> tuple[float, float]:
    left, right = (sum(n * drives[name][side] for name, n in parts.items()) for side in (0, 1))
    return round(left, 6), round(right, 6)
