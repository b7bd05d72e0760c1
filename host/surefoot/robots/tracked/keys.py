"""Each robot's key, kept in the user's configuration folder and nowhere else on the host."""

import hmac
import os
import secrets
import tempfile
from pathlib import Path

from platformdirs import user_config_path

from surefoot.errors import InputError
from surefoot_protocol.framing import KEY_BYTES


def key_path(name: str) -> Path:
    folder = os.environ.get("SUREFOOT_KEYS") or user_config_path("surefoot") / "keys"
    return Path(folder) / f"{name}.key"


def new_key() -> bytes:
    return secrets.token_bytes(KEY_BYTES)


def save_key(name: str, key: bytes) -> None:
    """Replace the robot's key in one step, in a file that only this user can read."""
    path = key_path(name)
    try:
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        with tempfile.NamedTemporaryFile("w", dir=path.parent, delete=False) as file:
            file.write(key.hex() + "\n")
        os.replace(file.name, path)
    except OSError as error:
        raise InputError(
            f"cannot save the key in {path.parent}: {error.strerror}; "
            "set SUREFOOT_KEYS to a folder that you can write to"
        ) from error


def load_key(name: str) -> bytes:
    path = key_path(name)
    try:
        key = bytes.fromhex(path.read_text(encoding="utf-8-sig"))
    except (OSError, ValueError):
        key = b""
    if len(key) != KEY_BYTES:
        raise InputError(
            f"there is no valid key for the robot {name!r} in {path}; check the robot's name, "
            "copy that file from the computer that flashed it, or run `surefoot flash`"
        )
    return key


def broker_password(key: bytes) -> str:
    """Return the embedded broker's password. It crosses the network, so it must not be the key."""
    return hmac.new(key, b"Broker password", "sha256").hexdigest()[:32]
