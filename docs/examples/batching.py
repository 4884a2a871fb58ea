"""A server with a queue and continuous batching, as batching.cpp is, on asyncio and one thread.

Usage: batching.py [queue|batch|lock|sleep|preemption|gc]
The word plants that trouble in the requests 10, 30, 50 and so on.
"""

import asyncio
import dataclasses
import gc
import hashlib
import os
import queue
import sys
import threading
import time

import tracelet

REQUESTS, LARGEST_BATCH, TROUBLE_SECONDS = 200, 4, 0.03


@dataclasses.dataclass
class Request:
    id: int
    context: int
    taken: asyncio.Event
    computed: asyncio.Event
    tokens_left: int = 4

    def meets(self, kind: str, ahead: int = 0) -> bool:
        return sys.argv[1:] == [kind] and (self.id + ahead) % 20 == 10


arrived: queue.Queue[Request] = queue.Queue()
cache = tracelet.Lock("kv_cache")
objects: list[list[int]] = [[] for _ in range(1_500_000 if sys.argv[1:] == ["gc"] else 0)]


def compute(seconds: float, block: bytes = bytes(100_000)) -> None:
    """Mostly without the interpreter's lock, as a runtime's operators do."""
    end = time.thread_time() + seconds
    while time.thread_time() < end:
        hashlib.sha1(block)


def start_eviction() -> None:
    has_lock = threading.Event()

    def evict() -> None:
        with cache, tracelet.span("evict"):
            has_lock.set()
            time.sleep(TROUBLE_SECONDS)

    threading.Thread(target=evict, name="evictor").start()
    has_lock.wait()


def give_way_to_a_neighbour() -> None:
    cores = os.sched_getaffinity(0)
    os.sched_setaffinity(0, {min(cores)})
    neighbour = threading.Thread(target=hashlib.pbkdf2_hmac, args=("sha512", b"", b"", 50_000))
    neighbour.start()
    while neighbour.is_alive():
        os.sched_yield()
    os.sched_setaffinity(0, cores)


def run_batch(running: list[Request]) -> None:
    def has(kind: str) -> bool:
        return any(each.tokens_left == 2 and each.meets(kind) for each in running)

    with tracelet.span("batch", part_of=[each.context for each in running], usage=True):
        if has("lock"):
            start_eviction()
        with tracelet.span("attention"), cache:
            compute(0.0002)
        with tracelet.span("matmul"):
            compute(TROUBLE_SECONDS if has("batch") else 0.0003)
        with tracelet.span("sample"):
            if has("sleep"):
                time.sleep(TROUBLE_SECONDS)
            if has("preemption"):
                give_way_to_a_neighbour()
            if has("gc"):
                gc.collect()


def run_engine(loop: asyncio.AbstractEventLoop) -> None:
    running: list[Request] = []
    while True:
        while len(running) < LARGEST_BATCH and not (running and arrived.empty()):
            request = arrived.get()
            loop.call_soon_threadsafe(request.taken.set)
            with tracelet.span("prefill", part_of=request.context, usage=True):
                compute(TROUBLE_SECONDS if request.meets("queue", ahead=1) else 0.0002)
            running.append(request)
        run_batch(running)
        for request in running:
            request.tokens_left -= 1
        while running and running[0].tokens_left == 0:
            loop.call_soon_threadsafe(running.pop(0).computed.set)


async def serve(number: int) -> None:
    with tracelet.span("request", rid=number) as span:
        request = Request(number, span.context(), asyncio.Event(), asyncio.Event())
        with tracelet.span("queued"):
            arrived.put(request)
            await request.taken.wait()
        await request.computed.wait()
        with tracelet.span("reply"):
            compute(0.00005)


async def main() -> None:
    threading.Thread(target=run_engine, args=(asyncio.get_running_loop(),), name="engine",
                     daemon=True).start()
    async with asyncio.TaskGroup() as tasks:
        for number in range(REQUESTS):
            tasks.create_task(serve(number))
            await asyncio.sleep(0.01 if number % 2 == 0 else 0.001)  # they come in pairs


asyncio.run(main())
