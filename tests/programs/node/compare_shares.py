# SPDX-License-Identifier: BSD-2-Clause
"""Usage: compare_shares.py CPUPROFILE <FOLDED

Prints "THEIRS OURS NAME" for the ten named functions that are hottest in V8's own profile. Both are
percentages of the samples in scripts. A built-in counts for the function that has called it, and
the collector for none, since V8's profile gives it no caller.
"""
import collections
import json
import re
import sys


def their_samples(path):
    with open(path, encoding='utf-8') as file:
        profile = json.load(file)
    frames = {node['id']: node['callFrame'] for node in profile['nodes']}
    parents = {child: node['id'] for node in profile['nodes'] for child in node.get('children', [])}
    samples = collections.Counter()
    for node in profile['samples']:
        while node in parents and not frames[node]['url']:
            node = parents[node]
        if node in parents:
            samples[frames[node]['functionName'].split('.')[-1]] += 1
    return samples


def our_samples():
    samples = collections.Counter()
    for row in sys.stdin:
        stack, weight = row.rsplit(' ', 1)
        names = re.findall(r';([^;]+) \((?!<built-in>)[^;]+\)', stack)
        if names and ';[gc]' not in stack:
            samples[names[-1].split('.')[-1]] += int(weight)
    return samples


theirs, ours = their_samples(sys.argv[1]), our_samples()
for name in [name for name, _ in theirs.most_common() if name][:10]:
    print(f'{100 * theirs[name] / theirs.total():.1f} {100 * ours[name] / ours.total():.1f} {name}')
