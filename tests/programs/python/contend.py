# SPDX-License-Identifier: BSD-2-Clause
"""contend.py JOB: threads that wait, for the interpreter's lock or their own, until killed."""
import os
import queue
import sys
import threading
import time


def spins():
    while True:
        pass


def sleeps():
    time.sleep(3600)


def reads():
    os.read(os.pipe()[0], 1)


def pops():
    queue.Queue().get()


def crosses(mine, other, both):
    with mine:
        both.wait()
        other.acquire()  # the worker waits here


def start(function, *arguments):
    threading.Thread(target=function, args=arguments).start()


def share():
    for function in sleeps, reads, pops, spins, spins:
        start(function)
    time.sleep(0.1)
    print("ready", flush=True)
    threading.Event().wait()


def deadlock():
    first, second, both = threading.Lock(), threading.Lock(), threading.Barrier(2)
    start(crosses, first, second, both)
    with second:
        both.wait()
        print("ready", flush=True)
        with first:  # the main thread waits here
            pass


{"share": share, "deadlock": deadlock}[sys.argv[1]]()
