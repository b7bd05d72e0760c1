"""Running `surefoot` as a user does."""

import io
import subprocess
import sys
from contextlib import chdir, redirect_stderr, redirect_stdout
from types import SimpleNamespace
from unittest import mock

import pytest

from surefoot.cli import main

COMMAND = [sys.executable, "-m", "surefoot"]


def surefoot(*arguments, status=0, **options):
    done = subprocess.run(
        [*COMMAND, *map(str, arguments)], capture_output=True, text=True, timeout=240, **options
    )
    assert done.returncode == status, done.stderr
    assert "Traceback" not in done.stderr
    return done


def in_process(*arguments, status=0, cwd=".", input=""):
    """Run the command in this process, which saves the second or two that its imports take."""
    with (
        chdir(cwd),
        mock.patch.multiple(sys, argv=["surefoot", *map(str, arguments)], stdin=io.StringIO(input)),
        mock.patch("signal.signal"),
        redirect_stdout(io.StringIO()) as stdout,
        redirect_stderr(io.StringIO()) as stderr,
        pytest.raises(SystemExit) as ended,
    ):
        main()
    assert ended.value.code == status, stderr.getvalue()
    return SimpleNamespace(stdout=stdout.getvalue(), stderr=stderr.getvalue())
