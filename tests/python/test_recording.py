import signal
from unittest.mock import ANY

import pyarrow
import pytest
import tracelet


def test_importing_writes_and_starts_nothing(run):
    done = run("""
        import os, sys
        assert len(os.listdir("/proc/self/task")) == 1
        assert "tracelet._read" not in sys.modules and "inspect" not in sys.modules
    """)
    assert done.files() == [] and done.errors == ""


def test_spans_nest_as_blocks_and_as_decorators(run):
    done = run("""
        @tracelet.span("recursive", kind="test")
        def count(n):
            "Counts."
            return n and count(n - 1) + 1

        class Model:
            @tracelet.span
            def forward(self):
                return count(1)

            @tracelet.span("made")
            @classmethod
            def make(cls):
                return cls()

        again = tracelet.span(name="outer")
        for _ in range(2):
            with again:
                assert Model.make().forward() == 1
        assert count.__doc__ == "Counts."
    """)
    assert set(done.paths()) == {"outer", "outer/made", "outer/Model.forward",
                                 "outer/Model.forward/recursive",
                                 "outer/Model.forward/recursive/recursive"}
    assert len(done.paths()) == 10


def test_arguments_keep_their_types(run):
    done = run("""
        import numpy

        class Broken:
            def __str__(self):
                raise ValueError

        with tracelet.span("odd \\udcff", name="n", i=-3, x=0.5, yes=True, none=None, huge=2**70,
                           shape=(2, 3), reals=[1, 0.5], words=["a"], broken=Broken(),
                           small=numpy.float32(2), count=numpy.int64(7), row=numpy.ones(1)) as span:
            span.annotate(late="é")
        with tracelet.span("long", a="a" * 5000, b="b" * 4000, c="c" * 4000, d="d" * 4000,
                           e="e" * 4000, numbers=list(range(300))):
            pass
    """)
    odd, long = done.events("X")
    assert odd["name"] == "odd \\udcff" and odd["cat"] == "python"
    assert odd["args"] == {
        "name": "n", "i": -3, "x": 0.5, "yes": True, "none": None, "huge": str(2**70),
        "shape": [2, 3], "reals": [1, 0.5], "words": "['a']", "broken": "Broken", "small": 2,
        "count": 7, "row": "[1.]", "late": "é"}
    assert long["args"]["a"].endswith("…") and long["args"]["tracelet.cut"]
    assert "e" not in long["args"]


def test_other_events(run):
    done = run("""
        import numpy

        class OnlyDlpack:
            def __init__(self, array):
                self.__dlpack__ = array.__dlpack__
                self.__dlpack_device__ = array.__dlpack_device__

        tracelet.instant("loaded", layers=12)
        tracelet.counter("queue", 3)
        tracelet.step()
        tracelet.set_metadata("batch", 8)
        grid = numpy.arange(6, dtype="float16").reshape(2, 3)
        tracelet.tensor("view", grid.T[::-2])
        tracelet.tensor("dlpack", OnlyDlpack(grid))
        tracelet.tensor("bytes", b"\\x01\\x03")
    """, TRACELET_TENSORS="statistics")
    instants = {event["name"]: event["args"] for event in done.events("i")}
    assert instants["loaded"] == {"layers": 12} and instants["step"] == {"step": 1}
    assert done.events("C")[0]["args"] == {"value": 3}
    figures = {name: [args["tensor"][key] for key in ("dtype", "shape", "min", "max")]
               for name, args in instants.items() if "tensor" in args}
    assert figures == {"view": ["f16", [2, 2], 0, 5], "dlpack": ["f16", [2, 3], 0, 5],
                       "bytes": ["u8", [2], 1, 3]}


def test_events_have_categories_that_filters_select_by(run):
    done = run("""
        def named():
            pass

        @tracelet.span("generator", category="io", size=1)
        def generator():
            yield

        for category in ["io", "unwanted"]:
            with tracelet.span("plain", category=category) as span:
                span.annotate(category="late")
            with tracelet.span(name="sized", size=2, **{"".join(["cate", "gory"]): category}):
                pass
            tracelet.span(named, category=category)()
            tracelet.instant("moment", category=category, size=3)
            tracelet.counter("queue", 4, category=category)
            tracelet.tensor("bytes", b"a", category=category)
        tracelet.tensor("not looked at", object(), category="unwanted")
        list(generator())
        with open(__file__) as file:
            with tracelet.span("load", category="io"):
                data = file.read()
        with tracelet.span("number", category=5), tracelet.span("odd", category="a\\0b"):
            tracelet.instant("none", category=None)
    """, TRACELET_FILTER="-unwanted")
    events = [event for phase in "XbiC" for event in done.events(phase)]
    assert len(events) == 11
    assert {event["name"]: (event["cat"], event.get("args", {})) for event in events} == {
        "plain": ("io", {"category": "late"}), "sized": ("io", {"size": 2}), "named": ("io", {}),
        "moment": ("io", {"size": 3}), "queue": ("io", {"value": 4}), "bytes": ("io", ANY),
        "generator": ("io", {"size": 1}), "number": ("python", {"category": 5}), "odd": ("a", {}),
        "none": ("python", {"category": None}), "load": ("io", {})}


