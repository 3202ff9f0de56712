# SPDX-License-Identifier: BSD-2-Clause
"""Real code: the standard library at work, and some of CPython's tests where they are installed."""
import ast
import asyncio
import concurrent.futures
import difflib
import fractions
import importlib.util
import inspect
import io
import json
import pickle
import pprint
import re
import statistics
import textwrap
import time
import tokenize
import unittest

from workload import main

SOURCE = inspect.getsource(textwrap)
SUITE = [name for name in ("test.test_textwrap", "test.test_fractions", "test.test_contextlib")
         if importlib.util.find_spec("test") and importlib.util.find_spec(name)]


def parse():
    text = ast.unparse(ast.parse(SOURCE))
    compile(text, "copy", "exec")
    list(difflib.unified_diff(SOURCE.splitlines(), text.splitlines()))


def serialize():
    tokens = [token._asdict() for token in tokenize.generate_tokens(io.StringIO(SOURCE).readline)]
    pickle.loads(pickle.dumps(json.loads(json.dumps(tokens, indent=1))))
    pprint.pformat(sorted(tokens, key=lambda token: token["string"])[:200])


def match():
    re.purge()
    re.sub(tokenize.PseudoToken, lambda found: found.group().upper(), SOURCE)
    textwrap.fill(SOURCE)


def calculate():
    statistics.variance(fractions.Fraction(1, number) for number in range(1, 300))


def communicate():
    async def echo(queue, number):
        await queue.put(number)
        await asyncio.sleep(0)
        return await queue.get()

    async def gather():
        queue = asyncio.Queue(10)
        await asyncio.gather(*(echo(queue, number) for number in range(200)))

    asyncio.run(gather())


def run_suite():
    unittest.TestLoader().loadTestsFromNames(SUITE).run(unittest.TestResult())


def everything(ms):
    end = time.process_time() + ms / 1000
    with concurrent.futures.ThreadPoolExecutor(2) as pool:
        while time.process_time() < end:
            list(pool.map(lambda job: job(), [parse, serialize, match, calculate]))
            communicate()
            run_suite()


main(globals())
