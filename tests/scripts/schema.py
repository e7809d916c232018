#!/usr/bin/env python3
"""Validates problem files against `bezzel schema`. It needs the jsonschema package.

tests/scripts/schema.py [BEZZEL [FOLDER...]]

It must take the project's valid files, those in the folders, and each variant of one full file that bezzel takes.
"""

import json
import subprocess
import sys
import tempfile
import tomllib
from collections.abc import Iterator
from pathlib import Path

from jsonschema import Draft7Validator

ROOT = Path(__file__).resolve().parents[2]
# The faults that lie in a file's structure. The others are in its expressions, which a schema cannot see.
REFUSED = ["float-param", "misspelt-key", "misspelt-section", "unknown-style"]
# A file with every key, and the values that take the place of each part of it in turn.
FULL = {
    "name": "n",
    "about": "a",
    "params": {"n": 1},
    "require": {"r": "true"},
    "define": {"d": "1"},
    "vars": {"x": "1..2", "y": {"index": "1..2", "domain": "bool", "aux": False}},
    "constraints": {"c": ["true"]},
    "objective": {"minimize": "x"},
    "symmetry": {"s": {"map": "x = v => x = v", "for": "i in 1..2", "if": "true"}},
    "search": {"branch": "x", "pick": "auto", "value": "auto"},
    "show": {"p": {"value": "x", "style": "grid", "regions": "x", "notes": "x", "top": "x", "left": "x"}},
    "expect": [
        {"params": {"n": 2}, "source": "s", "slow": True, "engines": ["sat"], "count": 1, "up_to_symmetry": 1},
        {"satisfiable": True, "optimum": 1, "solution": {"x": 1}},
        {"for": "n in 1..1", "count": [1], "satisfiable": [True], "optimum": [1], "solution": [{"x": 1}]},
    ],
}
SCALARS: list[object] = [True, 1, -1, "sat", "+1_0"]
VALUES: list[object] = [*SCALARS, *([value] for value in SCALARS), [], {}, {"count": 1}, {"maximize": 1}]

binary = sys.argv[1] if len(sys.argv) > 1 else ROOT / "target/release/bezzel"
schema = json.loads(subprocess.check_output([binary, "schema"]))
Draft7Validator.check_schema(schema)
validator = Draft7Validator(schema)


def faults(path: Path) -> list[str]:
    return [error.message for error in validator.iter_errors(tomllib.loads(path.read_text(encoding="utf-8-sig")))]


def variants(part: object) -> Iterator[object]:
    yield from VALUES
    if isinstance(part, dict):
        for key, value in part.items():
            yield {other: kept for other, kept in part.items() if other != key}
            yield from ({**part, key: variant} for variant in variants(value))
    elif isinstance(part, list):
        for place, item in enumerate(part):
            yield from ([*part[:place], variant, *part[place + 1 :]] for variant in variants(item))


def toml(value: object, separator: str = ", ", brackets: str = "{%s}") -> str:
    if isinstance(value, dict):
        return brackets % separator.join(f"{key} = {toml(entry)}" for key, entry in value.items())
    return f"[{', '.join(map(toml, value))}]" if isinstance(value, list) else json.dumps(value)


def is_taken(document: object) -> bool:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "variant.toml")
        path.write_text(toml(document, "\n", "%s"))
        return subprocess.run([binary, "check", path], capture_output=True, check=False).returncode == 0


folders = [ROOT / "problems", ROOT / "tests/cases/valid", ROOT / "tests/benchmarks/models", *map(Path, sys.argv[2:])]
valid = [path for folder in folders for path in folder.glob("*.toml")]
failures = [f"{path}: {fault}" for path in valid for fault in faults(path)]
failures += [f"{name}: not refused" for name in REFUSED if not faults(ROOT / f"tests/cases/invalid/{name}.toml")]
if not is_taken(FULL) or not validator.is_valid(FULL):
    failures.append("the full file is refused")
refused = [variant for variant in variants(FULL) if not validator.is_valid(variant)]
failures += [f"only bezzel takes {toml(variant)}" for variant in refused if is_taken(variant)]
summary = f"schema: {len(valid)} files accepted, {len(REFUSED)} files and {len(refused)} variants refused"
print(*failures or [summary], sep="\n")
sys.exit(bool(failures))
