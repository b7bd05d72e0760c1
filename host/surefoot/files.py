"""Reading users' text files, and writing that survives a kill or a full disk."""

import errno
import io
import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TextIO

from surefoot.errors import InputError

LOCK = ".lock"


@contextmanager
def whole(path: Path) -> Iterator[Path]:
    """Yield a hidden file to write, which takes the place of `path` only once it is complete."""
    draft = path.with_name(f".{path.name}")
    try:
        yield draft
        with draft.open("r+b") as file:
            os.fsync(file.fileno())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


@contextmanager
def appending(path: Path, *, durable: bool = False) -> Iterator[Callable[[bytes], None]]:
    """Yield a function that adds all of a line or none of it, and if `durable`, syncs the disk."""
    with io.FileIO(path, "a+") as file:
        file.seek(0)
        file.truncate(file.readall().rfind(b"\n") + 1)  # a kill may have left part of a line

        def append(line: bytes) -> None:
            end = file.seek(0, os.SEEK_END)
            if file.write(line) != len(line):
                file.truncate(end)
                raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC), file.name)
            if durable:
                os.fsync(file.fileno())

        yield append


@contextmanager
def locked(folder: Path, refusal: str) -> Iterator[None]:
    """Keep other processes out of a folder, or refuse at once if one is in it."""
    from filelock import FileLock, Timeout  # slow to load, and a bad task must be refused at once

    try:
        held = FileLock(folder / LOCK, blocking=False).acquire()
    except Timeout:
        raise InputError(refusal) from None
    with held:
        yield


def read_text(path: Path, most_bytes: int) -> str:
    with opened(path, most_bytes) as file:
        return file.read()


@contextmanager
def opened(path: Path, most_bytes: int, errors: str = "strict") -> Iterator[TextIO]:
    """Open a user's text file. Whatever goes wrong in reading it becomes an `InputError`."""
    try:
        if path.exists() and not path.is_file():  # a pipe or device has no size, and may never end
            raise InputError(f"{path} is not a plain file; give the name of one")
        if path.stat().st_size > most_bytes:
            raise InputError(
                f"{path} is over the limit of {most_bytes:,} bytes; is it the right file?"
            )
        with path.open(encoding="utf-8-sig", errors=errors) as file:
            yield file
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from error
    except UnicodeDecodeError as error:
        raise InputError(f"{path} is not UTF-8 text; save it as UTF-8") from error
