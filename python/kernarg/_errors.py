"""What the package raises and warns of. The messages are the command's."""

import os
import sys
import warnings


class Error(Exception):
    """The base of every error that is Kernarg's own."""

    __module__ = "kernarg"


class InputError(Error):
    """An input or host code cannot be read, or has no one kernel that was asked for."""

    __module__ = "kernarg"


class ArgumentError(Error, ValueError):
    """A value or a grid does not suit the kernel."""

    __module__ = "kernarg"


class DeviceError(Error):
    """There is no runtime or GPU, or a launch failed."""

    __module__ = "kernarg"


class HostMismatch(Error, AssertionError):
    """Host code does not send what the kernel takes."""

    __module__ = "kernarg"


class KernargWarning(UserWarning):
    """What the command prints as a warning or a note, such as a part that went unread."""

    __module__ = "kernarg"


def warn(message: str) -> None:
    """Warns at the caller's own line, however deep in the package this is."""
    package = os.path.dirname(__file__)
    frame = sys._getframe()
    level = 1
    while frame.f_back and os.path.dirname(frame.f_code.co_filename) == package:
        frame = frame.f_back
        level += 1
    warnings.warn(message, KernargWarning, stacklevel=level)
