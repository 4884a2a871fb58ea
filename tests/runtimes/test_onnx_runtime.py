import json

import onnx
import onnxruntime
import pytest

SESSION = """
    import numpy, onnxruntime
    def make(options=None): return onnxruntime.InferenceSession("../model.onnx", options)
    def run(session): return session.run(None, {"x": numpy.ones((64, 64), "f")})[0]
"""


@pytest.fixture(autouse=True)
def model(tmp_path):
    def value(name):
        return onnx.helper.make_tensor_value_info(name, onnx.TensorProto.FLOAT, [64, 64])

    nodes = [onnx.helper.make_node("MatMul", ["x", "x"], ["square"], "product"),
             onnx.helper.make_node("Sin", ["square"], ["y"], "wave")]
    graph = onnx.helper.make_graph(nodes, "model", [value("x")], [value("y")])
    onnx.save(onnx.helper.make_model(graph, ir_version=9,
                                     opset_imports=[onnx.helper.make_opsetid("", 17)]),
              tmp_path.parent / "model.onnx")


def files_in(folder):
    return sorted(path.name for path in folder.path.iterdir())


def test_nodes_nest_under_the_callers_spans(folder):
    done = folder.record(*folder.script(SESSION + """
    import tracelet
    first, second = make(), make()
    for session in (first, second, first):
        with tracelet.span("request"):
            run(session)
    del second
    """))
    assert f"found ONNX Runtime {onnxruntime.__version__}" in done.stderr
    nodes = [path for path in folder.stacks() if path.endswith("product")]
    assert [path.split(";")[:2] for path in nodes] == [["request", "InferenceSession.run"]]
    assert {name: row["calls"] for name, row in folder.operators().items()} == {"MatMul": "3",
                                                                                "Sin": "3"}
    assert folder.calls("--by", "step", "--name", "wave") == dict.fromkeys("012", 1)
    assert files_in(folder) == ["program.py", "run.json"]
    folder.check_commands("product")


def test_threads_and_shapes(folder):
    folder.record(*folder.script(SESSION + """
    import threading
    session = make()
    for name in "ab":
        threading.Thread(target=lambda: [run(session) for _ in range(50)], name=name).start()
    """), option="--shapes")
    threads = folder.calls("--by", "thread", "--name", "wave")
    assert {name.split()[0]: calls for name, calls in threads.items()} == {"a": 50, "b": 50}
    assert any("[64,64]" in name for name in folder.operators("--by", "shape"))


def test_the_programs_own_profile_is_kept(folder):
    done = folder.record(*folder.script(SESSION + """
    options = onnxruntime.SessionOptions()
    plain = make(options)
    assert not options.enable_profiling and plain.end_profiling() == ""
    options.enable_profiling, options.profile_file_prefix = True, "own"
    session = make(options)
    run(session), run(plain)
    print(session.end_profiling(), end="")
    """))
    events = json.loads((folder.path / done.stdout).read_text())
    assert [event["name"] for event in events].count("wave_kernel_time") == 1
    assert folder.calls()["wave"] == 2
    assert files_in(folder) == [done.stdout, "program.py", "run.json"]


def test_steering(folder):
    folder.record(*folder.script(SESSION + """
    session = make()
    for _ in range(6): run(session)
    """), TRACELET_FILTER="Sin", TRACELET_SCHEDULE="wait=2,active=3,repeat=1")
    assert {name: row["calls"] for name, row in folder.operators().items()} == {"Sin": "3"}


def test_lost_nodes_are_said(folder):
    done = folder.record(*folder.script(SESSION + """
    import os
    session = make()
    run(session)
    os._exit(0)
    """))
    assert "whose nodes are lost, since they did not end: 1" in done.stderr
    assert folder.calls()["InferenceSession.run"] == 1
    assert files_in(folder) == ["program.py", "run.json"]
