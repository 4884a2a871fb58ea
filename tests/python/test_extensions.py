import pathlib
import shutil
import subprocess
import sys

import pytest
import tracelet

EXAMPLES = pathlib.Path(__file__).parents[2] / "docs/examples/python"
LIBRARY = """
#include <tracelet/tracelet.hpp>
extern "C" [[gnu::visibility("default")]] void work() {
  TRACELET_SCOPE(tracelet::tracer<>, "native");
}
"""
CALLER = """
    import ctypes
    library = ctypes.CDLL("./native.so", ctypes.RTLD_LOCAL)
    with tracelet.span("caller"):
        library.work()
"""


def build(folder, compiler, *flags):
    subprocess.run([compiler, "-std=c++20", "-shared", "-fPIC", "-fvisibility=hidden", *flags,
                    "-I", tracelet.get_include(), "-xc++", "-", "-o", folder / "native.so"],
                   input=LIBRARY, text=True, check=True)


def test_the_example_finds_its_slowest_step(run, tmp_path):
    done = run((EXAMPLES / "model.py").read_text())
    assert set(done.paths()) == {"forward", "forward/layer", "forward/layer/attention"}
    shutil.copy(tmp_path / "out/t.json", tmp_path / "model.json")
    rows = run((EXAMPLES / "slowest_step.py").read_text()).out.replace("│", " ").splitlines()
    assert rows[4].split()[:3] == ["3", "attention", "2048"]


@pytest.mark.parametrize("compiler", [c for c in ("g++", "clang++") if shutil.which(c)])
def test_a_drop_in_library_shares_the_trace_without_any_flag(run, tmp_path, compiler):
    build(tmp_path, compiler)
    done = run(CALLER, TRACELET_OUTPUT="out/t.json.gz")
    assert done.paths() == ["caller", "caller/native"]
    assert done.errors == "tracelet: wrote out/t.json.gz\n"


def test_a_library_that_does_not_match_has_a_trace_of_its_own(run, tmp_path):
    build(tmp_path, "c++", "-DTRACELET_STRIP_MESSAGES")
    done = run(CALLER)
    assert done.paths() == ["caller", "native"] and len(done.files()) == 2
    assert "native.so records into a trace of its own" in done.errors


def test_the_stubs_name_what_the_modules_have():
    for module in ("_record", "_read"):
        __import__(f"tracelet.{module}")
        stubs = (pathlib.Path(tracelet.__file__).parent / f"{module}.pyi").read_text().splitlines()
        named = {line.removeprefix("def ").removeprefix("class ").replace("(", ":").split(":")[0]
                 for line in stubs if line.startswith(("def ", "class ", "version"))}
        assert named == {n for n in vars(sys.modules[f"tracelet.{module}"]) if n[0] != "_"}


def test_every_public_name_is_still_there():
    """Programs rely on these."""
    assert sorted(tracelet.__all__) == (
        "AsyncSpan Lock Spans TraceError TraceWarning begin clear counter dump get_include instant "
        "operators recording set_filter set_metadata set_output set_schedule shutdown span spans "
        "start step stop tensor").split()
