"""Shows every byte that an AMD GPU kernel receives at launch.

Start with `open`, which gives a `Library` of `Kernel`s, or with `diff`.
"""

from ._errors import ArgumentError, DeviceError, Error, HostMismatch, InputError, KernargWarning
from ._host import Host
from ._kernel import Kernel
from ._library import Launch, Library, diff, open
from ._native import VERSION as __version__
from ._records import Arg, Change, Field, Finding, Gap, Member, Preload
from ._results import Comparison, Decoded, Findings

__all__ = [
    "Arg",
    "ArgumentError",
    "Change",
    "Comparison",
    "Decoded",
    "DeviceError",
    "Error",
    "Field",
    "Finding",
    "Findings",
    "Gap",
    "Host",
    "HostMismatch",
    "InputError",
    "KernargWarning",
    "Kernel",
    "Launch",
    "Library",
    "Member",
    "Preload",
    "__version__",
    "diff",
    "open",
]
