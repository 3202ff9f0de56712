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


def make_builtin():
    """Returns a function of one argument whose x86-64 code is generated, and is in a perf map."""
    import ctypes
    import mmap
    import os

    class Method(ctypes.Structure):
        _fields_ = [("name", ctypes.c_char_p), ("code", ctypes.c_void_p), ("flags", ctypes.c_int),
                    ("doc", ctypes.c_char_p)]

    # mov $200000, %ecx; 1: dec %ecx; jnz 1b; mov %rsi, %rdi; mov $PyNumber_Index, %rax; jmp *%rax
    index = ctypes.cast(ctypes.pythonapi.PyNumber_Index, ctypes.c_void_p).value
    code = bytes.fromhex("b9400d0300 ffc9 75fc 4889f7 48b8") + index.to_bytes(8, "little")
    memory = mmap.mmap(-1, 4096, mmap.MAP_PRIVATE, mmap.PROT_READ | mmap.PROT_WRITE | 4)
    memory.write(code + b"\xff\xe0")
    method = Method(b"kernel", ctypes.addressof(ctypes.c_char.from_buffer(memory)), 8)
    with open(f"/tmp/perf-{os.getpid()}.map", "w") as perf_map:
        print(f"{method.code:x} 20 kernel", file=perf_map)
    make = ctypes.pythonapi.PyCFunction_NewEx
    make.restype = ctypes.py_object
    return make(ctypes.byref(method), None, None), (memory, method)


def builtin():
    for _ in range(20):
        kernel(1)


def repeat(job, seconds):
    end = time.process_time() + seconds
    while time.process_time() < end:
        job()


if sys.argv[1] == "stub":
    import ctypes
    library = ctypes.CDLL("./stub.so")
if sys.argv[1] == "builtin":
    kernel, kept = make_builtin()
repeat(globals()[sys.argv[1]], int(sys.argv[2]) / 1000)
