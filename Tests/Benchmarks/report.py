"""Times Carob beside each peer and prints time, ratio and target.

  report.py BIN_DIR [WORKLOAD...]   with no workload named, it also draws BIN_DIR/ratios.svg

The workload `interfaces` is a second table, which has each shape's ratios through each interface.
"""
import csv
import os
import plistlib
import random
import subprocess
import sys
import tempfile
import time
from datetime import datetime, timedelta
from functools import partial
from pathlib import Path

from find_benchmark import measure_find
from timing import duration, measure

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[1]
ROUND_COUNT = 3
SHAPES = ("catalog", "coordinates", "texts", "request")
INTERFACES = {"carob": "`Fields`", "reflected": "Reflected", "classes": "Classes", "id": "`Id`"}


def measure_row(programs: Path, workload: str, contestant: str) -> float:
    """Nanoseconds an operation."""
    for program in ("carob-reflected-shapes",) if contestant == "reflected" else ("carob-benchmarks", "carob-peers"):
        if found := measure(programs / program, f"{workload}/{contestant}(/real_time|/iterations:.*)?", repetitions=2, seconds=0.05):
            return found.nanoseconds
    sys.exit(f"there is no benchmark named {workload}/{contestant}")


def measure_alternately(programs: Path, workload: str, *contestants: str) -> list[float]:
    """Alternates the contestants, so that a slow period of the machine is unlikely to affect only one."""
    rounds = [[measure_row(programs, workload, contestant) for contestant in contestants] for _ in range(ROUND_COUNT)]
    return [min(times) for times in zip(*rounds)]


def measure_fastest(command: list, runs: int, output_path: Path = Path(os.devnull)) -> float:
    times = []
    for _ in range(runs):
        with output_path.open("wb") as output:
            start = time.perf_counter_ns()
            subprocess.run(command, stdout=output, check=True)
            times.append(time.perf_counter_ns() - start)
    return min(times)


def measure_start_up(programs: Path, _: Path) -> tuple[float, float]:
    return measure_fastest([programs / "start-carob"], 300), measure_fastest([programs / "start-qt"], 300)


def measure_compilation(_: Path, scratch: Path) -> tuple[float, float]:
    types = ["int", "double", "bool", "std::string", "std::vector<std::string>"]
    properties = "".join(f"CAROB_PROPERTY(p{i}, {types[i % len(types)]});\n" for i in range(20))
    (scratch / "carob.cpp").write_text(
        f"#include <carob/carob.h>\nstruct Model : carob::Object {{ CAROB_CLASS(Model, carob::Object) {properties} }};\n")
    (scratch / "std.cpp").write_text("".join(
        f"#include <{header}>\n" for header in ("string", "vector", "map", "functional", "chrono")))
    compiler = [os.environ.get("CXX", "g++"), "-std=c++23", "-O2", "-c", "-o", scratch / "out.o",
                *(f"-I{directory}" for directory in ROOT.glob("*/include"))]
    return measure_fastest([*compiler, scratch / "carob.cpp"], 3), measure_fastest([*compiler, scratch / "std.cpp"], 3)


def make_student_records(count: int) -> list[dict]:
    return [{"name": f"student-{i}", "age": 18 + i % 50, "gpa": i * 37 % 401 / 100, "tags": [f"tag-{i % 50}"]}
            for i in range(count)]


def make_mixed_records(count: int) -> list[dict]:
    """Returns records with dates, data, full-precision reals, and text that is non-ASCII or needs escaping."""
    generator = random.Random(1)
    words = ["café", "Straße", "東京", "данные", "naïve", "😀", "R&D", "<tag>", "report", "status"]
    return [{"identifier": generator.getrandbits(48),
             "title": " ".join(generator.choices(words, k=generator.randint(1, 8))) + f" {index}",
             "modified": datetime(2001, 1, 1) + timedelta(seconds=generator.randrange(10**9)),
             "thumbnail": generator.randbytes(generator.randint(8, 120)),
             "location": [generator.uniform(-90, 90), generator.uniform(-180, 180)],
             "enabled": generator.random() < 0.5}
            for index in range(count)]


def make_nested_records(count: int) -> list[dict]:
    generator = random.Random(1)
    return [{"id": generator.getrandbits(28), "seatCategories": [
        {"seatCategoryId": generator.getrandbits(28),
         "areas": [{"areaId": generator.getrandbits(28), "blockIds": []} for _ in range(generator.randint(2, 16))]}
        for _ in range(generator.randint(2, 6))]} for _ in range(count)]


def make_coordinate_pairs(count: int) -> list[list[float]]:
    generator = random.Random(1)
    return [[generator.uniform(-141, -53), generator.uniform(41, 83)] for _ in range(count)]


def make_long_texts(count: int) -> list[str]:
    generator = random.Random(1)
    words = ["the", "of", "concert", "evening", "orchestra", "and", "in", "ticket"] * 3 + ["café", "東京", "🎻", "R&D", "end.\n"]
    return [" ".join(generator.choices(words, k=generator.randint(40, 200))) for _ in range(count)]


def measure_conversion(make_records, count: int, to: str, programs: Path, scratch: Path) -> tuple[float, float]:
    """Both programs write to standard output, because with -o only Carob waits for the disk."""
    records = make_records(count)
    source, output = scratch / "source", scratch / "output"
    source.write_bytes(plistlib.dumps(records, fmt=plistlib.FMT_BINARY if to == "xml" else plistlib.FMT_XML))
    peer_time = measure_fastest(["plistutil", "-i", source], 3, output)
    carob_time = measure_fastest([programs / "carob", "convert", source, "--to", to], 3, output)
    if plistlib.loads(output.read_bytes()) != records:
        sys.exit(f"carob convert --to {to} gave a wrong result")
    return carob_time, peer_time


