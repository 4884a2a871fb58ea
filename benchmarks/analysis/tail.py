"""Whether `slowest` names planted troubles, and what it takes for a million requests.

Usage: tail.py BIN_DIR, in a folder with room for 2 GB. The Python server runs if this Python has
tracelet.
"""

import csv
import importlib.util
import json
import os
import pathlib
import random
import statistics
import subprocess
import sys
from collections.abc import Iterator

from reading import measure, write

EXAMPLE = pathlib.Path(__file__).parents[2] / "docs/examples/batching.py"
PLANTS = {"queue": ("request > queued", "waiting"),
          "batch": ("request > batch > matmul", "work"),
          "lock": ("request > batch > attention > kv_cache", "lock"),
          "sleep": ("request > batch > sample", "blocked"),
          "preemption": ("request > batch > sample", "preempted"),
          "gc": ("request > batch > sample > gc", "gc")}
REQUESTS, ROUNDS = 1_000_000, 3


def count_verdicts(command: str, server: list[str], plant: str) -> str:
    subprocess.run([*server, plant], env={**os.environ, "TRACELET_OUTPUT": "planted.json"},
                   check=True, capture_output=True)
    table = subprocess.check_output(
        [command, "slowest", "planted.json", "request", "--top", "200", "--format", "csv"],
        text=True)
    found = [(row["path"], row["cause"]) for row in csv.DictReader(table.splitlines())
             if json.loads(row["args"])["rid"] % 20 == 10]
    right = found.count(PLANTS[plant])
    unknown = sum(cause == "unknown" for _, cause in found)
    return f"{right}, {len(found) - right - unknown}"


def span(tid: int, name: str, start: int, end: int, args: str = "") -> str:
    return (f'{{"ph":"X","pid":1,"tid":{tid},"name":"{name}","ts":{start},"dur":{end - start},'
            f'"args":{{{args}}}}}')


def served(operators: int) -> Iterator[str]:
    """Batches of eight requests, of which a tenth are slow."""
    chance = random.Random(1)
    now = 0
    for first in range(1, REQUESTS, 8):
        ids = list(range(first, first + 8))
        start = now + 50
        end = start + 1000 + chance.randrange(50) + (2000 if chance.random() < 0.1 else 0)
        yield span(2, "batch", start, end, f'"tracelet.part_of":{ids}')
        for at in range(operators):
            yield span(2, f"op{at}", start + 5 * at, start + 5 * at + 4 if at + 1 < operators
                       else end)
        for at, rid in enumerate(ids):
            part = f'"tracelet.part_of":[{rid}]'
            for name, number, args, until in (
                    ("request", 2 * rid, f'"rid":{rid},"tracelet.context":[{rid}]', end + 90),
                    ("queued", 2 * rid + 1, part, start - 1)):
                head = f'{{"pid":1,"tid":1,"name":"{name}","id":{number},'
                yield f'{head}"ph":"b","ts":{now + at},"args":{{{args}}}}}'
                yield f'{head}"ph":"e","ts":{until}}}'
            yield span(3, "reply", end + 10 * at, end + 10 * at + 9, part)
        now = end + 100


def main() -> None:
    command = f"{sys.argv[1]}/tracelet"
    servers = {"C++": [f"{sys.argv[1]}/benchmark-batching"]}
    if importlib.util.find_spec("tracelet"):
        servers["Python"] = [sys.executable, "-B", str(EXAMPLE)]
    print(f"### The tail\n\n| Of ten: right, wrong | {' | '.join(PLANTS)} |")
    print("|---|" + "--:|" * len(PLANTS))
    for language, server in servers.items():
        cells = ["" if (language, plant) == ("C++", "gc")
                 else count_verdicts(command, server, plant) for plant in PLANTS]
        print(f"| {language} | {' | '.join(cells)} |", flush=True)

    print("\n| A million requests | `slowest` | Memory | × `summary` |\n|---|--:|--:|--:|")
    for operators in (10, 100):
        write("served.json", served(operators))
        subprocess.run([command, "convert", "served.json", "-o", "served.tracelet"], check=True)
        for path in ("served.json", "served.tracelet"):
            pairs = [(measure([command, "slowest", path, "request"]),
                      measure([command, "summary", path])) for _ in range(ROUNDS)]
            ratio = statistics.median(ours.cpu_s / plain.cpu_s for ours, plain in pairs)
            print(f"| {operators} operators a batch, `{pathlib.Path(path).suffix}` | "
                  f"{pairs[0][0].cpu_s:.1f} s | {pairs[0][0].megabytes:.0f} MB | {ratio:.2f} |",
                  flush=True)


if __name__ == "__main__":
    main()
