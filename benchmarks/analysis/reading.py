"""What the command takes to read large traces, beside an older build of it and other tools.

Usage: reading.py BIN_DIR, in a folder with room for 8 GB. BENCH_BASELINE names the older command.
DuckDB and Holistic Trace Analysis run if this Python has them. The GPU traces need
TRACELET_SHARED_DIR, and Perfetto also PERFETTO_DIR.
"""

import importlib.util
import os
import random
import shutil
import statistics
import subprocess
import sys
import time
from collections.abc import Iterator
from typing import NamedTuple

ROUNDS = 9
OPERATORS = ["MatMul", "Add", "Softmax", "Gelu", "Transpose", "Reshape"]
SHAPES = (
    '"thread_scheduling_stats" : "","output_type_shape" : [{"float":[1,128,768]}],'
    '"output_size" : "393216","parameter_size" : "2359296","activation_size" : "393216",'
    '"input_type_shape" : [{"float":[1,128,768]},{"float":[768,768]}],'
    '"provider" : "CPUExecutionProvider",'
)
HTA = """
import sys
from hta.trace_analysis import TraceAnalysis
analysis = TraceAnalysis(trace_dir=sys.argv[1])
analysis.get_temporal_breakdown(visualize=False)
analysis.get_comm_comp_overlap(visualize=False)
analysis.get_gpu_kernel_breakdown(visualize=False)
analysis.get_idle_time_breakdown(ranks=[0], visualize=False)
analysis.get_cuda_kernel_launch_stats(ranks=[0], visualize=False)
"""


class Cost(NamedTuple):
    cpu_s: float
    wall_s: float
    megabytes: float


def event(category: str, name: str, start: int, length: int, args: str = "") -> str:
    return (f'{{"cat" : "{category}","pid" :4242,"tid" :4242,"dur" :{length},"ts" :{start},'
            f'"ph" : "X","name" :"{name}","args" : {{{args}}}}}')


def profile_events(has_fences: bool) -> Iterator[str]:
    """Endless runs of a model with 300 nodes. Only older versions write fences."""
    lengths = random.Random(1)
    now = 0
    while True:
        start = now
        for index in range(300):
            operator = OPERATORS[index % len(OPERATORS)]
            name, args = f"/encoder/layer.{index}/{operator}", f'"op_name" : "{operator}"'
            length = 5 + lengths.randrange(200)
            if has_fences:
                yield event("Node", name + "_fence_before", now, 0, args)
            yield event("Node", name + "_kernel_time", now + 1, length,
                        f'{SHAPES}"node_index" : "{index}",{args}')
            now += length + 3
            if has_fences:
                yield event("Node", name + "_fence_after", now - 1, 0, args)
        yield event("Session", "model_run", start, now - start)


def write(path: str, events: Iterator[str], most_bytes: int = sys.maxsize) -> None:
    with open(path, "w", encoding="ascii") as out:
        size = out.write("[\n" + next(events))
        for text in events:
            if size > most_bytes:
                break
            size += out.write(",\n" + text)
        out.write("\n]\n")


