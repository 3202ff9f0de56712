#!/bin/bash
# SPDX-License-Identifier: BSD-2-Clause
# A clean build of this project: how many stacks are whole, how many samples are lost, and the cost.

# shellcheck source=tests/bench/lib.sh
. "$(dirname "$0")/lib.sh"

# The make that runs the benchmarks must not pass on its options or its job server.
unset MAKEFLAGS MFLAGS MAKELEVEL

run_bpfprof -- make -s -j2 -C "$HERE/../.." O="$WORK/build"
table 'A clean build with make -j2' Samples Complete Lost 'Profiler CPU, s' 'Peak memory, MiB' \
	'Target CPU, s' 'BPF per sample, µs'
read -r complete lost < <(sed -En 's/.* ([0-9.]+%) complete, ([0-9]+) lost.*/\1 \2/p' "$WORK/log")
row "${COST[samples]}" "$complete" "$lost" \
	"$(calc %.2f "${COST[own_ns]} / 1e9")" "$(calc %.1f "${COST[peak_bytes]} / 2 ^ 20")" \
	"$(calc %.2f "${COST[children_ns]} / 1e9")" "$(calc %.1f "${COST[sample_us]}")"
