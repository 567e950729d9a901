"""Sorts Python's values into the few kinds that the native module packs."""

from __future__ import annotations

import operator
import sys
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, SupportsIndex, Union

from . import _native
from ._arrays import Arrays
from ._errors import ArgumentError
from ._host import HostLike, native_host

Sizes = Union[SupportsIndex, Iterable[SupportsIndex]]
Given = tuple[str, Any]


def grid_texts(
    grid: Sizes | None, blocks: Sizes | None, group: Sizes | None
) -> tuple[str | None, str | None, str]:
    def text(sizes: Sizes) -> str:
        each = sizes if isinstance(sizes, Iterable) else [sizes]
        return ",".join(str(operator.index(size)) for size in each)

    if (grid is None) == (blocks is None) or group is None:
        raise ArgumentError("give grid= in work-items or blocks= in workgroups, and group=")
    return (
        None if grid is None else text(grid),
        None if blocks is None else text(blocks),
        text(group),
    )


class Values:
    """The arguments of one call."""

    def __init__(self, args: Sequence[Any], named: Mapping[str, Any], takes_arrays: bool) -> None:
        self.arrays = Arrays()
        self._takes_arrays = takes_arrays
        self._by_place = [self._given(f"argument {at}", value) for at, value in enumerate(args)]
        self._by_name = [(name, self._given(name, value)) for name, value in named.items()]
        self.arrays.place()

    def request(
        self, grid: tuple[str | None, str | None, str], dynamic_lds: int, host: HostLike | None
    ) -> _native.Request:
        code = None if host is None else native_host(host)
        lds = str(operator.index(dynamic_lds))
        return _native.Request(self._by_place, self._by_name, grid, lds, code)

    def _given(self, path: str, value: Any) -> Given:
        if value is None:
            return ("address", "0")
        if isinstance(value, int):
            return ("integer", _digits(path, value))
        if isinstance(value, float):
            return ("float", (value, None))
        if isinstance(value, (bytes, bytearray, memoryview)):
            return ("bytes", bytes(value))
        if hasattr(value, "data_ptr"):
            return ("address", _digits(path, value.data_ptr()))
        if hasattr(value, "__cuda_array_interface__"):
            return ("address", _digits(path, value.__cuda_array_interface__["data"][0]))
        if isinstance(value, complex):
            return self._given(path, (value.real, value.imag))
        if isinstance(value, Mapping) or hasattr(value, "_asdict"):
            members = (value if isinstance(value, Mapping) else value._asdict()).items()
            return ("members", [(key, self._given(f"{path}.{key}", it)) for key, it in members])
        if isinstance(value, (tuple, list)):
            return ("items", [self._given(f"{path}[{at}]", it) for at, it in enumerate(value)])
        given = self._of_numpy(path, value) or self._of_ctypes(path, value)
        if given is None:
            raise ArgumentError(
                f"{path}: a {type(value).__name__} is no number, address, struct or bytes"
            )
        return given

    def _of_numpy(self, path: str, value: Any) -> Given | None:
        numpy = sys.modules.get("numpy")
        if numpy is None or not isinstance(value, (numpy.ndarray, numpy.generic)):
            return None
        if isinstance(value, numpy.ndarray):
            if not self._takes_arrays:
                raise ArgumentError(
                    f"{path}: a NumPy array has no device address until it is launched. "
                    "Give an address, or None"
                )
            return ("array", self.arrays.add(path, value))
        kind = value.dtype.kind
        if kind in "biuc":
            return self._given(path, value.item())
        if kind == "f":
            return ("float", (float(value), value.dtype.itemsize))
        if isinstance(value, numpy.void):
            return None if value.dtype.hasobject else ("bytes", value.tobytes())
        # The small floats of `ml_dtypes`, whose size does not tell which they are.
        return ("float", (float(value), None)) if kind == "V" else None

    def _of_ctypes(self, path: str, value: Any) -> Given | None:
        import ctypes

        if isinstance(value, (ctypes.Structure, ctypes.Union)):
            return ("bytes", bytes(value))
        if isinstance(value, ctypes.Array):
            return self._given(path, value[:])
        if isinstance(value, (ctypes.c_void_p, ctypes._Pointer)):
            return ("address", str(ctypes.cast(value, ctypes.c_void_p).value or 0))
        if not isinstance(value, ctypes._SimpleCData) or not isinstance(value.value, (int, float)):
            return None
        if isinstance(value.value, float):
            return ("float", (value.value, ctypes.sizeof(value)))
        return self._given(path, value.value)


def _digits(path: str, number: int) -> str:
    # Python refuses to print a number of thousands of digits.
    if operator.index(number).bit_length() > 1024:
        raise ArgumentError(f"{path}: it is out of range for any type")
    return str(int(number))
