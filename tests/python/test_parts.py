"""Spans that are part of others."""

import json


def wholes(done):
    """"part < whole" for each pair, sorted."""
    spans = done.spans()
    names = {span.get("arg.tracelet.context"): span["name"] for span in spans}

    def ids(span):
        cell = json.loads(str(span.get("arg.tracelet.part_of") or "[]"))
        return cell if isinstance(cell, list) else [cell]

    return sorted(f"{span['name']} < {names[id]}" for span in spans for id in ids(span))


def test_contexts_and_begin(run):
    done = run("""
        import threading

        first, second = tracelet.begin("first", rid=1), tracelet.begin("second", category="net")
        with tracelet.span("queue") as queue:
            both = [first.context(), second.context()]
            assert queue.context() == queue.context() not in [0, *both]
        tracelet.begin("queued", part_of=first.context()).end()

        def work():
            with tracelet.span("batch", part_of=both) as batch:
                batch.annotate(part_of=queue.context())
            first.annotate(tokens=3)
            first.end()

        thread = threading.Thread(target=work)
        thread.start()
        thread.join()
        first.end()
        tracelet.stop()
        off = tracelet.begin("off")
        with queue:
            assert queue.context() == off.context() == 0
        tracelet.start()
        with tracelet.span("alone", part_of=off.context()), tracelet.span("odd", part_of="text"):
            del second
    """)
    assert wholes(done) == ["batch < first", "batch < queue", "batch < second", "queued < first"]
    assert done.paths() == ["alone", "alone/odd", "batch", "queue", "~first", "~first/queued",
                            "~second"]
    begun = {event["name"]: event for event in done.events("b")}
    assert begun["first"]["args"] == {"rid": 1, "tokens": 3,
                                      "tracelet.context": begun["queued"]["args"].popitem()[1]}
    assert begun["second"]["cat"] == "net" and "tracelet.unfinished" not in begun["second"]["args"]
    plain = {event["name"]: event.get("args") for event in done.events("X")}
    assert plain["alone"] is None and plain["odd"] == {"part_of": "text"}


def test_spans_of_a_task_are_parts_by_themselves(run):
    done = run("""
        import asyncio, contextvars

        contextvars.ContextVar("other").set(1)

        def blocking(name):
            with tracelet.span(name + " thread"), tracelet.span(name + " deeper"):
                pass

        async def child(name):
            with tracelet.span(name + " child"):
                await asyncio.sleep(0)

        async def request(name):
            with tracelet.span(name):
                with tracelet.span(name + " queued"):
                    await asyncio.sleep(0.001)
                with tracelet.span(name + " spawn"):
                    task = asyncio.create_task(child(name))
                await task
                await asyncio.to_thread(blocking, name)
                tracelet.begin(name + " begun").end()
                with tracelet.span(name + " detached", part_of=()):
                    pass
            with tracelet.span(name + " after"):
                pass

        async def main():
            await asyncio.gather(request("a"), request("b"))

        with tracelet.span("loop"):
            with tracelet.span("before"):
                pass
            asyncio.run(main())
            with tracelet.span("outside"), tracelet.span("plain"):
                pass
    """)
    pairs = ["X begun < X", "X child < X spawn", "X deeper < X thread", "X queued < X",
             "X spawn < X", "X thread < X"]
    assert wholes(done) == [pair.replace("X", name) for name in "ab" for pair in pairs]
    assert {"~a/a queued", "~b/b begun"} < set(done.paths())
    with_ids = {span["name"] for span in done.spans() if span["arg.tracelet.context"]}
    assert with_ids == {"a", "a spawn", "a thread", "b", "b spawn", "b thread"}


def test_a_generator_that_is_left_takes_no_later_parts(run):
    done = run("""
        import asyncio

        async def tokens():
            with tracelet.span("tokens"):
                yield 1

        async def main():
            with tracelet.span("request"):
                left = tokens()
                await anext(left)
                await asyncio.create_task(left.aclose())
                with tracelet.span("later"):
                    pass
                kept = tokens()
                await anext(kept)
            with tracelet.span("next"):
                await kept.aclose()

        asyncio.run(main())
    """)
    assert wholes(done) == ["later < request", "tokens < request", "tokens < request"]
