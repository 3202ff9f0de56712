# SPDX-License-Identifier: BSD-2-Clause
"""records.py [SECONDS]: JSON, regular expressions, and a sort that calls back.

It does a fixed job, or goes on for that much CPU time.
"""
import json
import re
import sys
import time

turn = 0
while time.process_time() < float(sys.argv[1]) if sys.argv[1:] else turn < 60:
    records = [{"id": i, "name": f"user-{i * 7919 % 10007}", "tags": [turn, i]}
               for i in range(10000)]
    records = json.loads(json.dumps(records))
    records.sort(key=lambda record: int(re.search(r"\d+", record["name"]).group()))
    turn += 1
