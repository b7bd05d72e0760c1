"""Requests that are well formed, but cannot be met."""

from surefoot.errors import SurefootError


class NotNowError(SurefootError):
    """The lab is not in a state to do that."""


class NotFoundError(SurefootError):
    """There is no such thing in the daemon's folder."""
