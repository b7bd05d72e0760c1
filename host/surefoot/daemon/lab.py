"""The daemon's core: starts, pauses and stops the jobs that use one task's robot."""

from collections.abc import Callable
from functools import lru_cache
from pathlib import Path
from typing import Any

from surefoot.arrays import Picture
from surefoot.clock import WallClock
from surefoot.daemon import driving
from surefoot.daemon.folder import Folder, TaskFile, check_version
from surefoot.daemon.page_console import PageConsole
from surefoot.daemon.responses import NotFoundError, NotNowError
from surefoot.daemon.views import LiveView, RunView
from surefoot.daemon.worker import Job, Worker
from surefoot.errors import DeviceError, InputError, PluginError, SurefootError
from surefoot.kinds import kind_named
from surefoot.poses.settings import required
from surefoot.robots.robot import Keys
from surefoot.runs.resuming import take_up
from surefoot.runs.run import MANIFEST, Run, open_run
from surefoot.settings.loading import validate
from surefoot.setup.calibrating import calibration_of, coordinates_of
from surefoot.tasks.devices import RealDevices
from surefoot.tasks.task import load_whole
from surefoot.vision.calibration import Calibration
from surefoot.vision.camera import SILENT

OPEN_RUNS = 4
LONG_JOBS = ("running", "driving", "recording")  # jobs whose request does not wait for the end
CLOSING_PATIENCE = 30.0  # seconds, in which to write a stopped run's report


