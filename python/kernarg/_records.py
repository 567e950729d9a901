"""The items of the command's JSON, with its keys as attributes."""

from __future__ import annotations

import html
from dataclasses import dataclass, field, fields
from typing import Any, TypeVar

Record = TypeVar("Record")


def load(kind: type[Record], item: dict[str, Any], **converted: Any) -> Record:
    """A key that the JSON leaves out takes its default."""
    names = (it.name for it in fields(kind))  # type: ignore[arg-type]
    return kind(**{name: item[name] for name in names if name in item} | converted)


@dataclass(frozen=True)
class Member:
    """A member of a struct. Its offset counts from the start of the segment."""

    offset: int
    size: int
    name: str
    type_name: str


@dataclass(frozen=True)
class Arg:
    """An explicit argument or an implicit field."""

    offset: int
    size: int
    value_kind: str
    name: str | None = None
    type_name: str | None = None
    address_space: str | None = None
    pointee_align: int | None = None
    members: tuple[Member, ...] = ()


@dataclass(frozen=True)
class Gap:
    """Bytes that are `padding`, `reserved`, `omitted` or `undescribed`."""

    offset: int
    size: int
    kind: str


@dataclass(frozen=True)
class Preload:
    """`dwords` dwords from byte `offset` arrive in SGPRs from `first_sgpr` on."""

    offset: int
    dwords: int
    first_sgpr: int


@dataclass(frozen=True)
class Finding:
    """Something wrong, or worth knowing. Its severity is `error`, `warning` or `note`."""

    code: str
    severity: str
    title: str
    message: str
    offset: int | None
    size: int | None
    kernel: str | None
    target: str | None
    object: int | None = None
    member: str | None = None
    launch: int | None = None
    launches: int | None = None

    def __repr__(self) -> str:
        return f"<Finding {self.severity}[{self.code}] {self.title!r}>"

    def _repr_html_(self) -> str:
        words = html.escape(f"{self.title}. {self.message}")
        return f"<p><strong>{self.severity}</strong> <code>{self.code}</code>: {words}</p>"


@dataclass(frozen=True)
class Field:
    """A field with its value, which is `None` unless every byte was captured."""

    offset: int
    size: int
    value: int | float | bool | str | None
    text: str | None
    hex: str | None
    name: str | None = None
    type_name: str | None = None
    value_kind: str | None = None
    derived: bool = False
    members: tuple[Field, ...] = ()


@dataclass(frozen=True)
class Change:
    """What happened to a kernel or a target. `class_` is `breaking`, `runtime` or `harmless`."""

    class_: str
    kernel: str | None
    message: str
    targets: tuple[str, ...]
    target: str | None = field(repr=False)
    demangled: str | None = field(default=None, repr=False)
    new_kernel: str | None = field(default=None, repr=False)


# The JSON's own key is a keyword, which only `getattr` can spell.
setattr(Change, "class", property(lambda change: change.class_))
