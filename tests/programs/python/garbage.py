# SPDX-License-Identifier: BSD-2-Clause
"""Work for the cycle collector, and work that only looks like it."""
import gc
import weakref

from workload import deadline, main, spin, thread_time


class Stopwatch:
    """Prints what percentage of a block's CPU time went on collections, by gc.callbacks."""

    def __enter__(self):
        self.start = thread_time()
        self.collecting = 0
        gc.callbacks.append(self.note)

    def note(self, phase, info):
        self.collecting += thread_time() if phase == "stop" else -thread_time()

    def __exit__(self, *exception):
        gc.callbacks.remove(self.note)
        print("measured", round(100 * self.collecting / (thread_time() - self.start)))


def allocate(ms):
    end = deadline(ms)
    while thread_time() < end:
        kept = []
        for _ in range(20000):
            kept.append([kept, [], [], [], []])
        del kept[10000:]


def automatic(ms):
    # Few and long collections, so that the callbacks themselves count for nothing.
    gc.set_threshold(10000, 1, 1)
    with Stopwatch():
        allocate(ms)


def disabled(ms):
    gc.disable()
    allocate(ms)


def collect(ms):
    end = deadline(ms)
    while thread_time() < end:
        gc.collect()


def explicit(ms):
    with Stopwatch():
        collect(ms / 2)
        spin(ms / 2)


class Doomed:
    def __init__(self, last_act, in_cycle):
        self.last_act = last_act
        self.cycle = self if in_cycle else None

    def __del__(self):
        self.last_act()


def finalizers(ms):
    def in_cycle():
        spin(ms / 3)

    def alone():
        spin(ms / 3)

    def forget(reference):
        spin(ms / 3)

    gc.disable()
    Doomed(alone, in_cycle=False)
    reference = weakref.ref(Doomed(in_cycle, in_cycle=True), forget)
    gc.collect()
    assert reference() is None


def beside(job):
    """A finalizer waits for another thread, which so runs in the midst of a collection."""
    import threading

    thread = threading.Thread(target=job)
    gc.disable()
    Doomed(lambda: (thread.start(), spin(30), thread.join()), in_cycle=True)
    gc.collect()


def bystander(ms):
    import hashlib

    def holds_the_lock():
        spin(ms / 2)

    def has_released_it():
        end = deadline(ms / 2)
        while thread_time() < end:
            hashlib.sha256(bytes(1 << 20))

    beside(holds_the_lock)
    beside(has_released_it)


def in_thread(ms):
    import threading

    thread = threading.Thread(target=collect, args=[ms / 2])
    # Make each collection long beside the passing of the lock.
    thread.ballast = [[] for _ in range(200000)]
    thread.start()
    spin(ms / 2)
    thread.join()


if __name__ == "__main__":
    main(globals())