class Lab:
    """The daemon's state: the task's devices, the job that is using them, and the latest run."""

    def __init__(self, task: TaskFile, folder: Folder) -> None:
        self.task, self.folder = task, folder
        self.setup = task.setup()
        self.devices = RealDevices(self.setup, task.path)
        self._opened = lru_cache(OPEN_RUNS)(open_view)
        self.run: Run[Any] | None = None  # the latest
        self.joystick, self._stop_pressed = driving.Joystick(), False
        self._trouble: str | None = None
        self._robot_refuses = False
        self.worker = Worker(self._idle, self._stop_robot)

    def close(self) -> None:
        self.worker.close(CLOSING_PATIENCE)
        self.devices.close()

    def state(self) -> dict[str, Any]:
        last, job, run = self.worker.job, self.worker.busy_with, self.run
        console = (last.console if last else PageConsole()).state()
        if not job:
            console |= {"request": None, "paused": None, "pausing": False, "plan": None}
        return console | {
            "activity": job.name if job else "idle",
            "error": last.error if last and last.name in LONG_JOBS else None,
            "run": run.path.name if run and run.on_disk else None,
            "robot": {
                "connected": self.setup.robot.simulated or self.devices.connected is not None,
                "stopped": self._stop_pressed or self._robot_refuses,
                "trouble": self._trouble,
            },
        }

    def start(self, seed: int, paced: bool, options: dict[str, Any], version: str | None) -> None:
        """Start a run of the task file with its kind's `options`, if it is still at `version`."""
        loaded = load_whole(self.task.path)
        check_version(version, loaded, coordinates_of(self.setup))
        kind = kind_named(loaded.kind)
        asked = validate(kind.page.start_options, options, f"starting `{kind.name}`")
        chosen = kind.page.chosen(loaded, asked, self.folder)
        run = kind.run.of_file(self.task.path, loaded, chosen, seed, parent=self.folder.runs)
        self._run(run, paced)

    def resume(self, name: str, paced: bool) -> None:
        run = open_run(self.folder.run(name))
        if run.finished():
            raise NotNowError(f"{name} has finished; start a new run")
        self._take_up(run)
        self._run(run, paced)

    def use(self, name: str, paced: bool, work: Callable[[Run[Any], PageConsole], None]) -> Job:
        """Begin a job that drives the robot with what a run has learned."""
        path = self.folder.run(name)
        # The latest run may still have its learner.
        run = self.run if self.run and self.run.path.resolve() == path.resolve() else open_run(path)
        self._take_up(run)
        if self._stop_pressed or self._robot_refuses:
            raise NotNowError("the robot was stopped; re-arm it first")
        return self._run(run, paced, work)

    def pause(self) -> None:
        self._running().console.pause_wanted = True

    def answer(self, request: int) -> None:
        self._running().console.answer(request)

    def discard(self, name: str, number: int | None = None) -> None:
        """Take back a run's last round, provided that it has this `number`, if one is given."""
        live = (
            self.run if self.worker.busy_with and self.run and self.run.path.name == name else None
        )
        run = live or open_run(self.folder.run(name))
        if not (rounds := run.count_rounds(run.events())):
            raise NotNowError(f"{name} has nothing to discard")
        if number not in (None, rounds - 1):
            raise NotNowError("that is no longer the last one; look at the run as it now stands")
        if live:
            return self._running().console.discard()

        def take_back(console: PageConsole) -> None:
            with run.writing(WallClock()) as record:
                record(*run.discards())
            run.write_report()

        return self.do("discarding", take_back)

    def stop(self) -> None:
        self._stop_pressed = not self.setup.robot.simulated
        self.worker.stop()

    def rearm(self) -> None:
        def rearm(console: PageConsole) -> None:
            self._stop_pressed = False
            self.devices.robot().rearm()
            self._idle()

        if not self.setup.robot.simulated:
            self.do("re-arming", rearm)

    def drive(self, keys: Keys) -> None:
        job = self.worker.busy_with
        if any(keys) and not (job and job.name in ("driving", "recording")):
            if self.setup.robot.simulated:
                raise NotNowError("a simulated robot is driven only while recording play")
            if self._stop_pressed:
                raise NotNowError("the robot was stopped; re-arm it first")
            self.worker.check_free()
            self.joystick.press(keys)
            self._submit("driving", lambda d: driving.drive(self.devices.robot(), self.joystick, d))
        self.joystick.press(keys)

    def record_by_hand(self, live: LiveView, work: Callable[[PageConsole], None]) -> None:
        """Begin a job in which a person drives the robot, and which re-arms it itself."""

        def record(console: PageConsole) -> None:
            self._stop_pressed = False
            work(console)

        self._submit("recording", record, PageConsole(live=live))

    def frame(self) -> Picture:
        """Return the live camera's next picture."""
        if self.setup.robot.simulated:
            raise NotFoundError("a simulated task has no live camera")
        if (frame := self.devices.camera().read()) is None:
            raise DeviceError(SILENT)
        return frame[0]

    def calibration(self) -> Calibration:
        return calibration_of(required(self.setup.camera), self.setup.side_view)

    def view(self, name: str) -> RunView[Any]:
        """Return the view of a run in the folder. The latest few stay open."""
        manifest = (path := self.folder.run(name)) / MANIFEST
        return self._opened(path, manifest.stat().st_mtime_ns if manifest.exists() else 0)

    def do(self, name: str, work: Callable[[PageConsole], Any]) -> Any:
        """Do a short job in turn with everything else, and wait for it."""
        return self._submit(name, work).result.result()

    def _take_up(self, run: Run[Any]) -> None:
        self.worker.check_free()
        run.check_free()
        if not run.manifest.task.robot.simulated:  # it must be a run of the devices that are here
            take_up(run, self.task.path)

    def _run(
        self,
        run: Run[Any],
        paced: bool,
        work: Callable[[Run[Any], PageConsole], None] | None = None,
    ) -> Job:
        wanted = run.manifest.task.plugins()
        if wanted and (foreign := wanted - load_whole(self.task.path).plugins()):
            raise InputError(
                f"the page runs no code that its task file does not name, such as {min(foreign)}; "
                "name that in the task, or use the terminal"
            )

        run.task_file = self.task.path if self.task.editable else None  # where that code is sought

        def carry_on(console: PageConsole) -> None:
            self._stop_pressed = self._robot_refuses = (
                False  # the experiment asks before it re-arms
            )
            self.run = run
            if work:
                work(run, console)
            else:
                with run.reported():
                    run.carry_on(self.devices, console)

        paced, live = (
            paced and run.manifest.task.robot.simulated,
            kind_named(run.kind).page.live_view,
        )
        return self._submit("running", carry_on, PageConsole(paced, run.event_format, live()))

    def _submit(
        self, name: str, work: Callable[[PageConsole], Any], own_console: PageConsole | None = None
    ) -> Job:
        console = own_console or PageConsole()

        def with_current_devices() -> Any:
            self._follow_task_file()
            try:
                return work(console)
            except (DeviceError, PluginError):
                if not console.halted:  # a cable that is put back needs its port opened anew
                    self.devices.hang_up()
                raise

        return self.worker.submit(Job(name, with_current_devices, console))

    def _running(self) -> Job:
        if not (job := self.worker.busy_with):
            raise NotNowError("nothing is running; start a run first")
        return job

    def _follow_task_file(self) -> None:
        if (setup := self.task.setup()) != self.setup:
            self.devices.close()
            self.setup, self.devices = setup, RealDevices(setup, self.task.path)

    def _idle(self) -> None:
        """Hold on to the robot and keep it awake, or keep trying to reach it."""
        trouble = None
        for chore in (self._follow_task_file, self._tend):
            try:
                chore()
            except SurefootError as error:
                trouble = trouble or str(error)
        self._trouble = trouble

    def _tend(self) -> None:
        if self.setup.robot.simulated:
            return
        try:
            (robot := self.devices.robot()).tend()
        except (DeviceError, PluginError):
            self.devices.hang_up()
            raise
        try:
            robot.check_armed()
            self._robot_refuses = False
        except DeviceError:
            self._robot_refuses = True

    def _stop_robot(self) -> None:
        if robot := self.devices.connected:
            robot.stop()


def open_view(path: Path, created: int) -> RunView[Any]:
    """Open a run's view. `created` tells a run from a deleted one of the same name, in a cache."""
    run = open_run(path)
    return kind_named(run.kind).page.run_view(run)
