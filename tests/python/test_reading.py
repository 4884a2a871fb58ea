import io
import json
import os
import pathlib
import subprocess
import sys
import threading
import zipfile

import duckdb
import pandas
import polars
import pyarrow
import pyarrow.parquet
import pytest
import tracelet

PROFILE = pathlib.Path(__file__).parents[1] / "cli/data/synthetic_ort_cuda.json"


def command(*words):
    return subprocess.run(["tracelet", *map(str, words)], capture_output=True, text=True)


def write(path, *events):
    spans = [{"ph": "X", "name": "a", "ts": 10 * n, "dur": 5, **e} for n, e in enumerate(events)]
    path.write_text(json.dumps(spans))
    return path


def read(*words, **options):
    table = pyarrow.table(tracelet.spans(*words, **options))
    table.validate(full=True)
    return table


@pytest.mark.parametrize("suffix", ["json", "json.gz", "tracelet", "pftrace"])
@pytest.mark.parametrize("options, flags", [
    ({}, []),
    ({"name": ["mm*", "sgemm"], "skip_steps": 1}, ["--name", "mm*,sgemm", "--skip-steps", 1]),
    ({"category": "Node", "from_": "2.4ms", "to": "@2900"},
     ["--category", "Node", "--from", "2.4ms", "--to", "@2900"]),
    ({"last": "100us"}, ["--last", "100us"])])
def test_the_rows_are_those_of_flatten(tmp_path, suffix, options, flags):
    path = tmp_path / f"t.{suffix}"
    assert command("convert", PROFILE, "-o", path).returncode == 0
    flat = command("convert", path, "--flatten", "-o-", *flags).stdout
    theirs = pandas.read_csv(io.StringIO(flat))
    ours = read(path, **options).to_pandas()
    assert list(ours.columns) == list(theirs.columns) and len(ours) > 0

    def cells(frame):
        return [[None if pandas.isna(c) or c == "" else c for c in row] for row in frame.values]

    assert cells(ours) == cells(theirs)


def test_each_library_takes_it_directly(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "profile.json").symlink_to(PROFILE)
    spans = tracelet.spans("profile.json")
    total = sum(event["dur"] for event in json.loads(PROFILE.read_text()))
    pyarrow.parquet.write_table(pyarrow.table(spans), "spans.parquet")
    assert pandas.DataFrame.from_arrow(spans)["dur_us"].sum() == total
    assert polars.DataFrame(spans)["dur_us"].sum() == total
    assert duckdb.sql("select sum(dur_us) from spans").fetchone() == (total,)
    assert pandas.read_parquet("spans.parquet")["dur_us"].sum() == total


def test_a_column_has_one_type_over_all_files_and_batches(tmp_path):
    first = {"args": {"n": 1, "x": 1, "t": "1.50", "flag": True, "shape": [1, {"a": 2}]}}
    last = {"args": {"n": "2", "x": 0.5, "t": "auto", "big": 2**63, "flag": None}}
    write(tmp_path / "rank3.json", *[first] * 60_000)
    write(tmp_path / "rank4.json", last)
    table = read(tmp_path)
    assert len(table.to_batches()) > 2
    assert table.select(range(14, table.num_columns)).take([59_999, 60_000]).to_pydict() == {
        "arg.n": [1, 2], "arg.x": [1.0, 0.5], "arg.t": ["1.50", "auto"], "arg.flag": [True, None],
        "arg.shape": ['[1,{"a":2}]', None], "arg.big": [None, str(2**63)], "rank": [3, 4],
        "file": [str(tmp_path / "rank3.json"), str(tmp_path / "rank4.json")]}
    chosen = read(tmp_path / "rank4.json", arguments={"x": str, "t": int, "absent": float})
    assert chosen.select(range(14, 17)).to_pylist() == [
        {"arg.x": "0.5", "arg.t": None, "arg.absent": None}]


