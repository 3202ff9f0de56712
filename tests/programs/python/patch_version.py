# SPDX-License-Identifier: BSD-2-Clause
"""Writes a copy of this interpreter that claims to be Python 4.99 to standard output."""
import ctypes
import struct
import sys

VERSION = struct.pack("L", 0x046300f0)


def file_offset(symbol):
    address = ctypes.addressof(ctypes.c_char.in_dll(ctypes.pythonapi, symbol))
    with open("/proc/self/maps") as maps:
        for line in maps:
            span, _, offset = line.split()[:3]
            start, end = (int(bound, 16) for bound in span.split("-"))
            if start <= address < end:
                return int(offset, 16) + address - start


with open("/proc/self/exe", "rb") as file:
    image = bytearray(file.read())
offsets = [file_offset("Py_Version")]
if sys.version_info >= (3, 13):
    offsets.append(file_offset("_PyRuntime") + len("xdebugpy"))
for offset in offsets:
    assert struct.unpack_from("L", image, offset) == (sys.hexversion,)
    image[offset:offset + len(VERSION)] = VERSION
sys.stdout.buffer.write(image)
