"""One question has one answer, whichever command, page or library is asked.

Usage: run.py BIN_DIR [SHARED_DIR]. With SHARED_DIR it asks about the traces there, and otherwise
about our own.
"""

import json
import os
import subprocess
import sys
import tempfile
import unittest
import warnings
from pathlib import Path

import answers
import questions
from random_trace import RandomTrace

HERE = Path(__file__).resolve().parent
CASES = HERE / "cases"
DATA = HERE.parent / "cli" / "data"


def write(path, *spans):
    """Each span is a name, a start, a length, and perhaps further members."""
    events = [{"ph": "X", "name": name, "ts": start, "dur": length, **dict(*more)}
              for name, start, length, *more in spans]
    Path(path).write_text(json.dumps(events), encoding="ascii")
    return path


def record(*seed):
    """Returns what `output::summary<>` printed."""
    return subprocess.run(["agreement-recorder", *seed], capture_output=True, text=True,
                          check=True).stderr


class Traces(unittest.TestCase):
    def ask_about(self, paths):
        self.assertTrue(paths)
        for path in paths:
            with self.subTest(path.name):
                questions.ask_all(path)


class Shared(Traces):
    def test_real_traces(self):
        self.ask_about(sorted(Path(sys.argv[2]).glob("traces/[gp]*[dc]/*.json*")))

    def test_a_backward_pass_is_compared_with_others_on_the_host(self):
        path = Path(sys.argv[2]) / "traces/public/kineto_ddp_a100.json.gz"
        calls = answers.table("slowest", path, "## backward ##")
        self.assertEqual([call["took_us"] for call in calls],
                         ["106515.555", "102956.039", "101094.984"])
        self.assertEqual(calls[0]["excess_us"], "3559.516")


