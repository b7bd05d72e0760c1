"""The robot's error codes, in words for people."""

from surefoot.errors import DeviceError
from surefoot_protocol import messages

_REARM = "Once it is safe, run `surefoot rearm`."
LATCHES = {
    messages.STOPPED: f"The robot was stopped, and stays so until re-armed. {_REARM}",
    messages.TILTED: f"The robot tilted past its limit. Set it level. {_REARM}",
    messages.FAULT: f"The robot's IMU or flipper sensor failed. Check their wires. {_REARM}",
}


def refusal(error: messages.Error) -> DeviceError:
    if error.code == messages.LATCHED and error.detail in LATCHES:
        return DeviceError(LATCHES[error.detail])
    if error.code == messages.STALE:
        return DeviceError(
            "Commands reach the robot too late to be trusted. Move nearer to it, or raise "
            "`silence` in its limits and flash it again."
        )
    if error.code == messages.BUSY:
        return DeviceError("The robot is still moving. Wait until it has finished.")
    return DeviceError(
        f"The robot refused a command with error {error.code}. "
        "Run `surefoot flash` to bring it into line with this host."
    )
