"""The commands that the driver sends to a brick, including those that nxt-python lacks."""

import struct
from typing import NamedTuple

from nxt.brick import Brick
from nxt.error import DirectProtocolError, ProtocolError
from nxt.motor import Mode, Port, RegulationMode, RunState
from nxt.telegram import Opcode, Telegram

from surefoot.robots.nxt.serial_socket import LinkError, SerialSocket

# nxt-python raises one of the last two for a short or garbled reply.
LINK_FAULTS = (OSError, ProtocolError, struct.error, ValueError)

ALL_PORTS = 0xFF
OUTPUT_MODULE, PORT_STRIDE, FLAGS_OFFSET, RESET_COUNT_FLAG = 0x00020001, 32, 18, b"\x08"
_REGULATED = (
    (Mode.ON | Mode.BRAKE | Mode.REGULATED).value,
    RegulationMode.SPEED.value,
    0,  # turn ratio
    RunState.RUNNING.value,
)


class MotorState(NamedTuple):
    running: bool
    limit: int  # of the latest command, as it was given
    degrees: int  # the rotation count, which is the one that firmware never overwrites
    cleared_at: int  # the rotation count when its goal was last cleared


class Commands:
    """Sends commands with no retries. A missing or wrong reply raises one of `LINK_FAULTS`."""

    def __init__(self, socket: SerialSocket) -> None:
        self.socket = socket
        self.brick = Brick(socket)
        self._has_reset_opcode = True

    def state(self, port: int) -> MotorState:
        echoed, *_, run_state, limit, tacho, _, rotation = self.brick.get_output_state(Port(port))
        if echoed.value != port:
            raise LinkError("a reply came for the wrong motor")
        return MotorState(run_state != RunState.IDLE, limit, rotation, rotation - tacho)

    def clear_goal(self, port: int, *, confirm: bool = True) -> None:
        """Reset a motor's tacho goal, since the firmware adds each new limit to the last.

        Confirm the first on each link, which finds out how this firmware does it.
        """
        if self._has_reset_opcode:
            try:
                return self._ask(Opcode.DIRECT_UPDATE_RESET_COUNT, bytes([port]), confirm)
            except DirectProtocolError:  # older firmware
                self._has_reset_opcode = False
        self.brick.write_io_map(OUTPUT_MODULE, port * PORT_STRIDE + FLAGS_OFFSET, RESET_COUNT_FLAG)

    def start(self, port: int, power: int, degrees: int) -> None:
        """Start a motor turning by `degrees`. Never resend this, or it turns twice as far.

        It asks for no reply, which would give this wheel a head start; confirm it with `state`.
        """
        assert degrees > 0, "a limit of 0 would run for ever"
        self._ask(Opcode.DIRECT_SET_OUT_STATE, _output(port, power, *_REGULATED, degrees), False)

    def hold(self, port: int) -> None:
        """Brake a motor and keep it still. It asks for no reply; confirm it with `state`."""
        self._ask(Opcode.DIRECT_SET_OUT_STATE, _output(port, 0, *_REGULATED, 0), False)

    def release_all(self, *, confirm: bool = True) -> None:
        """Cut all motors' power. Without `confirm`, this is safe during another exchange."""
        self._ask(Opcode.DIRECT_SET_OUT_STATE, _output(ALL_PORTS, 0, 0, 0, 0, 0, 0), confirm)

    def _ask(self, opcode: Opcode, payload: bytes, confirm: bool = True) -> None:
        telegram = Telegram(opcode, reply_req=confirm)
        telegram.add_bytes(payload)
        self.socket.send(telegram.to_bytes())
        if confirm:
            Telegram(opcode, pkt=self.socket.recv()).check_status()


def _output(*fields: int) -> bytes:
    return struct.pack("<BbBBbBI", *fields)
