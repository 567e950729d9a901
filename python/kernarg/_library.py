"""Inputs: opening them, comparing them, and the launches of a trace."""

from __future__ import annotations

import json
import os
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Union

from . import _native
from ._kernel import Kernel
from ._records import load
from ._results import Comparison, Decoded, Findings

Source = Union[str, "os.PathLike[str]", bytes, bytearray, memoryview, "Library"]


def open(source: Source) -> Library:
    """Opens a path, a folder, a link or bytes: whatever the command takes as its input.

    A `str` of several lines is the text itself, such as assembly or pasted metadata.
    """
    if isinstance(source, Library):
        return source
    if isinstance(source, str) and "\n" in source.strip():
        source = source.encode()
    if isinstance(source, (bytes, bytearray, memoryview)):
        return Library(_native.Library.of_bytes(bytes(source)))
    return Library(_native.Library.of_path(os.fspath(source)))


def diff(
    old: Source,
    new: Source | None = None,
    *,
    name: str | None = None,
    target: str | None = None,
    old_target: str | None = None,
    new_target: str | None = None,
    new_name: str | None = None,
) -> Comparison:
    """Compares two builds, or two targets or kernels of `old`. It refuses a damaged input."""
    before = open(old)._native
    after = None if new is None else open(new)._native
    return Comparison(before.compare(after, (name, target, None), old_target, new_target, new_name))


class Library:
    """An open input. `name`, `target` and `object` select as `-k`, `--target` and `--object` do."""

    def __init__(self, native: _native.Library) -> None:
        self._native = native

    def kernels(
        self, name: str | None = None, target: str | None = None, object: int | None = None
    ) -> Iterator[Kernel]:
        """The selected kernels in file order, read as they are asked for."""
        reader = self._native.kernels((name, target, object))
        while (batch := reader.read()) is not None:
            yield from map(Kernel, batch)

    def kernel(
        self, name: str | None = None, target: str | None = None, object: int | None = None
    ) -> Kernel:
        """The one selected kernel. If there are several, the `InputError` lists them."""
        return Kernel(self._native.kernel((name, target, object)))

    def check(
        self, name: str | None = None, target: str | None = None, object: int | None = None
    ) -> Findings:
        """The findings of the selected kernels or, in a trace, of their launches."""
        return Findings(self._native.check((name, target, object)))

    def launches(self, name: str | None = None, target: str | None = None) -> Iterator[Launch]:
        """The launches that a trace holds, in order."""
        for place in self._native.launches((name, target, None)):
            item = json.loads(self._native.launch(place))
            tuples = {key: tuple(item[key]) for key in ("grid", "group", "findings")}
            yield load(Launch, item, _library=self._native, _place=place, **tuples)

    def __iter__(self) -> Iterator[Kernel]:
        return self.kernels()

    def __repr__(self) -> str:
        return f"<Library {self._native.name!r}>"


@dataclass(frozen=True)
class Launch:
    """A launch in a trace. `launch` is its number, and `findings` are codes."""

    launch: int
    kernel: str | None
    target: str | None
    grid: tuple[int, int, int]
    group: tuple[int, int, int]
    pid: int
    findings: tuple[str, ...]
    _library: _native.Library = field(repr=False, compare=False)
    _place: int = field(repr=False)

    def decode(self) -> Decoded:
        """Its values, with its findings in full."""
        return Decoded(self._library.decode_launch(self._place))

    def _repr_html_(self) -> str | None:
        return None if self.kernel is None else self.decode()._repr_html_()
