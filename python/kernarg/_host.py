"""Host code: source, a file, or a type of the running program."""

from __future__ import annotations

import os
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any, Literal, Union

from . import _native

if TYPE_CHECKING:
    import ctypes
    import struct

    import numpy

Code = Union[
    str,
    "os.PathLike[str]",
    "type[ctypes.Structure]",
    "ctypes.Structure",
    "numpy.dtype[Any]",
    "struct.Struct",
]


class Host:
    """Host code with its options. Where it needs none, the code itself serves as well.

    `host_type`, `include`, `define` and `lang` are the command's options for source. `runtime`
    says who launches: HIP adds the implicit block itself, and under HSA the struct must have
    room for it. The default is what source shows, and HIP for a Python type.
    """

    def __init__(
        self,
        code: Code,
        *,
        host_type: str | None = None,
        include: Iterable[str | os.PathLike[str]] = (),
        define: Iterable[str] = (),
        lang: Literal["hip", "opencl"] = "hip",
        runtime: Literal["hip", "hsa"] | None = None,
    ) -> None:
        if lang not in ("hip", "opencl") or runtime not in ("hip", "hsa", None):
            raise ValueError('lang is "hip" or "opencl", and runtime is "hip" or "hsa"')
        if not isinstance(code, (str, os.PathLike)):
            from ._live_types import describe

            self._native = _native.Host.of_types(*describe(code), runtime != "hsa")
            return
        is_path = not isinstance(code, str) or os.path.isfile(code)
        folders = [include] if isinstance(include, (str, os.PathLike)) else include
        macros = [define] if isinstance(define, str) else list(define)
        options = (host_type, [os.fspath(it) for it in folders], macros, lang == "opencl")
        uses_hip = None if runtime is None else runtime == "hip"
        self._native = _native.Host.of_source(os.fspath(code), is_path, options, uses_hip)


HostLike = Union[Host, Code]


def native_host(host: HostLike) -> _native.Host:
    return (host if isinstance(host, Host) else Host(host))._native
