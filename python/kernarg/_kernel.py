"""One kernel, and all that can be done with it."""

from __future__ import annotations

import json
import os
from collections.abc import Iterable
from functools import cached_property
from typing import TYPE_CHECKING, Any, Generic, TypeVar

from . import _native
from ._errors import HostMismatch
from ._host import HostLike, native_host
from ._records import Arg, Gap, Member, Preload, load
from ._results import Decoded, Findings
from ._values import Sizes, Values, grid_texts

if TYPE_CHECKING:
    import ctypes

    import numpy

Value = TypeVar("Value")


class _Key(Generic[Value]):
    """A key of the kernel's JSON, or `None` where that is absent."""

    def __set_name__(self, owner: type, name: str) -> None:
        self._name = name

    def __get__(self, kernel: Kernel, owner: type) -> Value:
        found: Any = self if kernel is None else kernel._item.get(self._name)
        return found  # type: ignore[no-any-return]


class Kernel:
    """A kernel of one code object. Its attributes are named as in `kernarg show --format json`."""

    def __init__(self, native: _native.Kernel) -> None:
        self._native = native

    @property
    def name(self) -> str:
        """The metadata's own name, mangled if the language mangles."""
        return self._native.name

    @property
    def demangled(self) -> str:
        """The name as people read it, with any parameter types."""
        return self._native.demangled

    @property
    def kernarg_size(self) -> int | None:
        return self._native.kernarg_size

    @property
    def target(self) -> str | None:
        return self._native.target

    @property
    def version(self) -> int | None:
        """The code object version."""
        return self._native.version

    @property
    def object(self) -> int:
        """The code object's number in the input."""
        return self._native.object

    @property
    def member(self) -> str | None:
        """The code object's path in a folder or archive."""
        return self._native.member

    kernarg_align = _Key["int | None"]()
    wavefront_size = _Key["int | None"]()
    args_listed = _Key["str | None"]()
    types_derived = _Key["bool | None"]()
    from_debug_info = _Key["list[str] | None"]()
    debug_info_loss = _Key["str | None"]()
    kind = _Key["str | None"]()
    openmp = _Key["dict[str, Any] | None"]()
    loads = _Key["dict[str, Any] | None"]()
    descriptor = _Key["dict[str, Any] | None"]()

    @cached_property
    def args(self) -> list[Arg]:
        """The explicit arguments and implicit fields, in the metadata's order."""
        return [
            load(Arg, arg, members=tuple(load(Member, it) for it in arg.get("members", ())))
            for arg in self._item["args"]
        ]

    @cached_property
    def gaps(self) -> list[Gap]:
        """Every other byte of the segment."""
        return [load(Gap, gap) for gap in self._item["gaps"]]

    @property
    def preload(self) -> Preload | None:
        return load(Preload, self._item["preload"]) if "preload" in self._item else None

    def as_dict(self) -> dict[str, Any]:
        """Every key of its JSON."""
        item: dict[str, Any] = json.loads(self._native.json())["code_objects"][0]["kernels"][0]
        return item

    @cached_property
    def _item(self) -> dict[str, Any]:
        return self.as_dict()

    @cached_property
    def structure(self) -> type[ctypes.Structure]:
        """A ctypes class for the whole segment, as `kernarg show --format python` writes it."""
        names: dict[str, Any] = {"__name__": "kernarg"}
        exec(self._native.ctypes_source(), names)
        classes: list[type[ctypes.Structure]] = [
            it for it in names.values() if isinstance(it, type)
        ]
        return classes[-1]

    @cached_property
    def dtype(self) -> numpy.dtype[numpy.void]:
        """`structure` as a NumPy dtype."""
        import numpy

        dtype: numpy.dtype[Any] = numpy.dtype(self.structure)
        return dtype

    def link(self, base: str | None = None) -> str:
        """A link that holds the layout. It opens on `base`, `KERNARG_URL` or `kernarg serve`."""
        return self._native.link(os.environ.get("KERNARG_URL", "") if base is None else base)

    def check(self, host: HostLike | None = None, *, allow: Iterable[str] = ()) -> Findings:
        """Its findings, but for the codes in `allow`, with those of any host code."""
        codes = [allow] if isinstance(allow, str) else list(allow)
        return Findings(self._native.check(None if host is None else native_host(host), codes))

    def assert_matches(self, host: HostLike, *, allow: Iterable[str] = ()) -> None:
        """Raises `HostMismatch`, with both diagrams, for any error or a warning about `host`."""
        __tracebackhide__ = True  # pytest then ends its traceback at the caller.
        if host is None:
            raise TypeError("there is no host code to match: it is None")
        findings = self.check(host, allow=allow)
        if findings.errors or any(it.code.startswith("host-") for it in findings.warnings):
            raise HostMismatch(repr(findings))

    def decode(
        self,
        data: bytes | bytearray | memoryview | ctypes.Structure | str,
        *,
        grid: Sizes | None = None,
        blocks: Sizes | None = None,
        group: Sizes | None = None,
    ) -> Decoded:
        """The values in a segment's bytes, or a dump as text. A grid checks the implicit ones."""
        is_given = any(it is not None for it in (grid, blocks, group))
        sizes = grid_texts(grid, blocks, group) if is_given else None
        raw = data.encode() if isinstance(data, str) else memoryview(data).tobytes()
        return Decoded(self._native.decode(raw, isinstance(data, str), sizes))

    def pack(
        self,
        /,
        *args: Any,
        grid: Sizes | None = None,
        blocks: Sizes | None = None,
        group: Sizes,
        dynamic_lds: int = 0,
        host: HostLike | None = None,
        **named: Any,
    ) -> bytes:
        """The whole segment. `grid` counts work-items, and `blocks` workgroups.

        Arguments and members go by place or by name, and `host` supplies names and types that
        the kernel lacks. Addresses that only a runtime knows are 0.
        """
        values = Values(args, named, takes_arrays=False)
        return self._native.pack(values.request(grid_texts(grid, blocks, group), dynamic_lds, host))

    def launch(
        self,
        /,
        *args: Any,
        grid: Sizes | None = None,
        blocks: Sizes | None = None,
        group: Sizes,
        dynamic_lds: int = 0,
        host: HostLike | None = None,
        device: int = 0,
        timeout: float | None = None,
        **named: Any,
    ) -> None:
        """Runs the kernel with values as for `pack`, and waits for it.

        NumPy arrays go to the device, and writable ones come back in place. The kernel's printf
        goes to `sys.stdout`.
        """
        values = Values(args, named, takes_arrays=True)
        request = values.request(grid_texts(grid, blocks, group), dynamic_lds, host)
        values.arrays.update(self._native.launch(request, values.arrays.read(), device, timeout))

    def __repr__(self) -> str:
        name = self.demangled
        short = name if len(name) <= 120 else f"{name[:80]}…{name[-39:]}"
        return f"<Kernel {short!r} for {self.target!r}, {self.kernarg_size} bytes>"

    def __str__(self) -> str:
        """Its diagram, as `kernarg show` draws it."""
        return self._native.text().rstrip()

    def _repr_html_(self) -> str:
        return self._native.html()
