#!/bin/bash
# SPDX-License-Identifier: BSD-2-Clause
# How much timing waits slows two processes that do nothing but wake each other.

RATE=${RATE:-99}
# shellcheck source=tests/bench/lib.sh
. "$(dirname "$0")/lib.sh"

ROUNDS=${ROUNDS:-11}
CHAIN=';main;\(ask\|serve\);.*\[sleeping\] \|;main;\(ask\|serve\);.*\[runnable\] '
SLOWDOWN_MSEC=

table "Slowdown of a pipe ping-pong: median (range) of paired runs" \
	Run "Times slower" "Round trips a second, unprofiled"

# ping_pong LABEL MODE [PREFIX...]
ping_pong() {
	local round alone profiled ratios=() speeds=()

	TARGET=("${@:3}" "$BUILD/tests/programs/waits" 1000 ping-pong)
	for ((round = 0; round < ROUNDS; round++)); do
		((round % 2)) || alone=$(speed)
		profiled=$(speed "$BUILD/bpfprof" -F "$RATE" --mode "$2" -o "$WORK/folded" --)
		((round % 2 == 0)) || alone=$(speed)
		ratios+=("$(calc %.4f "$alone / $profiled")")
		speeds+=("$alone")
	done
	row "$1" "$(spread "${ratios[@]}")" "$(median "${speeds[@]}")"
}

ping_pong "wall, on one CPU" wall taskset -c 0
ping_pong "wall, on any CPUs" wall
ping_pong "offcpu, on one CPU" offcpu taskset -c 0