class Own(Traces):
    def test_stored_traces(self):
        self.ask_about([*CASES.glob("*.json"), *DATA.glob("*.json.gz"),
                        DATA / "synthetic_ort_cuda.json",
                        *(DATA / "reading" / name for name in (
                            "async_nesting.json", "pf_flow_async.pftrace",
                            "zstd_packets.pftrace"))])

    def test_random_traces(self):
        for seed in range(12):
            with self.subTest(seed):
                RandomTrace(seed).write("random.json")
                questions.ask_all("random.json")
                RandomTrace(seed + 100).write("base.json")
                questions.changes("random.json", "base.json")

    def test_recorded_traces(self):
        for seed in "1", "2", "3":
            with self.subTest(seed):
                own = answers.printed(record(seed))
                self.assertGreater(len(own), 6)
                for path in "own.json", "own.tracelet":
                    self.assertEqual(own, answers.printed(answers.run("tracelet", "summary", path)))
                    questions.ask_all(path)

    def test_a_track_has_its_own_shares_and_nesting(self):
        own = answers.printed(record())
        self.assertEqual([(row[-1], row[2], row[3]) for row in own],
                         [("host", "10.0 ms", "100.0%"), ("kernel [device]", "6.00 ms", "75.0%"),
                          ("graph [device]", "2.00 ms", "25.0%")])
        questions.check("top", answers.in_top("own.tracelet"), answers.summary("own.json"))

    def test_clangs_totals_are_no_spans(self):
        self.assertEqual(answers.flattened(CASES / "clang_totals.json"),
                         {(("Frontend",), "thread"): {"calls": 1, "self": 70_000}})
        with self.assertRaisesRegex(AssertionError, "no selected span"):
            answers.table("slowest", CASES / "clang_totals.json", "Total*")

    def test_a_span_that_oversteps_another_is_a_root_in_every_tree(self):
        self.assertIn((("inner",), "thread"), answers.tree(CASES / "overlap.json"))
        self.assertIn((("inner", "gemm"), "thread"),
                      answers.tree(CASES / "overlap.json", "--device-time"))

    def test_a_nested_operator_counts_once(self):
        (row,) = answers.table("ops", CASES / "nested_operator.json", "--table", "operators")
        self.assertEqual((row["total_us"], row["percent"]), ("100.000", "100.00"))

    def test_ops_has_pytorchs_operators(self):
        rows = answers.table("ops", DATA / "torch_transformer.json.gz", "--table", "operators")
        self.assertIn("aten::addmm", [row["name"] for row in rows])

    def test_a_name_keeps_its_share_when_it_is_alone(self):
        rows = answers.summary(CASES / "nested_operator.json", "--name", "block")
        self.assertEqual(rows["block", "thread"]["percent"], "20.00")

    def test_so_do_operators_and_kernels(self):
        path = DATA / "synthetic_ort_cuda.json"
        for words in ["ops", "--table", "nodes"], ["ops", "--table", "kernels"], \
                ["gpu", "--table", "kernels"]:
            first = answers.table(*words, path)[0]
            (alone,) = answers.table(*words, path, "--name", questions.pattern(first["name"]) + "*")
            self.assertEqual(alone["percent"], first["percent"])
            self.assertLess(float(alone["percent"]), 100)

    def test_a_window_shows_the_arguments_of_its_own_slowest_call(self):
        spans = [{"ph": "X", "name": "a", "ts": 100 * n, "dur": 90 - n, "args": {"n": n}}
                 for n in range(20)]
        for words in ["slowest", "-", "a", "--top", "1"], ["report", "-", "-o", "-"]:
            shown = subprocess.run(["tracelet", *words, "--from", "1ms"], input=json.dumps(spans),
                                   capture_output=True, text=True, check=True).stdout
            self.assertIn('{"n":10}', shown.replace("\\", ""))

    def test_an_annotation_is_not_compared_with_its_shadow_on_a_device(self):
        spans = [{"ph": "X", "cat": category, "name": "step", "tid": tid, "ts": 1000 * n,
                  "dur": length + n}
                 for category, tid, length in [("user_annotation", 1, 500),
                                               ("gpu_user_annotation", 2, 10)] for n in range(4)]
        Path("shadow.json").write_text(json.dumps(spans), encoding="ascii")
        self.assertEqual(answers.table("slowest", "shadow.json", "step")[0]["excess_us"], "2.000")

    def test_calls_with_the_same_times_keep_their_own_arguments(self):
        edges = [{"ph": phase, "name": "a", "id": n, "ts": time, "args": {"n": n}}
                 for n in range(3) for phase, time in (("b", 0), ("e", 10))]
        Path("batch.json").write_text(json.dumps(edges), encoding="ascii")
        write("recursion.json", *(("a", 0, 10, {"args": {"n": n}}) for n in range(3)))
        for path in "batch.json", "recursion.json":
            self.assertCountEqual([call["args"] for call in answers.table("slowest", path, "a")],
                                  ['{"n":0}', '{"n":1}', '{"n":2}'])

    def test_ops_counts_warm_up_from_the_windows_start(self):
        node = {"cat": "Node", "args": {"op_name": "Add"}}
        path = write("nodes.json", *(("n", 100 * n, 10, node) for n in range(4)))
        (row,) = answers.table("ops", path, "--table", "nodes", "--skip-runs", 1, "--from", "150us")
        self.assertEqual(row["calls"], "1")

    def test_a_kernel_on_two_streams_has_one_first_call(self):
        path = write("streams.json", *(
            ("gemm", 100 * n, 10, {"cat": "kernel", "tid": n % 2, "args": {"stream": n % 2}})
            for n in range(4)))
        (row,) = answers.table("ops", path, "--table", "kernels", "--skip-runs", 1)
        self.assertEqual(row["calls"], "3")
        self.assertEqual(answers.summary(path, "--skip", 1)["gemm", "device"]["calls"], 3)

    def test_calls_that_overlap_count_once_in_the_tree(self):
        path = write("twice.json", ("a", 0, 50), ("a", 10, 90))
        (row,) = answers.table("summary", path, "--tree")
        self.assertEqual(row["total_us"], "100.000")

    def test_a_window_keeps_the_parent_of_a_tie(self):
        path = write("ties.json", ("b", 0, 5), ("a", 0, 9), ("child", 100, 10), ("parent", 100, 10))
        for copy in "cut.json", "cut.tracelet", "cut.pftrace":
            answers.run("tracelet", "convert", path, "-o", copy, "--from", "50us")
            self.assertIn((("parent", "child"), "thread"), answers.tree(copy))

    def test_times_are_typed_as_in_the_settings(self):
        for time in "1d", "5MIN", "2 H", "90US":
            self.assertTrue(answers.summary(CASES / "overlap.json", "--last", time))

    def test_temporary_files_go_to_tmpdir(self):
        span = '{"ph":"X","name":"a","ts":1,"dur":1,"args":{"text":"%s"}}' % ("x" * 1000)
        Path("large.json").write_text("[" + ",".join([span] * 10_000) + "]", encoding="ascii")
        done = subprocess.run(["tracelet", "convert", "large.json", "-o", "large.pftrace"],
                              env={**os.environ, "TMPDIR": "missing"}, capture_output=True,
                              text=True, check=False)
        self.assertEqual(done.returncode, 2)
        self.assertIn("TMPDIR", done.stderr)


if __name__ == "__main__":
    os.environ["PATH"] = os.path.abspath(sys.argv[1]) + os.pathsep + os.environ["PATH"]
    sys.argv[2:] = map(os.path.abspath, sys.argv[2:])
    warnings.simplefilter("ignore")  # the package passes the reader's notes on as warnings
    if not questions.HAS_PACKAGE:
        print("Skipped: tracelet.spans, since there is no Python package")
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        unittest.main(argv=[sys.argv[0], "Shared" if sys.argv[2:] else "Own"], warnings="ignore")
