"""Reading users' text files, and writing that survives a kill or a full disk."""

import errno
import io
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TextIO

from surefoot.errors import InputError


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


def append_line(file: io.FileIO, line: bytes) -> None:
    """Write all of a line or none of it."""
    end = file.seek(0, os.SEEK_END)
    if file.write(line) != len(line):
        file.truncate(end)
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC), file.name)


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
