"""The results of checks, decoding and comparisons. They print and draw as the command's do."""

from __future__ import annotations

import json
import re
from typing import Any

from . import _native
from ._records import Change, Field, Finding, load


class Findings(list[Finding]):
    """A list of findings, notes included."""

    def __init__(self, report: _native.Report) -> None:
        document = json.loads(report.json)
        super().__init__(load(Finding, item) for item in document["findings"])
        self.not_run: dict[str, int] = document["not_run"]
        """For each check that could not run in full, on how many kernels."""
        self.untyped_arguments: int = sum(
            host["untyped_arguments"] for host in document.get("host", ())
        )
        """How many values were compared with host code by their size alone."""
        self._text = report.text.rstrip()
        self._html = report.html

    @property
    def errors(self) -> list[Finding]:
        return [finding for finding in self if finding.severity == "error"]

    @property
    def warnings(self) -> list[Finding]:
        return [finding for finding in self if finding.severity == "warning"]

    def __repr__(self) -> str:
        return self._text

    def _repr_html_(self) -> str:
        return self._html


class Decoded:
    """The values of one launch. `decoded["n"]` is a value by its name, or its implicit kind."""

    def __init__(self, report: _native.Report) -> None:
        document = json.loads(report.json)
        self.kernel: str = document["kernel"]
        self.target: str | None = document["target"]
        self.kernarg_size: int | None = document["kernarg_size"]
        self.fields = [_field(item) for item in document["fields"]]
        self.findings = [load(Finding, item) for item in document["findings"]]
        self._report = report

    def __getitem__(self, name: str) -> int | float | bool | str | None:
        found = [field for own, field in self._named() if own == name]
        if len(found) != 1:
            names = ", ".join(dict.fromkeys(own for own, _ in self._named()))
            raise KeyError(f"{len(found)} fields are called {name}. The names are {names}")
        return found[0].value

    def __contains__(self, name: object) -> bool:
        return any(own == name for own, _ in self._named())

    def _named(self) -> list[tuple[str, Field]]:
        named = []
        place = 0
        for field in self.fields:
            if field.value_kind and field.value_kind.startswith("hidden_"):
                named.append((field.value_kind, field))
                continue
            for name in dict.fromkeys(filter(None, [field.name, f"arg{place}"])):
                named += [(name, field), *((f"{name}.{it.name}", it) for it in field.members)]
            place += 1
        return named

    def __repr__(self) -> str:
        return self._report.text.rstrip()

    def _repr_html_(self) -> str:
        return self._report.html


def _field(item: dict[str, Any]) -> Field:
    members = tuple(map(_field, item.get("members", ())))
    return load(Field, item, value=_number(item["value"]), members=members)


def _number(value: Any) -> Any:
    """JSON has addresses, infinities and NaN as text."""
    if not isinstance(value, str):
        return value
    if re.fullmatch(r"0x[0-9a-f]+", value):
        return int(value, 16)
    return float(value) if re.fullmatch(r"-?inf|NaN", value) else value


class Comparison:
    """What changed between two builds, worst first."""

    def __init__(self, native: _native.Comparison) -> None:
        document = json.loads(native.json())
        self.changes = [
            load(Change, item, class_=item["class"], targets=tuple(item["targets"]))
            for item in document["changes"]
        ]
        self.unchanged: int = document["unchanged"]
        """How many kernels are on both sides with no change."""
        self.opaque_arguments: int = document["opaque_arguments"]
        """How many struct arguments were compared by size alone."""
        self.untyped_arguments: int = document["untyped_arguments"]
        """The same for pointers and numbers that a side gives no type."""
        self.note: str | None = document.get("note")
        """Those two counts for people."""
        self._native = native

    @property
    def breaking(self) -> bool:
        """Whether callers must change."""
        return any(change.class_ == "breaking" for change in self.changes)

    def __repr__(self) -> str:
        return self._native.text().rstrip()

    def _repr_html_(self) -> str:
        return self._native.html()
