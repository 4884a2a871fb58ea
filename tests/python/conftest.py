"""Each program runs in a process of its own, so that settings, signals and exit are real."""

import json
import os
import subprocess
import sys
import textwrap

import pyarrow
import pytest
import tracelet


class Run:
    def __init__(self, folder, code, settings):
        self.folder = folder
        (folder / "program.py").write_text("import tracelet\n" + textwrap.dedent(code))
        done = subprocess.run([sys.executable, "-B", "program.py"], cwd=folder, timeout=120,
                              env={**os.environ, "TRACELET_OUTPUT": "out/t.json", **settings},
                              capture_output=True, text=True, errors="replace")
        self.status, self.out, self.errors = done.returncode, done.stdout, done.stderr

    def files(self):
        return sorted(path.name for path in self.folder.glob("out/*"))

    def events(self, phase, with_gc=False):
        trace = json.loads((self.folder / "out/t.json").read_text())
        return [event for event in trace["traceEvents"]
                if event["ph"] == phase and event["cat"] != "tracelet"
                and (with_gc or event["name"] != "gc")]

    def spans(self, with_gc=False):
        """Without the tracer's own and the garbage collector's, which may come at any time."""
        rows = pyarrow.table(tracelet.spans(self.folder / "out")).to_pylist()
        return [row for row in rows if row["name"] != "tracelet: journal"
                and (with_gc or row["name"] != "gc")]

    def paths(self, with_gc=False):
        """Each span under its parents' names, sorted. An async one starts with "~"."""
        spans = {(span["file"], span["span_id"]): span for span in self.spans(with_gc)}

        def path(span):
            parent = spans.get((span["file"], span["parent_id"]))
            return (path(parent) + "/" if parent else "~" * span["async"]) + span["name"]

        return sorted(map(path, spans.values()))


@pytest.fixture
def run(tmp_path):
    def start(code, status=0, **settings):
        done = Run(tmp_path, code, settings)
        assert done.status == status, done.errors
        return done

    return start
