"""llama.cpp's programs must be on the path."""

import os
import pathlib
import shutil

import pytest
import tiny_llama

LAYERS = 2
ROOT = pathlib.Path(__file__).parents[2]
PREFIX = pathlib.Path(shutil.which("llama-bench")).parents[1]


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    path = tmp_path_factory.mktemp("model") / "tiny.gguf"
    tiny_llama.write(path, 512, LAYERS)
    return path


def bench(model, tokens, threads=1, prompt=0):
    return ("llama-bench", "-m", model, "-t", threads, "-p", prompt, "-n", tokens, "-r", 1,
            "--no-warmup")


@pytest.mark.parametrize("threads", [1, 2])
def test_each_token_is_a_graph_of_nodes(folder, model, threads):
    assert "found ggml" in folder.record(*bench(model, 20, threads)).stderr
    assert folder.calls("--by", "step", "--name", "graph") == {str(n): 1 for n in range(20)}
    operators = folder.operators()
    assert int(operators["MUL_MAT"]["calls"]) == 20 * (9 * LAYERS + 1)
    assert int(operators["RMS_NORM+MUL"]["calls"]) == 20 * (2 * LAYERS + 1)
    assert all(path.startswith(("graph", "tracelet")) for path in folder.stacks())
    nodes = {(row["name"], row["provider"]) for row in folder.rows("ops", "--table", "nodes")}
    assert ("ffn_up-1", "CPU") in nodes
    graph, = folder.rows("summary", "--name", "graph")
    assert float(graph["self_us"]) < 0.03 * float(graph["total_us"])
    folder.check_commands("MUL_MAT")


def test_a_prompt_uses_two_backends(folder, model):
    folder.record(*bench(model, 0, prompt=64), option="--shapes")
    rows = folder.rows("ops", "--table", "providers")
    products = {row["provider"]: int(row["calls"]) for row in rows if row["name"] == "MUL_MAT"}
    assert set(products) == {"CPU", "BLAS"} and sum(products.values()) == 9 * LAYERS + 1
    assert "MUL_MAT / [[512,2048],[512,64]]" in folder.operators("--by", "shape")


def test_results_are_the_same(folder, model):
    def logits(run, into):
        run("llama-debug", "-m", model, "-t", 2, "-p", "tracing " * 8, "--save-logits",
            "--logits-output-dir", into)
        return (folder.path / into / "llamacpp-tiny.bin").read_bytes()

    plain = logits(folder.run, "plain")
    assert len(set(memoryview(plain).cast("f"))) == 259
    assert logits(folder.record, "recorded") == plain
    assert "MUL_MAT" in folder.operators()


def test_the_programs_own_callback_is_kept(folder, model):
    program = ("llama-eval-callback", "-m", model, "-t", 1, "-p", "a")

    def shown(done, word):
        return [line for line in (done.stdout + done.stderr).splitlines() if word in line]

    def whole(run):
        """On a busy machine, llama.cpp's own logger often loses its last lines at exit."""
        return next(done for done in (run(*program) for _ in range(30))
                    if "sum = " in done.stdout.partition("result_output")[2])

    plain = whole(folder.run)
    sums = shown(plain, "sum = ")
    assert len(sums) > 20 and shown(whole(folder.record), "sum = ") == sums
    assert int(folder.operators()["MUL_MAT"]["calls"]) == len(shown(plain, "MUL_MAT("))


def test_steering(folder, model):
    folder.record(*bench(model, 8), TRACELET_FILTER="SOFT_MAX",
                  TRACELET_SCHEDULE="wait=2,active=3,repeat=1")
    assert folder.calls("--by", "name,step") == {f"SOFT_MAX / {n}": LAYERS for n in (2, 3, 4)}


def test_the_recipe_for_a_static_build(folder, model):
    folder.run(os.environ.get("CXX", "g++"), "-std=c++20", f"-I{ROOT}/include",
               f"-I{PREFIX}/include", ROOT / "tests/runtimes/static_llama.cpp",
               f"-L{PREFIX}/lib", f"-Wl,-rpath,{PREFIX}/lib", "-lllama", "-lggml-base",
               "-o", "program")
    folder.run("./program", model, TRACELET_OUTPUT="run.json")
    assert int(folder.operators()["MUL_MAT"]["calls"]) == 9 * LAYERS + 1
