#!/bin/bash
# SPDX-License-Identifier: BSD-2-Clause
# From a large recording to each format: time, memory and size. Then three against the release.

# shellcheck source=tests/bench/lib.sh
. "$(dirname "$0")/lib.sh"

SAMPLES=10000000 STACKS=100000
ROUNDS=${ROUNDS:-5}

# convert FORMAT: prints the CPU time that $BPFPROF takes on the recording of version 1.
convert() {
	rm -f "$WORK/out"
	metered "$BPFPROF" report "$WORK/input-1" -f "$1" -o "$WORK/out"
	calc %.4f "${COST[own_ns]} / 1e9"
}

need_release
"$PROGRAMS/make-recording" $SAMPLES $STACKS >"$WORK/input"
RATE=1000 table "$SAMPLES samples of $STACKS stacks, from a recording" \
	Format "Elapsed, s" "CPU time, s" "Peak memory, MiB" "Size, MB"
for format in folded top pprof svg html firefox speedscope recording; do
	start=$EPOCHREALTIME
	metered "$BPFPROF" report "$WORK/input" -f $format -o "$WORK/$format.out"
	row $format "$(calc %.2f "$EPOCHREALTIME - $start")" \
		"$(calc %.2f "${COST[own_ns]} / 1e9")" \
		"$(calc %.0f "${COST[peak_bytes]} / 2^20")" \
		"$(calc %.1f "$(stat -c %s "$WORK/$format.out") / 1e6")"
done
(($(awk '{ sum += $NF } END { print sum }' "$WORK/folded.out") == SAMPLES)) ||
	die "the folded text lacks samples"

"$PROGRAMS/make-recording" -1 $SAMPLES $STACKS >"$WORK/input-1"
"$RELEASE" report "$WORK/input-1" -f folded -o - | cmp -s - "$WORK/folded.out" ||
	die "the release finds other samples in the recording of version 1"
rm "$WORK"/*.out
RATE=1000 release_table "The same samples, from a recording of version 1"
for format in html firefox recording; do
	against_release "To $format: CPU time, s" 0.5 convert $format
done
