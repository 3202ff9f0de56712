# SPDX-License-Identifier: BSD-2-Clause
# shellcheck shell=bash
# What the benchmarks share. Each prints one Markdown table on standard output, and fails rather
# than print a figure that it could not verify. BUILD is the build folder; RATE is in Hz.

set -euo pipefail
shopt -s inherit_errexit
export LC_ALL=C

# Under sudo bpfprof would run the target as the caller, and its peers would run it as root.
unset SUDO_UID SUDO_GID SUDO_USER

HERE=$(dirname "$(realpath "${BASH_SOURCE[0]}")")
BUILD=$(realpath "${BUILD:-$HERE/../../build}")
PROGRAMS=$BUILD/tests/bench
RATE=${RATE:-997}

WORK=$(mktemp -d)
trap 'rm -rf "$WORK"' EXIT

# The figures of the last metered command, by the names in meter.c.
declare -A COST

die() {
	echo "${0##*/}: $*" >&2
	exit 1
}

# need COMMAND...
need() {
	local command

	for command; do
		command -v "$command" >/dev/null || die "$command is missing; run make deps"
	done
}

# need_from_conda COMMAND: installs the package of that name, unless the command is on the PATH.
need_from_conda() {
	! command -v "$1" >/dev/null || return 0
	"$HERE/../runtimes/install" "${CACHE:?run make bench}/$1" "$1"
	PATH+=:$CACHE/$1/bin
}

# calc FORMAT EXPRESSION
calc() {
	awk "BEGIN { printf \"$1\", ($2) }"
}

# median NUMBER...
median() {
	printf '%s\n' "$@" | sort -g |
		awk '{ v[NR] = $1 } END { print (v[int((NR + 1) / 2)] + v[int(NR / 2) + 1]) / 2 }'
}

# spread NUMBER...: prints "median (least to most)".
spread() {
	local sorted

	mapfile -t sorted < <(printf '%s\n' "$@" | sort -g)
	printf '%.2f (%.2f to %.2f)' "$(median "$@")" "${sorted[0]}" "${sorted[-1]}"
}

# row CELL...
row() {
	printf '| %s ' "$@"
	echo '|'
}

# table CAPTION HEADING...: opens a table, under a line that says where it was measured.
table() {
	local model

	model=$(lscpu | sed -n 's/^Model name: *//p' | head -n 1)
	printf '\n%s, at %s Hz. %s, %s CPUs, Linux %s.\n\n' \
		"$1" "$RATE" "${model:-$(uname -m)}" "$(nproc)" "$(uname -r | cut -d- -f1)"
	shift
	row "$@"
	printf '|---%.0s' "$@"
	echo '|'
}

# metered COMMAND...: runs it, fills COST, and leaves its standard error in $WORK/log.
metered() {
	local name value

	if ! "$PROGRAMS/meter" "$WORK/cost" "$@" 2>"$WORK/log"; then
		tail -n 20 "$WORK/log" >&2
		die "failed: $*"
	fi
	COST=()
	while read -r name value; do
		COST[$name]=$value
	done <"$WORK/cost"
}

# Sets COST[sample_us] from COST[samples].
set_time_per_sample() {
	((${COST[bpf_ns]:-0})) || die "no run time was seen for a BPF program named on_sample"
	((COST[samples])) || die "no samples were taken"
	COST[sample_us]=$(calc %.4f "${COST[bpf_ns]} / ${COST[samples]} / 1000")
}

# run_bpfprof [OPTION...] -- COMMAND...
# Leaves the profile in $WORK/folded, and adds samples and sample_us to COST. The program also runs
# for other tasks, and returns at once. Those runs add to the time, but must not add to the count.
run_bpfprof() {
	metered "$BUILD/bpfprof" -v -F "$RATE" -o "$WORK/folded" "$@" >/dev/null
	COST[samples]=$(sed -n 's/^bpfprof: samples: .* taken, \([0-9]*\) written.*/\1/p' "$WORK/log")
	[[ ${COST[samples]} ]] || die "bpfprof -v did not say how many samples it wrote"
	set_time_per_sample
}

