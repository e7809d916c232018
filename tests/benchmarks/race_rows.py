"""The rows of the race, as `race.toml` states them."""

import json
import tomllib
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from harness import fail, load_suite
from timing import Answer


@dataclass(frozen=True)
class Row:
    group: str
    name: str
    args: str
    model: Path  # without a suffix
    answer: Answer
    peers: list[str]
    params: dict[str, int] = field(default_factory=dict)
    data: Path | None = None
    target: float | None = None
    cap: int = 30
    through_minizinc: bool = False

    @property
    def task(self) -> str:
        return self.args.split()[0]

    def twin(self) -> dict[str, Any]:
        return tomllib.loads(self.model.with_suffix(".toml").read_text())

    def write_instance(self, path: Path) -> Path:
        """Writes all the params as JSON, which both bezzel and MiniZinc read."""
        data = json.loads(self.data.read_text()) if self.data else {}
        path.write_text(json.dumps(self.twin().get("params", {}) | data | self.params))
        return path


@dataclass(frozen=True)
class Group:
    name: str
    rows: list[Row]  # those that were chosen
    size: int
    target: float | None


def load(path: Path, names: list[str]) -> list[Group]:
    groups = []
    for group, table, chosen in load_suite(path, names):
        shared = {key: value for key, value in table.items() if key not in ("rows", "target")}
        rows = []
        for name, keys in chosen.items():
            paths = {key: path.resolve().parent / keys[key] for key in ("model", "data") if key in keys}
            try:
                rows.append(Row(group, name, **shared | keys | paths))
            except TypeError as error:
                fail(f"{path}: {group}/{name}: {error}")
        groups.append(Group(group, rows, len(table["rows"]), table.get("target")))
    return groups
