"""What a board's main.py calls."""

import json
import os
import sys
import time
from binascii import unhexlify

import machine
import micropython

from surefoot_onboard.executor import Executor
from surefoot_onboard.gate import Limits
from surefoot_onboard.serial_link import SerialLink

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from surefoot_onboard.ports import Hardware, Link

_CTRL_C = 3


def main() -> None:
    with open("surefoot.json") as file:
        config = json.load(file)
    hardware: Hardware = __import__(config["hardware"], None, None, ["Board"]).Board(
        config["wiring"]
    )
    try:
        key, limits = unhexlify(config["key"]), Limits(config["limits"])
        clock: Any = time.ticks_ms  # the stubs hide that ticks are integers
        executor = Executor(hardware, _link(config), clock, os.urandom, key, limits)
        on_console = not config["mqtt"] and not config["uart"]
        while True:
            if not executor.step():
                time.sleep_ms(1)
            if on_console:
                # Line noise must not end the program in use, yet flashing needs Ctrl-C to get in.
                micropython.kbd_intr(-1 if executor.engaged() else _CTRL_C)
    finally:
        hardware.drive(0, 0, 0)
        micropython.kbd_intr(_CTRL_C)


def _link(config: "dict[str, Any]") -> "Link":
    mqtt, uart = config["mqtt"], config["uart"]
    if mqtt:
        from surefoot_onboard.mqtt_link import MqttLink
        from surefoot_onboard.wifi import Wifi

        return MqttLink(config["name"], mqtt, Wifi(*config["wifi"]).up)
    if uart:
        tx, rx = machine.Pin(uart["tx"]), machine.Pin(uart["rx"])
        port: Any = machine.UART(uart["bus"], uart["baud"], tx=tx, rx=rx, txbuf=1024, rxbuf=1024)
        return SerialLink(port, port)
    console: Any = sys
    return SerialLink(console.stdin.buffer, console.stdout.buffer)
