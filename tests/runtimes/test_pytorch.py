import collections
import json
import signal

import torch

TRAINING = """
    import torch
    torch.set_num_threads(1)
    model = torch.nn.Sequential(torch.nn.Linear(256, 512), torch.nn.ReLU(), torch.nn.Linear(512, 8))
    optimizer = torch.optim.SGD(model.parameters(), 0.01)
    x = torch.ones(512, 256)

    def train(steps):
        for _ in range(steps):
            with torch.profiler.record_function("forward"):
                loss = model(x).sum()
            loss.backward()
            optimizer.step()
"""


def test_a_script_needs_no_change(folder):
    done = folder.record(*folder.script(TRAINING + "\n    train(4)"))
    assert f"found PyTorch {torch.__version__}" in done.stderr
    assert "forward;aten::linear;aten::addmm" in folder.stacks()
    assert folder.operators()["AddmmBackward0"]["calls"] == "8"
    assert folder.calls("--by", "step", "--name", "aten::addmm") == dict.fromkeys("0123", 2)
    assert sorted(path.name for path in folder.path.iterdir()) == ["program.py", "run.json"]
    folder.check_commands("aten::addmm")


def test_it_agrees_with_the_profiler(folder):
    folder.run(*folder.script(TRAINING + """
    import json, tracelet
    train(2)
    x = torch.ones(4096, 256)
    with torch.profiler.profile() as profiler, tracelet.operators():
        train(10)
    json.dump({row.key: (row.count, row.cpu_time_total) for row in profiler.key_averages()},
              open("averages", "w"))
    """), TRACELET_OUTPUT="run.json")
    averages = json.loads((folder.path / "averages").read_text())
    rows = {row["name"]: row for row in folder.rows("summary")}
    for own in ("tracelet: journal", "gc"):
        rows.pop(own, None)
    # The profiler counts an operator and its only child as one call if they have the same name.
    spans = folder.rows("convert", "--flatten", "-o", "-")
    names = {span["span_id"]: span["name"] for span in spans}
    children = collections.Counter(span["parent_id"] for span in spans)
    merged = collections.Counter(
        span["name"] for span in spans
        if names.get(span["parent_id"]) == span["name"] and children[span["parent_id"]] == 1)
    assert set(rows) == set(averages)
    for name, (count, total_us) in averages.items():
        assert int(rows[name]["calls"]) - merged[name] == count, name
        if total_us / count > 100:
            assert abs(float(rows[name]["total_us"]) / total_us - 1) < 0.02, name


def test_shapes(folder):
    folder.record(*folder.script("""
        import torch
        torch.mm(torch.ones(3, 4), torch.ones(4, 5))
        torch.ones(1, 2, 1, 2, 1, 2, 3, dtype=torch.bfloat16).sin()
        torch.ones(2, 2).to_sparse().neg()
        torch.nested.nested_tensor([torch.ones(2), torch.ones(3)]).neg()
        torch.nn.functional.layer_norm(torch.ones(2, 6), [6])
    """), option="--shapes")
    assert folder.spans("aten::mm")[0]["args"] == {"shape": [[3, 4], [4, 5]],
                                                   "types": ["float32", "float32"]}
    assert folder.spans("aten::sin")[0]["args"] == {"shape": [[1, 2, 1, 2, 1, 2, 3]],
                                                    "types": ["bfloat16"]}
    assert folder.spans("aten::native_layer_norm")[0]["args"]["shape"] == [[2, 6]]
    assert "aten::mm / [[3,4],[4,5]]" in folder.operators("--by", "shape")


def test_shapes_within_a_block(folder):
    folder.run(*folder.script(TRAINING + """
    import tracelet
    with tracelet.operators(shapes=True):
        model(x)
    model(x)
    """), TRACELET_OUTPUT="run.json")
    assert [span["args"]["shape"] for span in folder.spans("aten::relu")] == [[[512, 512]]]


def test_threads_have_their_names(folder):
    folder.record(*folder.script("""
        import threading
        go = threading.Event()
        early = threading.Thread(target=lambda: go.wait() and torch.ones(1).sin(), name="early")
        early.start()
        import torch
        late = threading.Thread(target=lambda: torch.ones(1).sin(), name="late")
        late.start()
        go.set()
        torch.ones(1).sin()
    """))
    threads = folder.calls("--by", "thread", "--name", "aten::sin")
    assert sorted(name.split()[0] for name in threads) == ["MainThread", "early", "late"]


def test_workers(folder):
    folder.record(*folder.script("""
        import torch

        class Data(torch.utils.data.Dataset):
            def __len__(self): return 6
            def __getitem__(self, index): return torch.ones(2).sin()

        if __name__ == "__main__":
            for start in ("fork", "spawn"):
                list(torch.utils.data.DataLoader(Data(), num_workers=2, persistent_workers=True,
                                                 multiprocessing_context=start))
    """))
    assert list(folder.calls("--by", "process", "--name", "aten::sin").values()) == [3] * 4


def test_own_spans_nest_with_operators(folder):
    program = folder.script("""
        import tracelet, torch
        torch.ones(1).cos()
        with tracelet.operators(), torch.profiler.record_function("theirs"), tracelet.span("ours"):
            torch.ones(1).sin()
        torch.ones(1).tan()
    """)
    folder.run(*program, TRACELET_OUTPUT="run.json")
    assert "theirs;ours;aten::sin" in folder.stacks()
    assert not {"aten::cos", "aten::tan"} & folder.stacks()
    folder.record(*program)
    assert {"theirs;ours;aten::sin", "aten::cos", "aten::tan"} <= folder.stacks()
    assert folder.calls()["aten::sin"] == 1


def test_steering(folder):
    folder.record(*folder.script(TRAINING + """
    import tracelet
    train(3)
    tracelet.stop()
    train(1)
    tracelet.start()
    train(4)
    """), TRACELET_FILTER="aten::addmm", TRACELET_SCHEDULE="wait=2,active=4,repeat=1")
    assert folder.calls("--by", "name,step") == {f"aten::addmm / {step}": 2 for step in (2, 4, 5)}


def test_a_profiler_marks_steps(folder):
    folder.record(*folder.script("""
        import torch
        with torch.profiler.profile() as profiler:
            for _ in range(3):
                torch.ones(1).sin()
                profiler.step()
    """))
    assert folder.calls("--by", "step", "--name", "aten::sin") == dict.fromkeys("012", 1)


def test_a_killed_script_shows_what_it_was_doing(folder):
    folder.record(*folder.script("""
        import os, torch
        with torch.profiler.record_function("last"):
            torch.ones(1).sin()
            os.kill(os.getpid(), 9)
    """), status=-signal.SIGKILL)
    assert folder.calls()["aten::sin"] == 1
    assert "last" in folder.run("tracelet", "summary", "run.json").stdout


def test_compiled_code_stays_one_graph(folder):
    folder.record(*folder.script(TRAINING + """
    model = torch.compile(model, backend="aot_eager", fullgraph=True)
    optimizer.step = torch.compile(optimizer.step, backend="eager")
    train(3)
    """))
    assert folder.calls()["forward"] == 3
