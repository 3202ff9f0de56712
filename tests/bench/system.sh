#!/bin/bash
# SPDX-License-Identifier: BSD-2-Clause
# What -a costs on a busy machine, and whether its memory stays flat. A PID namespace stands in for
# the machine, and takes every process with it at the end.
#
#   PROCESSES   the sizes of the crowd, rising from 500 or more; "500 5000" by default
#   WARM_UP     seconds before the measurement; 10 by default
#   MEASURE     seconds of measurement; 20 by default
#   CHURN       seconds over which memory is followed; 30 by default, and 0 for none
#
# With the argument release-rows, it prints only its rows of the table in release.sh.

(($$ == 1)) || exec unshare --pid --fork --mount-proc --kill-child "$0" "$@"
# Process 1 gets only the signals that it handles.
trap 'exit 130' INT TERM

: "${RATE:=99}" "${PROCESSES:=500 5000}" "${WARM_UP:=10}" "${MEASURE:=20}" "${CHURN:=30}"
BPFTOOL=$(command -v "${BPFTOOL:-bpftool}" || echo bpftool)
# shellcheck source=tests/bench/lib.sh
. "$(dirname "$0")/lib.sh"
# shellcheck source=tests/bench/workloads/crowd.sh
. "$HERE/workloads/crowd.sh"

# stop_profiler NAME
stop_profiler() {
	kill -TERM "${PROFILER[$1]}"
	finish_metered "$1"
}

# fdinfo PID FIELD...: prints "FILE:FIELD: VALUE" lines. Descriptors come and go, so some of these
# files are gone by the time they are read.
fdinfo() {
	local IFS='|'

	grep -sE "^(${*:2}):" "/proc/$1/fdinfo/"* || true
}

# map_bytes PID: of the BPF maps of which it holds a descriptor.
map_bytes() {
	fdinfo "$1" map_id memlock | awk -F: '
		$2 == "map_id" { map[$1] = $3 + 0; next }
		{ bytes[$1] = $3 }
		END {
			for (fd in map)
				if (!seen[map[fd]]++)
					sum += bytes[fd]
			printf "%.0f\n", sum
		}'
}

# bpf_time PID: in ns, of the BPF programs that it holds by a descriptor or through a link.
bpf_time() {
	local id

	for id in $(fdinfo "$1" prog_id | cut -f2 | sort -u); do
		"$BPFTOOL" prog show id "$id"
	done | awk '
		{ for (i = 1; i < NF; i++) if ($i == "run_time_ns") ns += $(i + 1) }
		END { printf "%.0f\n", ns }'
}

# counters PID: prints the time, its CPU time and its BPF programs' time in ns, and the execs so far.
counters() {
	echo "$(date +%s%N)" \
		"$("$PROGRAMS/cpu_time" "$1")" \
		"$(bpf_time "$1")" "$(stat -c %s "$WORK/execs")"
}

mib() {
	calc %.1f "$1 / 2 ^ 20"
}

# closing WORD: the figure before it in the profiler's last line.
closing() {
	sed -En "s/^bpfprof:(.*[a-z],)? ([0-9.%]+) $1.*/\\2/p" "$WORK/log" | tail -n 1
}

# watch_activity NAME...: runs the crowd under these profilers, and keeps their counters.
declare -A BEFORE AFTER
watch_activity() {
	local name

	start_activity
	sleep "$WARM_UP"
	for name; do
		BEFORE[$name]=$(counters "${PROFILER[$name]}")
	done
	sleep "$MEASURE"
	for name; do
		AFTER[$name]=$(counters "${PROFILER[$name]}")
	done
	stop_activity
}

