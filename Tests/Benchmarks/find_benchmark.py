"""The `find` row: `carob find` beside a plistlib script, searching 10,000 small files for a string."""
import datetime
import plistlib
import subprocess
import sys
import time
from pathlib import Path

FILE_COUNT = 10_000
PATTERN = "needle.example"

PLISTLIB_SCRIPT = """
import os, plistlib, sys

def search_value(file, key_path, value):
    if isinstance(value, dict):
        for key, member in value.items():
            if pattern in key:
                print(f"{file}: {'.'.join(key_path + [key])}: {member}")
            search_value(file, key_path + [key], member)
    elif isinstance(value, list):
        for index, member in enumerate(value):
            search_value(file, key_path + [str(index)], member)
    elif isinstance(value, str) and pattern in value:
        print(f"{file}: {'.'.join(key_path)}: {value}")

pattern, root = sys.argv[1:]
for directory, _, names in os.walk(root):
    for name in names:
        file = os.path.join(directory, name)
        with open(file, "rb") as stream:
            search_value(file, [], plistlib.load(stream))
"""


def write_files(root: Path) -> None:
    """Writes files of about the size of an Info.plist, half XML and half binary. One in 100 has a match."""
    for index in range(FILE_COUNT):
        host = PATTERN if index % 100 == index // 100 % 2 else f"host-{index}.example"
        value = {
            "CFBundleIdentifier": f"com.example.app-{index}",
            "CFBundleName": f"Application {index}",
            "CFBundleVersion": f"{index % 17}.{index % 5}",
            "LaunchCount": index,
            "LastUsed": datetime.datetime(2024, 1, 1) + datetime.timedelta(minutes=index),
            "Window": {"Width": 640.5, "Height": 480.25, "IsVisible": index % 3 == 0},
            "Recent": [{"Name": f"Document {item}", "Path": f"/Users/ada/Documents/{index}/{item}.txt"} for item in range(5)],
            "Servers": ["https://example.com/", f"https://{host}/"],
        }
        directory = root / f"{index // 100:03}"
        directory.mkdir(parents=True, exist_ok=True)
        (directory / f"{index}.plist").write_bytes(plistlib.dumps(value, fmt=plistlib.FMT_XML if index % 2 else plistlib.FMT_BINARY))


def measure_search(command: list, run_count: int) -> tuple[float, list[bytes]]:
    """Returns the shortest time in nanoseconds, and the sorted lines of the output."""
    times = []
    for _ in range(run_count):
        start = time.perf_counter_ns()
        output = subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout
        times.append(time.perf_counter_ns() - start)
    return min(times), sorted(output.splitlines())


def measure_find(programs: Path, scratch: Path) -> tuple[float, float]:
    write_files(scratch)
    carob_time, carob_lines = measure_search([programs / "carob", "find", PATTERN, scratch], 10)
    peer_time, peer_lines = measure_search([sys.executable, "-c", PLISTLIB_SCRIPT, PATTERN, scratch], 3)
    if carob_lines != peer_lines or len(carob_lines) != FILE_COUNT // 100:
        sys.exit(f"find: carob reported {len(carob_lines)} matches and plistlib {len(peer_lines)}, or the matches differ")
    return carob_time, peer_time
