"""The NumPy arrays of a launch. Those that share memory on the host share it on the device."""

from __future__ import annotations

from typing import Any

from ._errors import ArgumentError

# Arrays that share a buffer keep their addresses modulo this, which covers any vector's alignment.
ALIGNMENT = 256


class Place:
    """Where an array lies among the buffers. The native module reads these three."""

    buffer = 0
    offset = 0

    def __init__(self, array: Any) -> None:
        self.dtype: str = array.dtype.str
        self.array = array
        self.address: int = array.__array_interface__["data"][0]

    def bytes(self) -> Any:
        """The array's own memory."""
        return self.array.reshape(-1).view("u1")


class Arrays:
    def __init__(self) -> None:
        self._places: list[Place] = []
        self._sizes: list[int] = []

    def add(self, path: str, array: Any) -> Place:
        """The place is right once `place` has been called."""
        import numpy

        if array.dtype.hasobject or not array.dtype.isnative:
            raise ArgumentError(f"{path}: its elements are no little-endian numbers. Convert them")
        if not array.flags.c_contiguous:
            raise ArgumentError(
                f"{path}: it is not contiguous in C's order, and the kernel gets no strides. "
                "Give numpy.ascontiguousarray(a), or a.T for columns"
            )
        self._places.append(Place(numpy.asarray(array)))
        return self._places[-1]

    def place(self) -> None:
        """Gives each run of overlapping arrays a buffer."""
        runs: list[list[Place]] = []
        end = 0
        for place in sorted(self._places, key=lambda it: it.address):
            if not runs or place.address >= end:
                runs.append([])
            runs[-1].append(place)
            end = max(end, place.address + place.array.nbytes)
        for buffer, run in enumerate(runs):
            start = run[0].address
            if run[-1].address != start:
                start -= start % ALIGNMENT
            for place in run:
                place.buffer = buffer
                place.offset = place.address - start
            self._sizes.append(max(it.offset + it.array.nbytes for it in run))

    def read(self) -> list[bytearray]:
        buffers = [bytearray(size) for size in self._sizes]
        for place in self._places:
            buffers[place.buffer][place.offset : place.offset + place.array.nbytes] = (
                place.bytes().data
            )
        return buffers

    def update(self, buffers: list[bytes]) -> None:
        for place in self._places:
            if place.array.flags.writeable:
                own = memoryview(buffers[place.buffer])[place.offset :][: place.array.nbytes]
                place.bytes().data[:] = own
