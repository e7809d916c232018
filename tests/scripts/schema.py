#!/usr/bin/env python3
"""Validates problem files against `bezzel schema`. It needs the jsonschema package.

tests/scripts/schema.py [BEZZEL]
"""

import json
import subprocess
import sys
import tomllib
from pathlib import Path

from jsonschema import Draft7Validator

ROOT = Path(__file__).resolve().parents[2]
# The faults that lie in a file's structure. The others are in its expressions, which a schema cannot see.
REFUSED = ["float-param", "misspelt-key", "misspelt-section", "unknown-style"]

binary = sys.argv[1] if len(sys.argv) > 1 else ROOT / "target/release/bezzel"
schema = json.loads(subprocess.check_output([binary, "schema"]))
Draft7Validator.check_schema(schema)
validator = Draft7Validator(schema)


def faults(path: Path) -> list[str]:
    return [error.message for error in validator.iter_errors(tomllib.loads(path.read_text(encoding="utf-8-sig")))]


valid = [
    path for folder in ["problems", "tests/cases/valid", "tests/race/models"] for path in (ROOT / folder).glob("*.toml")
]
failures = [f"{path}: {fault}" for path in valid for fault in faults(path)]
failures += [f"{name}: not refused" for name in REFUSED if not faults(ROOT / f"tests/cases/invalid/{name}.toml")]
print(*failures or [f"schema: {len(valid)} files accepted, {len(REFUSED)} refused"], sep="\n")
sys.exit(bool(failures))
