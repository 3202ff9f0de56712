# SPDX-License-Identifier: BSD-2-Clause
"""Usage: patch_int.py FILE SYMBOL VALUE

Changes what an exported int starts out as.
"""
import subprocess
import sys


def lines_of(*command):
    return [line.split() for line in subprocess.check_output(command, text=True).splitlines()]


address = next(int(row[0], 16) for row in lines_of('nm', '-D', sys.argv[1])
               if row[-1] == sys.argv[2])
offset, start = max((int(row[1], 16), int(row[2], 16))
                    for row in lines_of('readelf', '-lW', sys.argv[1])
                    if row[:1] == ['LOAD'] and int(row[2], 16) <= address)
with open(sys.argv[1], 'r+b') as file:
    file.seek(address - start + offset)
    file.write(int(sys.argv[3]).to_bytes(4, 'little'))
