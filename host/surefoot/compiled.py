"""The one way that functions are compiled."""

from collections.abc import Callable
from contextlib import AbstractContextManager, suppress
from typing import TypeVar, cast

from numba import njit
from numba.core import event

Function = TypeVar("Function", bound=Callable[..., object])


def compiled(function: Function) -> Function:
    """Compile on first use, cache on disk, and let other threads run meanwhile.

    numba's cache watches only the function's own file. After editing a compiled function that other
    files call, delete the `__pycache__` folders.
    """
    dispatcher = njit(nogil=True, error_model="numpy")(function)
    # A read-only install is cached in the user's folder. With that read-only too, it is not cached.
    with suppress(RuntimeError):
        dispatcher.enable_caching()
    return cast(Function, dispatcher)


def compiling_notice(say: Callable[[str], None]) -> AbstractContextManager[object]:
    """Within this, the first function that is not in the cache explains the wait."""
    return event.install_listener("numba:compile", _Notice(say))


class _Notice(event.Listener):
    def __init__(self, say: Callable[[str], None]) -> None:
        self._say, self._said = say, False

    def on_start(self, _: object) -> None:
        if not self._said:
            self._said = True
            self._say("Compiling; this happens only on the first run.")

    def on_end(self, _: object) -> None:
        """Nothing to say."""
