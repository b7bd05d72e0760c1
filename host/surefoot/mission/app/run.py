"""A mission's run, whose folder also holds its skills and the climb runs that learned them."""

from collections.abc import Iterable, Sequence
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, cast

from surefoot.climb.app.history import TRIAL_ENDINGS
from surefoot.climb.app.run import ClimbRun
from surefoot.climb.app.skill import SkillFile
from surefoot.climb.app.task import ClimbTask
from surefoot.files import atomic_write
from surefoot.geometry import Pose
from surefoot.mission.app.course import FURTHEST_UNDER, known_skill, layout_of, skills_in
from surefoot.mission.app.task import PASSAGE_NAMES, MissionTask
from surefoot.mission.curriculum import unlearned, worth_learning
from surefoot.mission.layout import Layout
from surefoot.mission.navigator import MissionNavigator
from surefoot.mission.obstacles import Profile
from surefoot.navigate import Course
from surefoot.navigate.app.history import EPISODE_ENDINGS, EpisodeNarrator
from surefoot.navigate.app.run import FloorRun
from surefoot.navigate.episodes import Ended, Stepped
from surefoot.runs.display import BAD, Headline, Look, RoundEnd
from surefoot.runs.run import MANIFEST, read_manifest

BLOCKED = (
    "No way to the goal: every route needs a climb for which no skill has proved to fit. "
    "Allow climbing, give it a skill with --skill, or raise climbing.trials."
)
MISHAPS = {
    "tipped": TRIAL_ENDINGS["tipped"],
    "stuck": Look("stuck at an edge", *BAD),
    "silent": Look("lost its link", *BAD),
}


if TYPE_CHECKING:
    from surefoot.navigate.app.experiment import FloorExperiment


class CrossingNarrator(EpisodeNarrator):
    def _ending(self, ended: Ended) -> RoundEnd:
        number, look, detail = super()._ending(ended)
        notable = [
            step.action + " (retraced)" * (step.mishap == "retraced")
            for step in self._steps
            if step.mishap or step.action.startswith(PASSAGE_NAMES)
        ]
        detail += f" and {seconds_of(self._steps):.0f} s" + f": {', '.join(notable)}" * bool(
            notable
        )
        mishap = self._steps[-1].mishap if ended.end == "out" else None
        return RoundEnd(number, MISHAPS.get(mishap or "", look), detail)


