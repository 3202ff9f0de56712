# SPDX-License-Identifier: BSD-2-Clause
"""Stacks of a known shape."""
import gc
import os
import sys

from workload import deadline, main, spin, thread_time, under_bsearch


def inner(ms):
    spin(ms)


def outer(ms):
    inner(ms)


def announced(ms):
    print("ready", flush=True)
    outer(ms)


def method(ms):
    from shop.cart import Shop

    Shop().total(ms)


def key(ms):
    spin(ms)
    return 0


def sorts(ms):
    sorted([ms / 2, ms / 2], key=key)


def searches(ms):
    under_bsearch(lambda: inner(ms))


def spins(ms):
    spin(ms)


def hashes(ms):
    end = deadline(ms)
    data = bytes(1 << 20)
    while thread_time() < end:
        sys.modules["hashlib"].sha256(data)


def two_threads(ms):
    import hashlib
    import threading

    hashlib.sha256()
    threads = {job: threading.Thread(target=job, args=[ms]) for job in (spins, hashes)}
    for thread in threads.values():
        thread.start()
    for job, thread in threads.items():
        thread.join()
        print(job.__name__, thread.native_id)


def 计算(ms):
    spin(ms)


def 𠮷田(ms):
    计算(ms)


def считать(ms):
    𠮷田(ms)


def größe(ms):
    считать(ms)


def produce(ms):
    for _ in range(10):
        yield spin(ms / 10)


def relay(ms):
    yield from produce(ms)


def consume(ms):
    for _ in relay(ms):
        pass


class Pause:
    def __await__(self):
        yield


async def fetch(ms):
    for _ in range(10):
        await Pause()
        spin(ms / 10)


async def handle(ms):
    await fetch(ms)


async def serve(ms):
    await handle(ms)


async def idle():
    while True:
        await Pause()


def event_loop(ms):
    tasks = [idle(), serve(ms)]
    try:
        while True:
            for task in tasks:
                task.send(None)
    except StopIteration:
        pass


def descend(depth, ms):
    if depth > 1:
        descend(depth - 1, ms)
    else:
        spin(ms)


def deep(ms):
    descend(500, ms)


RARE_CODE = compile("""
for _ in range(8):
    note: int = +cell
    first, *rest = [*(1, 2)]
    total = [*rest, *rest], {**{1: 2}, **{3: 4}}, {*rest}, (*rest,), rest[::2], f"{first!s:>2}"
    del note, first, total
    try:
        (one,) = rest + rest
    except ValueError:
        pass
    try:
        del missing
    except NameError:
        pass
    try:
        assert not rest
    except AssertionError:
        pass
""" + """
    match {"key": rest}:
        case {"key": [value, *others], **more}:
            pass
    match cell:
        case int(value):
            pass
""" * (sys.version_info >= (3, 10)), "rare.py", "exec")


def rare_instructions(ms):
    """What a build's training runs seldom do, and so its compiler moves out of the way."""
    global victim
    end = deadline(ms)
    cell = items = ()

    def capture():
        return cell

    print("ready", flush=True)
    while thread_time() < end:
        for number in range(200):
            victim = cell = +number, ~number, {*items}, {**{}}, f"{number!a}"
            del victim, cell
            cell = number
            try:
                raise KeyError from None
            except KeyError:
                pass
            if number % 4 == 0:
                exec(RARE_CODE, {"cell": cell})


def define(name, callee):
    """A new function of one argument. Any two differ only in their names."""
    names = {"callee": callee}
    exec(compile(f"def {name}(x):\n callee(x)", "made.py", "exec"), names)
    return names.pop(name)


def run_job(job):
    job[0](job[1])


def reuse(ms):
    """turn_N, which stays, calls job_N, which is freed before the next is made."""
    turns = {number: define(f"turn_{number}", run_job) for number in range(10, 40)}
    addresses = set()
    gc.freeze()
    for number, turn in turns.items():
        job = define(f"job_{number}", spin)
        addresses.add(id(job.__code__))
        turn((job, ms / len(turns)))
        del job
        gc.collect()
    print("reused", len(turns) - len(addresses))


def renames(ms):
    """
    The same, but job_N is far from the leaf, and a long life ends with many short ones. From
    turn_30 on the name stays, and only the end of a long path tells the jobs apart.
    """
    turns = {number: define(f"turn_{number}", run_job) for number in range(10, 50)}
    model = define("job", lambda ms: descend(6, ms))
    folder = "/" + "long/" * 80
    addresses = set()
    gc.freeze()
    for number, turn in turns.items():
        name = {"co_name": f"job_{min(number, 30)}"}
        if sys.version_info >= (3, 11):
            name["co_qualname"] = name["co_name"]
        code = model.__code__.replace(co_filename=f"{folder}made_{number}.py", **name)
        addresses.add(id(code))
        turn((type(model)(code, model.__globals__), ms / (4 if number % 20 == 10 else 80)))
        del code, name
        gc.collect()
    print("reused", len(turns) - len(addresses))


async def cleans_up(ms):
    try:
        await Pause()
    finally:
        spin(ms)


async def delegates(ms):
    await cleans_up(ms)


def cancels(ms):
    task = delegates(ms)
    task.send(None)
    try:
        task.throw(KeyError())
    except KeyError:
        pass


def compile_and_run(blank_lines, ms):
    exec(compile("pass" + "\n" * blank_lines + "spin(ms)", "made.py", "exec"))


def near(ms):
    compile_and_run(3, ms)


def far(ms):
    compile_and_run(6, ms)


def recompiles(ms):
    for job in [near] * 5 + [far] * 5:
        job(ms / 10)


def after_exec(ms):
    spin(ms)


def forks(ms):
    """The two new functions are likely to get the same address."""
    spin(ms / 4)
    child = os.fork()
    define("in_parent" if child else "in_child_", spin)(ms)
    if child:
        os.waitpid(child, 0)
    else:
        os.execv(sys.executable, [sys.executable, "-BS", __file__, "after_exec", str(ms)])


if __name__ == "__main__":
    main(globals())
