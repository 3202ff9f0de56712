# SPDX-License-Identifier: BSD-2-Clause
"""Prints what this Python says of some code of its standard library. See python_answers.h."""
import ctypes
import dis
import inspect
import os
import sys

MODULES = '''argparse asyncio/base_events asyncio/tasks collections/__init__ contextlib dataclasses
enum functools inspect tempfile tokenize typing'''.split()

line_at = ctypes.pythonapi.PyCode_Addr2Line  # as traceback does
line_at.argtypes = ctypes.py_object, ctypes.c_int


def walk(code):
    yield code
    for constant in code.co_consts:
        if isinstance(constant, type(code)):
            yield from walk(constant)


def print_lines(code):
    table = code.co_linetable if sys.version_info >= (3, 10) else code.co_lnotab
    lines = [line_at(code, offset) for offset in range(0, len(code.co_code), 2)]
    print(code.co_firstlineno, len(table), *table, len(lines), *lines)


def qualified_names(code):
    """Before 3.11 a function's is the constant after its code, and a class's is its first."""
    instructions = [i for i in dis.get_instructions(code) if i.opname != 'EXTENDED_ARG']
    for load, after in zip(instructions, instructions[1:]):
        inner = load.argval
        if not isinstance(inner, type(code)):
            continue
        if sys.version_info >= (3, 11):
            yield inner, inner.co_qualname
        elif inner.co_flags & inspect.CO_OPTIMIZED:
            yield inner, after.argval
        else:
            yield inner, inner.co_consts[0]


def print_names(code):
    for inner, name in qualified_names(code):
        print(inner.co_filename, inner.co_firstlineno, inner.co_name, name, sep='\t')


print(sys.version_info.minor)
for module in MODULES:
    path = os.path.join(os.path.dirname(os.__file__), module + '.py')
    with open(path, 'rb') as source:
        for each in walk(compile(source.read(), path, 'exec')):
            {'lines': print_lines, 'names': print_names}[sys.argv[1]](each)
