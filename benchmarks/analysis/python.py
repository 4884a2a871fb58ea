"""What the Python package costs, beside what a user would do without it.

Usage: python.py, with the package on PYTHONPATH, in a folder with room for 1 GB. It needs pandas
and pyarrow, and runs VizTracer and Spark if this Python has them.
"""

import asyncio
import contextlib
import importlib.util
import json
import os
import statistics
import sys
import threading
import time
from collections.abc import Callable

import pandas
import pyarrow
import tracelet
from reading import profile_events, write

CALLS = 20_000


def seconds(work: Callable[[], object]) -> float:
    began = time.perf_counter()
    work()
    return time.perf_counter() - began


def compare(title: str, work: Callable[[], object], other: Callable[[], object], rounds: int,
            unit: float) -> None:
    """The two take turns, so that a busy machine slows both alike."""
    pairs = [(seconds(work), seconds(other)) for _ in range(rounds)]
    ratio = statistics.median(a / b for a, b in pairs)
    print(f"| {title} | {ratio:.2f} | {statistics.median(b for _, b in pairs) / unit:.0f} |")


def nothing() -> None:
    for _ in range(CALLS):
        with contextlib.nullcontext():
            pass


def bare() -> None:
    for _ in range(CALLS):
        with tracelet.span("x"):
            pass


def with_arguments() -> None:
    for i in range(CALLS):
        with tracelet.span("x", layer=i, rows=64):
            pass


def in_coroutine() -> None:
    async def loop() -> None:
        for _ in range(CALLS):
            with tracelet.span("x"):
                pass

    with contextlib.suppress(StopIteration):
        loop().send(None)


def in_task() -> None:
    async def loop() -> None:
        with tracelet.span("request"):
            bare()

    asyncio.run(loop())


def recording() -> None:
    def row(title: str, work: Callable[[], object]) -> None:
        compare(title, work, nothing, 41, CALLS * 1e-9)

    print("| One `with` | × `nullcontext()` | That, ns |\n|---|--:|--:|")
    row('`tracelet.span("x")` (target: 1)', bare)
    row("With two integers", with_arguments)
    row("In a coroutine", in_coroutine)
    row("As a part, in a task", in_task)
    tracelet.stop()
    row("Switched off", bare)
    if importlib.util.find_spec("viztracer"):
        import viztracer
        tracer = viztracer.VizTracer(verbose=0)

        def logged() -> None:
            tracer.start()
            for _ in range(CALLS):
                with tracer.log_event("x"):
                    pass
            tracer.stop()

        row("VizTracer's `log_event`", logged)
        # Its hook stays on new threads, and takes the GIL as each ends, even after Python has.
        threading.setprofile(None)


def reading() -> None:
    def usual() -> object:
        with open("profile.json", encoding="ascii") as file:
            return pandas.DataFrame(json.load(file))

    print("\n| A profile of 150 MB | × `json.load` and `pandas.DataFrame` | That, ms |")
    print("|---|--:|--:|")
    for title, has_fences in [("Into pandas (target: 0.2)", False), ("With fences", True)]:
        write("profile.json", profile_events(has_fences), 150_000_000)
        compare(title, lambda: pyarrow.table(tracelet.spans("profile.json")).to_pandas(), usual, 5,
                1e-3)


def fleet() -> None:
    """Two executors, with a core each."""
    from pyspark.sql import SparkSession
    from tracelet import spark
    os.environ.update(SPARK_LOCAL_IP="127.0.0.1", PYSPARK_PYTHON=sys.executable)
    session = (SparkSession.builder.master("local-cluster[2,1,1024]")
               .config("spark.driver.host", "127.0.0.1").config("spark.ui.enabled", "false")
               .config("spark.ui.showConsoleProgress", "false").getOrCreate())
    write("rank.json", profile_events(False), 25_000_000)
    print("\n| Spark: a sum for each name, 64 files of 25 MB | MB a second, for each core |")
    print("|---|--:|")

    def query(count: int, arguments: dict[str, type] | None) -> Callable[[], object]:
        return lambda: (spark.spans(session, ["rank.json"] * count, arguments=arguments)
                        .groupBy("name").sum("dur_us").collect())

    query(8, None)()
    print(f"| With all arguments | {64 * 25 / 2 / seconds(query(64, None)):.0f} |")
    print(f"| With `arguments={{}}` | {64 * 25 / 2 / seconds(query(64, {})):.0f} |")
    session.stop()


if __name__ == "__main__":
    tracelet.set_output(os.devnull)
    print("### Python\n")
    recording()
    reading()
    if importlib.util.find_spec("pyspark"):
        fleet()
