# SPDX-License-Identifier: BSD-2-Clause
"""hot.py JOB MS: loops that a JIT compiler takes over, under a call through C."""
import sys
import time


def add_up(limit):
    total = 0
    for number in range(limit):
        total += number % 5 if number & 1 else 1
    return total


def weights():
    for limit in range(3000, 3010):
        yield add_up(limit)


def heaviest():
    return max(weights())


def stub():
    library.call_stub()


def repeat(job, seconds):
    end = time.process_time() + seconds
    while time.process_time() < end:
        job()


if sys.argv[1] == "stub":
    import ctypes
    library = ctypes.CDLL("./stub.so")
repeat(globals()[sys.argv[1]], int(sys.argv[2]) / 1000)
