"""The default method: plan to the frontier until the robot is up, then shorten and tune."""

import copy
import itertools
import math
from collections import Counter
from collections.abc import Sequence

import numpy as np

from surefoot.climb.atlas import ACTIONS, AXES, NOWHERE, Atlas, Grain, Transition
from surefoot.climb.examples import Table
from surefoot.climb.frontier import (
    THRIFT,
    Route,
    effort_of,
    legs_of,
    route_to_frontier,
    route_to_top,
)
from surefoot.climb.learner import Learner
from surefoot.climb.model import Action, Model, Value
from surefoot.climb.observations import Observation
from surefoot.climb.robot_model import induce_robot_model, table_of
from surefoot.climb.short_cuts import short_cut
from surefoot.climb.trials import MOST_MOVES, Brief, Ground, Manoeuvre, Stretch, Trial
from surefoot.climb.tuning import Tuner

TRAVEL_STEP = 0.3  # robot lengths
FLIPPER_STEPS = 14  # across their range, give or take one
SURVEY = 24  # trials without a climb, or
FRAGILE = 2  # manoeuvres given up, after which the search begins afresh with other steps
SHORTENING = 10  # trials, and
SHORT_CUTS = 8  # the last of those, which start from the best climb
SIMPLE_THRIFT, SHORT_CUT_THRIFT = 0.1, 0.035
MORE_SHORTENING = 3  # after each manoeuvre that is given up
REHEARSALS = 3  # before settling for a climb with more legs than the plan
FIRST_LESSONS = (3, 6, 12, 24, 48)  # steps into a heading's first trial at which to induce again


