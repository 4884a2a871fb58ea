"""Whether each command's time and memory grow in proportion to its input, for each shape of trace.

Usage: shapes.py BIN_DIR [SHAPE...], in a folder with room for 1 GB.
"""

import subprocess
import sys
from collections.abc import Callable, Iterator

from reading import measure, write

USUAL = 50_000
Shape = Callable[[int], Iterator[str]]


def span(name: str, start: int, length: int, more: str = "") -> str:
    return f'{{"ph":"X","name":"{name}","ts":{start},"dur":{length}{more}}}'


def launch(number: int, start: int, length: int, kernel: str = "gemm") -> Iterator[str]:
    link = f',"args":{{"correlation":{number}}}'
    yield span("a", start, length, ',"cat":"cpu_op"')
    yield span("cudaLaunchKernel", start, 1, ',"cat":"cuda_runtime"' + link)
    yield span(kernel, 10 * number, 5, ',"cat":"kernel","pid":9' + link)


def edge(phase: str, time: int, number: int) -> str:
    return f'{{"ph":"{phase}","name":"a","cat":"c","ts":{time},"id":{number}}}'


SHAPES: dict[str, Shape] = {
    "spans": lambda n: (span("a", 10 * i, i % 9) for i in range(n)),
    "names": lambda n: (span(f"a{i}", 10 * i, i % 9) for i in range(n)),
    "threads": lambda n: (span("a", 10 * i, i % 9, f',"tid":{i}') for i in range(n)),
    "processes": lambda n: (span("a", 10 * i, i % 9, f',"pid":{i}') for i in range(n)),
    "depth": lambda n: (span("a", i, 2 * (n - i)) for i in range(n)),
    "overlaps": lambda n: (span("a", i, n) for i in range(n)),
    "ties": lambda n: (span("a", 0, 5) for _ in range(n)),
    "keys": lambda n: (span("a", 10 * i, 5, f',"args":{{"k{i}":1}}') for i in range(n)),
    "flows": lambda n: (text for i in range(n // 3) for text in (
        span("a", 10 * i, 5), edge("s", 10 * i, i), edge("f", 10 * i + 10, i))),
    "counters": lambda n: (f'{{"ph":"C","name":"c{i // 2}","ts":{i},"args":{{"v":{i}}}}}' if i
                           else span("a", 0, n) for i in range(n)),
    "requests": lambda n: (text for i in range(n // 2)
                           for text in (edge("b", i, i), edge("e", n + i, i))),
    "parts": lambda n: (span("b", 10 * i, 5, ',"tid":2,"args":{"tracelet.part_of":[1]}') if i else
                        span("a", 0, 10 * n, ',"args":{"tracelet.context":[1]}') for i in range(n)),
    "parts of parts": lambda n: (
        span("a", 10 * i, 15 + i % 9 * 9, f',"tid":{i % 16},"args":{{"tracelet.context":[{i + 1}],'
                                          f'"tracelet.part_of":[{i}]}}') for i in range(n)),
    "kernels": lambda n: (text for i in range(n // 3)
                          for text in launch(i, 10 * i, 5, f"void k<{i}>(int)")),
    "nested launches": lambda n: (text for i in range(n // 3)
                                  for text in launch(i, 2 * i, 2 * n - 4 * i)),
}

COMMANDS = ["summary {}", "summary {} --tree", "summary {} --counters", "ops {}", "slowest {} a*",
            "diff {0} {0}", "report {} -o out.html", "merge {} -o out.json",
            "convert {} -o out.json", "convert {} -o out.csv --flatten",
            "convert {0} -o {0}.pftrace", "summary {}.pftrace", "convert {0} -o {0}.tracelet",
            "top {}.tracelet --count 1 --last 1h"]
FOR_DEVICES = ["gpu {}", "summary {} --device-time"]


def main() -> None:
    command = f"{sys.argv[1]}/tracelet"
    print(f"### Shapes\n\nFrom {USUAL:,} events to ten times as many.\n")
    print("| Shape | Most CPU time, × | In | Most memory, × | In |\n|---|--:|---|--:|---|")
    for name in sys.argv[2:] or SHAPES:
        write("usual.json", SHAPES[name](USUAL))
        write("large.json", SHAPES[name](10 * USUAL))
        has_device = subprocess.run([command, "gpu", "usual.json"], capture_output=True,
                                    check=False).returncode == 0
        times, sizes = [], []
        for words in COMMANDS + (FOR_DEVICES if has_device else []):
            usual, large = (measure([command, *words.format(path).split()])
                            for path in ("usual.json", "large.json"))
            shown = words.format("F")
            times.append((large.cpu_s / usual.cpu_s, f"`{shown}`, {large.cpu_s:.1f} s"))
            sizes.append((large.megabytes / usual.megabytes,
                          f"`{shown}`, {large.megabytes:.0f} MB"))
        print(f"| {name} | {max(times)[0]:.0f} | {max(times)[1]} | {max(sizes)[0]:.0f} | "
              f"{max(sizes)[1]} |", flush=True)


if __name__ == "__main__":
    main()
