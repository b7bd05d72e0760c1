"""The one way that functions are compiled."""

from collections.abc import Callable
from contextlib import suppress
from typing import TypeVar, cast

from numba import njit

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
