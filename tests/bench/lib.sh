# SPDX-License-Identifier: BSD-2-Clause
# shellcheck shell=bash
# What the benchmarks share. Each prints one Markdown table on standard output, and fails rather
# than print a figure that it could not verify. BUILD is the build folder; RATE is in Hz.

set -euo pipefail
shopt -s inherit_errexit
export LC_ALL=C

# git reads a repository as root only if SUDO_UID says whose it is.
GIT=(env ${SUDO_UID:+"SUDO_UID=$SUDO_UID"} git)

# Under sudo bpfprof would run the target as the caller, and its peers would run it as root.
unset SUDO_UID SUDO_GID SUDO_USER

HERE=$(dirname "$(realpath "${BASH_SOURCE[0]}")")
BUILD=$(realpath "${BUILD:-$HERE/../../build}")
PROGRAMS=$BUILD/tests/bench
BPFPROF=$BUILD/bpfprof
RATE=${RATE:-997}

WORK=$(mktemp -d)
# A benchmark that fails may leave a target behind, whose end also ends its profilers.
trap 'jobs -p | xargs -r kill 2>/dev/null || true; rm -rf "$WORK"' EXIT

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

# Sets RELEASE to a bpfprof to compare with. It may name one already; otherwise it names a commit of
# this repository, which is built once and kept in the build folder.
need_release() {
	local commit folder

	: "${RELEASE:=303aeaf}"
	if [[ ! -f $RELEASE ]]; then
		need git
		commit=$("${GIT[@]}" -C "$HERE" rev-parse -q --verify "$RELEASE^{commit}") ||
			die "$RELEASE is neither a file nor a commit in this tree's history;" \
				"fetch the whole history, or set RELEASE to a bpfprof to compare with"
		folder=$BUILD/tests/bench/release-$commit
		RELEASE=$folder/bpfprof
		[[ -f $RELEASE ]] || build_commit "$commit" "$folder"
	fi
	[[ -x $RELEASE ]] || die "$RELEASE is not executable"
	RELEASE=$(realpath "$RELEASE")
	export RELEASE
}

# build_commit COMMIT FOLDER: leaves only the executable there.
build_commit() {
	echo "Building $1 to compare with" >&2
	mkdir -p "$WORK/release" "$2"
	"${GIT[@]}" -C "$HERE/../.." archive "$1" | tar -x -C "$WORK/release"
	MAKEFLAGS='' make -s -j"$(nproc)" -C "$WORK/release" O=build >/dev/null ||
		die "cannot build $1"
	mv "$WORK/release/build/bpfprof" "$2"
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
	if ! "$PROGRAMS/meter" "$WORK/cost" "$@" 2>"$WORK/log"; then
		tail -n 20 "$WORK/log" >&2
		die "failed: $*"
	fi
	read_cost
}

read_cost() {
	local name value

	COST=()
	while read -r name value; do
		COST[$name]=$value
	done <"$WORK/cost"
}

# Sets COST[sample_us] from COST[samples].
set_time_per_sample() {
	((${COST[bpf_ns]:-0})) || die "no run time was seen for a BPF program that samples"
	((COST[samples])) || die "no samples were taken"
	COST[sample_us]=$(calc %.4f "${COST[bpf_ns]} / ${COST[samples]} / 1000")
}

# run_bpfprof [OPTION...] -- COMMAND...
# Leaves the profile in $WORK/folded, and adds samples and sample_us to COST. It runs this tree's
# program, or the one that BPFPROF names.
run_bpfprof() {
	metered "$BPFPROF" -v -F "$RATE" -o "$WORK/folded" "$@" >/dev/null
	count_samples
}