def measure_small_files(programs: Path, scratch: Path, in_one_run: bool) -> tuple[float, float]:
    """Shows 200 small binary files as text. plistutil takes one file a run."""
    files = [scratch / f"{i}.plist" for i in range(200)]
    for i, file in enumerate(files):
        file.write_bytes(plistlib.dumps({f"setting-{j}": f"value-{i}" for j in range(20)}, fmt=plistlib.FMT_BINARY))

    def measure_commands(commands: list[list]) -> float:
        start = time.perf_counter_ns()
        text = b"".join(subprocess.check_output(command) for command in commands)
        elapsed = time.perf_counter_ns() - start
        if text.count(b"value-") != 20 * len(files):
            sys.exit(f"{commands[0][0]} left out some of the small files' values")
        return elapsed

    ours = ([[programs / "carob", "print", *files]] if in_one_run else
            [[programs / "carob", "convert", file, "--to", "xml"] for file in files])
    theirs = [["plistutil", "-i", file] for file in files]
    return min(measure_commands(ours) for _ in range(3)), min(measure_commands(theirs) for _ in range(3))


WHOLE_PROGRAMS = {
    "start_up": measure_start_up,
    "compile": measure_compilation,
    "command_to_xml": partial(measure_conversion, make_student_records, 100_000, "xml"),
    "command_to_binary": partial(measure_conversion, make_student_records, 30_000, "binary"),
    "command_mixed_to_xml": partial(measure_conversion, make_mixed_records, 40_000, "xml"),
    "command_mixed_to_binary": partial(measure_conversion, make_mixed_records, 10_000, "binary"),
    "command_nested_to_xml": partial(measure_conversion, make_nested_records, 3_000, "xml"),
    "command_nested_to_binary": partial(measure_conversion, make_nested_records, 1_000, "binary"),
    "command_coordinates_to_xml": partial(measure_conversion, make_coordinate_pairs, 110_000, "xml"),
    "command_coordinates_to_binary": partial(measure_conversion, make_coordinate_pairs, 40_000, "binary"),
    "command_texts_to_xml": partial(measure_conversion, make_long_texts, 20_000, "xml"),
    "command_texts_to_binary": partial(measure_conversion, make_long_texts, 20_000, "binary"),
    "command_many_files": lambda programs, scratch: measure_small_files(programs, scratch, in_one_run=True),
    "command_file_by_file": lambda programs, scratch: measure_small_files(programs, scratch, in_one_run=False),
    "find": measure_find,
}


def draw_chart(rows: list[tuple[str, float]]) -> str:
    """One bar a workload: its ratio divided by its target, so that the line is the target."""
    left, unit, step = 170, 200, 18
    width, height = left + int(unit * max(1.0, *(share for _, share in rows))) + 50, step * len(rows) + 30
    parts = [f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" font-family="sans-serif" '
             'font-size="12">', '<rect width="100%" height="100%" fill="white"/>']
    for index, (workload, share) in enumerate(rows):
        top = 24 + step * index
        parts.append(f'<text x="{left - 6}" y="{top + 11}" text-anchor="end">{workload}</text>'
                     f'<rect x="{left}" y="{top}" width="{unit * share:.0f}" height="14" '
                     f'fill="{"#4477aa" if share <= 1 else "#ee7733"}"/>'
                     f'<text x="{left + unit * share + 4:.0f}" y="{top + 11}">{share:.2f}</text>')
    parts.append(f'<path d="M{left + unit} 20V{height}" stroke="black" stroke-dasharray="3"/>'
                 f'<text x="{left + unit}" y="14" text-anchor="middle">target (shorter is faster)</text></svg>')
    return "\n".join(parts) + "\n"


def print_interface_table(programs: Path, targets: list[dict]) -> None:
    print(f"\n| Workload | {' | '.join(INTERFACES.values())} |\n|---|{'--:|' * len(INTERFACES)}")
    for target in targets:
        workload = target["workload"]
        if workload.endswith(SHAPES):
            peer_time, *times = measure_alternately(programs, workload, target["peer"], *INTERFACES)
            print(f"| `{workload}` | {' | '.join(f'{each / peer_time:.3g}' for each in times)} |", flush=True)


def main() -> None:
    programs, requested = Path(sys.argv[1]).resolve(), sys.argv[2:]
    targets = list(csv.DictReader((HERE / "targets.tsv").open(), delimiter="\t"))
    if unknown := set(requested) - {"interfaces", *(target["workload"] for target in targets)}:
        sys.exit(f"no workload is named {', '.join(sorted(unknown))}; see {HERE / 'targets.tsv'}")
    print("| Workload | Carob | Peer | Peer's time | Ratio | Target | |\n|---|--:|---|--:|--:|--:|---|")
    shares = []
    for target in targets:
        workload, peer, limit = target["workload"], target["peer"], float(target["at_most"])
        if requested and workload not in requested:
            continue
        if workload in WHOLE_PROGRAMS:
            with tempfile.TemporaryDirectory() as scratch:
                ours, theirs = WHOLE_PROGRAMS[workload](programs, Path(scratch))
        else:
            ours, theirs = measure_alternately(programs, workload, "carob", peer)
        print(f"| `{workload}` | {duration(ours)} | {peer} | {duration(theirs)} | {ours / theirs:.3g} | {limit:g} "
              f"| {'met' if ours / theirs <= limit else 'missed'} |", flush=True)
        shares.append((workload, ours / theirs / limit))
    if not requested:
        (programs / "ratios.svg").write_text(draw_chart(shares))
    if not requested or "interfaces" in requested:
        print_interface_table(programs, targets)


if __name__ == "__main__":
    main()
