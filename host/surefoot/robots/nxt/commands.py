"""The few things asked of a brick, including those that nxt-python has no method for."""

import struct
from typing import NamedTuple

from nxt.brick import Brick
from nxt.error import DirectProtocolError, ProtocolError
from nxt.motor import Mode, Port, RegulationMode, RunState
from nxt.telegram import Opcode, Telegram

from surefoot.robots.nxt.serial_socket import LinkError, SerialSocket

# nxt-python lets a short or garbled reply out as one of the last two.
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


class Commands:
    """A method raises one of `LINK_FAULTS` if a reply is missing or wrong, and none retries."""

    def __init__(self, socket: SerialSocket) -> None:
        self.socket = socket
        self.brick = Brick(socket)
        self._has_reset_opcode = True

    def state(self, port: int) -> MotorState:
        echoed, *_, run_state, limit, _, _, rotation = self.brick.get_output_state(Port(port))
        if echoed.value != port:
            raise LinkError("a reply came for the wrong motor")
        return MotorState(run_state != RunState.IDLE, limit, rotation)

    def clear_goal(self, port: int) -> None:
        """Forget earlier limits, which would otherwise be added to the next."""
        if self._has_reset_opcode:
            try:
                return self._ask(Opcode.DIRECT_UPDATE_RESET_COUNT, bytes([port]))
            except DirectProtocolError:  # older firmware
                self._has_reset_opcode = False
        self.brick.write_io_map(OUTPUT_MODULE, port * PORT_STRIDE + FLAGS_OFFSET, RESET_COUNT_FLAG)

    def start(self, port: int, power: int, degrees: int) -> None:
        """Turn by so many degrees. Sent twice, this would turn twice as far.

        Only `state` confirms it: waiting for a reply would give this wheel a head start.
        """
        assert degrees > 0, "a limit of 0 would run for ever"
        self._ask(Opcode.DIRECT_SET_OUT_STATE, _output(port, power, *_REGULATED, degrees), False)

    def hold(self, port: int) -> None:
        self._ask(Opcode.DIRECT_SET_OUT_STATE, _output(port, 0, *_REGULATED, 0))

    def release_all(self, *, confirm: bool = True) -> None:
        """Without `confirm`, this is safe in the middle of another exchange."""
        self._ask(Opcode.DIRECT_SET_OUT_STATE, _output(ALL_PORTS, 0, 0, 0, 0, 0, 0), confirm)

    def _ask(self, opcode: Opcode, payload: bytes, confirm: bool = True) -> None:
        telegram = Telegram(opcode, reply_req=confirm)
        telegram.add_bytes(payload)
        self.socket.send(telegram.to_bytes())
        if confirm:
            Telegram(opcode, pkt=self.socket.recv()).check_status()


def _output(*fields: int) -> bytes:
    return struct.pack("<BbBBbBI", *fields)
