"""The default agent's tuning constants. A stride is the longest typical move seen.

Pass them to compiled functions as arguments: numba's disk cache would not notice an edit here.
"""

# Grounds. Spreads are prior standard deviations, as shares of a move.
SLIP_SPREAD = 0.3  # of how far a ground carries all moves
VEER_SPREAD = 0.25  # radians in a stride
PULL_SPREAD = 0.25  # of a pull that is fixed in the room
SWING_SPREAD = 0.1  # radians in a stride, by which a slope turns the robot
PIVOT_SPREAD = 0.5  # of where it turns about, as a share of its radius
PIVOT_UNITS = 0.5  # share of the swing at its corners that counts as the size of a turn
OWN_SPREAD = 0.1  # of a ground's effect on one action alone; more shares less between actions
PRIOR_SPREAD = 0.15  # of the noise before any sample; more is warier
LEAST_SPREAD = 0.01  # of the noise, however alike the samples are
NOISE_SAMPLES = (3.0, 4.0, 3.0)  # weights of the priors on a ground's, action's and axis's noise
UNKNOWN_SPREAD = 0.375  # on unknown ground; more is warier of it
PULL_COST = 3.0  # nats of evidence that a pull needs
GROUND_COST = 3.0  # nats of evidence that another ground needs
MOST_GROUNDS = 8  # the most alike are pooled beyond it; more plans slower

# Predictions
PARTICLES = 288  # in a ground's core, and again in its tail; more is smoother and slower
KERNEL_POWER = 0.6  # by which the kernel's variance falls as samples come
TAIL_SHARE = 0.1  # of the kernel's weight in a wide tail; more is warier of rare slips
TAIL_WIDTH = 2.5  # of that tail, in kernel widths
TRUST_POWER = 1.3  # by which doubt of a ground falls as samples come

# The map
MAP_SAMPLES = 1.0  # weight of what the earlier levels say, in samples; more corrects them later
ACTION_SAMPLES = 2.0  # the same, for the levels that go by the action too
OTHER_ACTIONS = 0.4  # weight of a step with another action, in superseding one or trusting a ground
NEW_TERRAIN = 0.5  # chance that a terrain not yet driven on is like no known ground
NEW_STANCE = 0.3  # the same for a stance
ASTRIDE_WEIGHT = 0.2  # of a step astride terrains, on the one under the centre
WHEELS_WITHIN = 0.75  # share of its footprint's sides at which a robot is taken to meet the ground
LAYER_RANGES = 8  # into which a measurement is cut
MOST_CLASSES = 64  # of a layer of whole numbers; one with more is taken for a measurement
FAR_REACH, NEAR_REACH = 2.0, 0.7  # strides over which a step tells of the ground around it
TELLING = 5.0  # nats of evidence from which a feature is said to matter
OPTIMISM = 6.0  # most factor on the odds of steady ground where nobody has driven, to try there
CHANGE_CHANCE = 0.002  # that a step is on unknown ground, however well the place is known
SUPERSEDED = 0.2  # share of its weight that a step loses to each later one on the same spot
CHANGE_ODDS = 0.02  # a step less expected than this mostly means that the ground has changed

# Taking steps in
STEPS_KEPT = 1200  # beyond it the most superseded are dropped; more fits slower
RECENT_MOVES = 16  # of each action, from which its present size is taken
ENOUGH_NEWS = 0.4  # nats of surprise at which the model is fitted again; less is slower
URGENT_NEWS = 4.0  # nats at which the fit and the plan are both renewed in one step
MISREAD_STRIDES = 4.0  # a longer move is taken for a misread pose, until it is repeated
MISREAD_DIAGONALS = 3.0  # of the course; a longer move is never learned, even as an action's first

# Drift of the gain
DRIFT_AFTER = 4  # samples of a ground and action before drift is measured against their mean
DRIFT_RATE = 0.003  # standard deviation of the change in a step, as a share; more follows faster
DRIFT_CLIP = 2.5  # standard deviations at which a residual is clipped, so one stuck wheel is minor
DRIFT_NEWS = 0.1  # change in the gain that counts as a nat of surprise

# Trying each action for the first time
GUESSED_STRIDE = 0.06  # of the course's diagonal, until a longer move is seen; more avoids edges
GUESSES = 256  # particles that stand for an untried action
DETOUR_STEP_RISK = 0.004  # fall in risk that justifies one step of detour; less detours further
DETOUR_DEPTH = 8  # repeats of a known action that are searched for a safer place
MOST_DETOUR_STEPS = 16  # before an untried action is tried wherever the robot is

# Long moves
LONG_OWN = 0.5  # factor on OWN_SPREAD, since a long move mostly does as its parts do
STRIDES_WEIGHED = 4  # the most promising, whose whole distribution is looked at
STRIDE_LOOKS = (0.3, 0.6, 0.9)  # shares of the way at which the ground is looked up
STRIDE_CHANGE = 0.35  # share of the ground that may differ on the way
STRIDE_DOUBT = 0.1  # share that may be unknown
ROLLING_SHARE = 0.3  # of a step's time that is spent rolling, which a long move does not save

# Costs, as shares of the value to come
BACKWARDS_COST = 2.0  # factor on a step backwards, so that it turns round where there is room
STEP_COST = 0.001  # so ten more steps are worth one chance in a hundred of failing
EXPLORATION = 0.7  # share of that cost waived on a terrain never tried; risk is never waived
RECENT_POSES = 200  # kept to detect loops
LINGERING, LINGERING_REACH = 4, 3.0  # half turns' worth of steps, within so many strides
IMPATIENCE, MOST_LINGERINGS = 4.0, 2  # factor on the cost of steps for each, up to so many times
REVISIT_PENALTY = 0.002  # for a needless visit to a place; more leaves a loop sooner, at more risk
REVISIT_POWER = 1.3  # by which that grows with the number of visits
MACRO_BONUS = 0.006  # added to macros for each return to a pose; more settles for a worse line-up

# Planning
HEADINGS = 36  # of the grid; time grows in proportion
USUAL_CELLS = 64 * 48  # of the grid, unless the stride, the goal or a passage needs more
ABREAST = 4  # cells across the narrowest passage
ABREAST_OF_WALLS = 8  # the same between walls, where a few degrees decide a touch
DRAWN_CELLS = 160 * 120  # of the learned map, as it is shown
MOST_CELLS = 200 * 150  # which bounds the time for a sweep
STENCIL_PARTICLES = 96  # in place of PARTICLES, for a stencil
LEAST_WEIGHT = 1 / 96  # of a stencil's entry; less resolves rarer slips, and sweeps slower
LEAST_WEIGHT_UNKNOWN = 1 / 24  # the same on unknown ground, whose stencil every cell uses
LEAST_SHARE = 0.03  # of a ground in a cell, under which it is planned for as unknown ground
STEP_WORK = 8_000_000  # vector operations of planning in a step, which take about 10 ms
LEAST_SWEEPS = 2  # in a step, however large the grid
WARM_SWEEPS = 3  # from the last values, when the model has changed
COLD_SWEEPS = 400  # at most, from zero
CHANCE_SWEEPS = 12  # at most, to take the cost of steps out of the values
CAUGHT_UP = 0.01  # the change in a sweep at which values from zero take over
RESTART_SHARE = 0.05  # of states still falling after the warm sweeps, above which it starts cold
MACRO_GROWTH = 1.2  # factor on the steps seen at which macros are predicted again