# A recorder's children count as the target, so it must have no helper among them.
require_one_child() {
	((COST[children] <= 1)) || die "$1 ran a process besides its target, whose cost would be missed"
}

# No user's settings, no build-ID cache, no downloads.
export PERF_CONFIG=/dev/null DEBUGINFOD_URLS=
PERF=(perf --buildid-dir "$WORK/no-cache")
PERF_RECORD=("${PERF[@]}" record --no-buildid --no-buildid-cache --no-bpf-event -e cpu-clock
	-F "$RATE" -o "$WORK/perf.data")
PERF_SCRIPT=("${PERF[@]}" script --no-inline -F "comm,ip,sym,dso" -i "$WORK/perf.data")

# run_perf OPTION COMMAND...
# Leaves the profile in $WORK/folded, and own_ns, peak_bytes and children_ns in COST. The three
# steps run one after the other, so their times add up and their memory does not.
run_perf() {
	local own peak children

	metered "${PERF_RECORD[@]}" "$1" -- "${@:2}" >/dev/null
	require_one_child perf
	own=${COST[own_ns]} peak=${COST[peak_bytes]} children=${COST[children_ns]}

	add_step "$WORK/script" "${PERF_SCRIPT[@]}"
	add_step "$WORK/folded" awk -f "$HERE/fold-perf.awk" "$WORK/script"
	rm "$WORK/perf.data" "$WORK/script"
	COST=([own_ns]=$own [peak_bytes]=$peak [children_ns]=$children)
}

# add_step OUTPUT COMMAND...: adds its cost to the caller's own and peak.
add_step() {
	metered "${@:2}" >"$1"
	own=$((own + COST[own_ns] + COST[children_ns]))
	peak=$((COST[peak_bytes] > peak ? COST[peak_bytes] : peak))
}

# run_baseline FRAMES COMMAND...
# Adds samples and sample_us to COST, and fails unless the kernel's walks were FRAMES deep.
run_baseline() {
	metered "$PROGRAMS/baseline" "$RATE" "$@" >"$WORK/shallow"
	COST[samples]=${COST[bpf_runs]:-0}
	set_time_per_sample
	require_nearly_all $((COST[samples] - $(<"$WORK/shallow"))) "had $1 frames in the baseline"
}

# require_nearly_all COUNT WHAT: of COST[samples]. A few fall into the target's start and exit.
require_nearly_all() {
	(($1 * 100 >= COST[samples] * 98)) || die "only $1 of ${COST[samples]} samples $2"
}

# require_stack REGEX: fails unless nearly all stacks in $WORK/folded match.
require_stack() {
	require_nearly_all \
		"$(awk -v stack="$1" '$0 ~ stack { n += $NF } END { print n + 0 }' "$WORK/folded")" \
		"had the whole stack"
}

# compare_sample_time LABEL OURS THEIRS
# Prints a row: both times per sample, and their ratio. OURS and THEIRS are functions that set
# COST[sample_us]. They take turns to go first, so that a drift in the machine's speed favours none.
compare_sample_time() {
	local round side ours=() theirs=() ratios=() sides=("$2" "$3")
	local -A took

	for ((round = 0; round < ${ROUNDS:-9}; round++)); do
		for side in "${sides[round % 2]}" "${sides[1 - round % 2]}"; do
			"$side"
			took[$side]=${COST[sample_us]}
		done
		ours+=("${took[$2]}")
		theirs+=("${took[$3]}")
		ratios+=("$(calc %.4f "${took[$2]} / ${took[$3]}")")
	done
	row "$1" "$(spread "${ours[@]}")" "$(spread "${theirs[@]}")" "$(spread "${ratios[@]}")"
}

