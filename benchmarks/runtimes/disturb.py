"""Adds to 64 MB of numbers, in bursts of 0.05 to 0.6 s with pauses as long, until it is ended."""

import random
import time

import numpy

numbers = numpy.ones(8_000_000)
while True:
    end = time.monotonic() + random.uniform(0.05, 0.6)
    while time.monotonic() < end:
        numbers += 1
    time.sleep(random.uniform(0.05, 0.6))
