"""Running `surefoot` as a user does."""

import subprocess
import sys

COMMAND = [sys.executable, "-m", "surefoot"]


def surefoot(*arguments, status=0, **options):
    done = subprocess.run(
        [*COMMAND, *map(str, arguments)], capture_output=True, text=True, timeout=240, **options
    )
    assert done.returncode == status, done.stderr
    assert "Traceback" not in done.stderr
    return done
