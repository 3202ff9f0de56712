# SPDX-License-Identifier: BSD-2-Clause
"""Prints the stack that `traceback` sees at the spot where the time goes, as a folded line."""
import os
import sys
import threading
import traceback

from workload import deadline, main, spin, thread_time


def print_stack():
    frames = []
    for frame, line in traceback.walk_stack(sys._getframe(1)):
        code = frame.f_code
        name = getattr(code, "co_qualname", code.co_name)
        frames.append(f"{name} ({os.path.basename(code.co_filename)}:{line})")
    print(";".join(reversed(frames)))


def spot(ms):
    print_stack(), spin(ms)


def decorated(function):
    def wrapper(*arguments):
        return function(*arguments)

    return wrapper


class Exit:
    def __init__(self, ms):
        self.ms = ms

    def __enter__(self):
        pass

    def __exit__(self, *exception):
        far_apart(self.ms)


# Steps between lines and between instructions that are too long for one entry of a line table.
exec(compile("def far_apart(ms):\n x = [" + "ms, " * 300 + "]" + "\n" * 700 +
             " spot(\n" + "\n" * 300 + "ms)\n return x", "long.py", "exec"), globals())
far_apart = globals()["far_apart"]


def generator(ms):
    try:
        raise KeyError
    except KeyError:
        with Exit(ms):
            pass
    yield


@decorated
def in_class_body(ms):
    class Body:
        value = [
            list(generator(each))
            for each in [ms]
        ]


def tangle(ms):
    for turn in range(3):
        if turn == 2:
            sorted(
                [ms],
                key=lambda each: in_class_body(each),
            )


def tangle_in_thread(ms):
    """A free-threaded build gives each further thread its own copy of the instructions."""
    thread = threading.Thread(target=tangle, args=[ms])
    thread.start()
    thread.join()


def two_lines(ms):
    first, second = deadline(ms * 3 / 4), deadline(ms)
    while thread_time() < first: pass  # noqa: E701
    while thread_time() < second: pass  # noqa: E701


main(globals())
