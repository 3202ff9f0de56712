# SPDX-License-Identifier: BSD-2-Clause
"""JSON, regular expressions, and a sort that calls back."""
import json
import re

for turn in range(60):
    records = [{"id": i, "name": f"user-{i * 7919 % 10007}", "tags": [turn, i]}
               for i in range(10000)]
    records = json.loads(json.dumps(records))
    records.sort(key=lambda record: int(re.search(r"\d+", record["name"]).group()))
