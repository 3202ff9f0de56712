# SPDX-License-Identifier: BSD-2-Clause
"""Usage: pypy3 nest.py JOB MS [cold]. Once all is compiled, a child called "hot" does the job."""
import math
import os
import signal
import sys
import time

DEPTH = 20
old = [None] * 50000


def spin(count):
    total = 0.0
    for i in range(count):
        old[i % len(old)] = (i, total)  # allocates, and needs a write barrier
        total += math.sin(i)
    return total


def direct(count, depth=DEPTH):
    return direct(count, depth - 1) if depth else spin(count)


def through_c(count, depth=DEPTH):
    if not depth:
        return spin(count)
    return sorted([depth - 1], key=lambda rest: through_c(count, rest))


def fibonacci(n):
    return n if n < 2 else fibonacci(n - 1) + fibonacci(n - 2)


def calls(count):
    return fibonacci(count.bit_length() + 4)


def clock(count):
    for _ in range(count // 20 + 20):
        time.time()


def work(job, seconds):
    with open("/proc/self/comm", "w") as name:
        name.write("hot")
    end = time.process_time() + seconds
    while time.process_time() < end:
        job(200000)


def main(job, milliseconds, cold=False):
    job = globals()[job]
    for _ in range(300):
        job(30)
    if cold:  # The profiler cannot load the child's tables.
        os.kill(os.getppid(), signal.SIGSTOP)
    try:
        if not os.fork():
            work(job, int(milliseconds) / 1000)
            os._exit(0)
        return os.wait()[1] != 0
    finally:
        os.kill(os.getppid(), signal.SIGCONT)


sys.exit(main(*sys.argv[1:]))
