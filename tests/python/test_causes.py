"""What explains a slow span: its thread's usage, locks and the garbage collector."""

import pytest
import tracelet


def test_usage(run):
    done = run("""
        import time

        @tracelet.span("sleeps", usage=True, n=1)
        def sleep():
            for _ in range(3):
                time.sleep(0.005)

        @tracelet.span("async", usage=True)
        def generator():
            yield

        sleep()
        list(generator())
        with tracelet.span("without", usage=False), tracelet.span("tokens", usage=7):
            pass
    """)
    args = {event["name"]: event.get("args") for event in done.events("X") + done.events("b")}
    assert args["sleeps"].keys() >= {"n", "cpu_ns", "faults", "waits", "preemptions"}
    assert args["sleeps"]["waits"] >= 3 and args["sleeps"]["cpu_ns"] > 0
    assert (args["without"], args["async"], args["tokens"]) == (None, None, {"usage": 7})


def test_a_lock_records_its_waits_with_the_holder(run):
    done = run("""
        import threading

        lock = tracelet.Lock("cache")
        results = []
        with lock:
            assert lock.locked() and not lock.acquire(blocking=False)
            waiter = threading.Thread(target=lambda: results.append(lock.acquire(timeout=0.001)))
            waiter.start()
            waiter.join()
        assert results == [False] and not lock.locked()
        print(threading.get_native_id(), waiter.native_id)

        tracelet.stop()
        ready = threading.Condition(lock)

        def notify():
            with ready:
                results.append(True)
                ready.notify()

        with ready:
            threading.Thread(target=notify).start()
            assert ready.wait_for(lambda: results[-1], 60)
    """)
    holder, waiter = map(int, done.out.split())
    assert [(event["name"], event["cat"], event["tid"], event["args"])
            for event in done.events("X")] == [("cache", "lock", waiter, {"holder": holder})]


def test_a_wait_that_gets_the_lock_names_its_last_holder(run):
    done = run("""
        import sys, threading

        sys.setswitchinterval(100)  # so that this thread goes on only once the other waits
        lock = tracelet.Lock("cache")
        waiter = threading.Thread(target=lock.acquire)
        with lock:
            waiter.start()
        waiter.join()
        print(threading.get_native_id())
    """)
    assert [event["args"] for event in done.events("X")] == [
        {"holder": int(done.out), "last_holder": int(done.out)}]


def test_a_lock_refuses_what_a_plain_one_does():
    lock = tracelet.Lock("lock")
    with pytest.raises(RuntimeError):
        lock.release()
    for words in [(False, 1), (True, -2)]:
        with pytest.raises(ValueError):
            lock.acquire(*words)
    assert not lock.locked()


def test_collections_are_spans_while_it_records(run):
    done = run("""
        import gc, threading

        gc.disable()
        gc.collect()
        with tracelet.span("request"):
            for _ in range(5):
                circle = []
                circle.append(circle)
            del circle
            gc.collect(1)
        other = threading.Thread(target=gc.collect)
        other.start()
        other.join()
        tracelet.stop()
        gc.collect()
        tracelet.start()
    """)
    assert done.paths(with_gc=True) == ["gc", "request", "request/gc"]
    inner, other = sorted((event for event in done.events("X", with_gc=True)
                           if event["name"] == "gc"), key=lambda event: event["ts"])
    assert inner["cat"] == "python" and inner["args"] == {"generation": 1, "collected": 5}
    assert other["args"]["generation"] == 2 and other["tid"] != inner["tid"]


def test_collections_and_free_locks_make_no_trace(run):
    done = run("""
        import gc

        gc.collect()
        with tracelet.Lock("free"), tracelet.span("unwanted"):
            tracelet.set_metadata("model", "tiny")
            gc.collect()
    """, TRACELET_FILTER="-unwanted")
    assert done.files() == []