# The rest is for interpreters. The script sets ROUNDS; TARGET, the command of a deep_stack workload;
# and CHAIN, a regular expression for its 30 frames.
SAMPLE_MSEC=2000 MIXED_SECONDS=10 SLOWDOWN_MSEC=500

# It attaches, so that every sample is of the deep stack and none of the interpreter's start. A
# stripped program's _start has no name.
interpreted_sample() {
	local pid

	"${TARGET[@]}" $(((MIXED_SECONDS + 5) * 1000)) >/dev/null &
	pid=$!
	sleep 0.5
	run_bpfprof -p $pid -d $MIXED_SECONDS
	kill $pid
	wait $pid || true
	require_stack "^[^;]*;([^;]*;)?__libc_start_main;.*$CHAIN"
}

sixty_frame_sample() {
	run_baseline 60 "$PROGRAMS/deep-stack-fp" $SAMPLE_MSEC
}

# mixed_sample_table LABEL: opens the table, with a row for TARGET.
mixed_sample_table() {
	table "BPF time per mixed sample: median (range) of the rounds" \
		Target "bpfprof, µs" "bpf_get_stack on 60 frames, µs" Ratio
	compare_sample_time "$1" interpreted_sample sixty_frame_sample
}

# speed [PROFILER...]: prints the target's turns a second. The profile must have its whole stack.
speed() {
	rm -f "$WORK/folded"
	# py-spy can fail at waiting for a command that it has already seen end.
	"$@" "${TARGET[@]}" $SLOWDOWN_MSEC >"$WORK/log" 2>&1 || [[ ${1:-} == py-spy ]] || die "failed: $*"
	(($# == 0)) || grep -q "$CHAIN" "$WORK/folded" || die "$1 did not see the target's stack"
	sed -n 's/^turns //p' "$WORK/log" | grep . || die "the target did not finish under: $*"
}

# slowdown LABEL PROFILER...: prints a row. The runs with and without it take turns to go first.
slowdown() {
	local round alone profiled ratios=() samples=()

	for ((round = 0; round < ROUNDS; round++)); do
		((round % 2)) || alone=$(speed)
		profiled=$(speed "${@:2}")
		samples+=("$(awk '/[;#]frame_30 / { n += $NF } END { print n }' "$WORK/folded")")
		((round % 2 == 0)) || alone=$(speed)
		ratios+=("$(calc %.4f "$alone / $profiled")")
	done
	row "$1" "$(spread "${ratios[@]}")" "$(median "${samples[@]}")"
}

# slowdown_table SUBJECT: opens the table, with bpfprof's rows.
slowdown_table() {
	table "Slowdown of $1: median (range) of the rounds" Profiler "Times slower" Samples
	slowdown bpfprof "$BUILD/bpfprof" -F "$RATE" -o "$WORK/folded" --
	slowdown "bpfprof --lines" "$BUILD/bpfprof" -F "$RATE" --lines -o "$WORK/folded" --
}

# real_work_table SUBJECT LABEL FRAME COMMAND...: how many of its samples have their frames.
real_work_table() {
	local holding lacking

	run_bpfprof -- "${@:4}"
	grep -q "$3" "$WORK/folded" || die "the workload's frames are not in the profile"
	read -r holding lacking < <(sed -En \
		's/.* ([0-9]+) samples hold an eval frame, ([0-9]+) lack .*/\1 \2/p' "$WORK/log") ||
		die "bpfprof -v did not say how many samples hold an eval frame"
	table "Real work on $1" Workload "Samples with an eval frame" "With their frames" \
		"BPF time per sample, µs"
	row "$2" "$holding" "$(calc %.2f%% "100 - 100 * $lacking / $holding")" \
		"$(calc %.2f "${COST[sample_us]}")"
}

((EUID == 0)) || die "the benchmarks load BPF programs; run them as root"
[[ -x $PROGRAMS/meter ]] || die "$PROGRAMS/meter is missing; run make bench"
