"""`surefoot doctor`."""

from typer import Exit

from surefoot.cli.setting_up import USUAL_TASK, TaskArgument, load_setup


def doctor(task: TaskArgument = USUAL_TASK) -> None:
    """Check the task, camera, calibration, marker and robot. Exits with 1 if any fails."""
    from surefoot.setup.doctor import examine
    from surefoot.wiring.devices import RealDevices

    loaded, healthy = load_setup(task), True
    with RealDevices(loaded.robot, loaded.camera) as devices:
        for name, ok, detail in examine(loaded, devices, task):
            print(
                f"{'ok' if ok else 'FAIL':<4}  {name:<11}  {' '.join(detail.split())}", flush=True
            )
            healthy &= ok
    if not healthy:
        raise Exit(1)
