"""`surefoot calibrate`."""

import re
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

from surefoot.cli.setting_up import USUAL_TASK, TaskArgument, command_line, load_setup
from surefoot.errors import InputError

if TYPE_CHECKING:
    from surefoot.arrays import Picture
    from surefoot.tasks.task import SetupTask


LENS_VIEWS = 15
STEPPING_BACK = 1.0  # seconds, for the person to leave the picture


def calibrate(
    task: TaskArgument = USUAL_TASK,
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
    from surefoot.poses.settings import required
    from surefoot.setup import calibrating

    loaded = load_setup(task)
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
    file, here = camera.calibration, Path.cwd()
    shown = file.relative_to(here) if file.is_relative_to(here) else file
    print(f"Wrote {shown}: {calibrating.describe(calibration)}.")
    if earlier and calibrating.same_coordinates(calibration, earlier):
        print("The coordinates are as before, so a stopped run can be resumed.")
    elif earlier and not loaded.side_view:
        print(
            "The coordinates are new, so any course must be checked before a new run: "
            f"keep or redraw it in `{command_line('serve', task)}`."
        )
    print(f"Next: {command_line('doctor', task)}")


def _picture_of_markers(task: "SetupTask", recording: Path | None, anew: bool) -> "Picture":
    from surefoot.setup.calibrating import preparation
    from surefoot.tasks.devices import RealDevices
    from surefoot.vision.camera import next_picture
    from surefoot.vision.recordings import recorded_pictures

    if recording:
        return next(recorded_pictures(recording))
    with RealDevices(task) as devices:
        camera = devices.camera()
        if anew and task.side_view:  # no picture can tell whether the robot touches the riser
            from surefoot.cli.terminal import Terminal

            with Terminal(1) as terminal:
                terminal.ask(preparation(task))
            devices.clock.sleep(STEPPING_BACK)
        return next_picture(camera)


def _measure_lens(task: "SetupTask", path: Path, recording: Path | None, corners: str) -> None:
    from surefoot.setup.calibrating import update_lens
    from surefoot.tasks.devices import RealDevices
    from surefoot.vision.lens_fitting import BoardViews, still_pictures
    from surefoot.vision.recordings import recorded_pictures

    counts = re.fullmatch(r"([3-9]|[1-4]\d)[xX]([3-9]|[1-4]\d)", corners)
    if not counts:
        raise InputError(f"--corners is {corners!r}; give two counts from 3 to 49, such as 9x6")
    views = BoardViews((int(counts[1]), int(counts[2])))
    if recording:
        for picture in recorded_pictures(recording):
            views.add(picture)
    else:
        with RealDevices(task) as devices:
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
    verb = "doctor" if update_lens(task, views.size, lens) else "calibrate"
    print(f"Next: {command_line(verb, path)}")
