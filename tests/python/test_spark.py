"""On real Spark, with executors in processes of their own. `tools/matrix spark` runs this."""

import csv
import io
import json
import os
import random
import subprocess
import sys

import pytest
import tracelet
import tracelet.spark
from pyspark.sql import SparkSession, functions


@pytest.fixture(scope="module")
def session():
    os.environ.update(SPARK_LOCAL_IP="127.0.0.1", SPARK_LOCAL_HOSTNAME="127.0.0.1",
                      PYSPARK_PYTHON=sys.executable)
    made = (SparkSession.builder.master("local-cluster[2,1,1024]")
            .config("spark.driver.bindAddress", "127.0.0.1")
            .config("spark.driver.host", "127.0.0.1")
            .config("spark.ui.enabled", "false")
            .config("spark.sql.shuffle.partitions", "4").getOrCreate())
    yield made
    made.stop()


@pytest.fixture(scope="module")
def ranks(tmp_path_factory):
    """The ranks differ in their arguments, and in the types of those."""
    folder = tmp_path_factory.mktemp("ranks")
    draw = random.Random(1)
    for rank in range(64):
        args = {"rows": rank if rank != 40 else 0.5, f"only{rank % 3}": "x"}
        events = [{"ph": "X", "name": f"op{n % 7}", "ts": 100 * n, "dur": draw.randrange(99),
                   "args": args} for n in range(500)]
        (folder / f"rank{rank}.json").write_text(json.dumps(events))
    return folder


def test_the_totals_of_64_ranks_equal_the_commands(session, ranks):
    frame = tracelet.spark.spans(session, ranks)
    assert [pair for pair in frame.dtypes if pair[0].startswith("arg.")] == [
        ("arg.rows", "double"), ("arg.only0", "string"), ("arg.only1", "string"),
        ("arg.only2", "string")]
    totals = frame.groupBy("name").agg(functions.count("*"), functions.sum("dur_us"),
                                       functions.countDistinct("rank")).collect()
    text = subprocess.check_output(["tracelet", "summary", ranks, "--format", "csv"], text=True)
    assert {row[0]: row[1:] for row in totals} == {
        row["name"]: (int(row["calls"]), float(row["total_us"]), 64)
        for row in csv.DictReader(io.StringIO(text))}
    # The driver is among them.
    assert session.sparkContext._jsc.sc().getExecutorMemoryStatus().size() == 3


def test_a_bad_file_fails_by_name_or_is_counted(session, ranks, tmp_path):
    bad = tmp_path / "broken.json"
    bad.write_text("no trace")
    paths = [ranks / "rank0.json", bad]
    with pytest.raises(tracelet.TraceError, match="broken.json"):
        tracelet.spark.spans(session, paths)
    with pytest.raises(Exception, match="broken.json"):
        tracelet.spark.spans(session, paths, arguments={}).count()
    with pytest.warns(tracelet.TraceWarning) as caught:
        frame = tracelet.spark.spans(session, paths, skip_bad=True, name="op0")
    assert "left out: 1" in str(caught[-1].message)
    assert frame.count() == 72 and list(frame.skipped_files) == [str(bad)]
