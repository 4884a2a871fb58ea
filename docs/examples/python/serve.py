"""The server of docs/tutorial-python.md: a worker thread answers 200 requests with a small model.

Usage: serve.py [--crash]
With --crash, request 150 brings the process down.
"""

import concurrent.futures
import ctypes
import sys
import time

import torch

import tracelet

torch.set_num_threads(1)
model = torch.nn.Sequential(torch.nn.Linear(256, 1024), torch.nn.GELU(), torch.nn.Linear(1024, 256))


def load_adapter(customer: str) -> torch.Tensor:
    if customer == "new":
        time.sleep(0.5)  # imitates a download
    return torch.ones(256)


@tracelet.span("tokenize")
def tokenize(rid: int) -> torch.Tensor:
    if rid == 150 and "--crash" in sys.argv:
        ctypes.string_at(0)  # imitates a bug in a native library
    return torch.ones(64, 256)


def answer(rid: int, customer: str) -> torch.Tensor:
    with tracelet.span("request", rid=rid, usage=True):
        tokens = tokenize(rid)
        with tracelet.span("adapter", customer=customer):
            adapter = load_adapter(customer)
        with tracelet.span("forward"), torch.inference_mode():
            return model(tokens * adapter)


with concurrent.futures.ThreadPoolExecutor(1, thread_name_prefix="worker") as pool:
    customers = ["new" if rid == 120 else "regular" for rid in range(200)]
    print("answered", len(list(pool.map(answer, range(200), customers))), "requests")