def test_odd_text_and_very_many_keys(tmp_path):
    path = tmp_path / os.fsdecode(b"\xff.json")
    path.write_bytes(b'[{"ph":"X","name":"=a\xff\\n","ts":0,"dur":1,"args":{"k":"1x","k":"2x"}}]')
    row = read([path]).to_pylist()[0]
    assert (row["name"], row["arg.k"]) == ("=a\ufffd\n", "2x")
    many = read(write(tmp_path / "many.json", *({"args": {f"k{n}": n}} for n in range(1002))))
    assert many["other_args"].to_pylist()[-3:] == [None, '{"k1000":1000}', '{"k1001":1001}']


@pytest.mark.parametrize("text", [None, "", "{}", "plain words"])
def test_bad_input_has_the_message_of_the_command(tmp_path, text):
    path = tmp_path / "bad.json"
    if text is not None:
        path.write_text(text)
    with pytest.raises(tracelet.TraceError) as raised:
        tracelet.spans([PROFILE, path])
    assert f"tracelet: {raised.value}\n" == command("summary", path).stderr


def test_bad_options_are_refused():
    with pytest.raises(ValueError, match="a time with a unit"):
        tracelet.spans(PROFILE, from_="soon")
    with pytest.raises(ValueError, match="no trace"):
        tracelet.spans([])
    with pytest.raises(TypeError, match="bool, int, float or str"):
        tracelet.spans(PROFILE, arguments={"a": list})


def test_notes_become_warnings(tmp_path):
    path = tmp_path / "cut.json"
    path.write_bytes(PROFILE.read_bytes()[:1000])
    with pytest.warns(tracelet.TraceWarning, match="cut.json") as caught:
        assert read(path).num_rows == 6
    assert caught[0].filename == __file__
    with pytest.warns(tracelet.TraceWarning, match="none is selected"):
        assert read(PROFILE, name="nothing").num_rows == 0


def test_other_threads_run_while_it_reads(tmp_path):
    """With the GIL held, the pipe's writer could never finish."""
    pipe = tmp_path / "pipe.json"
    os.mkfifo(pipe)
    writer = threading.Thread(target=write, args=(pipe, *[{}] * 20_000))
    writer.start()
    assert read(pipe).num_rows == 20_000
    writer.join()


def test_a_killed_program_is_read_from_its_journal(tmp_path):
    output = tmp_path / "out.json"
    program = "import os, tracelet\nwith tracelet.span('work'): pass\nos.kill(os.getpid(), 9)"
    subprocess.run([sys.executable, "-c", program],
                   env={**os.environ, "TRACELET": "on", "TRACELET_OUTPUT": str(output)})
    for path in output, tmp_path:
        with pytest.warns(tracelet.TraceWarning) as notes:
            assert read(path)["name"].to_pylist() == ["work"]
        assert any("reading its journal" in str(note.message) for note in notes)


def test_keys_that_differ_only_in_case_get_columns_that_sql_tells_apart(tmp_path):
    path = write(tmp_path / "t.json", {"args": {"N": 1, "n": 2, "n_2": 3, "Ä": 4, "ä": 5}})
    spans = tracelet.spans(path)
    names = ["arg.N", "arg.n_2", "arg.n_2_2", "arg.Ä", "arg.ä_2"]
    assert read(path).column_names[-5:] == names
    assert duckdb.from_arrow(pyarrow.table(spans)).select('"arg.n_2"').fetchall() == [(2,)]
    assert command("convert", path, "--flatten", "-o-").stdout.split("\n")[0].endswith(
        ",".join(names))


def test_an_archive_of_several_traces_is_a_folder(tmp_path):
    with zipfile.ZipFile(tmp_path / "all.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        for rank in range(2):
            archive.write(write(tmp_path / "t.json", {}), f"run/rank{rank}.json")
    assert read(tmp_path / "all.zip")["rank"].to_pylist() == [0, 1]
