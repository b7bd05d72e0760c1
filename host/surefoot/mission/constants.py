"""The mission learner's tuning constants. Those for driving are in `navigate.constants`.

Pass them to compiled functions as arguments: numba's disk cache would not notice an edit here.
"""

# Costs
SECOND_COST = 0.002  # share of value; five more seconds are worth one chance in 100 of failing
TIMINGS = 9  # last uses of an action whose median time is its cost; fewer follows change sooner
RUN_OVERHEAD = 1.0  # seconds added to a passage, to hand it over, speed up and stop
BORDER_TURN_COST = (
    3.0  # factor on a turn astride two terrains, since one that fails there fails again
)

# Radio coverage
RADIO_MARGIN = 0.1  # wheelbases that the robot keeps from a marked dropout zone when it stops
HOLE_RADIUS = 1.0  # wheelbases avoided round a place where the link was lost

# Aiming a passage
MOST_SKEW = 0.16  # radians off square at which an edge may be met; less takes longer to line up
START_RANGE = 1.0  # wheelbases from a gate within which a passage may begin
LEAST_RUN_OUT = 1.0  # wheelbases past the last edge at which a skill is taken to end
AIM_MARGIN = 3.0  # standard deviations sought between the aim and forbidden ground
APPROACH = 0.7  # wheelbases before an edge at which the approach's terrain is read

# Prior standard deviations of where a passage ends. Larger ones keep it further from edges.
RUN_SPREAD = 0.06  # wheelbases along a plain run, and at least half this across any
SKILL_SPREAD = 0.22  # wheelbases along a run with a climb
DROP_SPREAD = 0.3  # more along a run with a drop, as a share of its height
SIDE_SPREAD = 0.04  # across a run, as a share of its length
HEADING_SPREAD = 0.07  # radians
PRIOR_SAMPLES = 1.5  # weight of these priors, in attempts

# A passage's chance of success
ATTEMPTS_KEPT = 30  # the latest, which alone count; fewer follows wear sooner
PRIOR_FAILURES, PRIOR_ATTEMPTS = 0.125, 12  # so an untried passage fails once in a hundred
BORROWED_ATTEMPTS = 12  # weight at one gate of all known from elsewhere; less gives up sooner
REPEATED_FAILURE = 0.5  # factor for each failure in a row after the first, which may be luck
SLIP_RISK = 0.15  # prior chance that a skill fails, times the square of the share of travel lost
UNRELIABLE_FAILURES = 3  # after which a skill may be learned again, if they are half its attempts

# Traction
UNTRIED_SLIP = 0.2  # standard deviation, as a share of distance, on terrain not yet driven on
SWERVE_SAMPLES = 4  # straight drives on a terrain before its swerve is allowed for
LEAST_GRIP = 0.25  # share of their travel that tracks are taken to gain, which bounds a run

# Deciding to learn a skill
LEAST_SAVING = 0.15  # share of a crossing's cost that new skills must promise to save
LEAST_EXTRA_SAVING = 0.03  # share that each one of several must add, or it is left out
HOPED_START = 1.25  # wheelbases before the first riser at which the hoped-for skill begins
HOPED_RUN = 2.5  # wheelbases that it drives, besides the flight; more learns less often
HOPED_FLIPPING = 1.0  # seconds that it spends on its flippers; likewise
HOPED_CHECKS = 20  # that it is taken to have passed; fewer makes it look riskier

# Which obstacles a skill fits. The last digit lets exactly 2% and 4% through rounding.
SAME_RISE, SAME_RUN = 0.0201, 0.0401  # wheelbases by which their rise and run may differ
