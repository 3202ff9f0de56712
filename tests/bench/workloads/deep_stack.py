# SPDX-License-Identifier: BSD-2-Clause
"""deep_stack.py MILLISECONDS: spins for that long under frame_01 > ... > frame_30.

Prints the turns of its loop a second, by the wall clock: a profiler that stops the process lowers
that, though it takes none of its CPU time. The clock starts after WARM_UP, once one has attached.
"""
import sys
from time import monotonic

WARM_UP = 0.2


def frame_30(seconds):
    for length in WARM_UP, seconds:
        start, turns = monotonic(), 0
        while monotonic() < start + length:
            for _ in range(2000):
                turns += 1
    return turns / (monotonic() - start)


# As in real code, each function is its own, and their frames differ in size.
for number in range(1, 30):
    variables = " = ".join(f"v{index}" for index in range(1 + number * 7 % 12))
    exec(compile(f"def frame_{number:02}(seconds):\n {variables} = seconds\n"
                 f" return frame_{number + 1:02}(v0)", f"module_{number // 3}.py", "exec"))

print("turns", round(globals()["frame_01"](int(sys.argv[1]) / 1000)))
