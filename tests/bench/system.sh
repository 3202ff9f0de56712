#!/bin/bash
# SPDX-License-Identifier: BSD-2-Clause
# What -a costs on a busy machine, and whether its memory stays flat. A PID namespace stands in for
# the machine, and takes every process with it at the end.
#
#   PROCESSES   the sizes of the crowd, rising from 500 or more; "500 5000" by default
#   WARM_UP     seconds before the measurement; 10 by default
#   MEASURE     seconds of measurement; 20 by default
#   CHURN       seconds over which memory is followed; 30 by default, and 0 for none

(($$ == 1)) || exec unshare --pid --fork --mount-proc --kill-child "$0"
# Process 1 gets only the signals that it handles.
trap 'exit 130' INT TERM

: "${RATE:=99}" "${PROCESSES:=500 5000}" "${WARM_UP:=10}" "${MEASURE:=20}" "${CHURN:=30}"
# shellcheck source=tests/bench/lib.sh
. "$(dirname "$0")/lib.sh"
# shellcheck source=tests/bench/workloads/crowd.sh
. "$HERE/workloads/crowd.sh"

# Sets $profiler. Its costs come back through a file, since it is metered in the background.
start_profiler() {
	local shell

	rm -f "$WORK/log"
	{
		metered "$BUILD/bpfprof" -a -F "$RATE" -o "$WORK/folded"
		echo "${COST[peak_bytes]}" >"$WORK/peak"
	} &
	shell=$!
	until grep -qs '^bpfprof: sampling everything' "$WORK/log"; do
		kill -0 $shell 2>/dev/null || die 'bpfprof did not start'
		sleep 0.1
	done
	profiler=$(pgrep -P "$(pgrep -P $shell)")
	metering=$shell
}

stop_profiler() {
	kill -TERM "$profiler"
	wait "$metering"
}

# sum_fdinfo ID FIELD: add up a field over the BPF programs or maps that the profiler holds.
sum_fdinfo() {
	# Descriptors come and go, so some of these files are gone by the time they are read.
	{ grep -sE "^($1|$2):" "/proc/$profiler/fdinfo/"* || true; } | awk -F: -v id="$1" '
		$2 == id { object[$1] = $3 + 0; next }
		{ value[$1] = $3 }
		END {
			for (fd in value)
				if (fd in object && !seen[object[fd]]++)
					sum += value[fd]
			printf "%.0f\n", sum
		}'
}

# Prints the time, the profiler's CPU time and its BPF programs' time in ns, and the execs so far.
counters() {
	echo "$(date +%s%N)" \
		"$(awk '{ ns += $1 } END { printf "%.0f", ns }' "/proc/$profiler/task/"*/schedstat)" \
		"$(sum_fdinfo prog_id run_time_ns)" "$(stat -c %s "$WORK/execs")"
}

mib() {
	calc %.1f "$1 / 2 ^ 20"
}

# closing WORD: the figure before it in the profiler's last line.
closing() {
	sed -En "s/^bpfprof:(.*[a-z],)? ([0-9.%]+) $1.*/\\2/p" "$WORK/log" | tail -n 1
}

measure_cost() {
	local before after spent=() i sampled

	grow_crowd "$1"
	start_profiler
	start_activity
	sleep "$WARM_UP"
	read -ra before < <(counters)
	sleep "$MEASURE"
	read -ra after < <(counters)
	stop_activity
	stop_profiler

	for i in 0 1 2 3; do
		spent[i]=$((after[i] - before[i]))
	done
	((spent[2] > 0)) || die 'no BPF run time was seen'
	((spent[3] * 10 ** 9 >= spent[0] * EXECS_PER_SECOND * 9 / 10)) ||
		die "only ${spent[3]} execs in $MEASURE s; the machine is too busy"
	sampled=$(count_sampled_programs "$WORK/folded")
	((sampled >= 20)) || die "only $sampled programs were sampled"
	row "$1" "$sampled" "$(calc %.0f "${spent[3]} * 1e9 / ${spent[0]}")" \
		"$(closing samples)" "$(closing complete)" "$(closing lost)" \
		"$(calc %.2f "100 * ${spent[1]} / ${spent[0]}")%" \
		"$(calc %.2f "100 * ${spent[2]} / ${spent[0]}")%" "$(mib "$(<"$WORK/peak")")"
}

follow_memory() {
	local start

	grow_crowd 500
	start_profiler
	start_activity churn
	start=$SECONDS
	for _ in {1..10}; do
		sleep "$(calc %.1f "$CHURN / 10")"
		row $((SECONDS - start)) "$(stat -c %s "$WORK/execs")" \
			"$(mib "$(awk '$1 == "RssAnon:" { print $2 }' "/proc/$profiler/status") * 1024")" \
			"$(mib "$(sum_fdinfo map_id memlock)")" \
			"$(find "/proc/$profiler/fd" -mindepth 1 | wc -l)"
	done
	stop_activity
	stop_profiler
	printf '\nPeak memory %s MiB; %s complete, %s lost.\n' \
		"$(mib "$(<"$WORK/peak")")" "$(closing complete)" "$(closing lost)"
}

need pgrep
prepare_crowd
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
