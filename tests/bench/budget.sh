#!/bin/bash
# SPDX-License-Identifier: BSD-2-Clause
# What bpfprof allows itself, beside what it and perf's DWARF mode take.

# shellcheck source=tests/bench/lib.sh
. "$(dirname "$0")/lib.sh"

ROUNDS=${ROUNDS:-3}
QUICK_ROUNDS=15
PYTHON_SECONDS=10
FLOOD_RATE=10000 FLOOD_SECONDS=${FLOOD_SECONDS:-60}

PYTHON_JOB=(/usr/bin/python3 -I "$HERE/workloads/records.py" "$PYTHON_SECONDS")

# require_samples PROFILER COUNT: fails unless $WORK/folded has nine tenths of them.
require_samples() {
	local found

	found=$(awk '{ n += $NF } END { print n + 0 }' "$WORK/folded")
	((found * 10 >= $2 * 9)) || die "$1 gave $found samples, where $2 were due"
}

python_rows() {
	local round ours=() theirs=() ratios=() our_peaks=() their_peaks=()

	for ((round = 0; round < ROUNDS; round++)); do
		run_bpfprof -- "${PYTHON_JOB[@]}"
		require_one_child bpfprof
		require_samples bpfprof $((PYTHON_SECONDS * RATE))
		ours+=("$(calc %.4f "${COST[own_ns]} / 1e9")")
		our_peaks+=("$(calc %.2f "${COST[peak_bytes]} / 2 ^ 20")")

		run_perf --call-graph=dwarf "${PYTHON_JOB[@]}"
		require_samples perf $((PYTHON_SECONDS * RATE))
		theirs+=("$(calc %.4f "${COST[own_ns]} / 1e9")")
		their_peaks+=("$(calc %.2f "${COST[peak_bytes]} / 2 ^ 20")")
		ratios+=("$(calc %.4f "${ours[-1]} / ${theirs[-1]}")")
	done
	row "$PYTHON_SECONDS s of Python: CPU time, s" "$(spread "${ours[@]}")" \
		"$(spread "${theirs[@]}")" -
	row "The same, as a share of perf's" "$(spread "${ratios[@]}")" 1 0.2
	row "The same: peak memory, MiB" "$(spread "${our_peaks[@]}")" \
		"$(spread "${their_peaks[@]}")" 48
}

# milliseconds COMMAND...: by the wall clock.
milliseconds() {
	local start=$EPOCHREALTIME

	"$@" 2>"$WORK/log" || die "failed: $*"
	calc %.2f "($EPOCHREALTIME - $start) * 1000"
}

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

need perf clang /usr/bin/python3
table "The budget, against $(perf --version): median (range) of the rounds" \
	Measure bpfprof "perf --call-graph=dwarf" "At most"
python_rows
start_row
table_rows
flood_row
