import os
import subprocess
import sys

import pytest

SCRIPT = """
from surefoot.compiled import compiled

@compiled
def double(x):
    return 2 * x

print(double(4), len(double.stats.cache_hits))
"""


@pytest.mark.skipif(sys.platform != "linux", reason="the user's cache is elsewhere")
def test_a_read_only_install_is_cached_for_the_user_or_else_still_runs(tmp_path):
    (tmp_path / "script.py").write_text(SCRIPT)
    (tmp_path / "__pycache__").touch()  # a file in the way stops even the superuser

    def run(cache):
        settings = os.environ | {"XDG_CACHE_HOME": str(tmp_path / cache), "NUMBA_CACHE_DIR": ""}
        command = [sys.executable, tmp_path / "script.py"]
        return subprocess.check_output(command, env=settings, text=True).split()

    assert run("cache") == ["8", "0"]
    assert run("cache") == ["8", "1"]
    assert run("__pycache__") == ["8", "0"]
