"""The `kernarg` command."""

import contextlib
import os
import signal
import sys

from . import _native


def main() -> int:
    _undo_start_up()
    site = os.path.join(os.path.dirname(__file__), "site")
    return _native.main(["kernarg", *sys.argv[1:]], site)


def _undo_start_up() -> None:
    """Python changes signals and the locale, and a traced program would inherit that."""
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, signal.SIG_DFL)
    if sys.platform == "linux":
        signal.signal(signal.SIGXFSZ, signal.SIG_DFL)
        with contextlib.suppress(OSError), open("/proc/self/environ", "rb") as file:
            given = dict(entry.partition(b"=")[::2] for entry in file.read().split(b"\0"))
            os.environb.pop(b"LC_CTYPE", None)
            if b"LC_CTYPE" in given:
                os.environb[b"LC_CTYPE"] = given[b"LC_CTYPE"]


if __name__ == "__main__":
    sys.exit(main())
