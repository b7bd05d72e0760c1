"""The agents behind `Navigator`: ours, the baselines, and the user's own."""

from surefoot.plugins import PluginGroup

AGENTS = PluginGroup(
    "agent",
    "surefoot.agents",
    {
        "surefoot": f"{__name__}.surefoot:Surefoot",
        "follower": f"{__name__}.follower:Follower",
        "ram-rmax": f"{__name__}.rmax:RamRmax",
        "rmax": f"{__name__}.rmax:Rmax",
        "fitted-q": f"{__name__}.fitted_q:FittedQ",
    },
    ("act", "observe"),
)
