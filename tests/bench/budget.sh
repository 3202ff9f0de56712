#!/bin/bash
# SPDX-License-Identifier: BSD-2-Clause
# What bpfprof allows itself, beside what it and perf's DWARF mode take.

# shellcheck source=tests/bench/lib.sh
. "$(dirname "$0")/lib.sh"

QUICK_ROUNDS=15
FLOOD_RATE=10000 FLOOD_SECONDS=${FLOOD_SECONDS:-60}

perf_on_true() {
	"${PERF_RECORD[@]}" --call-graph=dwarf -- true &&
		"${PERF_SCRIPT[@]}" | awk -f "$HERE/fold-perf.awk" >"$WORK/folded"
}

start_row() {
	local round ours=() theirs=()

	for ((round = 0; round < QUICK_ROUNDS; round++)); do
		ours+=("$(milliseconds "$BUILD/bpfprof" -F "$RATE" -o "$WORK/folded" -- true)")
		theirs+=("$(milliseconds perf_on_true)")
	done
	row "\`true\`, from start to exit, ms" "$(spread "${ours[@]}")" "$(spread "${theirs[@]}")" 300
}

table_rows() {
	local library round figures ns rows bytes times=()

	library=$(ldd "$(command -v clang)" | awk '$1 ~ /^libLLVM/ { print $3 }')
	[[ $library ]] || die "this clang has no libLLVM"
	for ((round = 0; round < QUICK_ROUNDS; round++)); do
		figures=$("$PROGRAMS/table_time" "$library")
		read -r ns rows bytes <<<"$figures"
		times+=("$(calc %.2f "$ns / 1e6")")
	done
	row "Unwind table of ${library##*/}: CPU time, ms" "$(spread "${times[@]}")" - 150
	row "The same: bytes for each of $rows rows" "$(calc %.2f "$bytes / $rows")" - 5
}

flood_row() {
	local lost

	# shellcheck disable=SC2016 # the inner shell expands them
	RATE=$FLOOD_RATE run_bpfprof -- sh -c 'for _ in $(seq "$1"); do "$2" "$3" & done; wait' \
		sh "$(nproc)" "$PROGRAMS/deep-stack" $((FLOOD_SECONDS * 1000))
	require_samples bpfprof $((FLOOD_SECONDS * FLOOD_RATE * $(nproc)))
	require_stack ';frame_01;.*;frame_60[; ]'
	lost=$(sed -n 's/^bpfprof: samples: .* written, \([0-9]*\) lost.*/\1/p' "$WORK/log")
	row "$FLOOD_RATE Hz on every CPU for $FLOOD_SECONDS s: samples lost" \
		"$lost of $((lost + COST[samples]))" - 0
	row "The same: CPU time per sample, µs" \
		"$(calc %.2f "${COST[own_ns]} / ${COST[samples]} / 1000")" - -
}

need perf clang
table "The budget, against $(perf --version): median (range) of the rounds" \
	Measure bpfprof "perf --call-graph=dwarf" "At most"
start_row
table_rows
flood_row
