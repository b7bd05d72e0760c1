"""Errors meant for people: each message names the cause and the remedy."""


class SurefootError(Exception):
    """Something that the user can put right. The command line prints it and exits with 2."""


class InputError(SurefootError, ValueError):
    """A file, setting or argument is wrong."""


class DeviceError(SurefootError):
    """A robot or camera is missing, silent or unfit to go on."""
