"""`surefoot init`, `markers`, `calibrate` and `doctor`."""

import re
import shlex
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Exit, Option

from surefoot.errors import InputError

if TYPE_CHECKING:
    from surefoot.arrays import Picture
    from surefoot.tasks.lab import LabTask

Task = Annotated[Path, Argument(help="The task file.")]

USUAL_TASK = Path("task.toml")
LENS_VIEWS = 15
SETTLING = 1.0  # seconds, for a camera's exposure


def init(
    task: Annotated[Path, Argument(help="The file to write.")] = USUAL_TASK,
    robot: Annotated[str | None, Option(help="nxt or tracked. [default: nxt]")] = None,
    port: Annotated[str | None, Option(help="The robot's serial port.")] = None,
    camera: Annotated[str, Option(help="A device's number, or a stream's address.")] = "0",
    climb: Annotated[
        float | None, Option(metavar="M", help="Climb a step this high, with the tracked robot.")
    ] = None,
) -> None:
    """Write a commented task file for a real robot."""
    from surefoot.setup.task_file import USUAL_PORTS, task_text
    from surefoot.tasks.climb import ObstacleSection
    from surefoot.tasks.loading import validate

    robot = (robot or ("nxt" if climb is None else "tracked")).lower()
    if robot not in USUAL_PORTS:
        raise InputError(f"there is no robot {robot!r}; use nxt or tracked")
    if climb is not None:
        validate(ObstacleSection, {"rise": climb}, "--climb")
        if robot == "nxt":
            raise InputError("the NXT cannot climb; use --robot tracked")
    if task.exists():
        raise InputError(f"{task} already exists; give another name")
    task.parent.mkdir(parents=True, exist_ok=True)
    task.write_text(task_text(robot, port, camera, climb), encoding="utf-8")
    print(f"Wrote {task}. Check it against your robot, and then run:")
    for verb in ("markers", "calibrate", "doctor", "serve"):
        print(f"  {_command(verb, task)}")


def markers(
    task: Annotated[
        Path | None, Argument(help="The task file. [default: task.toml, or the usual marker]")
    ] = None,
    paper: Annotated[str, Option(help="a4 or letter.")] = "a4",
    out: Annotated[Path, Option(metavar="PDF", help="The file to write.")] = Path("markers.pdf"),
) -> None:
    """Make the robot's marker, floor markers and a calibration board, to print."""
    from surefoot.setup.sheets import PAPERS, write_sheets
    from surefoot.tasks.lab import LabTask
    from surefoot.tasks.loading import validate

    if paper.lower() not in PAPERS:
        raise InputError(f"there is no paper {paper!r}; use {' or '.join(PAPERS)}")
    if out.suffix.lower() != ".pdf":
        raise InputError(f"{out} is not the name of a PDF; give one such as markers.pdf")
    given = task or USUAL_TASK.exists()
    loaded = _load(task or USUAL_TASK) if given else validate(LabTask, {}, "the defaults")
    out.parent.mkdir(parents=True, exist_ok=True)
    titles = write_sheets(loaded, out, paper.lower())
    print(f"Wrote {out}. Print it on one side, at actual size:")
    print(*(f"  {page}. {title}" for page, title in enumerate(titles, 1)), sep="\n")


