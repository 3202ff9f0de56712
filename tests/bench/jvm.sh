#!/bin/bash
# SPDX-License-Identifier: BSD-2-Clause
# What a JVM costs when its debug file is installed, which has 300 MB of DWARF.

# shellcheck source=tests/bench/lib.sh
. "$(dirname "$0")/lib.sh"

ROUNDS=${ROUNDS:-3}
FLOOD_RATE=5000
JDK=$(echo /usr/lib/jvm/java-17-openjdk-*/bin)
SPIN=("$JDK/java" -XX:+PreserveFramePointer -cp "$WORK" Chain 3000)
COMPILE=("$JDK/java" -cp "$WORK" Compile 10 "$WORK")

# java_cost [OPTION...] -- COMMAND...
# Prints the profiler's CPU time in seconds, and its peak memory in MiB.
java_cost() {
	run_bpfprof "$@"
	grep -q ';Threads::create_vm[; ].*::[^;]*_\[i\]' "$WORK/folded" ||
		die "$BPFPROF saw no inlined frame; install the openjdk-17-dbg that matches the JDK"
	echo "$(calc %.4f "${COST[own_ns]} / 1e9") $(calc %.2f "${COST[peak_bytes]} / 2 ^ 20")"
}

# cost_rows LABEL [OPTION...] -- COMMAND...
cost_rows() {
	local round ours theirs times=() peaks=()

	for ((round = 0; round < ROUNDS; round++)); do
		((round % 2)) || theirs=$(BPFPROF=$RELEASE java_cost "${@:2}")
		ours=$(java_cost "${@:2}")
		((round % 2 == 0)) || theirs=$(BPFPROF=$RELEASE java_cost "${@:2}")
		times+=("${ours% *}" "${theirs% *}")
		peaks+=("${ours#* }" "${theirs#* }")
	done
	ratio_row "$1: CPU time, s" 0.4 "${times[@]}"
	ratio_row "The same: peak memory with BPF maps, MiB" "256 MiB" "${peaks[@]}"
}

# A recording grows during the run, so DWARF cannot be put off, and is read while the samples come.
lost_samples() {
	RATE=$FLOOD_RATE java_cost -o "$WORK/run.bpfprof" -- "${COMPILE[@]}" >/dev/null
	sed -n 's/^bpfprof: samples: \([0-9]*\) taken, .* written, \([0-9]*\) lost.*/\2 of \1/p' \
		"$WORK/log"
}

need "$JDK/java" "$JDK/javac"
need_release
"$JDK/javac" -d "$WORK" "$HERE/workloads/Compile.java" "$HERE/../programs/jit/Chain.java"
release_table "A JVM with openjdk-17-dbg"
RATE=$FLOOD_RATE cost_rows "3 s of a loop at $FLOOD_RATE Hz" -- "${SPIN[@]}"
cost_rows "10 s of javac" -- "${COMPILE[@]}"
cost_rows "10 s of javac, with \`--lines\`" --lines -- "${COMPILE[@]}"
ours=$(lost_samples)
theirs=$(BPFPROF=$RELEASE lost_samples)
row "10 s of javac at $FLOOD_RATE Hz, to a recording: samples lost" "$ours" "$theirs" - "None lost"
