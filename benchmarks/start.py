"""Seconds from `kgaudit audit` to its first question on small graphs, with numba's cache warm and empty.

python -m benchmarks.start [--runs 3] [--beside OTHER/.venv/bin/python]
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

from kgaudit import example
from kgaudit.simulator.generation import generate

PROMPT = b"[q] quit: "


def first_question(python: str, graph: Path, data: Path, cache: Path) -> tuple[float, float]:
    """Wall and processor seconds. The latter include the import's process."""
    command = [python, "-P", "-m", "kgaudit", "audit", graph, "--terminal", "--port", "0", "--data", data]
    environment = os.environ | {"NUMBA_CACHE_DIR": str(cache), "COLUMNS": "200"}
    began, before, shown = time.perf_counter(), os.times(), b""
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, env=environment) as process:
        while PROMPT not in shown:
            more = process.stdout.read1()
            assert more, shown.decode()
            shown += more
        wall = time.perf_counter() - began
        process.kill()
    after = os.times()
    return wall, after.children_user + after.children_system - before.children_user - before.children_system


def measure(python: str, graphs: dict[str, Path], runs: int, scratch: Path) -> dict[str, tuple[float, float]]:
    """The first start fills the cache that the later ones use."""
    cache, (name, graph) = scratch / "cache", next(iter(graphs.items()))
    rows = {f"{name}, first start after an install": first_question(python, graph, scratch / "first", cache)}
    for name, graph in graphs.items():
        for start in ("new data folder", "resuming"):
            times = [first_question(python, graph, scratch / f"{name} {run}", cache) for run in range(runs)]
            rows[f"{name}, {start}"] = tuple(map(median, zip(*times, strict=True)))
    return rows


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument("--beside", nargs="*", default=[], help="the Python of another installation")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as temporary:
        plain = Path(temporary, "plain")
        generate(plain, 2000, accuracy=0.8, seed=1)
        (plain / "rules.txt").unlink(missing_ok=True)
        graphs = {"The example, with rules": example.FOLDER, "2,000 triples, no rules": plain}
        for number, python in enumerate([sys.executable, *options.beside]):
            print(f"{python}\n{'':56}  wall   CPU")
            for name, (wall, processor) in measure(python, graphs, options.runs, Path(temporary, str(number))).items():
                print(f"{name:56}{wall:6.2f}{processor:6.2f}", flush=True)
