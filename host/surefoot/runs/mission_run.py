"""A mission: a navigation run whose folder also holds its skills and their climb runs."""

from collections.abc import Sequence
from functools import cached_property
from typing import cast

from surefoot.briefing.mission import known_skill, layout_of
from surefoot.briefing.skills import FURTHEST_UNDER, skills_in
from surefoot.files import whole
from surefoot.geometry import Pose
from surefoot.mission.curriculum import unlearned, worth_learning
from surefoot.mission.layout import Layout
from surefoot.mission.navigator import MissionNavigator
from surefoot.mission.obstacles import Kind
from surefoot.navigate import Course
from surefoot.navigate.episodes import Stepped
from surefoot.runs.climb_run import ClimbRun
from surefoot.runs.folder import MANIFEST, Manifest, read_manifest
from surefoot.runs.navigate_run import NavigateRun
from surefoot.tasks.climb import ClimbTask
from surefoot.tasks.mission import MissionTask
from surefoot.tasks.skill import SkillFile


class MissionRun(NavigateRun):
    task_type = MissionTask
    manifest: Manifest[MissionTask]  # type: ignore[assignment]

    @cached_property
    def layout(self) -> Layout:
        return layout_of(self.manifest.task)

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
            with whole(self.path / f"skill-{number:03}.json") as draft:
                skill.save(draft)

    def skills(self) -> list[SkillFile]:
        """Return those that it was given and those that it has learned."""
        return skills_in(self.path) if self.manifest.task.climbing.allowed else []

    def new_navigator(self, course: Course) -> MissionNavigator:
        task, skills = self.manifest.task, [known_skill(skill) for skill in self.skills()]
        return MissionNavigator(
            course,
            self.layout,
            task.robot.actions,
            skills,
            self.manifest.seed,
            terrain=task.learning.terrain,
        )

    def navigator(self, course: Course, lessons: Sequence[Stepped]) -> MissionNavigator:
        return cast(MissionNavigator, super().navigator(course, lessons))

    def practice_runs(self) -> dict[Kind, ClimbRun]:
        """Return the climb runs that it has begun."""
        kinds = {obstacle.kind for obstacle in self.layout.obstacles}
        runs = {kind: self.practice_run(kind) for kind in sorted(kinds)}
        return {kind: run for kind, run in runs.items() if run.on_disk}

    def half_learned(self) -> Kind | None:
        """A climb run's report, with its skill, is the last thing that it writes."""
        for kind, run in self.practice_runs().items():
            if not (run.report_path.exists() and run.finished()):
                return kind
        return None

    def learnable(self, navigator: MissionNavigator) -> list[Kind]:
        """A real robot learns under `surefoot climb`, since that needs a camera at the side."""
        task = self.manifest.task
        if not (task.robot.simulated and task.climbing.allowed and task.climbing.trials):
            return []
        return unlearned(navigator, list(self.practice_runs()))

    def practice_run(self, kind: Kind) -> ClimbRun:
        """Return the run, begun or not, that learns the first obstacle of this kind."""
        task, obstacles = self.manifest.task, self.layout.obstacles
        index = [obstacle.kind for obstacle in obstacles].index(kind)
        path = self.path / f"climb-{index + 1}"
        if (path / MANIFEST).exists():
            return ClimbRun.described_by(path, read_manifest(path))
        robot = task.robot.model_dump(include={"body", "limits", "noise"})
        robot["limits"]["flipper_min"] = max(task.robot.limits.flipper_min, FURTHEST_UNDER)
        climb = ClimbTask.model_validate(
            {
                "obstacle": kind._asdict(),
                "learning": {"trials": task.climbing.trials or None},
                "robot": robot,
                "simulation": task.obstacles[index].model_dump(
                    include={"friction", "riser_friction"}
                ),
            }
        )
        name = f"{self.manifest.name}, obstacle {index + 1}"
        return ClimbRun.new(path, name, climb, self.manifest.seed)