class MissionRun(FloorRun[MissionTask]):
    task_type = MissionTask
    round_name = "crossing"
    endings = EPISODE_ENDINGS | MISHAPS
    narrator = CrossingNarrator

    def _experiment(self) -> "FloorExperiment":
        from surefoot.mission.app.experiment import MissionExperiment
        from surefoot.mission.app.simulated import practise

        return MissionExperiment(self, partial(practise, self.manifest.task))

    def write_report(self) -> None:
        from surefoot.mission.app.report import write_mission_report  # which loads matplotlib

        write_mission_report(self)

    def rounds(self) -> list[dict[str, Any]]:
        crossings, drives = super().rounds(), self.manifest.task.drives()
        for number, crossing in enumerate(crossings):
            steps = self.history().steps[number]
            crossing["seconds"] = seconds_of(steps)
            crossing["route"] = [step.action for step in steps if step.action not in drives]
            crossing["mishaps"] = [step.mishap for step in steps if step.mishap]
        return crossings

    def summary(self) -> dict[str, Any]:
        crossings = self.rounds()
        practice = [
            {
                "rise": profile.rise,
                "steps": profile.steps,
                "run": str(climb.path),
                "trials": len(climb.history().trials),
                "learned": bool(skills_in(climb.path)),
            }
            for profile, climb in self.practice_runs().items()
        ]
        return {
            "reached": bool(crossings) and crossings[-1]["end"] == "goal",
            "blocked": self.blocked(),
            "crossings": crossings,
            "learning_trials": self._learning_trials(),
            "practice": practice,
        } | self.effort()

    def headlines(self) -> list[Headline]:
        lines = super().headlines()
        if crossings := self.rounds():
            first, last = crossings[0], crossings[-1]
            lines += [
                Headline(
                    f"{last['seconds']:.0f} s",
                    f"for the last; the first took {first['seconds']:.0f} s",
                ),
                Headline(route_in_words(last).capitalize(), "was the last route"),
            ]
        return [*lines, Headline(str(self._learning_trials()), "trials spent learning to climb")]

    def result_lines(self) -> list[str]:
        if not (crossings := self.rounds()):
            return [BLOCKED] * self.blocked()
        last = crossings[-1]
        return [
            *super().result_lines(),
            f"The last took {last['seconds']:.0f} s: {route_in_words(last)}.",
        ]

    def _learning_trials(self) -> int:
        return sum(len(climb.history().trials) for climb in self.practice_runs().values())

    @cached_property
    def _begun(self) -> dict[Path, ClimbRun]:
        """The climb runs that have been opened, so that each record is read only once."""
        return {}

    @cached_property
    def layout(self) -> Layout:
        return layout_of(self.manifest.task, self.drawn_course())

    def finished(self) -> bool:
        return super().finished() or self.blocked()

    def blocked(self) -> bool:
        """Tell whether every way to the goal needs a climb that it has not and cannot learn."""
        # A way that is open once stays open, since skills are only ever added.
        if not self.has_floor or self.history().paths or self.half_learned():
            return False
        navigator = self.navigator(self.load_floor()[0], [])
        start = Pose(*self.manifest.task.course.start)
        return not (
            navigator.has_way(start, navigator.skills)
            or worth_learning(navigator, start, self.learnable(navigator))
        )

    def save_skills(self, skills: Sequence[SkillFile]) -> None:
        for number, skill in enumerate(skills, 1):
            with atomic_write(self.path / f"skill-{number:03}.json") as draft:
                skill.save(draft)

    def skills(self) -> list[SkillFile]:
        """Return those that it was given and those that it has learned."""
        return skills_in(self.path) if self.manifest.task.climbing.allowed else []

    def new_navigator(self, course: Course, sent: bool) -> MissionNavigator:
        task, skills = self.manifest.task, [known_skill(skill) for skill in self.skills()]
        return MissionNavigator(
            course,
            self.layout,
            task.drives(sent=sent),
            skills,
            self.manifest.seed,
            terrain=task.learning.terrain,
            combinations=task.combinations(sent=sent),
        )

    def navigator(
        self, course: Course, learned_steps: Sequence[Stepped], *, sent: bool = False
    ) -> MissionNavigator:
        return cast(MissionNavigator, super().navigator(course, learned_steps, sent=sent))

    def practice_runs(self) -> dict[Profile, ClimbRun]:
        """Return the climb runs that it has begun."""
        profiles = {obstacle.profile for obstacle in self.layout.obstacles}
        runs = {profile: self.practice_run(profile) for profile in sorted(profiles)}
        return {profile: run for profile, run in runs.items() if run.on_disk}

    def half_learned(self) -> Profile | None:
        """Return a climb that was begun and not finished. Its report is the last that it writes."""
        for profile, run in self.practice_runs().items():
            if not (run.report_path.exists() and run.finished()):
                return profile
        return None

    def learnable(self, navigator: MissionNavigator) -> list[Profile]:
        """Return the climbs it may yet learn: none on a real robot, which needs a side camera."""
        task = self.manifest.task
        if not (task.robot.simulated and task.climbing.allowed and task.climbing.trials):
            return []
        return unlearned(navigator, list(self.practice_runs()))

    def practice_run(self, profile: Profile) -> ClimbRun:
        """Return the run, begun or not, that learns the first obstacle of this profile."""
        task, obstacles = self.manifest.task, self.layout.obstacles
        index = [obstacle.profile for obstacle in obstacles].index(profile)
        path = self.path / f"climb-{index + 1}"
        if (path / MANIFEST).exists():
            if path not in self._begun:
                self._begun[path] = ClimbRun.from_manifest(path, read_manifest(path))
            return self._begun[path]
        robot = task.robot.model_dump(include={"body", "limits", "noise"})
        robot["limits"]["flipper_min"] = max(task.robot.limits.flipper_min, FURTHEST_UNDER)
        climb = ClimbTask.model_validate(
            {
                "obstacle": profile._asdict(),
                "learning": {"trials": task.climbing.trials or None},
                "robot": robot,
                "simulation": task.obstacles[index].model_dump(
                    include={"friction", "riser_friction"}
                ),
            }
        )
        name = f"{self.manifest.name}, obstacle {index + 1}"
        return ClimbRun.new(path, name, climb, self.manifest.seed)


def route_in_words(crossing: dict[str, Any]) -> str:
    return ", ".join(crossing["route"]) or "drove round"


def seconds_of(steps: Iterable[Stepped]) -> float:
    return round(sum(step.seconds or 0 for step in steps), 1)
