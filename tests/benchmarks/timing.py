"""The one way to time a command: its CPU seconds and peak memory under a cap, and whether its answer is right."""

import hashlib
import os
import signal
import subprocess
import tempfile
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from statistics import median
from typing import Literal

HERE = Path(__file__).resolve().parent
CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache").resolve() / "bezzel-benchmarks"

Answer = int | str  # a count, an optimum, a verdict, "satisfiable", "unsatisfiable" or "loads"
Command = list[str | Path]


@dataclass(frozen=True)
class Result:
    status: Literal["ok", "capped", "failed", "wrong"]
    seconds: float
    system_seconds: float  # the part of `seconds` that was spent in the kernel
    peak_mb: float
    code: int
    output: str
    note: str = ""
    answer: Answer | None = None

    def __str__(self) -> str:
        return {"ok": "", "capped": ">", "failed": "FAILED ", "wrong": "WRONG "}[self.status] + figure(self.seconds)

    def checked(self, read: Callable[[str], Answer], expected: Answer | None = None) -> "Result":
        """With the answer that `read` finds in the output, which must be `expected` if that is given."""
        if self.status != "ok":
            return self
        try:
            answer = read(self.output)
        except (ValueError, LookupError, TypeError) as error:
            return replace(self, status="failed", note=f"no answer in its output: {error!r}")
        if expected is not None and str(answer) != str(expected):
            return replace(self, status="wrong", answer=answer, note=f"{answer}, not {expected}")
        return replace(self, answer=answer)

    def charged(self, cap: int) -> "Result":
        """A run without the right answer counts as the cap."""
        return self if self.status == "ok" else replace(self, seconds=cap)


def figure(number: float) -> str:
    return f"{float(f'{number:.3g}'):,g}"


@cache
def compiled(name: str) -> Path:
    """The program that is built from one of this folder's C files."""
    source = HERE / f"{name}.c"
    program = CACHE / f"{name}-{hashlib.sha256(source.read_bytes()).hexdigest()[:12]}"
    if not program.exists():
        CACHE.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=CACHE) as scratch:
            subprocess.run(["cc", "-O3", "-march=native", "-o", Path(scratch, name), source], check=True)
            Path(scratch, name).replace(program)
    return program


def timed(command: Command, cap: int, *, folder: Path | None = None, discard_output: bool = False) -> Result:
    """One run in `folder`, which is ended after `cap` CPU seconds."""
    with tempfile.TemporaryDirectory(prefix="bezzel-timing-") as scratch:
        report, out = Path(scratch, "report"), Path(os.devnull) if discard_output else Path(scratch, "out")
        with out.open("w") as stdout:
            done = subprocess.run(
                [compiled("stopwatch"), report, str(cap), *command],
                cwd=folder,
                env=os.environ | {"OMP_NUM_THREADS": "1"},
                stdin=subprocess.DEVNULL,
                stdout=stdout,
                stderr=subprocess.PIPE,
                check=True,
            )
        code, user, system, peak_kb = map(float, report.read_text().split())
        output = out.read_text(errors="replace")
    result = Result("ok", user + system, system, round(peak_kb / 1024, 1), int(code), output)
    # The exit status cannot tell: under MiniZinc the cap ends the solver, and MiniZinc says nothing of it.
    if code == -signal.SIGALRM or result.seconds > (0.9 * cap if code else cap):
        return replace(result, status="capped")
    if code:
        complaint = done.stderr.decode(errors="replace") or output
        return replace(result, status="failed", note=f"exit {code:.0f}: {complaint[-500:].strip()}")
    return result


def medians(runs: Sequence[Callable[[], Result]]) -> list[Result]:
    """For each side the median of 1, 3 or 9 runs, the more the shorter they are; or its first run that goes amiss.

    The sides take turns, so that a change in the machine's load falls on all of them.
    """
    sides = [[run()] for run in runs]
    for done in range(1, 9):
        for run, results in zip(runs, sides):
            wanted = 1 if results[0].seconds > 1 else 3 if results[0].seconds > 0.05 else 9
            if results[-1].status == "ok" and done < wanted:
                results.append(run())
    return [
        replace(results[0], seconds=median(result.seconds for result in results))
        if results[-1].status == "ok"
        else results[-1]
        for results in sides
    ]
