"""Puts the executor on a board, through mpremote's transport so that no secret is an argument."""

import hashlib
import io
import struct
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, redirect_stdout, suppress
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from mpremote.transport import TransportError
from mpremote.transport_serial import SerialTransport

from surefoot.errors import DeviceError, InputError
from surefoot.robots.ports import Opening

OLDEST_MICROPYTHON = (1, 27)  # for machine.Encoder on the ESP32
CONFIG_FILE = "surefoot.json"
_PACKAGES = ("surefoot_protocol", "surefoot_onboard")
_DESKTOP_ONLY = ("ports.py", "desktop.py")
_MAIN = b"from surefoot_onboard.start import main\n\nmain()\n"
# The pause lets the host close the port first: one held open would come back under another name.
_RESET = "import machine, time; time.sleep_ms(100); machine.reset()"
_RESET_WAIT, _REPLY_WAIT, _CONNECT_WAIT = 0.5, 5.0, 12.0  # seconds
# mpremote lets out the last three when a reply is cut short, or mixed with a timer's printing.
_FAULTS = (TransportError, OSError, struct.error, SyntaxError, ValueError)


class _BrokenOff(DeviceError):
    pass


def robot_code() -> dict[str, bytes]:
    """Return the files that run on a board, by their path there."""
    code = {}
    for package in _PACKAGES:
        spec = find_spec(package)
        assert spec
        assert spec.origin
        for file in sorted(Path(spec.origin).parent.glob("*.py")):
            if file.name not in _DESKTOP_ONLY:
                code[f"{package}/{file.name}"] = file.read_bytes()
    return code


def flash(
    port: str,
    files: Mapping[str, bytes],
    *,
    check_platform: Callable[[str], None],
    on_verified: Callable[[], None],
    say: Callable[[str], None],
) -> None:
    """Copy the robot's code and `files`, and restart the board.

    main.py goes first and comes back last, so a flash that is cut short leaves a board that does
    nothing. `on_verified` is called just before it comes back.
    """
    if port.startswith("/") and not Path(port).exists():
        raise DeviceError(f"there is no port {port}; plug the board in, and check the port's name")
    try:
        _disarm(port, check_platform, say)
    except _BrokenOff:
        _disarm(port, check_platform, say)  # its watchdog fired, and is off after that restart
    with _raw_repl(port) as board:
        wanted = robot_code() | dict(files)
        for package in _PACKAGES:
            if not board.fs_exists(package):
                board.fs_mkdir(package)
        copied = sum(_copy(board, path, data) for path, data in wanted.items())
        _copy(board, "main.new", _MAIN)
        say(f"Verified {len(wanted)} files, of which {copied} had to be copied.")
        on_verified()
        board.exec("import os; os.rename('main.new', 'main.py')")
        board.exec_raw_no_follow(_RESET)
    time.sleep(_RESET_WAIT)


def _disarm(port: str, check_platform: Callable[[str], None], say: Callable[[str], None]) -> None:
    """Leave the board restarted with nothing to run, since only a reset stops a watchdog."""
    with _raw_repl(port) as board:
        say(f"Found {_check_firmware(board, check_platform)}.")
        if board.fs_exists("main.py"):
            _retire_main(board, say)
        board.exec_raw_no_follow(_RESET)
    time.sleep(_RESET_WAIT)


@contextmanager
def _raw_repl(port: str) -> Iterator[Any]:
    board = _enter(port)
    try:
        yield board
    except InputError:  # a ValueError too
        raise
    except _FAULTS as error:
        # The board's own words are left out, since a traceback could quote a secret.
        cause = error.strerror if isinstance(error, OSError) and error.strerror else "no answer"
        raise _BrokenOff(
            f"Flashing over {port} broke off ({cause}). Check the cable and that the board has "
            "100 kB free, and run the same command again."
        ) from None
    finally:
        _close(board)


def _close(board: Any) -> None:
    with suppress(OSError):
        board.close()
    with suppress(OSError):
        board.serial.close()  # mpremote leaves it open and locked if the board has just vanished


def _enter(port: str) -> Any:
    """Keep trying for a while, since a board's port vanishes as it restarts."""
    deadline = time.monotonic() + _CONNECT_WAIT
    while True:
        try:
            board = Opening(port, lambda: SerialTransport(port, timeout=_REPLY_WAIT / 5)).result()
        except DeviceError:
            if time.monotonic() > deadline:
                raise
        else:
            with suppress(*_FAULTS), redirect_stdout(io.StringIO()):  # mpremote prints surprises
                board.serial.write_timeout = _REPLY_WAIT
                board.enter_raw_repl(soft_reset=False, timeout_overall=2)
                board.serial.timeout = _REPLY_WAIT
                return board
            _close(board)
            if time.monotonic() > deadline:
                raise DeviceError(
                    f"there is no MicroPython prompt on {port}; check the port's name. A new board "
                    "needs MicroPython installed first, and so does one whose program ignores "
                    "Ctrl-C, after erasing its flash"
                )
        time.sleep(0.2)


def _check_firmware(board: Any, check_platform: Callable[[str], None]) -> str:
    board.exec("import sys")
    version, platform = board.eval("(tuple(sys.implementation.version[:3]), sys.platform)")
    found = f"MicroPython {'.'.join(map(str, version))} on {platform}"
    if version < OLDEST_MICROPYTHON:
        oldest = ".".join(map(str, OLDEST_MICROPYTHON))
        raise DeviceError(f"the board runs {found}; install MicroPython {oldest} or newer")
    check_platform(platform)
    return found


def _retire_main(board: Any, say: Callable[[str], None]) -> None:
    if board.fs_readfile("main.py") == _MAIN:
        board.fs_rmfile("main.py")
        return
    number = 1
    while board.fs_exists(backup := f"main.py.{number}"):
        number += 1
    board.exec(f"import os; os.rename('main.py', {backup!r})")
    say(f"Kept the board's own main.py as {backup}.")


def _copy(board: Any, path: str, data: bytes) -> bool:
    """Make the board's file equal `data`. Return whether it had to be written."""
    digest = hashlib.sha256(data).digest()
    if board.fs_exists(path) and board.fs_hashfile(path, "sha256") == digest:
        return False
    board.fs_writefile(path, data, chunk_size=1024)
    if board.fs_hashfile(path, "sha256") != digest:
        raise DeviceError(
            f"the board's copy of {path} is damaged; check the cable and that the board has "
            "100 kB free, and run the same command again"
        )
    return True
