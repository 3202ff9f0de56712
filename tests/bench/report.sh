#!/bin/bash
# SPDX-License-Identifier: BSD-2-Clause
# From a large recording to each format: time, memory and size.

# shellcheck source=tests/bench/lib.sh
. "$(dirname "$0")/lib.sh"

SAMPLES=10000000 STACKS=100000

"$PROGRAMS/make-recording" $SAMPLES $STACKS >"$WORK/input"
RATE=1000 table "$SAMPLES samples of $STACKS stacks, from a recording" \
	Format "Elapsed, s" "CPU time, s" "Peak memory, MiB" "Size, MB"
for format in folded top pprof svg html firefox speedscope recording; do
	start=$EPOCHREALTIME
	metered "$BUILD/bpfprof" report "$WORK/input" -f $format -o "$WORK/$format.out"
	row $format "$(calc %.2f "$EPOCHREALTIME - $start")" \
		"$(calc %.2f "${COST[own_ns]} / 1e9")" \
		"$(calc %.0f "${COST[peak_bytes]} / 2^20")" \
		"$(calc %.1f "$(stat -c %s "$WORK/$format.out") / 1e6")"
done
(($(awk '{ sum += $NF } END { print sum }' "$WORK/folded.out") == SAMPLES)) ||
	die "the folded text lacks samples"
