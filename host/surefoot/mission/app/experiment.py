"""Drives a mission's crossings, and between them learns the climbs that are worth it."""

from collections.abc import Callable

from surefoot.climb.app.run import ClimbRun
from surefoot.climb.trials import Finished
from surefoot.geometry import Pose
from surefoot.mission.app.course import known_skill, saved_skills
from surefoot.mission.app.run import BLOCKED, MissionRun
from surefoot.mission.app.world import MissionWorld
from surefoot.mission.curriculum import worth_learning
from surefoot.mission.navigator import MissionNavigator
from surefoot.navigate import Course, Navigator
from surefoot.navigate.app.experiment import FloorExperiment
from surefoot.navigate.app.rig import FloorRig
from surefoot.navigate.app.world import RobotWorld
from surefoot.runs.console import Console, DiscardWanted
from surefoot.runs.record import Event, Paused, Recorder, Resumed

# Carries a climb run through to its report, on a copy of the obstacle that is within radio range.
Practice = Callable[[ClimbRun, Console], None]

TRIALS_A_LINE = 10


class MissionExperiment(FloorExperiment):
    _run: MissionRun

    def __init__(self, run: MissionRun, practise: Practice) -> None:
        super().__init__(run)
        self._practise = practise
        self._saved = None if run.has_floor else saved_skills(run.manifest.task)

    def _open_world(self, rig: FloorRig, record: Recorder) -> RobotWorld:
        run = self._run
        if self._saved is not None:
            run.save_skills(self._saved)
        self._world = MissionWorld(run.manifest.task, self._blank, run.layout, rig, record)
        return self._world

    def _navigator(self, course: Course, *, sent: bool = False) -> Navigator[str]:
        navigator = super()._navigator(course, sent=sent)
        assert isinstance(navigator, MissionNavigator)
        self._world.navigator = navigator
        return navigator

    def _prepare(self, number: int, navigator: Navigator[str], console: Console) -> bool:
        assert isinstance(navigator, MissionNavigator)
        run, start = self._run, Pose(*self._task.course.start)
        if number == 0:
            used = [passage.skill for passage in navigator.passages.values()]
            for profile in {skill.profile for skill in navigator.skills if skill not in used}:
                console.say(f"The skill for {profile} fits no obstacle here.")
        # Costs change less and less, so they are weighed before crossings 1, 2, 3, 5, 9 and so on.
        weighing = number & (number - 1) == 0
        while wanted := run.half_learned() or (
            worth_learning(navigator, start, run.learnable(navigator)) if weighing else None
        ):
            console.say(f"Learning to climb {wanted}, since the best route goes that way.")
            climb = run.practice_run(wanted)
            try:
                self._practise(climb, _PracticeConsole(console))
            except _CrossingDiscarded:  # the climb run is half learned, and so is taken up again
                raise DiscardWanted from None
            known = len(navigator.skills)
            navigator.equip([known_skill(skill) for skill in run.skills()])
            verdict = "Learned" if len(navigator.skills) > known else "Not learned"
            console.say(f"{verdict}: {climb.report_path}")
        if not (open_way := navigator.has_way(start, navigator.skills)):
            console.say(BLOCKED)
        return open_way


class _CrossingDiscarded(Exception):
    """Carries a discard out of a climb run, which would take `DiscardWanted` for its own."""


class _PracticeConsole(Console):
    """The console of a mission's climb run. The person still sees crossings, and discards those."""

    def __init__(self, console: Console) -> None:
        self._console, self._climbs = console, 0

    @property
    def pause_wanted(self) -> bool:  # type: ignore[override]
        return self._console.pause_wanted

    def say(self, text: str) -> None:
        self._console.say(text)

    def check(self) -> None:
        self._console.check()

    def ask(self, request: str) -> None:
        try:
            self._console.ask(request)
        except DiscardWanted:
            raise _CrossingDiscarded("the mission's last crossing was discarded") from None

    def show(self, event: Event) -> None:
        if isinstance(event, Paused | Resumed):
            self._console.show(event)
        elif isinstance(event, Finished):
            self._climbs += event.end == "climbed"
            if (event.trial + 1) % TRIALS_A_LINE == 0:
                self.say(f"  Trial {event.trial + 1}: {self._climbs} more climbs")
                self._climbs = 0