def calibrate(
    task: Task = USUAL_TASK,
    lens: Annotated[
        bool, Option("--lens", help="Measure the lens, from the printed board or a chessboard.")
    ] = False,
    pictures: Annotated[
        Path | None,
        Option(metavar="PATH", help="A picture, folder or video to use in place of the camera."),
    ] = None,
    corners: Annotated[str, Option(metavar="AxB", help="A chessboard's inner corners.")] = "9x6",
    distance: Annotated[
        float | None,
        Option(metavar="M", help="By tape, between the marked corners of floor markers 1 and 2."),
    ] = None,
    camera_height: Annotated[
        float | None, Option(metavar="M", help="By tape, from the lens to the markers' plane.")
    ] = None,
    afresh: Annotated[
        bool, Option("--afresh", help="Take new coordinates, as after moving the obstacle.")
    ] = False,
) -> None:
    """Calibrate the camera from the floor markers. To click corners instead, use `serve`."""
    from surefoot.setup import calibrating
    from surefoot.tasks.camera import required

    loaded = _load(task)
    camera = required(loaded.camera)
    recording = pictures or (camera.source if isinstance(camera.source, Path) else None)
    if lens:
        if distance or camera_height or afresh:
            raise InputError("--lens measures only the lens; calibrate the floor in a second run")
        _measure_lens(loaded, task, recording, corners)
        return
    earlier = calibrating.earlier_calibration(loaded)
    calibration = calibrating.calibrate_by_markers(
        loaded,
        _picture_of_markers(loaded, recording, afresh or not (earlier and earlier.markers)),
        distance=distance,
        camera_height=camera_height,
        afresh=afresh,
    )
    print(f"Wrote {camera.calibration}: {calibrating.describe(calibration)}.")
    if earlier and calibrating.same_coordinates(calibration, earlier):
        print("The coordinates are as before, so a stopped run can be resumed.")
    elif earlier and loaded.kind != "climb":
        print("The coordinates are new: draw the course again, and start a new run.")
    print(f"Next: {_command('doctor', task)}")


def doctor(task: Task = USUAL_TASK) -> None:
    """Check the task, camera, calibration, marker and robot. Exits with 1 if any fails."""
    from surefoot.cli.devices import RealDevices
    from surefoot.setup.doctor import examine

    loaded, healthy = _load(task), True
    with RealDevices(loaded.robot, loaded.camera) as devices:
        for name, ok, detail in examine(loaded, devices, task):
            print(
                f"{'ok' if ok else 'FAIL':<4}  {name:<11}  {' '.join(detail.split())}", flush=True
            )
            healthy &= ok
    if not healthy:
        raise Exit(1)


def _load(task: Path) -> "LabTask":
    from surefoot.tasks.lab import LabTask
    from surefoot.tasks.loading import load

    if not task.exists():
        raise InputError(f"there is no task file {task}; write one with `surefoot init`")
    return load(LabTask, task)


def _command(verb: str, task: Path) -> str:
    return shlex.join(["surefoot", verb, str(task)])


def _picture_of_markers(task: "LabTask", recording: Path | None, anew: bool) -> "Picture":
    from surefoot.cli.devices import RealDevices
    from surefoot.setup.calibrating import PREPARATION
    from surefoot.vision.camera import next_picture
    from surefoot.vision.recordings import recorded_pictures

    if recording:
        return next(recorded_pictures(recording))
    with RealDevices(task.robot, task.camera) as devices:
        camera = devices.camera()
        if anew and task.kind == "climb":  # no picture can tell whether the robot touches the riser
            from surefoot.cli.terminal import Terminal

            with Terminal(1) as terminal:
                terminal.ask(PREPARATION[task.kind])
        devices.clock.sleep(SETTLING)
        return next_picture(camera)


def _measure_lens(task: "LabTask", path: Path, recording: Path | None, corners: str) -> None:
    from surefoot.cli.devices import RealDevices
    from surefoot.setup.lens import keep_lens, still_pictures
    from surefoot.vision.lens import BoardViews
    from surefoot.vision.recordings import recorded_pictures

    counts = re.fullmatch(r"([3-9]|[1-4]\d)[xX]([3-9]|[1-4]\d)", corners)
    if not counts:
        raise InputError(f"--corners is {corners!r}; give two counts from 3 to 49, such as 9x6")
    views = BoardViews((int(counts[1]), int(counts[2])))
    if recording:
        for picture in recorded_pictures(recording):
            views.add(picture)
    else:
        with RealDevices(task.robot, task.camera) as devices:
            camera = devices.camera()
            print("Hold the board still, near and slanted, in each part of the view.", flush=True)
            for _ in filter(views.add, still_pictures(camera)):
                print(f"  {len(views)} of {LENS_VIEWS}", flush=True)
                if len(views) == LENS_VIEWS:
                    break
    lens = views.lens()
    print(
        f"The focal length is {lens.matrix[0, 0]:.1f} pixels. "
        f"{len(views)} views fit to {lens.error:.2f} pixels."
    )
    print(f"Next: {_command('doctor' if keep_lens(task, views.size, lens) else 'calibrate', path)}")
