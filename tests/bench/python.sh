#!/bin/bash
# SPDX-License-Identifier: BSD-2-Clause
# A Python target: BPF time per sample, and its slowdown beside py-spy's.

# shellcheck source=tests/bench/lib.sh
. "$(dirname "$0")/lib.sh"

TARGET=("${PYTHON:-/usr/bin/python3}" -IS "$HERE/workloads/deep_stack.py")
CHAIN=$(printf ';frame_%02d [^;]*' {1..30})
ROUNDS=${ROUNDS:-5}
SAMPLE_MSEC=2000 SLOWDOWN_MSEC=500

if ! command -v py-spy >/dev/null; then
	"$HERE/../runtimes/install" "${CACHE:?run make bench}/py-spy" py-spy
	PATH+=:$CACHE/py-spy/bin
fi

mixed_sample() {
	run_bpfprof -- "${TARGET[@]}" $SAMPLE_MSEC
	require_stack "^[^;]*;(_start|__libc_start_main);.*$CHAIN"
}

baseline_sample() {
	run_baseline 60 "$PROGRAMS/deep-stack-fp" $SAMPLE_MSEC
}

# speed [PROFILER...]: prints the target's turns a second. The profile must have its whole stack.
speed() {
	rm -f "$WORK/folded"
	# py-spy can fail at waiting for a command that it has already seen end.
	"$@" "${TARGET[@]}" $SLOWDOWN_MSEC >"$WORK/log" 2>&1 || [[ $1 == py-spy ]] || die "failed: $*"
	(($# == 0)) || grep -q "$CHAIN" "$WORK/folded" || die "$1 did not see the target's stack"
	sed -n 's/^turns //p' "$WORK/log" | grep . || die "the target did not finish under: $*"
}

# slowdown LABEL PROFILER...: prints a row. The runs with and without it take turns to go first.
slowdown() {
	local round alone profiled ratios=() samples=()

	for ((round = 0; round < ROUNDS; round++)); do
		((round % 2)) || alone=$(speed)
		profiled=$(speed "${@:2}")
		samples+=("$(awk '/;frame_30 / { n += $NF } END { print n }' "$WORK/folded")")
		((round % 2 == 0)) || alone=$(speed)
		ratios+=("$(calc %.4f "$alone / $profiled")")
	done
	row "$1" "$(spread "${ratios[@]}")" "$(median "${samples[@]}")"
}

table "BPF time per mixed sample: median (range) of the rounds" \
	Target "bpfprof, µs" "bpf_get_stack on 60 frames, µs" Ratio
compare_sample_time "30 distinct Python frames" mixed_sample baseline_sample

PY_SPY=(py-spy record --rate "$RATE" --format raw --output "$WORK/folded")
table "Slowdown of $("${TARGET[0]}" -V), against $(py-spy -V): median (range) of the rounds" \
	Profiler "Times slower" Samples
slowdown bpfprof "$BUILD/bpfprof" -F "$RATE" -o "$WORK/folded" --
slowdown "bpfprof --lines" "$BUILD/bpfprof" -F "$RATE" --lines -o "$WORK/folded" --
slowdown py-spy "${PY_SPY[@]}" --
slowdown "py-spy --native" "${PY_SPY[@]}" --native --