def test_the_switch_the_filter_and_dumps(run):
    done = run("""
        class Never:
            def __str__(self):
                raise SystemExit(1)

        assert not tracelet.recording()
        with tracelet.span("off", value=Never()):
            tracelet.start()
        with tracelet.span("unwanted", value=Never()), tracelet.span("kept"):
            pass
        assert tracelet.dump("early.json") == "early.json"
        try:
            tracelet.dump("program.py/x.json")
        except NotADirectoryError as error:
            print(error)
        assert tracelet.shutdown() == "out/t.json"
    """, TRACELET="off", TRACELET_FILTER="-unwanted")
    assert done.paths() == ["kept"] and "cannot write program.py/x.json" in done.out


def test_misuse_is_refused():
    with pytest.raises(ValueError, match="bad schedule"):
        tracelet.set_schedule("often")
    for words in [(), (3,), ("a", "b")]:
        with pytest.raises(TypeError, match="takes a name"):
            tracelet.span(*words)
    with pytest.raises(TypeError, match="decorates a function"):
        tracelet.span("a")(int)
    tracelet.stop()
    with pytest.raises(RuntimeError, match="open already"), tracelet.span("a") as span, span:
        pass


def test_a_span_across_await_leaves_the_nesting_whole(run):
    done = run("""
        import asyncio, contextlib

        @contextlib.contextmanager
        def wrapped(name):
            with tracelet.span(name):
                yield

        @tracelet.span("decorated")
        async def request(delay):
            with tracelet.span("waits", delay=delay):
                try:
                    await asyncio.sleep(delay)
                finally:
                    with tracelet.span("computes"), wrapped("wrapped"), tracelet.span("leaf"):
                        pass
            with wrapped("wrapped waits"):
                await asyncio.sleep(0)
            with contextlib.ExitStack() as stack:
                stack.enter_context(tracelet.span("stacked"))
                await asyncio.sleep(0)

        async def main():
            await asyncio.gather(request(0.02), request(0.05))

        with tracelet.span("loop"):
            asyncio.run(main())
    """)
    assert done.paths() == sorted(["loop"] + 2 * [
        "loop/computes", "loop/computes/wrapped", "loop/computes/wrapped/leaf",
        "~decorated", "~decorated/waits", "~decorated/wrapped waits", "~decorated/stacked"])
    assert all(span["dur_us"] >= span["arg.delay"] * 0.99e6
               for span in done.spans() if span["name"] == "waits")


def test_a_block_without_await_nests_also_once_python_has_specialized_it(run):
    done = run("""
        import asyncio

        class Own:
            def __enter__(self):
                self.span = tracelet.span("own").__enter__()

            def __exit__(self, *error):
                self.span.__exit__(*error)

        async def main():
            for _ in range(200):
                with tracelet.span("plain"), Own():
                    pass
                with Own():
                    await asyncio.sleep(0)

        asyncio.run(main())
    """)
    assert done.paths() == sorted(200 * ["plain", "plain/own", "~own"])


def test_generators_keep_their_protocol(run):
    done = run("""
        import asyncio, threading

        @tracelet.span("tokens")
        def tokens():
            got = yield 1
            with tracelet.span("inside"):
                yield got

        @tracelet.span("stream")
        async def stream():
            try:
                yield (yield 1)
            except KeyError:
                yield "caught"

        async def main():
            items = stream()
            assert [await anext(items), await items.asend(2)] == [1, 2]
            assert await items.athrow(KeyError()) == "caught"
            await items.aclose()

        items = tokens()
        with tracelet.span("first"):
            assert [next(items), items.send(5)] == [1, 5]
        with tracelet.span("second"):
            pass
        other = threading.Thread(target=items.close)
        other.start()
        other.join()
        asyncio.run(main())
    """)
    assert done.paths() == ["first", "second", "~inside", "~stream", "~tokens"]
    assert not any("arg.exception" in span or "arg.tracelet.unfinished" in span
                   for span in done.spans())


@pytest.mark.parametrize("line, name, status", [
    ("1 / 0", "ZeroDivisionError", 1),
    ("signal.raise_signal(signal.SIGINT)", "KeyboardInterrupt", -signal.SIGINT),
    ("sys.exit(3)", "SystemExit", 3)])
