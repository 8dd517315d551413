"""Times each feature beside a peer at several sizes, and prints the ratios, worst first.

  survey.py BIN_DIR [PATTERN]   PATTERN is a regular expression that chooses workloads by name
"""
import re
import subprocess
import sys
import tempfile
from collections import defaultdict
from pathlib import Path

from timing import duration, measure

ROW = re.compile(r"(\w+)/(\w+)/(\d+)/real_time/threads:1")
MAX_GROWTH, MIN_SCALING, MAX_ROUNDS = 13, 0.9, 5


def workloads(program: Path) -> dict[tuple[str, str], list[int]]:
    """The sizes of each (workload, peer)."""
    found = defaultdict(list)
    listing = subprocess.run([program, "--benchmark_list_tests"], capture_output=True, text=True, check=True)
    for name, contestant, items in ROW.findall(listing.stdout):
        if contestant != "carob":
            found[name, contestant].append(int(items))
    return found


class Contestant:
    """One side of a workload, with its fastest time so far for each (items, threads)."""

    def __init__(self, program: Path, name: str):
        self.program, self.name = program, name
        self.times: dict[tuple[int, int], float] = {}
        self.results: dict[int, str] = {}
        self.peaks: dict[int, float] = {}

    def row(self, items: int, threads: int = 1) -> str:
        return f"{self.name}/{items}/real_time/threads:{threads}"

    def run(self, items: int, threads: int = 1) -> float:
        # A core that has been idle is slow at first, so two threads run for longer.
        found = measure(self.program, self.row(items, threads), repetitions=2 if items <= 100_000 else 1,
                        seconds=0.02 if threads == 1 else 0.1)
        if threads == 1:
            self.results[items], self.peaks[items] = found.label, found.peak_kilobytes
        self.times[items, threads] = min(found.nanoseconds, self.times.get((items, threads), found.nanoseconds))
        return self.times[items, threads]

    def growth(self, items: int) -> float:
        return self.run(items) / self.run(items // 10)

    def measure_scaling(self, items: int) -> float:
        # Google Benchmark divides the time by the iterations of both threads.
        return self.run(items) / (2 * self.run(items, threads=2))

    def instructions(self, items: int) -> int:
        with tempfile.NamedTemporaryFile("r") as counts:
            subprocess.run(["valgrind", "--tool=callgrind", f"--callgrind-out-file={counts.name}",
                            "--toggle-collect=survey::repeatJob*", self.program,
                            f"--benchmark_filter=^{self.row(items)}$", "--benchmark_min_time=0.000001"],
                           capture_output=True, check=True)
            return int(re.search(r"^totals: (\d+)", counts.read(), re.MULTILINE)[1])


class Comparison:
    """One workload's row. A figure that misses is measured again in each round, and has the peer's beside it."""

    def __init__(self, program: Path, name: str, peer: str, sizes: list[int]):
        self.name, self.peer = name, peer
        self.ours, self.theirs = Contestant(program, f"{name}/carob"), Contestant(program, f"{name}/{peer}")
        self.small, self.middle, self.large = sizes[0], min(10_000, sizes[-2]), sizes[-1]
        self.growth = self.ours.growth(self.large)
        self.scaling = self.ours.measure_scaling(self.middle)
        self.peers_growth = self.peer_scaling = 0.0
        self.ours.run(self.small)
        for items in (self.small, self.middle, self.large):
            self.theirs.run(items)
            if self.ours.results[items] != self.theirs.results[items]:
                sys.exit(f"{name} of {items} items gives {self.ours.results[items]}, "
                         f"and {peer} gives {self.theirs.results[items]}")

    def measure_again(self) -> None:
        for items in (self.small, self.middle):
            self.ours.run(items)
            self.theirs.run(items)
        if self.growth > MAX_GROWTH:
            self.growth, self.peers_growth = self.ours.growth(self.large), self.theirs.growth(self.large)
        if self.scaling < MIN_SCALING:
            self.scaling, self.peer_scaling = self.ours.measure_scaling(self.middle), self.theirs.measure_scaling(self.middle)

    def misses(self) -> bool:
        return self.growth > MAX_GROWTH or self.scaling < MIN_SCALING

    def ratios(self) -> list[float]:
        return [self.ours.times[items, 1] / self.theirs.times[items, 1]
                for items in (self.small, self.middle, self.large)]

    def row(self) -> str:
        ours, large = self.ours, self.large
        growth, kept = f"{self.growth:.1f}", f"{self.scaling:.0%}"
        if self.growth > MAX_GROWTH:
            instructions = ours.instructions(large) / ours.instructions(large // 10)
            growth += f" (peer {self.peers_growth:.1f}, instructions {instructions:.1f})"
        if self.scaling < MIN_SCALING:
            kept += f" (peer {self.peer_scaling:.0%})"
        cells = [f"`{self.name}`", duration(ours.times[self.middle, 1] / self.middle), self.peer,
                 *(f"{ratio:.2f}" for ratio in self.ratios()), f"{large:,}", growth,
                 f"{ours.peaks[large] / ours.peaks[large // 10]:.1f}", kept]
        return f"| {' | '.join(cells)} |"


def main() -> None:
    programs, pattern = Path(sys.argv[1]).resolve(), sys.argv[2] if len(sys.argv) > 2 else ""
    comparisons = []
    for program in sorted(programs.glob("survey-*")):
        for (name, peer), sizes in workloads(program).items():
            if re.search(pattern, name):
                print(name, file=sys.stderr, flush=True)
                comparisons.append(Comparison(program, name, peer, sizes))
    if not comparisons:
        sys.exit(f"no workload's name matches {pattern!r}")

    # The rounds are far apart, because a slow period of the machine may last for seconds.
    for turn in range(2, MAX_ROUNDS + 1):
        remaining = [each for each in comparisons if turn == 2 or each.misses()]
        print(f"turn {turn}: {len(remaining)} workloads", file=sys.stderr, flush=True)
        for comparison in remaining:
            comparison.measure_again()

    print("| Workload | An item | Peer | Ratio at 10 | At 10,000 | At the most | Most items | Time growth "
          "| Memory growth | Two threads |\n|---|--:|---|--:|--:|--:|--:|--:|--:|--:|")
    for comparison in sorted(comparisons, key=lambda each: max(each.ratios()), reverse=True):
        print(comparison.row(), flush=True)


if __name__ == "__main__":
    main()
