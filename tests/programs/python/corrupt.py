# SPDX-License-Identifier: BSD-2-Clause
"""Spins under bsearch() with a damaged stack, and then repairs it."""
import ctypes
import gc
import sys

from workload import main, spin, under_bsearch

WORD = ctypes.sizeof(ctypes.c_void_p)
HEADER = object.__basicsize__


def word_at(address):
    return ctypes.c_size_t.from_address(address)


def address_of(frame):
    """From 3.11 a frame object only points to the frame, in the field after f_back."""
    return word_at(id(frame) + HEADER + WORD).value if sys.version_info >= (3, 11) else id(frame)


def link_to_caller(frame):
    words = (word_at(address_of(frame) + WORD * index) for index in range(10))
    return next(word for word in words if word.value == address_of(frame.f_back))


def spin_with(word, value, ms):
    def damaged():
        sound, word.value = word.value, value
        spin(ms)
        word.value = sound

    gc.disable()
    under_bsearch(damaged)


def cycle(ms):
    frame = sys._getframe()
    spin_with(link_to_caller(frame), address_of(frame), ms)


def wild_pointer(ms):
    spin_with(link_to_caller(sys._getframe()), 0xdead0000beef0, ms)


def huge_length(ms):
    code = huge_length.__code__
    name = getattr(code, "co_qualname", code.co_name)
    spin_with(word_at(id(name) + HEADER), 1 << 60, ms)


main(globals())
