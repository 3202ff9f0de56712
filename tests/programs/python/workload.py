# SPDX-License-Identifier: BSD-2-Clause
"""What the Python test programs share. Each is run as: PROGRAM JOB MILLISECONDS."""
import sys
from time import thread_time


def deadline(ms):
    return thread_time() + ms / 1000


def spin(ms):
    """Use that much CPU time, and call no Python function."""
    end = thread_time() + ms / 1000
    while thread_time() < end:
        for _ in range(2000):
            pass


def under_bsearch(function):
    """Call it from libc, whose frame has a name even where the interpreter is stripped."""
    import ctypes

    @ctypes.CFUNCTYPE(ctypes.c_int, ctypes.c_void_p, ctypes.c_void_p)
    def compare(key, item):
        function()
        return 0

    one = ctypes.c_size_t(1)
    ctypes.CDLL(None).bsearch(b"a", b"a", one, one, compare)


def main(jobs):
    jobs[sys.argv[1]](int(sys.argv[2]))
