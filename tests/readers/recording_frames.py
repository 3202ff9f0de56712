#!/usr/bin/python3
# SPDX-License-Identifier: BSD-2-Clause
"""Print each frame of a recording that has an offset: module, build ID, offset and name.

This follows docs/reference/recording-format.md, and shares no code with bpfprof.
"""
import io
import struct
import sys
import zlib

STRINGS, MODULES, FRAMES = range(3)


def number(data):
    value = shift = 0
    while True:
        byte = data.read(1)[0]
        value |= (byte & 0x7f) << shift
        shift += 7
        if byte < 0x80:
            return value


def sections(file):
    file.seek(12)
    while header := file.read(16):
        stored_size, size = struct.unpack_from("<II", header)
        chunk = io.BytesIO(zlib.decompress(file.read(stored_size)))
        while chunk.tell() < size:
            yield number(chunk), chunk.read(number(chunk))


def rows(content):
    data = io.BytesIO(content)
    row = [0] * number(data)
    while data.tell() < len(content):
        changes = [number(data) for _ in row]
        row = [(cell + (change >> 1 ^ -(change & 1))) % 2**32 for cell, change in zip(row, changes)]
        yield row


def main():
    tables = {STRINGS: [""], MODULES: [[0, 0]], FRAMES: []}
    with open(sys.argv[1], "rb") as file:
        for kind, content in sections(file):
            if kind == STRINGS:
                tables[kind] += content.decode(errors="replace").split("\0")[:-1]
            elif kind in tables:
                tables[kind] += rows(content)
    strings = tables[STRINGS]
    for _, _, name, module, _, _, _, offset, *_ in tables[FRAMES]:
        path, build_id, *_ = tables[MODULES][module]
        if offset:
            print(strings[path], strings[build_id], hex(offset), strings[name])


main()