class Explorer(Learner):
    def __init__(self, brief: Brief, seed: int, logs: Sequence[Table] = ()) -> None:
        super().__init__(brief, seed, logs)
        self._tuners: dict[int, Tuner] = {}  # by the trial that each varies
        self._fruitless = 0
        self._survey()

    def attempt(self, ground: Ground) -> None:
        if self.learned:
            return
        rng = self._generator(0, len(self.trials))
        if tuner := self._current_tuner():
            return self._tune(ground, tuner, rng)
        best = self._best_route()
        if not best:
            backwards = self._promising_heading(model := self._model(), math.inf, rng)
            trial = ground.begin(
                "explore", bool(rng.integers(2)) if backwards is None else backwards
            )
            return self._explore(ground, trial, model, [], math.inf, rng)
        if self._shortening_left > 0 and self._shorten(ground, best, rng):
            return
        climb = self._simplest_climb()
        if climb and (len(climb.legs()) <= len(legs_of(best)) or self._rehearsals >= REHEARSALS):
            return self._tune(ground, Tuner(climb, self._atlas), rng)
        trial = ground.begin("rehearse", self._faces_away(best[0].box))
        return self._explore(ground, trial, self._model(), [s.action for s in best], math.inf, rng)

    def learn(self, trial: Trial) -> None:
        super().learn(trial)
        purpose = trial.began.purpose
        if purpose == "tune":
            return self._learn_from_tuning(trial)
        planned = self._best_route() if purpose == "rehearse" else None
        path = self._paths[trial.began.trial] = self._atlas.add(trial)
        if planned and (trial.end != "climbed" or len(path) > len(planned)):
            surprises = (step for step, real in zip(planned, path, strict=False) if step != real)
            self._bans += itertools.islice(surprises, 1)
        self._shortening_left -= purpose == "shorten"
        self._rehearsals += purpose == "rehearse"
        self._fruitless = 0 if trial.end == "climbed" else self._fruitless + 1
        if self._fruitless >= SURVEY:
            self._survey()
        return None

    @property
    def learned(self) -> bool:
        return any(tuner.proven for tuner in self._tuners.values())

    def manoeuvre(self) -> Manoeuvre | None:
        tuner = self._best_tuner()
        return tuner.manoeuvre if tuner else None

    def explain(self) -> tuple[Model, list[Action]]:
        model = induce_robot_model(table_of(self.trials, self.logs), self.brief)
        if not (tuner := self._best_tuner()):
            return model, []
        backwards = tuner.climb.began.backwards
        return model, [self._in_words(model, leg, backwards) for leg in tuner.climb.legs()]

    def _survey(self) -> None:
        """Begin a new atlas. Its steps differ, in case the way up lay between the last ones."""
        travel, flipper = self._generator(1, len(self.trials)).uniform(-1, 1, 2)
        low, high = self.brief.flipper_range
        grain = Grain(
            TRAVEL_STEP * self.brief.length * (1 + travel / FLIPPER_STEPS),
            (high - low) / (FLIPPER_STEPS + flipper),
        )
        self._atlas = Atlas(self.brief, grain)
        self._bans: list[Transition] = []
        self._paths: dict[int, Route] = {}  # by trial, through this atlas
        self._shortening_left, self._rehearsals, self._fruitless = SHORTENING, 0, 0

    def _model(self, *running: Trial) -> Model | None:
        trials = [*self.trials, *running]
        if not (trials or self.logs):
            return None
        return induce_robot_model(table_of(trials, self.logs), self.brief)

    def _best_route(self) -> Route | None:
        """A ban that leaves no way up is lifted, oldest first: it may have been bad luck."""
        routes = (route_to_top(self._atlas, self._bans[at:]) for at in range(len(self._bans) + 1))
        return next(filter(None, routes), None)

    def _shorten(self, ground: Ground, best: Route, rng: np.random.Generator) -> bool:
        """Run a trial in search of a simpler climb, unless there can be none."""
        model, to_beat = self._model(), effort_of(best)
        opening = short_cut(self._atlas, best, rng) if self._shortening_left <= SHORT_CUTS else []
        backwards = (
            self._faces_away(best[0].box)
            if opening
            else self._promising_heading(model, to_beat, rng)
        )
        if backwards is not None:
            self._explore(ground, ground.begin("shorten", backwards), model, opening, to_beat, rng)
        return backwards is not None

    def _promising_heading(
        self, model: Model | None, to_beat: float, rng: np.random.Generator
    ) -> bool | None:
        starts = self._atlas.starts
        if unsampled := [backwards for backwards in (False, True) if backwards not in starts]:
            return bool(rng.choice(unsampled))
        route = route_to_frontier(
            self._atlas,
            model,
            [*starts.values()],
            rng,
            to_beat=to_beat,
            thrift=self._thrift(to_beat),
        )
        return self._faces_away(route[0].box) if route else None

    def _thrift(self, to_beat: float) -> float:
        """Shortening looks first for far simpler climbs, and then for short cuts near the top."""
        if math.isinf(to_beat):
            return THRIFT
        return SIMPLE_THRIFT if self._shortening_left > SHORT_CUTS else SHORT_CUT_THRIFT

    def _faces_away(self, box: int) -> bool:
        return bool(self._atlas.centres[box, AXES.index("backwards")])

    def _explore(
        self,
        ground: Ground,
        trial: Trial,
        model: Model | None,
        opening: list[int],
        to_beat: float,
        rng: np.random.Generator,
    ) -> None:
        """Follow `opening` blindly. Then follow plans, and plan again on any surprise."""
        atlas, thrift = copy.deepcopy(self._atlas), self._thrift(to_beat)
        box, action = atlas.start_of(trial), None
        new_heading = all(t.began.backwards != trial.began.backwards for t in self.trials)
        route = [Transition(NOWHERE, action, NOWHERE) for action in opening]
        banned: list[Transition] = []  # or the trial might go round in circles
        while not trial.end:
            if not route:
                route = route_to_frontier(
                    atlas,
                    model,
                    [box],
                    rng,
                    to_beat=to_beat,
                    thrift=thrift,
                    last_action=action,
                    banned=banned,
                ) or [Transition(box, int(rng.integers(len(ACTIONS))), NOWHERE)]
            step, *route = route
            action = step.action
            ground.make(*atlas.step(action, trial), [ACTIONS[later.action] for later in route])
            box = atlas.note(box, trial.stretches()[-1], trial, bool(trial.end))
            if box != step.reaches and len(trial.moved) > len(opening):
                banned.append(step)
                route = []
            if new_heading and len(trial.moved) in FIRST_LESSONS:
                model = self._model(trial)

    def _simplest_climb(self) -> Trial | None:
        trials = (self.trials[number] for number in self._paths if number not in self._tuners)
        climbs = (t for t in trials if t.end == "climbed" and len(t.legs()) < MOST_MOVES)
        return min(climbs, key=lambda trial: (len(trial.legs()), trial.now.time), default=None)

    def _current_tuner(self) -> Tuner | None:
        return next((tuner for tuner in self._tuners.values() if not tuner.hopeless), None)

    def _best_tuner(self) -> Tuner | None:
        tuners = [tuner for tuner in self._tuners.values() if tuner.climbs]
        return max(tuners, key=lambda t: (t.proven, t.climbs - len(t.faults)), default=None)

    def _tune(self, ground: Ground, tuner: Tuner, rng: np.random.Generator) -> None:
        ground.begin("tune", tuner.climb.began.backwards, tuner.climb.began.trial)
        ground.perform(tuner.shaken(rng))

    def _learn_from_tuning(self, trial: Trial) -> None:
        basis = trial.began.basis
        tuner = self._tuners.setdefault(basis, Tuner(self.trials[basis], self._atlas))
        if not trial.end:
            return
        tuner.learn(trial)
        if tuner.hopeless:  # later plans must do without the transition that failed most
            fault = Counter(tuner.faults).most_common(1)[0][0]
            self._bans.append(legs_of(self._paths[basis])[: fault + 1][-1][-1])
            self._shortening_left, self._rehearsals = MORE_SHORTENING, 0
            if sum(number in self._tuners for number in self._paths) >= FRAGILE:
                self._survey()

    def _in_words(self, model: Model, leg: Stretch, backwards: bool) -> Action:
        def state(seen: Observation, directions: dict[str, int]) -> dict[str, Value]:
            numbers = seen._asdict() | {"backwards": backwards}
            return {
                name: Value(variable.magnitude_of(numbers[name]), directions.get(name, 0))
                for name, variable in model.variables.items()
            }

        controls: dict[str, int] = {leg.move.control: leg.direction}
        changes = np.subtract(leg.after[1:4], leg.before[1:4]) / self._atlas.radii[:3]
        directions = dict(
            zip(AXES, np.trunc(changes).clip(-1, 1).astype(int).tolist(), strict=False)
        )
        return Action(controls, state(leg.before, {}), state(leg.after, directions | controls))
