"""The robot's error codes, in words for people."""

from surefoot.errors import DeviceError
from surefoot_protocol import messages

_REARM = "once it is safe, run `surefoot rearm`"
LATCHES = {
    messages.STOPPED: f"the robot was stopped, and stays so until re-armed; {_REARM}",
    messages.TILTED: f"the robot tilted past its limit; set it level and, {_REARM}",
    messages.FAULT: f"the robot's IMU or flipper sensor failed; check their wires and, {_REARM}",
}


def refusal(error: messages.Error) -> DeviceError:
    if error.code == messages.LATCHED and error.detail in LATCHES:
        return DeviceError(LATCHES[error.detail])
    if error.code == messages.STALE:
        return DeviceError(
            "commands reach the robot too late to be trusted; move nearer to it, or raise "
            "`silence` in its limits and flash it again"
        )
    if error.code == messages.BUSY:
        return DeviceError("the robot is still moving; wait until it has finished")
    return DeviceError(
        f"the robot refused a command with error {error.code}; "
        "run `surefoot flash` to bring it into line with this host"
    )
