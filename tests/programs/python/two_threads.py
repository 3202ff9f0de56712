# SPDX-License-Identifier: BSD-2-Clause
"""Usage: two_threads.py MS

Two threads that each use MS of CPU time: one in Python, and one in a library and in the kernel.
"""
import sys
import threading
import time
import zlib


def count():
    total = 0
    for i in range(20000):
        total += i * i
    return total


def squeeze():
    with open("/dev/urandom", "rb") as noise:
        zlib.compress(noise.read(1 << 16))


def repeat(job):
    end = time.thread_time() + int(sys.argv[1]) / 1000
    while time.thread_time() < end:
        job()


def work():
    with open("/proc/thread-self/comm", "w") as name:
        name.write("squeezer")
    repeat(squeeze)


worker = threading.Thread(target=work)
worker.start()
repeat(count)
worker.join()
