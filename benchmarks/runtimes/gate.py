"""What `tracelet compare` catches in llama.cpp, on two threads and while the machine is disturbed.

Usage: gate.py BIN_DIR [CASE=TRIALS...], with `llama-bench` on the path. It needs the packages gguf
and NumPy. All trials take 80 minutes.
"""

import csv
import pathlib
import subprocess
import sys
import time
from typing import NamedTuple

HERE = pathlib.Path(__file__).parent


class Case(NamedTuple):
    title: str
    plant: str
    operator: str
    options: list[str]
    trials: int


CASES = {
    "small": Case("5% in `FLASH_ATTN_EXT`", "PLANT_IN=flash PLANT_SHARE=0.05", "FLASH_ATTN_EXT",
                  ["--fail-above", "3"], 20),
    "large": Case("1% in `MUL_MAT`", "PLANT_IN=mul_mat PLANT_SHARE=0.01", "MUL_MAT",
                  ["--fail-above", "0", "--max-time", "2m"], 10),
    "rare": Case("One `MUL_MAT` in 100, adding 10% to the run",
                 "PLANT_IN=mul_mat PLANT_SHARE=0.125 PLANT_EVERY=100", "MUL_MAT",
                 ["--fail-above", "3"], 20),
    "none": Case("Nothing", "", "", ["--fail-above", "3"], 20)}


def print_row(folder: str, case: Case, trials: int) -> None:
    line = (f"LD_PRELOAD=$LD_PRELOAD:{folder}/benchmark-plant.so "
            "llama-bench -m model.gguf -t 2 -fa 1 -p 0 -n 128 -r 1")
    statuses, caught, longest = [], 0, 0.0
    for _ in range(trials):
        began = time.monotonic()
        done = subprocess.run([f"{folder}/tracelet", "compare", line, f"{case.plant} {line}",
                               "--operators", "--format", "csv", *case.options],
                              capture_output=True, text=True, check=False)
        longest = max(longest, time.monotonic() - began)
        statuses.append(done.returncode)
        caught += any(row["name"] == case.operator and row["regression"] == "true"
                      for row in csv.DictReader(done.stdout.splitlines()))
        print(done.stdout, done.stderr, file=sys.stderr, flush=True)
    print(f"| {case.title} | {trials} | {caught} | {statuses.count(1)} | {statuses.count(2)} | "
          f"{statuses.count(0)} | {longest:.0f} s |", flush=True)


def main() -> None:
    maker = HERE.parents[1] / "tests/runtimes/tiny_llama.py"
    subprocess.run([sys.executable, maker, "model.gguf", "256", "4"], check=True)
    wanted = [word.split("=") for word in sys.argv[2:]]
    print("| Planted | Trials | Caught | Exit 1 | Exit 2 | Exit 0 | Longest |")
    print("|---|--:|--:|--:|--:|--:|--:|")
    with subprocess.Popen([sys.executable, HERE / "disturb.py"]) as disturber:
        try:
            for name, trials in wanted or [[name, str(c.trials)] for name, c in CASES.items()]:
                print_row(sys.argv[1], CASES[name], int(trials))
        finally:
            disturber.terminate()


if __name__ == "__main__":
    main()