def test_an_exception_is_named_and_the_trace_is_written(run, line, name, status):
    done = run(f"""
        import signal, sys
        signal.signal(signal.SIGINT, signal.default_int_handler)
        with tracelet.span("fails"):
            {line}
    """, status)
    assert done.events("X")[0]["args"] == {"exception": name}


def test_threads_have_their_names(run):
    done = run("""
        import threading
        work = tracelet.span("work")(lambda: None)
        thread = threading.Thread(target=work, name="loader")
        thread.start()
        thread.join()
        work()
        threading.current_thread().name = "renamed"
    """)
    assert sorted(span["thread"] for span in done.spans()) == ["loader", "renamed"]


def test_odd_functions_can_be_decorated(run):
    done = run("""
        import asyncio, functools, types

        @tracelet.span("old style")
        @types.coroutine
        def old_style():
            yield

        @tracelet.span("left open")
        async def stream():
            try:
                yield
            finally:
                await asyncio.sleep(0.01)

        async def main():
            global kept
            await old_style()
            await anext(kept := stream())

        asyncio.run(main())
        tracelet.span(functools.partial(print))()
    """)
    assert done.paths() == ["functools.partial", "~left open", "~old style"]
    assert done.errors == "tracelet: wrote out/t.json\n"


@pytest.mark.parametrize("work", ["tracelet.step()", "list(tokens())", "slow_argument()"])
def test_a_daemon_thread_does_not_spoil_the_exit(run, work):
    done = run(f"""
        import threading, time

        class Slow:
            def __str__(self):
                return str(time.sleep(0.001))

        def slow_argument():
            with tracelet.span("slow", value=Slow()):
                pass

        def tokens():
            with tracelet.span("tokens"):
                yield

        def forever():
            while True:
                {work}

        with tracelet.span("main"):
            threading.Thread(target=forever, daemon=True).start()
            time.sleep(0.02)
    """)
    assert "main" in {span["name"] for span in done.spans()}


@pytest.mark.parametrize("method", ["fork", "spawn", "forkserver"])
def test_every_worker_writes_a_trace(run, method):
    program = f"""
        import multiprocessing

        @tracelet.span("work")
        def work(n):
            return n

        tracelet.instant("imported")

        if __name__ == "__main__":
            context = multiprocessing.get_context("{method}")
            for n in range(2):
                worker = context.Process(target=work, args=(n,))
                worker.start()
                worker.join()
            with context.Pool(2) as pool:  # its end terminates them
                assert sum(pool.map(work, range(8), 1)) == 28
            work(0)
    """
    run(program)  # whose workers' files stay, and must not count
    done = run(program)
    assert done.paths() == ["work"] * 11
    assert [event["name"] for event in done.events("X")] == ["work"]
    assert "t-2.json" not in done.files()


def test_a_killed_program_leaves_a_trace_that_its_output_names(run, tmp_path):
    run("""
        import os, signal
        with tracelet.span("serve"):
            for _ in range(3):
                with tracelet.span("request"):
                    pass
            os.kill(os.getpid(), signal.SIGKILL)
    """, status=-signal.SIGKILL)
    with pytest.warns(tracelet.TraceWarning):
        names = pyarrow.table(tracelet.spans(tmp_path / "out/t.json"))["name"].to_pylist()
    assert sorted(names) == ["request"] * 3 + ["serve"]


def test_a_span_that_is_open_at_a_fork_counts_once(run):
    done = run("""
        import multiprocessing
        with tracelet.span("epoch"):
            work = tracelet.span("item")(lambda: None)
            worker = multiprocessing.get_context("fork").Process(target=work)
            worker.start()
            worker.join()
    """)
    assert done.paths() == ["epoch", "item"]


def test_spans_that_leave_their_threads_nesting_are_async(run):
    done = run("""
        import threading
        queued, fetch, later = map(tracelet.span, ["queued", "fetch", "later"])
        queued.__enter__()
        thread = threading.Thread(target=lambda: (queued.annotate(by="engine"), queued.__exit__()))
        thread.start()
        thread.join()
        fetch.__enter__()
        with later:  # as when a greenlet switches
            fetch.__exit__()
    """)
    assert done.paths() == ["later", "~fetch", "~queued"]
    assert {"by": "engine"} in [event.get("args") for event in done.events("b")]


def test_clear_starts_a_session_and_the_suffix_chooses_the_format(run):
    done = run("""
        for session in range(2):
            tracelet.clear()
            with tracelet.span(f"session {session}"):
                pass
    """, TRACELET_OUTPUT="out/t.tracelet")
    assert (done.folder / "out/t.tracelet").read_bytes().startswith(b"\x89TRACELT")
    assert done.paths() == ["session 1"]
