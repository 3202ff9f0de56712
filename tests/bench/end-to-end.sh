#!/bin/bash
# SPDX-License-Identifier: BSD-2-Clause
# From a command to folded stacks, against perf: CPU time, memory, and how many stacks are whole.

# shellcheck source=tests/bench/lib.sh
. "$(dirname "$0")/lib.sh"
# shellcheck source=tests/bench/workloads/commands.sh
. "$HERE/workloads/commands.sh"

# _start is shorter than this, even with the dynamic linker's call of the constructors.
START_BYTES=64

# start_range FILE: where _start is, as the address that bpfprof prints and the offset that perf does.
start_range() {
	local entry type offset address size start

	entry=$(readelf -h "$1" | awk '/Entry point/ { print $NF }')
	readelf -lW "$1" | while read -r type offset address _ size _; do
		[[ $type == LOAD ]] || continue
		((entry >= address && entry < address + size)) || continue
		for start in $((entry)) $((entry - address + offset)); do
			printf '%s %x %x\n' "${1##*/}" "$start" $((start + START_BYTES))
		done
	done
}

# clone_ranges LIBC: where threads begin, which is the code whose unwind table says "no caller".
clone_ranges() {
	readelf --debug-dump=frames-interp,no-follow-links "$1" | awk -v file="${1##*/}" '
		$4 == "CIE" { range = "" }
		$4 == "FDE" { range = substr($NF, 4); sub(/\.\./, " ", range) }
		$NF == "u" && range != "" { print file, range }'
}

list_entries() {
	local file libc linker

	libc=$(ldd /usr/bin/xz | awk '$1 ~ /^libc\.so/ { print $3 }')
	linker=$(ldd /usr/bin/xz | awk '$1 ~ /^\// { print $1 }')
	for file in "$linker" "${WORKLOAD_FILES[@]}"; do
		start_range "$(realpath "$file")"
	done
	clone_ranges "$(realpath "$libc")"
}

# report WORKLOAD PROFILER OWN_NS PEAK_BYTES TARGET_NS BPF_TIME: a row, for $WORK/folded.
report() {
	local judged

	judged=$(awk -f "$HERE/complete.awk" "$WORK/entries" "$WORK/folded") ||
		die "$2 gave no user stack of $1"
	row "$1" "$2" "${judged% *}" "${judged#* }%" "$(calc %.2f "$3 / 1e9")" \
		"$(calc %.1f "$4 / 2 ^ 20")" "$(calc %.2f "$5 / 1e9")" "$6"
}

# measure_bpfprof WORKLOAD COMMAND...
measure_bpfprof() {
	run_bpfprof -- "${@:2}"
	require_one_child bpfprof
	report "$1" bpfprof "${COST[own_ns]}" "${COST[peak_bytes]}" "${COST[children_ns]}" \
		"$(calc %.1f "${COST[sample_us]}")"
}

# measure_perf WORKLOAD OPTION COMMAND...
measure_perf() {
	run_perf "${@:2}"
	report "$1" "perf $2" "${COST[own_ns]}" "${COST[peak_bytes]}" "${COST[children_ns]}" -
}

# compare WORKLOAD COMMAND...
compare() {
	measure_bpfprof "$@"
	measure_perf "$1" -g "${@:2}"
	measure_perf "$1" --call-graph=dwarf "${@:2}"
}

need perf readelf "${WORKLOAD_FILES[@]}"
list_entries >"$WORK/entries"
table "From a command to folded stacks, against $(perf --version)" \
	Workload Profiler Samples Complete "Profiler CPU, s" "Peak memory, MiB" "Target CPU, s" \
	"BPF per sample, µs"
for_each_workload compare
