"""What recording PyTorch's operators costs, beside torch.profiler.

Usage: pytorch.py, with the package on PYTHONPATH, in a folder with room for 1 GB.
"""

import contextlib
import functools
import pathlib
import re
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from typing import Any

import torch
import tracelet

ROUNDS, PASSES = 101, 10
Recording = Callable[[], contextlib.AbstractContextManager[Any]]

torch.set_num_threads(1)
torch.set_grad_enabled(False)
MODEL = torch.nn.Sequential(*(layer for _ in range(64)
                              for layer in (torch.nn.Linear(8, 8), torch.nn.ReLU())))
INPUT = torch.ones(1, 8)


def run(passes: int) -> None:
    for _ in range(passes):
        MODEL(INPUT)


def count_operators() -> int:
    with torch.profiler.profile() as profiler:
        run(1)
    return len(profiler.events())


@contextlib.contextmanager
def switched_off() -> Iterator[None]:
    with tracelet.operators():
        tracelet.stop()
        yield
    tracelet.start()


def time_ns(recording: Recording) -> int:
    with recording():
        run(1)
        began = time.thread_time_ns()
        run(PASSES)
        return time.thread_time_ns() - began


def print_added_time(operators: int) -> None:
    """All take turns, so that a busy machine slows them alike."""
    ways: dict[str, Recording] = {
        "none": contextlib.nullcontext,
        "off": switched_off,
        "ours": tracelet.operators,
        "theirs": torch.profiler.profile,
        "ours with shapes": functools.partial(tracelet.operators, shapes=True),
        "theirs with shapes": functools.partial(torch.profiler.profile, record_shapes=True)}
    rounds = [{name: time_ns(way) for name, way in ways.items()} for _ in range(ROUNDS)]
    tracelet.clear()
    added = {name: statistics.median(r[name] - r["none"] for r in rounds) / PASSES / operators
             for name in ways}
    for title, suffix in (("Added to an operator", ""), ("The same with shapes", " with shapes")):
        print_row(title, added["ours" + suffix], added["theirs" + suffix], ".0f", "ns")
    print(f"| The same while switched off | {added['off']:.0f} ns | | |")


def print_row(title: str, ours: float, theirs: float, digits: str, unit: str) -> None:
    print(f"| {title} | {ours:{digits}} {unit} | {theirs:{digits}} {unit} | {ours / theirs:.3f} |")


def peak_mb() -> float:
    status = pathlib.Path("/proc/self/status").read_text()
    return int(re.findall(r"VmHWM:\s*(\d+)", status)[0]) * 1024 / 1e6


def record_and_write(tool: str, passes: int) -> None:
    """Prints the seconds from the stop on, and the MB by which the process has grown."""
    run(1)
    pathlib.Path("/proc/self/clear_refs").write_text("5")  # forgets the peak so far
    before = peak_mb()
    recording: Any = tracelet.operators() if tool == "ours" else torch.profiler.profile()
    with recording:
        run(passes)
        began = time.perf_counter()
    if tool == "ours":
        tracelet.dump("ours.json")
    else:
        recording.export_chrome_trace("theirs.json")
    print(time.perf_counter() - began, peak_mb() - before)
    tracelet.clear()


def main() -> None:
    operators = count_operators()
    print(f"PyTorch {torch.__version__}, {operators} operators a pass\n")
    print("| | tracelet | `torch.profiler` | Ratio |\n|---|--:|--:|--:|")
    ours, theirs = ([float(word) for word in subprocess.check_output(
        [sys.executable, __file__, tool, str(1_000_000 // operators)]).split()]
        for tool in ("ours", "theirs"))
    print_row("To stop and write a million", ours[0], theirs[0], ".2f", "s")
    print_row("Memory for that", ours[1], theirs[1], ".0f", "MB")
    print_added_time(operators)


if __name__ == "__main__":
    if sys.argv[1:]:
        record_and_write(sys.argv[1], int(sys.argv[2]))
    else:
        main()
