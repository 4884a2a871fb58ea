"""Events never stop `torch.compile`. Each test's Python must have torch."""

import json
import os
import subprocess
import sys
import textwrap

import pytest
import torch
import tracelet
from tracelet import instant, span


@pytest.fixture(autouse=True, scope="module")
def no_trace_in_the_working_folder(tmp_path_factory):
    tracelet.set_output(tmp_path_factory.mktemp("compile") / "t.json")


@pytest.fixture(autouse=True)
def fresh_compiler():
    torch._dynamo.reset()
    yield
    tracelet.start()


class Graphs(list):
    """A backend that notes the operators of each graph."""

    def __call__(self, graph, inputs):
        self.append([node.name for node in graph.graph.nodes if node.op.startswith("call")])
        return graph.forward


def graphs_of(function, **options):
    graphs, x = Graphs(), torch.randn(4, 4)
    compiled = torch.compile(function, backend=graphs, **options)
    for switch in (tracelet.start, tracelet.stop, tracelet.start):
        switch()
        assert torch.equal(compiled(x), x.sin().cos())
    return graphs


def block(x):
    with tracelet.span("outer"):
        x = x.sin()
        with span(name=f"inner {x.shape[0]}"):
            return x.cos()


def with_arguments(x):
    with span("rows", category="model", shape=x.shape, x=x, other=object) as open:
        x = x.sin()
        open.annotate(rows=x.shape[0], x=x)
    return x.cos()


@span("decorated", category="model", size=3)
def decorated(x):
    return x.sin().cos()


@span
def decorated_bare(x):
    return x.sin().cos()


def calls_decorated(x):
    return decorated(x)


def decorates(x):
    @span("first")
    def first(x):
        return x.sin()

    @span
    def second(x):
        return x.cos()

    return second(first(x))


@span("items")
def items(x):
    yield x.sin()


def iterates(x):
    for item in items(x):
        x = item.cos()
    return x


made_earlier = span("earlier")


def reuses(x):
    with made_earlier:
        return x.sin().cos()


def asks(x):
    if made_earlier is not None and isinstance(made_earlier, span):
        x = x.sin()
    return x.cos()


def enters_by_hand(x):
    own = span("by hand").__enter__()
    x = x.sin()
    own.__exit__(None, None, None)
    return x.cos()


def other_events(x):
    instant("moment", category="model", x=x)
    x = x.sin()
    tracelet.counter("rows", x.shape[0])
    tracelet.tensor("x", x, category="model")
    tracelet.step()
    return x.cos()


begun_earlier = tracelet.begin("begun earlier")


def parts(x):
    request = tracelet.begin("request", part_of=begun_earlier.context())
    with span("rows", usage=True, part_of=[request.context(), made_earlier.context()]) as rows:
        x = x.sin()
        begun_earlier.annotate(part_of=rows.context())
    request.annotate(rows=x.shape[0])
    request.end()
    return x.cos()


def catches(x):
    try:
        with span("fails"):
            x = x.sin()
            raise KeyError
    except KeyError:
        return x.cos()


class Model(torch.nn.Module):
    def __init__(self):
        super().__init__()
        self.own = span("member")

    @span
    def forward(self, x):
        with self.own:
            return x.sin().cos()


@pytest.mark.parametrize("fullgraph", [False, True])
@pytest.mark.parametrize("function", [
    block, with_arguments, decorated, decorated_bare, calls_decorated, decorates, iterates, reuses,
    asks, enters_by_hand, other_events, parts, catches, Model()])
def test_events_leave_one_graph(function, fullgraph):
    assert [len(graph) for graph in graphs_of(function, fullgraph=fullgraph)] == [2]


@pytest.mark.parametrize("function", [with_arguments, other_events])
def test_events_take_sizes_that_vary(function):
    graphs = Graphs()
    compiled = torch.compile(function, backend=graphs, fullgraph=True, dynamic=True)
    for rows in (3, 5, 7):
        compiled(torch.randn(rows, 2))
    assert len(graphs) == 1


def breaks(x):
    with span("outer") as outer, made_earlier:
        x = x.sin()
        torch._dynamo.graph_break()
        outer.annotate(late=True)
        return x.cos()


@span
def decorated_breaks(x):
    return breaks(x)


@pytest.mark.parametrize("function", [breaks, decorated_breaks])
def test_both_sides_of_a_break_in_a_span_are_compiled(function):
    assert [len(graph) for graph in graphs_of(function)] == [1, 1]


@pytest.mark.filterwarnings("ignore:Dynamo does not know")
def test_compiled_code_ends_a_span_that_eager_code_began():
    def function(x, request):
        inner = tracelet.begin("inner")
        x = x.sin()
        request.end()
        return x.cos(), inner

    request = tracelet.begin("request")
    _, inner = torch.compile(function, backend="eager")(torch.ones(1), request)
    assert request.context() == 0 != tracelet.begin("open").context()
    inner.end()


def test_decorated_functions_do_not_share_the_limit_of_recompilations():
    for number in range(20):
        scope = {}
        exec(f"def layer{number}(x): return x.sin().cos()", scope)
        assert len(graphs_of(span(scope[f"layer{number}"]), fullgraph=True)) == 1


def test_a_span_may_stand_in_a_checkpoint():
    def function(x):
        return torch.utils.checkpoint.checkpoint(calls_decorated, x, use_reentrant=False)

    x = torch.randn(4, requires_grad=True)
    torch.compile(function, backend="aot_eager", fullgraph=True)(x).sum().backward()
    assert torch.allclose(x.grad, -x.sin().sin() * x.cos())


@pytest.mark.parametrize("imports", [
    "import tracelet, sys; assert 'torch' not in sys.modules; import torch",
    "import torch, tracelet, sys; assert 'torch._dynamo' not in sys.modules",
    "import torch._dynamo, tracelet"])
def test_eager_events_and_all_steps_are_recorded_in_any_order_of_imports(imports, tmp_path):
    program = imports + textwrap.dedent("""
        def end_step():
            tracelet.step()

        @tracelet.span("layer")
        def layer(x):
            tracelet.instant("moment")
            end_step()
            return x + 1

        compiled = tracelet.span("outside")(torch.compile(layer, backend="eager", fullgraph=True))
        for function in (compiled, compiled, layer):
            function(torch.ones(1))
    """)
    subprocess.run([sys.executable, "-B", "-c", program], cwd=tmp_path, check=True,
                   env={**os.environ, "TRACELET_OUTPUT": "t.json"})
    events = json.loads((tmp_path / "t.json").read_text())["traceEvents"]
    names = [event["name"] for event in events if event["ph"] in "Xi"]
    assert [names.count(name) for name in ("outside", "layer", "moment", "step")] == [2, 1, 1, 3]


def test_an_unknown_version_of_dynamo_gets_a_warning(tmp_path):
    (tmp_path / "torch").mkdir()
    (tmp_path / "torch/__init__.py").touch()
    (tmp_path / "torch/_dynamo.py").touch()
    done = subprocess.run([sys.executable, "-B", "-c", "import tracelet, torch._dynamo"],
                          cwd=tmp_path, check=True, capture_output=True, text=True)
    assert "does not know this version" in done.stderr
