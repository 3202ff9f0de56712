# SPDX-License-Identifier: BSD-2-Clause
"""Usage: impossible_calls.py JAVAP <FOLDED

Reads a Java profile that was made with --frames all --lines, and checks each call against the
bytecode: that line of the caller must invoke a method of the callee's name. Prints how many samples
have a call that cannot be, and then a line of "SAMPLES CALLER;CALLEE" for each such call. A call
that goes through native code, or through a class without a source file, is not judged.
"""
import collections
import os
import re
import subprocess
import sys

FRAME = re.compile(r'(?P<type>[^ ]+)\.(?P<method>[^. ]+) \(\w+\.(java|kt|scala)(:(?P<line>\d+))?\)')
METHOD = re.compile(r'  \S.*?([^ (]+)\(.*;|  (static \{\});')


def disassemble(javap, types):
    """Yields each method's type and name, its invokes by index, and its lines by index."""
    path = os.environ.get('CLASSPATH', f'{os.path.dirname(javap)}/../lib/tools.jar')
    text = subprocess.run([javap, '-cp', path, '-p', '-c', '-l', *types], capture_output=True,
                          text=True).stdout
    for listing in re.split(r'^\}$', text, flags=re.M):
        found = re.search(r'^\S.*?\b(?:class|interface) ([\w.$]+)|^(?:class|interface) ([\w.$]+)',
                          listing, flags=re.M)
        for body in re.split(r'\n(?=  \S)', listing) if found else []:
            head = METHOD.match(body)
            if not head:
                continue
            name = '<clinit>' if head[2] else '<init>' if '.' in head[1] else head[1]
            invokes = re.findall(r'^ +(\d+): invoke.*// \w+ (?:[^ ]*\.|#\d+:)?"?([^:".]+)"?:', body,
                                 flags=re.M)
            lines = re.findall(r'^ +line (\d+): (\d+)$', body, flags=re.M)
            yield found[1] or found[2], name, invokes, lines


def read_calls(javap, types):
    """Returns the names that are invoked, by type, method and line."""
    calls = collections.defaultdict(set)
    for owner, method, invokes, lines in disassemble(javap, types):
        for index, callee in invokes:
            starts = [(int(start), line) for line, start in lines if int(start) <= int(index)]
            for start, line in starts:
                if start == max(starts)[0]:
                    calls[owner, method, line].add(callee)
    return calls


def can_call(calls, caller, callee):
    """A frame without a line is native, or is generated and has no class file."""
    linked = 'java.lang.invoke.VarHandleGuards' in (caller['type'], callee['type'])
    invoked = calls[caller['type'], caller['method'], caller['line']]
    return linked or not caller['line'] or callee['method'] in invoked


def main():
    stacks = []
    for text in sys.stdin:
        stack, weight = text.rsplit(' ', 1)
        stacks.append((stack.split(';')[1:], int(weight)))
    frames = {name: FRAME.fullmatch(name) for stack, _ in stacks for name in stack}
    calls = read_calls(sys.argv[1], {frame['type'] for frame in frames.values() if frame})
    wrong, total = collections.Counter(), 0
    for stack, weight in stacks:
        pairs = {pair for pair in zip(stack, stack[1:]) if frames[pair[0]] and frames[pair[1]]
                 and not can_call(calls, frames[pair[0]], frames[pair[1]])}
        total += weight if pairs else 0
        wrong.update({pair: weight for pair in pairs})
    print(total)
    for pair, weight in wrong.most_common():
        print(weight, ';'.join(pair))


main()
