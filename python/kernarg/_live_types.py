"""Describes a ctypes class, a NumPy dtype or a `struct.Struct`, with the offsets that it reports.

The description is a list of types as in saved JSON, where an item refers to earlier ones.
"""

from __future__ import annotations

import ctypes
import json
import re
import struct
import sys
from typing import Any

from ._errors import InputError

# By the letters that `struct` and ctypes share.
KINDS = {
    "signed": "bchilqnu",
    "unsigned": "BHILQN",
    "bool": "?",
    "float": "efd",
    "pointer": "PzZO",
}
NUMPY_KINDS = {"b": "bool", "i": "signed", "u": "unsigned", "f": "float"}
# A repeat count must not cost more than any kernel could need.
MOST_ITEMS = 1 << 16
BIG_ENDIAN = "{}: it is big-endian, and a GPU reads little-endian values"


def describe(code: Any) -> tuple[str, str]:
    """Its name, and the list as JSON."""
    table = _Table()
    numpy = sys.modules.get("numpy")
    kind: Any = code if isinstance(code, type) else type(code)
    if issubclass(kind, ctypes.Structure):
        name = kind.__name__
        table.of_ctype(kind)
    elif isinstance(code, struct.Struct):
        name = f"Struct({code.format!r})"
        table.of_struct(code)
    elif numpy and isinstance(code, numpy.dtype) and code.names is not None:
        name = "dtype"
        table.of_dtype(code)
    else:
        raise InputError(
            f"{code!r} is no host code. Give a ctypes.Structure, a NumPy dtype with fields, "
            "a struct.Struct, source text or a path"
        )
    return name, json.dumps(table.rows)


def _kind(letter: str) -> str:
    return next((kind for kind, letters in KINDS.items() if letter in letters), "opaque")


def _descriptors(owner: Any) -> list[Any]:
    """Those of the class's own fields, in order."""
    names = [entry[0] for entry in owner._fields_]
    if len(set(names)) < len(names):
        # Pads often share a name, and only the last keeps its descriptor. A twin has them all.
        names = [f"field{place}" for place in range(len(names))]
        twin = {
            key: it for key, it in vars(owner).items() if key in ("_pack_", "_align_", "_layout_")
        }
        twin["_fields_"] = [(name, *entry[1:]) for name, entry in zip(names, owner._fields_)]
        owner = type(owner)(owner.__name__, owner.__bases__, twin)
    return [vars(owner)[name] for name in names]


class _Table:
    def __init__(self) -> None:
        self.rows: list[dict[str, Any]] = []
        self._places: dict[type, int] = {}

    def add(self, kind: str, size: int, **more: Any) -> int:
        is_odd_float = kind == "float" and size > 8
        self.rows.append({"kind": "opaque" if is_odd_float else kind, "size": size, **more})
        return len(self.rows) - 1

    def of_ctype(self, ctype: Any) -> int:
        if ctype not in self._places:
            self._places[ctype] = self._of_new_ctype(ctype)
        return self._places[ctype]

    def _of_new_ctype(self, ctype: Any) -> int:
        size = ctypes.sizeof(ctype)
        if issubclass(ctype, (ctypes.Structure, ctypes.Union)):
            if hasattr(ctype, "_swappedbytes_"):
                raise InputError(BIG_ENDIAN.format(ctype.__name__))
            owners = [it for it in reversed(ctype.__mro__) if "_fields_" in vars(it)]
            placed = (pair for it in owners for pair in zip(_descriptors(it), it._fields_))
            fields = [self._ctypes_field(descriptor, *entry) for descriptor, entry in placed]
            return self.add(
                "union" if issubclass(ctype, ctypes.Union) else "struct", size, fields=fields
            )
        if issubclass(ctype, ctypes.Array):
            return self.add("array", size, of=self.of_ctype(ctype._type_), count=ctype._length_)
        if issubclass(ctype, ctypes._SimpleCData):
            if getattr(ctype, "__ctype_le__", None) not in (*ctype.__mro__, None):
                raise InputError(BIG_ENDIAN.format(ctype.__name__))
            return self.add(_kind(ctype._type_), size)
        pointee = getattr(ctype, "_type_", None)
        is_scalar = isinstance(pointee, type) and issubclass(pointee, ctypes._SimpleCData)
        return self.add(
            "pointer", size, of=self.of_ctype(pointee) if is_scalar else self.add("opaque", 0)
        )

    def _ctypes_field(self, placed: Any, name: str, ctype: Any, bits: int = 0) -> dict[str, Any]:
        field = {"name": name, "type_name": ctype.__name__, "type": self.of_ctype(ctype)}
        if not bits:
            return field | {"offset": placed.offset}
        # Before Python 3.14, a bit-field's size has its first bit in the low half.
        first = placed.bit_offset if hasattr(placed, "bit_offset") else placed.size & 0xFFFF
        return field | {
            "offset": placed.offset + first // 8,
            "bit_offset": first % 8,
            "bit_size": bits,
        }

    def of_dtype(self, dtype: Any) -> int:
        if dtype.names is not None:
            fields = []
            for name in dtype.names:
                own, offset = dtype.fields[name][:2]
                type_name = own.base.name + "".join(f"[{count}]" for count in own.shape)
                fields.append(
                    {
                        "name": name,
                        "type_name": type_name,
                        "offset": offset,
                        "type": self.of_dtype(own),
                    }
                )
            return self.add("struct", dtype.itemsize, fields=fields)
        if dtype.subdtype:
            place = self.of_dtype(dtype.base)
            for count in reversed(dtype.shape):
                place = self._array(place, count)
            return place
        if dtype.byteorder == ">":
            raise InputError(BIG_ENDIAN.format(dtype.str))
        if dtype.kind == "c":
            return self._array(self.add("float", dtype.itemsize // 2), 2)
        kind = "bfloat" if dtype.name == "bfloat16" else NUMPY_KINDS.get(dtype.kind, "opaque")
        return self.add(kind, dtype.itemsize)

    def _array(self, element: int, count: int) -> int:
        return self.add("array", self.rows[element]["size"] * count, of=element, count=count)

    def of_struct(self, packer: struct.Struct) -> int:
        if packer.format.startswith((">", "!")):
            raise InputError(BIG_ENDIAN.format(packer.format))
        mode = packer.format[0] if packer.format.startswith(("<", "=")) else "@"
        fields: list[dict[str, Any]] = []
        end = 0
        for digits, letter in re.findall(r"(\d*)([a-zA-Z?])", packer.format):
            count = int(digits or 1)
            size = struct.calcsize(mode + letter)
            end += -end % (struct.calcsize(f"{mode}b{letter}") - size)
            if letter in "sp":
                count, size = 1, count
            if letter != "x":
                if len(fields) + count > MOST_ITEMS:
                    raise InputError(f"{packer.format}: it has more than {MOST_ITEMS} items")
                place = self.add(_kind(letter), size)
                offsets = (end + index * size for index in range(count))
                fields += [{"type_name": letter, "offset": at, "type": place} for at in offsets]
            end += count * size
        return self.add("struct", packer.size, fields=fields)
