"""The robot's clock: milliseconds that wrap after 12.4 days, as on MicroPython boards."""

MASK = (1 << 30) - 1
_HALF = MASK >> 1


def elapsed(earlier: int, later: int) -> int:
    """Return the milliseconds between two stamps, negative if they are the other way round."""
    forward = (later - earlier) & MASK
    return forward if forward <= _HALF else forward - MASK - 1
