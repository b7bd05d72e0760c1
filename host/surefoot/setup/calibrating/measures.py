"""Lengths that a person has taken with a tape."""

from surefoot.errors import InputError


def check_lengths(**lengths: float | None) -> None:
    for name, length in lengths.items():
        if length is not None and not 0.05 <= length <= 30:
            raise InputError(f"the {name.replace('_', ' ')} is {length:g}; give 0.05 to 30 metres")
