# SPDX-License-Identifier: BSD-2-Clause
"""What CPython 3.11 or later says of some standard modules.

lines: "table MINOR FIRST_LINE SIZE HEX" for each code object, then "@POSITION LINE" for its code.
names: "PATH FIRST_LINE NAME QUALIFIED_NAME" for each function and class.
"""
import importlib
import sys

MODULES = ["argparse", "asyncio.base_events", "dataclasses", "functools", "typing", "unittest.mock"]


def nested(code):
    yield code
    for constant in code.co_consts:
        if isinstance(constant, type(code)):
            yield from nested(constant)


def print_lines(code):
    table = code.co_linetable
    print("table", sys.version_info.minor, code.co_firstlineno, len(table), table.hex())
    for start, end, line in code.co_lines():
        if line:
            print(f"@{start} {line} @{end - 2} {line}")


def print_name(code):
    if code.co_name.isidentifier():
        print(code.co_filename, code.co_firstlineno, code.co_name, code.co_qualname)


for module in MODULES:
    path = importlib.import_module(module).__file__
    with open(path, "rb") as source:
        for each in nested(compile(source.read(), path, "exec")):
            {"lines": print_lines, "names": print_name}[sys.argv[1]](each)