def measure(command: list[str]) -> Cost:
    # Through GNU time, since a direct child's peak would include this process's own memory.
    began = time.perf_counter()
    child = subprocess.Popen(["time", "-f", "%M", "-o", "peak.txt", *command],
                             stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, status, used = os.wait4(child.pid, 0)
    if status != 0:
        sys.exit(f"{command} failed")
    with open("peak.txt", encoding="ascii") as peak:
        return Cost(used.ru_utime + used.ru_stime, time.perf_counter() - began,
                    int(peak.read()) * 1024 / 1e6)


def compare(title: str, ours: list[str], other: list[str], rounds: int = ROUNDS) -> None:
    """The two take turns, so that a busy machine slows both alike."""
    pairs = [(measure(ours), measure(other)) for _ in range(rounds)]
    cpu = statistics.median(a.cpu_s / b.cpu_s for a, b in pairs)
    wall = statistics.median(a.wall_s / b.wall_s for a, b in pairs)
    best = [min(side) for side in zip(*pairs)]
    costs = " | ".join(f"{cost.cpu_s:.2f} s, {cost.megabytes:.0f} MB" for cost in best)
    print(f"| {title} | {cpu:.2f} | {wall:.2f} | {costs} |", flush=True)


def heading(title: str) -> None:
    print(f"\n| {title} | CPU time, × | Wall time, × | The first | The second |")
    print("|---|--:|--:|--:|--:|")


def make_inputs(folder: str) -> None:
    write("fences.json", profile_events(True), 150_000_000)
    write("plain.json", profile_events(False), 150_000_000)
    write("large.json", profile_events(False), 1_500_000_000)
    write("names.json", (event("", f"request {n}", 100 * n, n % 90) for n in range(200_000)))
    subprocess.run(["gzip", "--keep", "--force", "plain.json"], check=True)
    for path, count in [("ten.tracelet", 10_000_000), ("one.tracelet", 1_000_000)]:
        subprocess.run([f"{folder}/benchmark-nested", str(count)], check=True,
                       env={**os.environ, "TRACELET_OUTPUT": path}, stderr=subprocess.DEVNULL)


def against_baseline(command: str, baseline: str) -> None:
    heading("This command against the older one")
    for title, words in [
        ("`summary`, a 150 MB ONNX Runtime profile", "summary plain.json"),
        ("The same with fences", "summary fences.json"),
        ("The same as `.json.gz`", "summary plain.json.gz"),
        ("`summary`, 10 million nested spans in the binary format", "summary ten.tracelet"),
        ("`summary --top 10`, 200,000 names", "summary names.json --top 10"),
        ("`summary`, four profiles", "summary" + " plain.json" * 4),
        ("`ops`, a profile", "ops plain.json"),
        ("`slowest`, a profile", "slowest plain.json model_run"),
        ("`report`, a profile", "report plain.json -o out.html"),
        ("`diff`, a million spans a side", "diff one.tracelet one.tracelet"),
        ("`top`, a million spans", "top one.tracelet --count 1 --last 1h"),
        ("`convert`, a profile to `.pftrace`", "convert plain.json -o out.pftrace"),
        ("The same to JSON", "convert plain.json -o out.json"),
        ("`convert --flatten`, a million spans", "convert one.tracelet -o out.csv --flatten"),
    ]:
        compare(title, [command, *words.split()], [baseline, *words.split()])


def against_summary(command: str, folder: str) -> None:
    heading("Against `summary` of the same file")
    for path, name in [("plain.json", "model_run"), ("ten.tracelet", "layer")]:
        summary = [command, "summary", path]
        compare(f"`report`, {path}", [command, "report", path, "-o", "out.html"], summary)
        compare(f"`slowest`, {path}", [command, "slowest", path, name], summary)
        compare(f"A program with `trace_summary`, {path}", [f"{folder}/benchmark-reader", path],
                summary)
    heading("Against a file that includes `<iostream>`")
    root = os.path.abspath(os.path.dirname(__file__) + "/../..")
    build = [os.environ.get("CXX", "c++"), "-std=c++20", "-O2", f"-I{root}/include", "-c"]
    compare("Compiling that program", [*build, f"{root}/tests/agreement/reader.cpp"],
            [*build, f"{root}/benchmarks/timing/compiled/iostream.cpp"])


def against_peers(summary: list[str], folder: str) -> None:
    heading("`summary` of the profile against")
    ours = [*summary, "plain.json"]
    compare("simdjson, names and durations alone", ours,
            [f"{folder}/benchmark-simdjson", "plain.json"])
    if importlib.util.find_spec("duckdb"):
        query = ("select name, sum(dur) from read_json('plain.json', "
                 "columns = {name: 'text', dur: 'bigint'}) group by name")
        compare("DuckDB, a sum for each name", ours,
                [sys.executable, "-c", f"import duckdb; duckdb.sql({query!r}).fetchall()"])
    if "TRACELET_SHARED_DIR" in os.environ and "PERFETTO_DIR" in os.environ:
        compare("Perfetto's trace processor in WebAssembly, the same", ours,
                ["node", os.environ["TRACELET_SHARED_DIR"] + "/viewers/perfetto_sql.mjs",
                 "plain.json", "select name, sum(dur) from slice group by name"], 3)


def for_gpus(command: str) -> None:
    """On real traces, since the cost depends on the mix of events."""
    heading("`gpu` against")
    for name in ["ddp_a100", "graphs_a100"]:
        os.makedirs(name, exist_ok=True)
        shutil.copyfile(f"{os.environ['TRACELET_SHARED_DIR']}/traces/public/kineto_{name}.json.gz",
                        f"{name}/trace.json.gz")
        ours = [command, "gpu", name]
        compare(f"`summary`, {name}", ours, [command, "summary", name])
        if importlib.util.find_spec("hta"):
            compare(f"Holistic Trace Analysis, {name}", ours, [sys.executable, "-c", HTA, name], 3)


def main() -> None:
    folder = sys.argv[1]
    summary = [f"{folder}/tracelet", "summary"]
    make_inputs(folder)
    print("### Reading")
    if "BENCH_BASELINE" in os.environ:
        against_baseline(summary[0], os.environ["BENCH_BASELINE"])
    against_summary(summary[0], folder)
    against_peers(summary, folder)
    if "TRACELET_SHARED_DIR" in os.environ:
        for_gpus(summary[0])
    heading("Ten times the size")
    compare("A profile of 1.5 GB", [*summary, "large.json"], [*summary, "plain.json"], 3)
    compare("10 million spans", [*summary, "ten.tracelet"], [*summary, "one.tracelet"])
    to_perfetto = [summary[0], "convert", "-o", "out.pftrace"]
    compare("The profile to `.pftrace`", [*to_perfetto, "large.json"],
            [*to_perfetto, "plain.json"], 1)
    to_json = [summary[0], "convert", "-o", "out.json"]
    compare("The same to JSON", [*to_json, "large.json"], [*to_json, "plain.json"], 1)


if __name__ == "__main__":
    main()