# finish_measurement NAME: stops it, and adds programs, exec_rate, cpu_share and bpf_share to COST.
finish_measurement() {
	local before after spent=() i

	stop_profiler "$1"
	read -ra before <<<"${BEFORE[$1]}"
	read -ra after <<<"${AFTER[$1]}"
	for i in 0 1 2 3; do
		spent[i]=$((after[i] - before[i]))
	done
	((spent[2] > 0)) || die 'no BPF run time was seen'
	((spent[3] * 10 ** 9 >= spent[0] * EXECS_PER_SECOND * 9 / 10)) ||
		die "only ${spent[3]} execs in $MEASURE s; the machine is too busy"
	COST[programs]=$(count_sampled_programs "$WORK/folded")
	((COST[programs] >= 20)) || die "only ${COST[programs]} programs were sampled"
	COST[exec_rate]=$(calc %.0f "${spent[3]} * 1e9 / ${spent[0]}")
	COST[cpu_share]=$(calc %.4f "100 * ${spent[1]} / ${spent[0]}")
	COST[bpf_share]=$(calc %.4f "100 * ${spent[2]} / ${spent[0]}")
}

measure_cost() {
	grow_crowd "$1"
	start_metered ours "$BPFPROF" -a -F "$RATE"
	watch_activity ours
	finish_measurement ours
	row "$1" "${COST[programs]}" "${COST[exec_rate]}" \
		"$(closing samples)" "$(closing complete)" "$(closing lost)" \
		"$(calc %.2f%% "${COST[cpu_share]}")" "$(calc %.2f%% "${COST[bpf_share]}")" \
		"$(mib "${COST[peak_bytes]}")"
}

# Both profilers watch the same crowd at once, and take turns to attach first.
release_rows() {
	local round name names=(ours release) totals=() bpf=()
	local -A programs=([ours]=$BPFPROF [release]=$RELEASE)

	grow_crowd 500
	for ((round = 0; round < ${ROUNDS:-3}; round++)); do
		for name in "${names[round % 2]}" "${names[1 - round % 2]}"; do
			start_metered "$name" "${programs[$name]}" -a -F "$RATE"
		done
		watch_activity "${names[@]}"
		for name in "${names[@]}"; do
			finish_measurement "$name"
			totals+=("$(calc %.4f "${COST[cpu_share]} + ${COST[bpf_share]}")")
			bpf+=("${COST[bpf_share]}")
		done
	done
	ratio_row "\`-a\` at $RATE Hz over 500 processes, % of a CPU" 0.5 "${totals[@]}"
	ratio_row "The same: BPF time alone" - "${bpf[@]}"
}

follow_memory() {
	local start profiler

	grow_crowd 500
	start_metered ours "$BPFPROF" -a -F "$RATE"
	profiler=${PROFILER[ours]}
	start_activity churn
	start=$SECONDS
	for _ in {1..10}; do
		sleep "$(calc %.1f "$CHURN / 10")"
		row $((SECONDS - start)) "$(stat -c %s "$WORK/execs")" \
			"$(mib "$(awk '$1 == "RssAnon:" { print $2 }' "/proc/$profiler/status") * 1024")" \
			"$(mib "$(map_bytes "$profiler")")" \
			"$(find "/proc/$profiler/fd" -mindepth 1 | wc -l)"
	done
	stop_activity
	stop_profiler ours
	printf '\nPeak memory %s MiB; %s complete, %s lost.\n' \
		"$(mib "${COST[peak_bytes]}")" "$(closing complete)" "$(closing lost)"
}

need pgrep "$BPFTOOL"
prepare_crowd
if [[ ${1:-} == release-rows ]]; then
	need_release
	release_rows
	exit
fi
if ((CHURN)); then
	table 'Memory of -a under churn, over 500 processes' \
		Seconds Execs 'Anonymous memory, MiB' 'BPF maps, MiB' Descriptors
	follow_memory
fi
table 'The cost of -a once warm' Processes 'Programs sampled' 'Execs a second' Samples Complete \
	Lost 'Profiler CPU' 'BPF time' 'Peak memory, MiB'
for size in $PROCESSES; do
	measure_cost "$size"
done
