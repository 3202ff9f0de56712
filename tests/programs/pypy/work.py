# SPDX-License-Identifier: BSD-2-Clause
"""What is particular to PyPy. The other jobs are those of ../python, which must be on the path."""
import gc
import os
import re
import sys
import time

from workload import deadline, main, spin, thread_time, under_bsearch


def heavy(count):
    total = 0
    for number in range(count):
        total = (total * 31 + number) % 1000003
    return total


def light(count):
    total = 0
    for number in range(count):
        total = (total * 31 + number) % 1000003
    return total


def three_to_one(ms):
    end = deadline(ms)
    while thread_time() < end:
        heavy(30000)
        light(10000)


def divide(value):
    """Slow, and without a loop, so that it is inlined."""
    value = (value * 7919 + 1) % (value % 97 + 1009)
    value = (value * 7919 + 1) % (value % 97 + 1009)
    value = (value * 7919 + 1) % (value % 97 + 1009)
    return (value * 7919 + 1) % (value % 97 + 1009)


def thrice(value):
    return divide(divide(divide(value)))


def once(value):
    return divide(value)


def inlines(ms):
    end = deadline(ms)
    value = 1
    while thread_time() < end:
        for number in range(5000):
            value = once(thrice(value + number))


def bottom():
    return heavy(3000)


def recurse(depth):
    return recurse(depth - 1) + 1 if depth > 1 else bottom()


def recurses(ms):
    """Hot enough for the JIT to inline some of the calls and compile the others."""
    for _ in range(400):  # in a guest, the JIT alone would use up the time
        recurse(20)
    end = deadline(ms)
    while thread_time() < end:
        recurse(20)


def grow(depth, seed):
    return [grow(depth - 1, seed * 7 + child) for child in range(1 + seed % 3)] if depth else []


def tree(children):
    if not children:
        return heavy(40)
    total = 0
    for child in children:
        total += tree(child)
    return total


def branches(ms):
    """Generated code both begins calls of tree() and hands them on at their loop."""
    root = grow(8, 1)
    for _ in range(100):  # in a guest, the JIT alone would use up the time
        tree(root)
    end = deadline(ms)
    while thread_time() < end:
        tree(root)


def produce():
    for number in range(2000):
        yield divide(number) + light(20)


def relay():
    yield from produce()


def pass_on():
    yield from relay()


def delegates(ms):
    end = deadline(ms)
    while thread_time() < end:
        for _ in pass_on():
            pass


def unparses(ms):
    """Calls that are not inlined then stay in the interpreter for long, and not only by chance."""
    import argparse
    import ast
    import pypyjit

    pypyjit.set_param(function_threshold=100000)
    with open(argparse.__file__) as file:
        module = ast.parse(file.read())
    end = deadline(ms)
    while thread_time() < end:
        ast.unparse(module)


GENERATION = """
def leaf_{0}(count):
    total = 0
    for number in range(count):
        total = (total * 31 + number) % 1000003

def middle_{0}(count):
    leaf_{0}(count)

def outer_{0}(count):
    for _ in range(40):
        middle_{0}(count)
"""


def recompiles(ms):
    """Each generation's code takes the place of an earlier one's, from which only names differ."""
    import pypyjit

    pypyjit.set_param(threshold=20, function_threshold=20, loop_longevity=1)
    end, number = deadline(ms), 0
    while thread_time() < end:
        names = {}
        exec(compile(GENERATION.format(number), "made.py", "exec"), names)
        for count in [30] * 3 + [20000] * 2:
            names[f"outer_{number}"](count)
        gc.collect()
        number += 1


def nap(seconds):
    time.sleep(seconds)


def rest(seconds):
    nap(seconds)


def sleeps(ms):
    """The last, long sleep is in generated code."""
    print("ready", flush=True)
    for seconds in [0.0] * 3000 + [ms / 1000]:
        rest(seconds)


def sorts(ms):
    """PyPy's sorted() is written in Python, and is hidden from tracebacks."""
    end = deadline(ms)
    while thread_time() < end:
        sorted(range(3000, 3010), key=heavy)


def switches(ms):
    """Each greenlet has a list of its own, and they take turns on one stack."""
    from greenlet import greenlet

    def work(job, count):
        while True:
            job(count)
            parent.switch()

    def first():
        work(heavy, 30000)

    def second():
        work(light, 10000)

    end = deadline(ms)
    parent, workers = greenlet.getcurrent(), [greenlet(first), greenlet(second)]
    while thread_time() < end:
        for worker in workers:
            worker.switch()


def matches(ms):
    """The JIT compiles regular expressions too."""
    end = deadline(ms)
    search, text = re.compile("(?:a|bc)*?d").match, "abc" * 3000
    while thread_time() < end:
        search(text)


def define(name, callee=spin):
    names = {"callee": callee}
    exec(compile(f"def {name}(x):\n callee(x)", "made.py", "exec"), names)
    return names.pop(name)


def crowd(ms):
    """Some of the jobs take the slots that are freed all over a long list of code objects."""
    import pypyjit

    filler = [heavy.__code__.replace() for _ in range(25000)]
    del filler[::10]
    gc.collect()
    model = define("model").__code__

    def copy(name, callee):
        names = {field: name for field in ("co_name", "co_qualname") if hasattr(model, field)}
        return type(define)(model.replace(**names), {"callee": callee})

    turns = [copy(f"turn_{number}", copy(f"job_{number}", spin)) for number in range(25000)]
    pypyjit.set_param("off")  # or it traces the loop below, in time that is no job's
    print("ready", flush=True)
    end = deadline(ms)
    while thread_time() < end:
        for turn in turns[::250]:
            turn(2)


def in_child(number, ms):
    define(f"turn_{number}", define(f"job_{number}"))(ms)
    os._exit(0)


def children(ms):
    """Each is gone in a moment, and has the same IDs for other functions."""
    for number in range(10):
        os.waitpid(os.fork() or in_child(number, ms / 10), 0)


def own_entry():
    """The caller's entry in this thread's list, as three words: next, ID and kind."""
    import _cffi_backend as ffi
    import ctypes

    words = ffi.new_pointer_type(ffi.new_primitive_type("long"))
    get = ctypes.CDLL(None).pthread_getspecific
    get.restype = ctypes.c_void_p
    innermost = 10 if sys.pypy_version_info >= (8,) else 9
    for key in range(16):
        found = ffi.cast(words, get(key) or 0)
        if found and found[0] == 42:
            return ffi.cast(words, ffi.cast(words, found[innermost])[0])
    sys.exit("this thread's locals were not found")


def corrupt(ms):
    import _cffi_backend as ffi

    entry = own_entry()
    address = int(ffi.cast(ffi.new_primitive_type("long"), entry))
    index, value = {
        "circle": (0, address),
        "wild_link": (0, 8),
        "unknown_id": (1, 1 << 40),
        "odd_id": (1, 7),
        "unknown_kind": (2, 9),
        "false_jit_frame": (2, 3),
    }[sys.argv[3]]
    sound, entry[index] = entry[index], value
    under_bsearch(lambda: spin(ms))
    entry[index] = sound


main(globals())
