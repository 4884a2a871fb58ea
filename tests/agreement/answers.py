"""Asks each command and library, and puts its answer into one form: figures by row."""

import csv
import io
import json
import re
import subprocess
from collections import Counter, defaultdict
from decimal import Decimal


def run(*words):
    done = subprocess.run([str(word) for word in words], capture_output=True, check=False)
    assert done.returncode == 0, (words, done.stderr)
    return done.stdout.decode(errors="replace")


def table(*words):
    return list(csv.DictReader(io.StringIO(run("tracelet", *words, "--format", "csv"), newline="")))


def ns(microseconds):
    return round(Decimal(microseconds) * 1000)


def key_of(row):
    """A row's name and place. CSV guards a name that looks like a formula."""
    place = next((flag for flag in ("async", "device") if row.get(flag) == "true"), "thread")
    return re.sub(r"^'(?=[=+@-])", "", row["name"]), place


def summary(path, *options):
    return {key_of(row): {"calls": int(row["calls"]), "percent": row["self_percent"],
                          **{name: ns(row[name + "_us"])
                             for name in ("total", "self", "p50", "max")}}
            for row in table("summary", path, *options)}


def added_up(spans):
    """Of tuples of a key, a number of calls and a self time."""
    rows = defaultdict(Counter)
    for key, calls, self_ns in spans:
        rows[key].update(calls=calls, self=self_ns)
    return {key: dict(row) for key, row in rows.items()}


def tree(path, *options):
    """By the chain of names that leads to a node, and its place."""
    chain, nodes = [], []
    for row in table("summary", path, "--tree", *options):
        name, place = key_of(row)
        chain[int(row["depth"]):] = [name]
        nodes.append(((tuple(chain), place), int(row["calls"]), ns(row["self_us"])))
    return added_up(nodes)


def by_name(nodes):
    return added_up(((chain[-1], place), node["calls"], node["self"])
                    for (chain, place), node in nodes.items())


def tree_of_spans(rows):
    chains = {"": ()}
    for row in sorted(rows, key=lambda row: int(row["depth"])):
        chains[row["span_id"]] = (*chains[row["parent_id"]], key_of(row)[0])
    return added_up(((chains[row["span_id"]], key_of(row)[1]), 1, ns(row["self_us"]))
                    for row in rows)


def flattened(path):
    return tree_of_spans(table("convert", path, "--flatten", "-o", "-"))


def in_python(path):
    import pyarrow
    import tracelet

    def text(value):
        if isinstance(value, bool):
            return str(value).lower()
        return "" if value is None else str(value)

    columns = ["span_id", "parent_id", "depth", "name", "self_us", "async", "device"]
    rows = pyarrow.table(tracelet.spans(path)).select(columns).to_pylist()
    return tree_of_spans([{name: text(value) for name, value in row.items()} for row in rows])


def in_library(path):
    rows = {}
    for line in run("agreement-reader", path).split("\0")[:-1]:
        is_async, is_device, *figures, name = line.split(" ", 7)
        place = "async" if is_async == "1" else "device" if is_device == "1" else "thread"
        rows[name, place] = dict(zip(("calls", "total", "self", "p50", "max"), map(int, figures)))
    return rows


def in_diff(path):
    return {key_of(row): {"calls": int(row["base_calls"]), "self": ns(row["base_self_us"])}
            for row in table("diff", path, path)}


def report(path, *options):
    page = run("tracelet", "report", path, "-o", "-", "--arguments", *options)
    return json.JSONDecoder().raw_decode(page, page.index('{"figures":'))[0]


PLACES = ("thread", "async", "device", "thread")


def in_report(page):
    data = page["figures"]
    rows = {(data["names"][row["name"]], PLACES[row["place"]]):
            {**(row["now"] or {}), "change": row["change"], "slowest": []} for row in data["rows"]}
    for call in data["calls"]:
        rows[call["row"], PLACES[call["place"]]]["slowest"].append(call)
    return rows


def in_timeline(page):
    """Nothing unless it is whole."""
    data = page["timelines"][0]["data"]
    if data["coarse"]:
        return None
    rows = defaultdict(lambda: {"calls": 0, "self": 0, "max": 0})
    for numbers in data["rows"]:
        for took, kind, inner in zip(numbers[1::4], numbers[2::4], numbers[3::4]):
            _, name, place, _ = data["kinds"][kind]
            row = rows[data["texts"][name], PLACES[place]]
            row.update(calls=row["calls"] + 1, self=row["self"] + took - inner,
                       max=max(row["max"], took))
    return dict(rows)


def in_top(path):
    return {key_of(row): {"percent": row["self_percent"], "max": ns(row["max_us"])}
            for row in table("top", path, "--count", 1, "--last", "1000000h")
            if row["table"] == "spans" and row["max_us"]}


def folded(path):
    times = Counter()
    for line in run("tracelet", "convert", path, "-o", "-", "--format", "folded").splitlines():
        stack, self_ns = line.rsplit(" ", 1)
        times[stack] += int(self_ns)
    return times


def printed(text):
    """The lines of a summary for people, without the percentiles, which may be estimates."""
    rows = (re.split(r" {2,}", line.strip(), maxsplit=10) for line in text.splitlines())
    return sorted(row[:6] + row[9:] for row in rows if len(row) == 11 and row[0].isdigit())
