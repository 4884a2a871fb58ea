"""Seeded traces with ties, overlaps, recursion, operators, devices and async spans."""

import json
import random


class RandomTrace:
    def __init__(self, seed):
        self.random = random.Random(seed)
        self.events = []
        self.children_first = seed % 2 == 0
        self.device_now = 0
        for tid in 1, 2:
            now = self.random.randrange(50)
            for _ in range(6):
                now = self.call(tid, now, 0)
        for request in range(4):
            self.request(request)

    def step(self):
        return self.random.choice([0, 0, 1, 7, 40])

    def call(self, tid, start, depth):
        """Returns the end, which the span itself may overstep."""
        kind = self.random.choice(["user_annotation", "cpu_op", "cpu_op", "plain"])
        span = {"ph": "X", "cat": kind, "name": kind[0] + self.random.choice("12"), "pid": 9,
                "tid": tid, "ts": start}
        place = len(self.events)
        now = start + self.step()
        for _ in range(self.random.randrange(3) if depth < 4 else 0):
            now = self.call(tid, now, depth + 1) + self.step()
        if self.random.random() < 0.4:
            now = self.launch(tid, now)
        span["dur"] = now - start + (self.random.random() < 0.1)
        self.events.insert(len(self.events) if self.children_first else place, span)
        return now

    def launch(self, tid, start):
        link = {"correlation": len(self.events)}
        self.device_now = max(self.device_now, start) + self.step()
        length = 1 + self.step()
        self.events += [
            {"ph": "X", "cat": "cuda_runtime", "name": "cudaLaunchKernel", "pid": 9, "tid": tid,
             "ts": start, "dur": 2, "args": link},
            {"ph": "X", "cat": "kernel", "name": self.random.choice(["gemm", "ncclKernel"]),
             "pid": 0, "tid": 7, "ts": self.device_now, "dur": length,
             "args": {"device": 0, "stream": 7, **link}}]
        self.device_now += length
        return start + 2

    def request(self, number):
        start = self.random.randrange(500)
        edges = [("b", "request"), ("b", "queued"), ("e", "queued"), ("e", "request")]
        for phase, name in edges:
            start += 1 + self.step()
            self.events.append({"ph": phase, "cat": "net", "name": name, "id": number, "pid": 9,
                                "tid": 1, "ts": start})

    def write(self, path):
        with open(path, "w", encoding="ascii") as out:
            json.dump({"traceEvents": self.events}, out)