# The BPF program also runs for other tasks, and returns at once. Those runs add to the time, but
# must not add to the count.
count_samples() {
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

# run_deep_stack MSEC: run_bpfprof on the target of 60 frames, which it must find whole.
run_deep_stack() {
	run_bpfprof -- "$PROGRAMS/deep-stack" "$1"
	require_stack "^deep-stack;_start;.*;main$(printf ';frame_%02d' {1..60})[; ]"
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

# release_table CAPTION: opens a table for the rows of ratio_row.
release_table() {
	table "$1: median (range) of the rounds" Measure bpfprof "The release" Ratio "Goal, at most"
}

# ratio_row LABEL GOAL OURS THEIRS [OURS THEIRS...]: prints a row from each round's pair of figures.
ratio_row() {
	local label=$1 goal=$2 ours=() theirs=() ratios=()

	shift 2
	while (($#)); do
		ours+=("$1")
		theirs+=("$2")
		ratios+=("$(calc %.4f "$1 / $2")")
		shift 2
	done
	row "$label" "$(spread "${ours[@]}")" "$(spread "${theirs[@]}")" \
		"$(spread "${ratios[@]}")" "$goal"
}

# against_release LABEL GOAL COMMAND...
# Prints a ratio_row of ROUNDS rounds. COMMAND runs $BPFPROF and prints a figure. The two programs
# take turns to go first, so that a drift in the machine's speed favours neither.
against_release() {
	local round ours theirs pairs=()

	for ((round = 0; round < ROUNDS; round++)); do
		((round % 2)) || theirs=$(BPFPROF=$RELEASE "${@:3}")
		ours=$("${@:3}")
		((round % 2 == 0)) || theirs=$(BPFPROF=$RELEASE "${@:3}")
		pairs+=("$ours" "$theirs")
	done
	ratio_row "$1" "$2" "${pairs[@]}"
}

# start_metered NAME PROFILER OPTION...
# Starts it in the background, and returns once it samples. Its files are those that run_bpfprof
# leaves, but in $WORK/NAME. Sets METERING[NAME] to the job and PROFILER[NAME] to the profiler.
declare -A METERING PROFILER
start_metered() {
	local folder=$WORK/$1

	rm -rf "$folder"
	mkdir "$folder"
	WORK=$folder metered "$2" -v -o "$folder/folded" "${@:3}" &
	METERING[$1]=$!
	until grep -qs '^bpfprof: sampling ' "$folder/log"; do
		kill -0 $! 2>/dev/null || die "$2 did not start"
		sleep 0.05
	done
	# shellcheck disable=SC2034 # for the caller
	PROFILER[$1]=$(pgrep -P "$(pgrep -P $!)")
}

# finish_metered NAME: waits for its end, moves its files to $WORK, and fills COST.
finish_metered() {
	wait "${METERING[$1]}"
	mv "$WORK/$1/"* "$WORK"
	read_cost
}

# milliseconds COMMAND...: by the wall clock.
milliseconds() {
	local start=$EPOCHREALTIME

	"$@" >"$WORK/output" 2>"$WORK/log" || die "failed: $*"
	calc %.2f "($EPOCHREALTIME - $start) * 1000"
}

# require_samples PROFILER COUNT: fails unless $WORK/folded has nine tenths of them.
require_samples() {
	local found

	found=$(awk '{ n += $NF } END { print n + 0 }' "$WORK/folded")
	((found * 10 >= $2 * 9)) || die "$1 gave $found samples, where $2 were due"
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
ROOT='([^;]*;)?__libc_start_main' # a stripped program's _start has no name

# It attaches, so that every sample is of the deep stack and none of the interpreter's start.
interpreted_sample() {
	local pid

	"${TARGET[@]}" $(((MIXED_SECONDS + 5) * 1000)) >/dev/null &
	pid=$!
	sleep 0.5
	run_bpfprof -p $pid -d $MIXED_SECONDS
	kill $pid
	wait $pid || true
	require_stack "^[^;]*;$ROOT;.*$CHAIN"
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
		samples+=("$(awk '/[;#.]frame_30 / { n += $NF } END { print n }' "$WORK/folded")")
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
