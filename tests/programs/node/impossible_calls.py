# SPDX-License-Identifier: BSD-2-Clause
"""Usage: impossible_calls.py SOURCE <FOLDED

Reads a JavaScript profile that was made with --lines, and checks its calls within SOURCE. Only a
function that SOURCE never uses but to call it by name is judged: the caller's line must have such
a call. Prints how many samples have a call that cannot be, how many have one that was judged, and
then a line of "SAMPLES CALLER;CALLEE" for each impossible call.
"""
import collections
import os
import re
import sys


def called_by_name(text):
    """Returns the functions that are declared, and are otherwise only called."""
    declared = set(re.findall(r'^ *function (\w+)\(', text, flags=re.M))
    other_uses = re.findall(r'\b(\w+)\b(?!\()', text) + re.findall(r'\.(\w+)\(', text)
    return declared - set(other_uses)


def main():
    with open(sys.argv[1], encoding='utf-8') as source:
        text = source.read()
    lines, judged = text.split('\n'), called_by_name(text)
    frame = re.compile(rf'(.*) \(.*{re.escape(os.path.basename(sys.argv[1]))}:(\d+)\)')
    wrong, nr_wrong, nr_judged = collections.Counter(), 0, 0
    for row in sys.stdin:
        stack, weight = row.rsplit(' ', 1)
        frames = [frame.fullmatch(name) for name in stack.split(';')]
        pairs = [(a, b) for a, b in zip(frames, frames[1:]) if a and b and b[1] in judged]
        bad = {f'{a[0]};{b[0]}' for a, b in pairs if f'{b[1]}(' not in lines[int(a[2]) - 1]}
        nr_judged += int(weight) if pairs else 0
        nr_wrong += int(weight) if bad else 0
        wrong.update({pair: int(weight) for pair in bad})
    print(nr_wrong, nr_judged)
    for pair, weight in wrong.most_common():
        print(weight, pair)


main()
