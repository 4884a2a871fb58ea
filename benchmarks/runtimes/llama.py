"""What `record --operators` adds to a token of llama.cpp, on one thread.

Usage: llama.py, with `tracelet` and `llama-bench` on the path. It needs the package gguf.
"""

import json
import os
import pathlib
import statistics
import subprocess
import sys

MAKER = pathlib.Path(__file__).parents[2] / "tests/runtimes/tiny_llama.py"
PAIRS = 15


def token_ms(before: list[str], tokens: int) -> float:
    """The fastest of a run's repeats, since a disturbance only adds."""
    done = subprocess.run(
        [*before, "llama-bench", "-m", "model.gguf", "-t", "1", "-p", "0", "-n", str(tokens),
         "-r", "10", "-o", "json"], check=True, capture_output=True)
    return float(min(json.loads(done.stdout)[0]["samples_ns"])) / tokens / 1e6


def print_row(width: int, layers: int, tokens: int) -> None:
    subprocess.run([sys.executable, MAKER, "model.gguf", str(width), str(layers)], check=True)
    record = ["tracelet", "record", "--operators", "-o", "run.tracelet", "--"]
    pairs = [(token_ms([], tokens), token_ms(record, tokens)) for _ in range(PAIRS)]
    low, median, high = statistics.quantiles(100 * (ours / plain - 1) for plain, ours in pairs)
    print(f"| {layers} layers of {width} | {statistics.median(plain for plain, _ in pairs):.2f} ms "
          f"| {median:.2f}% | {low:.2f} to {high:.2f} |")
    os.remove("model.gguf")


print("| Model | A token | Added | Quartiles |\n|---|--:|--:|--:|")
print_row(128, 4, 32)
print_row(768, 5, 2)
