#!/bin/bash
# SPDX-License-Identifier: BSD-2-Clause
# What bpfprof costs beside its release, and the goals for that. ROWS picks among the groups of rows.

# shellcheck source=tests/bench/lib.sh
. "$(dirname "$0")/lib.sh"

ALL_ROWS='start python real warm system'
QUICK_ROUNDS=21 PYTHON_SECONDS=10 REAL_MSEC=5000 WARM_MSEC=2000
PYTHON_JOB=(/usr/bin/python3 -I "$HERE/workloads/records.py" "$PYTHON_SECONDS")

# time_to_exit ARGUMENT...
time_to_exit() {
	sleep "${PAUSE:-0.25}"
	milliseconds "$BPFPROF" "$@"
}

# time_to_dump PID
time_to_dump() {
	time_to_exit dump -p "$1"
	grep -q __libc_start_main "$WORK/output" || die "$BPFPROF did not dump the whole stack"
}

start_rows() {
	local ROUNDS=${ROUNDS:-$QUICK_ROUNDS}

	against_release "\`-- true\`, from start to exit, ms" 0.4 time_to_exit -- true
	PAUSE=0 against_release "The same, at once after another run, ms" - time_to_exit -- true
	against_release "\`--mode wall -- true\`, ms" 0.6 time_to_exit --mode wall -- true
	sleep 600 &
	against_release "\`dump\` of a sleeping process, ms" 0.6 time_to_dump $!
	kill $!
}

# Prints the profiler's CPU time in seconds, and its peak memory in MiB.
python_cost() {
	"$@" "${PYTHON_JOB[@]}"
	[[ $1 == run_perf ]] || require_one_child "$BPFPROF"
	require_samples "$1" $((PYTHON_SECONDS * RATE))
	echo "$(calc %.4f "${COST[own_ns]} / 1e9") $(calc %.2f "${COST[peak_bytes]} / 2 ^ 20")"
}

python_rows() {
	local round ours theirs perf times=() shares=() peaks=()

	need perf "${PYTHON_JOB[0]}"
	for ((round = 0; round < ${ROUNDS:-3}; round++)); do
		((round % 2)) || theirs=$(BPFPROF=$RELEASE python_cost run_bpfprof --)
		((round % 2 == 0)) || ours=$(python_cost run_bpfprof --)
		perf=$(python_cost run_perf --call-graph=dwarf)
		((round % 2)) || ours=$(python_cost run_bpfprof --)
		((round % 2 == 0)) || theirs=$(BPFPROF=$RELEASE python_cost run_bpfprof --)

		times+=("$(calc %.1f "${ours% *} * 1000")" "$(calc %.1f "${theirs% *} * 1000")")
		shares+=("$(calc %.4f "${ours% *} / ${perf% *}")")
		shares+=("$(calc %.4f "${theirs% *} / ${perf% *}")")
		peaks+=("${ours#* }" "${theirs#* }")
	done
	ratio_row "$PYTHON_SECONDS s of Python: CPU time to folded output, ms" - "${times[@]}"
	ratio_row "The same, as a share of perf's DWARF pipeline" "A share of 0.10" "${shares[@]}"
	ratio_row "The same: peak memory with BPF maps, MiB" "16 MiB" "${peaks[@]}"
}

# real_row LABEL FRAME COMMAND...
# Both profilers sample one run of the command, which is held until they have attached. Whichever
# samples just after the other finds the stack in the cache, so their rates differ by 1%, which
# makes the order drift. They swap rates and the order of attaching from round to round.
real_row() {
	local round i name target names=(ours release) pairs=()
	local -A programs=([ours]=$BPFPROF [release]=$RELEASE)

	for ((round = 0; round < ${ROUNDS:-4}; round++)); do
		(read -r <"$WORK/gate" && exec "${@:3}" >/dev/null) &
		target=$!
		for i in 0 1; do
			name=${names[(round + i) % 2]}
			start_metered "$name" "${programs[$name]}" -F $((RATE + i * RATE / 100)) -p $target
		done
		echo >"$WORK/gate"
		wait $target || die "failed: ${*:3}"
		for name in "${names[@]}"; do
			finish_metered "$name"
			count_samples
			grep -q "$2" "$WORK/folded" || die "${programs[$name]} saw no frame like '$2'"
			pairs+=("${COST[sample_us]}")
		done
	done
	ratio_row "BPF time per sample, $1, µs" 0.6 "${pairs[@]}"
}

real_rows() {
	local ruby=${RUBY:-/usr/bin/ruby} pypy=${PYPY:-/usr/bin/pypy3}

	need pgrep "$ruby" "$pypy" /usr/bin/g++
	mkfifo "$WORK/gate"
	real_row RDoc ';RDoc::RDoc#document ' "$ruby" "$HERE/../programs/ruby/document.rb" $REAL_MSEC
	real_row "PyPy's standard library" ' (difflib.py)' \
		"$pypy" -B "$HERE/../programs/python/library.py" everything $REAL_MSEC
	real_row g++ '^cc1plus;.*;main;' /usr/bin/g++ -O2 -c -o "$WORK/index.o" "$HERE/workloads/index.cc"
}

# Prints bpfprof's time per sample as a share of the baseline's, which runs just before it.
warm_share() {
	local baseline

	run_baseline 60 "$PROGRAMS/deep-stack-fp" $WARM_MSEC
	baseline=${COST[sample_us]}
	run_deep_stack $WARM_MSEC
	calc %.4f "${COST[sample_us]} / $baseline"
}

warm_rows() {
	ROUNDS=${ROUNDS:-7} against_release \
		"BPF time per sample, 60 warm frames, as a share of \`bpf_get_stack\`'s" \
		"A share of 0.5" warm_share
}

system_rows() {
	RATE=99 "$HERE/system.sh" release-rows
}

for group in ${ROWS:=$ALL_ROWS}; do
	[[ " $ALL_ROWS " == *" $group "* ]] || die "ROWS=$group is not one of: $ALL_ROWS"
done
need_release
release_table "Against the release"
for group in $ROWS; do
	"${group}_rows"
done
