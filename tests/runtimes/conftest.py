"""Real runtimes under `tracelet record`. tools/matrix runs these, with the command on the path."""

import csv
import io
import json
import os
import subprocess
import sys
import textwrap

import pytest


class Folder:
    def __init__(self, path):
        self.path = path

    def run(self, *words, status=0, **settings):
        done = subprocess.run(list(map(str, words)), cwd=self.path, env={**os.environ, **settings},
                              stdin=subprocess.DEVNULL, capture_output=True, text=True,
                              errors="replace", timeout=300)
        assert done.returncode == status, done.stderr
        return done

    def script(self, code):
        (self.path / "program.py").write_text(textwrap.dedent(code))
        return sys.executable, "-B", "program.py"

    def record(self, *program, option="--operators", **settings):
        return self.run("tracelet", "record", option, "-o", "run.json", "--", *program, **settings)

    def rows(self, command, *options):
        done = self.run("tracelet", command, "run.json", *options, "--format", "csv")
        return list(csv.DictReader(io.StringIO(done.stdout)))

    def calls(self, *options):
        return {row["name"]: int(row["calls"]) for row in self.rows("summary", *options)}

    def operators(self, *options):
        return {row["name"]: row for row in self.rows("ops", "--table", "operators", *options)}

    def stacks(self):
        """Each path of spans, joined by semicolons."""
        folded = self.run("tracelet", "convert", "run.json", "-o", "-", "--format", "folded").stdout
        return {line.rpartition(" ")[0] for line in folded.splitlines()}

    def spans(self, name):
        events = json.loads((self.path / "run.json").read_text())["traceEvents"]
        return [event for event in events if event["ph"] == "X" and event["name"] == name]

    def check_commands(self, name):
        assert name in self.run("tracelet", "diff", "run.json", "run.json").stdout
        assert name in self.run("tracelet", "slowest", "run.json", name).stdout
        self.run("tracelet", "report", "run.json", "-o", "run.html")
        assert name in (self.path / "run.html").read_text()


@pytest.fixture
def folder(tmp_path):
    return Folder(tmp_path)
