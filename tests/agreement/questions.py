"""Each function puts one question to all that can answer it, for one trace."""

import glob
import importlib.util
from collections import Counter

import answers
from answers import ns, table

HAS_PACKAGE = all(importlib.util.find_spec(name) for name in ("tracelet", "pyarrow"))


def check(what, got, expected, figures=None):
    """`got` must have the rows of `expected`, and agree in the figures that both have."""
    assert got.keys() == expected.keys(), (what, got.keys() ^ expected.keys())
    for key, row in got.items():
        for figure in figures or row.keys() & expected[key].keys():
            assert row[figure] == expected[key][figure], (what, key, figure, row, expected[key])


def work_of(rows):
    return {key: row for key, row in rows.items() if not key[0].startswith("PyTorch Profiler (")}


def pattern(name):
    return glob.escape(name).replace(",", "[,]").replace("\\", "\\\\")


def where_time_went(path, rows):
    tree = answers.tree(path)
    check("--tree", answers.by_name(tree), rows)
    check("--flatten", answers.flattened(path), tree)
    if HAS_PACKAGE:
        check("tracelet.spans", answers.in_python(path), tree)
    check("trace_summary", answers.in_library(path), rows)
    check("diff", answers.in_diff(path), work_of(rows))
    stacks = Counter()
    for (chain, place), node in tree.items():
        if place != "async":
            frames = (name.replace(";", ":") or "(unnamed)" for name in chain)
            stacks[";".join(frames)] += node["self"]
    assert answers.folded(path) == +stacks


def shares(path, rows):
    for key in list(rows)[:2]:
        assert answers.summary(path, "--name", pattern(key[0]))[key] == rows[key], key


def slow_calls(path, rows):
    data = answers.report(path)
    page = answers.in_report(data)
    for shown in filter(None, (page, answers.in_timeline(data))):
        # The page cuts longer names.
        check("report", *({key: row for key, row in side.items() if len(key[0]) < 500}
                          for side in (shown, rows)))
    names = Counter(name for name, _ in rows)
    explained = [key for key, row in page.items() if row["slowest"] and names[key[0]] == 1]
    # A recursive name has two kinds of calls, each with its own median.
    recursive = {chain[-1] for chain, _ in answers.tree(path) if chain[-1] in chain[:-1]}
    for key in explained[:3]:
        most = 1000 if key[0] in recursive else 10
        calls = table("slowest", path, pattern(key[0]), "--top", most)
        assert ns(calls[0]["took_us"]) == rows[key]["max"], key
        typical = ns(calls[0]["took_us"]) - ns(calls[0]["excess_us"])
        assert typical == rows[key]["p50"] or key[0] in recursive, key
        for shown in page[key]["slowest"]:
            assert any(is_same_call(shown, call) for call in calls), (shown, calls)
    for tail in data["figures"]["tails"]:
        if names[tail["name"]] == 1:
            same_rows(tail["rows"], table("slowest", path, pattern(tail["name"]), "--rollup"))
    for name, shown in data["figures"]["gpu"].items():
        has_device = any(place == "device" for _, place in rows)
        same_rows(shown, table("gpu", path, "--table", name) if has_device else [])


def is_same_call(shown, call):
    return (all(shown[time] == ns(call[time + "_us"]) for time in ("took", "excess"))
            and all(call[text].lstrip("'").startswith(shown[text][:400])
                    for text in ("path", "cause", "evidence", "elsewhere", "thread", "args")))


def same_rows(shown, printed):
    """A list of the page's has the times, counts and causes of a command's table."""
    assert shown["count"] == len(printed), (shown, printed)
    for item, row in zip(shown["items"], printed):
        for key, value in item.items():
            if row.get(key + "_us"):
                assert value == ns(row[key + "_us"]), (key, item, row)
            elif key in ("calls", "cause"):
                assert str(value) == row[key], (key, item, row)


def changes(path, base):
    shown = answers.in_report(answers.report(path, "--base", base))
    for row in table("diff", base, path):
        change = shown[answers.key_of(row)]["change"]
        assert ((change["verdict"], change["reason"] or "", change["cost"])
                == (row["verdict"], row["reason"], ns(row["cost_us"]))), (change, row)


def operators(path, rows):
    totals = {row["name"]: ns(row["total_us"])
              for row in table("ops", path, "--table", "operators")}
    by_argument = answers.summary(path, "--by", "arg:op_name")
    by_name = answers.summary(path, "--category", "cpu_op")
    expected = {name: row["total"] for (name, place), row in (by_argument | by_name).items()
                if place == "thread" and name not in ("(none)", "If", "Loop", "Scan")}
    assert totals == expected, totals.items() ^ expected.items()


def devices(path, rows):
    if not any(place == "device" for _, place in rows):
        return
    kernels = table("gpu", path, "--table", "kernels")
    for kernel in kernels:
        row = rows[answers.key_of(kernel)[0], "device"]
        assert (int(kernel["calls"]), ns(kernel["max_us"])) == (row["calls"], row["max"]), kernel
    in_ops = table("ops", path, "--table", "kernels", "--threshold", 0)
    if ("session_initialization", "thread") not in rows:  # `ops` leaves out the copies during that
        assert ({(row["name"], row["calls"], row["total_us"]) for row in in_ops}
                == {(row["name"], row["calls"], row["total_us"]) for row in kernels})

    launched = answers.tree(path, "--device-time")
    assert (sum(node["self"] for node in launched.values())
            == sum(ns(kernel["total_us"]) for kernel in kernels))
    chains = {tuple(name for name in chain if name != "cudaLaunchKernel")
              for chain, _ in answers.tree(path)}
    for chain, _ in launched:
        assert (chain[-1], "device") in rows or chain in chains or len(chain) == 1, chain
    totals = answers.summary(path, "--device-time")
    for row in table("gpu", path, "--table", "annotations"):
        if row["name"] not in ("(none)", "(no launch)"):
            assert ns(row["total_us"]) <= totals[answers.key_of(row)]["total"], row


def counters(path):
    return table("summary", path, "--counters")


def arguments(path):
    return Counter((e["name"], e["args"]) for e in table("convert", path, "-o", "-")
                   if e["kind"].endswith(("span", "instant")))


def all_of_gpu(path):
    return sorted(map(str, table("gpu", path)))


def after_converting(path, rows):
    for suffix in "json", "pftrace", "tracelet":
        copy = f"copy.{suffix}"
        answers.run("tracelet", "convert", path, "-o", copy)
        check(copy, answers.tree(copy), answers.tree(path))
        copied = answers.summary(copy)
        check(copy, copied, rows)
        check(copy, *(answers.summary(each, "--by", "name,category,thread")
                      for each in (copy, path)))
        assert arguments(copy) == arguments(path), copy
        assert counters(copy) == counters(path), copy
        operators(copy, copied)
        devices(copy, copied)
        if any(place == "device" for _, place in rows):
            assert all_of_gpu(copy) == all_of_gpu(path), copy
    # A call that has not ended is no call yet to `top`.
    if "tracelet.unfinished" not in answers.run("tracelet", "convert", path, "-o", "-"):
        check("top", answers.in_top("copy.tracelet"), work_of(rows))


def ask_all(path):
    rows = answers.summary(path)
    assert rows, "there are no spans"
    for question in where_time_went, shares, slow_calls, operators, devices, after_converting:
        question(path, rows)
