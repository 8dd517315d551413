"""Runs one Google Benchmark row, and formats a duration."""
import json
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

NANOSECONDS = {"ns": 1, "us": 1e3, "ms": 1e6, "s": 1e9}


class Measurement(NamedTuple):
    nanoseconds: float
    label: str
    peak_kilobytes: float


def measure(program: Path, pattern: str, repetitions: int, seconds: float) -> Measurement | None:
    """The fastest repetition, in a process of its own, or None where the program has no such row."""
    run = subprocess.run(
        [program, f"--benchmark_filter=^{pattern}$", "--benchmark_format=json",
         f"--benchmark_repetitions={repetitions}", f"--benchmark_min_time={seconds}"], capture_output=True, text=True)
    if run.returncode != 0:
        sys.exit(f"{pattern} ended with status {run.returncode}:\n{run.stderr}")
    if not run.stdout:
        return None
    rows = [row for row in json.loads(run.stdout)["benchmarks"] if row["run_type"] == "iteration"]
    for row in rows:
        if row.get("error_occurred"):
            sys.exit(f"{row['name']}: {row['error_message']}")
    return Measurement(min(row["real_time"] * NANOSECONDS[row["time_unit"]] for row in rows),
                       rows[0].get("label", ""), rows[0].get("peak_kb", 0))


def duration(nanoseconds: float) -> str:
    unit = next(unit for unit in ("s", "ms", "us", "ns") if nanoseconds >= NANOSECONDS[unit] or unit == "ns")
    return f"{nanoseconds / NANOSECONDS[unit]:.3g} {unit.replace('u', 'µ')}"
