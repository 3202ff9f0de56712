#!/bin/bash
# SPDX-License-Identifier: BSD-2-Clause
# A Python target: BPF time per sample, and its slowdown beside py-spy's.

# shellcheck source=tests/bench/lib.sh
. "$(dirname "$0")/lib.sh"

TARGET=("${PYTHON:-/usr/bin/python3}" -IS "$HERE/workloads/deep_stack.py")
CHAIN=$(printf ';frame_%02d [^;]*' {1..30})
ROUNDS=${ROUNDS:-5}

need_from_conda py-spy
mixed_sample_table "30 distinct Python frames"

PY_SPY=(py-spy record --rate "$RATE" --format raw --output "$WORK/folded")
slowdown_table "$("${TARGET[0]}" -V), against $(py-spy -V)"
slowdown py-spy "${PY_SPY[@]}" --
slowdown "py-spy --native" "${PY_SPY[@]}" --native --
