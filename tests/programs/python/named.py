# SPDX-License-Identifier: BSD-2-Clause
"""Threads that have names. Usage: named.py JOB MS"""
import _thread
import os
import sys
import threading
import time

MS = int(sys.argv[2])


def spin():
    end = time.thread_time() + MS / 1000
    while time.thread_time() < end:
        sum(range(200))


def work(label):
    """Spins in a function that is called in_LABEL."""
    scope = {"spin": spin}
    exec(f"def in_{label}(): spin()", scope)
    scope[f"in_{label}"]()


def run(thread):
    thread.start()
    thread.join()


def named(name, label, kind=threading.Thread):
    return kind(target=work, args=(label,), name=name)


class Crowded(threading.Thread):
    """Has too many attributes for its instances to share their keys."""

    def __init__(self, **options):
        for i in range(300):
            setattr(self, f"a{i}", i)
        super().__init__(**options)


class Slotted(threading.Thread):
    __slots__ = ("extra",)


class Listed(threading.Thread, list):
    __hash__ = threading.Thread.__hash__


def renames():
    work("before")
    threading.current_thread().name = "second"
    work("after")


def names_itself(label):
    with open("/proc/thread-self/comm", "w") as name:
        name.write("by-prctl")
    work(label)


def forks():
    child = os.fork()
    if not child:
        work("child")
        os._exit(0)
    os.waitpid(child, 0)


def without_threading():
    done = _thread.allocate_lock()
    done.acquire()
    _thread.start_new_thread(lambda: (work("bare"), done.release()), ())
    done.acquire()


def kinds():
    run(threading.Thread(target=work, args=("default",)))
    run(named("cache-refresh-of-the-catalogue", "long"))
    run(named("größe", "latin"))
    run(named("计算-𠮷", "wide"))
    run(named("crowded", "crowded", Crowded))
    run(named("slotted", "slotted", Slotted))
    run(named("listed", "listed", Listed))
    opened = named("opened", "opened")
    vars(opened)
    run(opened)
    general = named("general", "general")
    vars(general)[1] = "a key that is no string"
    run(general)
    run(threading.Thread(target=renames, name="first"))
    run(threading.Thread(target=names_itself, args=("chosen",)))
    run(threading.Thread(target=names_itself, args=("both",), name="both"))
    run(threading.Thread(target=forks, name="forker"))
    broken = threading.Thread(target=lambda: (setattr(broken, "_name", b"x" * 99), work("broken")))
    run(broken)
    # It gets the stack, and so the ident, of a Thread that has ended.
    without_threading()
    work("main")
    # As a greenlet library would, this runs a Thread on a thread that is not its own.
    guest = named("guest", "guest")
    guest._bootstrap_inner = guest.run
    _thread.start_new_thread(guest._bootstrap, ())
    while hasattr(guest, "_target"):
        time.sleep(0.01)


def brief():
    for i in range(40):
        run(named(f"brief-{i}", i))
    os._exit(0)


def asleep():
    for i in range(3):
        name = f"sleeper-number-{i}-of-3"
        threading.Thread(target=time.sleep, args=(MS / 1000,), name=name).start()
    print("ready", flush=True)


globals()[sys.argv[1]]()
