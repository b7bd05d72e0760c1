"""The two papers' experiments, and what they found on real robots."""

from typing import NamedTuple


class Paper(NamedTuple):
    source: str
    seeds: int
    figures: dict[str, dict[str, float]]  # by contender, then measure


PAPERS = {
    "navigate": Paper(
        "Leffler, Mansley and Littman: 5 runs of 20 episodes on a real NXT, in their own arena.",
        5,
        {
            "ram-rmax": {"goal": 0.61, "last_ten": 0.96},
            "ram-rmax:no-terrain": {"goal": 0.22, "last_ten": 0.34},
            "fitted-q": {"goal": 0, "last_ten": 0},
            "fitted-q:no-terrain": {"goal": 0, "last_ten": 0},
        },
    ),
    "climb": Paper(
        "Wiley, Sammut and Bratko: a real iRobot Negotiator on a high step, "
        "with handcrafted data, and not counting play.",
        6,  # the fewest that give a median a 95% interval
        {
            "paper:demonstrated": {
                "pass_1_trials": 104,
                "pass_1_seconds": 32.7,
                "pass_2_trials": 31,
                "pass_2_seconds": 25.1,
            },
            "paper:demonstrated:optimal": {},
        },
    ),
}
