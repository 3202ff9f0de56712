#!/bin/bash
# SPDX-License-Identifier: BSD-2-Clause
# A PyPy target: BPF time per sample, and its slowdown.

# shellcheck source=tests/bench/lib.sh
. "$(dirname "$0")/lib.sh"

TARGET=("${PYPY:-/usr/bin/pypy3}" -IS "$HERE/workloads/deep_stack.py")
CHAIN=$(printf ';frame_%02d [^;]*' {1..30})
ROUNDS=${ROUNDS:-5}
SAMPLE_MSEC=5000 # so that its start, which is long, counts for little

# The program is stripped, so its _start has no name.
interpreted_sample() {
	run_bpfprof -- "${TARGET[@]}" "$SAMPLE_MSEC"
	require_stack "^[^;]*;[^;]*;__libc_start_main;.*$CHAIN"
}

mixed_sample_table "30 distinct PyPy frames"
slowdown_table "$("${TARGET[0]}" -V | tr -d '\n')"
