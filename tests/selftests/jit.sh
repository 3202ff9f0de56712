#!/bin/bash
# SPDX-License-Identifier: BSD-2-Clause
# JIT code is named from its perf map, and the stack goes on through it to the entry point.
# shellcheck source-path=SCRIPTDIR
source "$(dirname "$0")/lib/processes.sh"

[[ ${IN_GUEST:-} != 1 ]] || skip_all 'a guest is too slow for a JIT compiler'

readonly SOURCES=$top/tests/programs/jit

# Neither runtime removes its map.
record_and_remove_map() {
	record "$@"
	rm "/tmp/perf-$(sed -n 's/^bpfprof: sampling .*(pid \([0-9]*\)).*/\1/p' err).map"
}

# Whichever tier has compiled it, a function has one name.
js() {
	echo "JS:$1 [^;]*chain\\.js[:0-9]*_\\[j\\]"
}

node_functions_in_order() {
	need_command node
	record_and_remove_map --runtimes none -- node --perf-basic-prof --interpreted-frames-native-stack \
		--no-turbo-inlining "$SOURCES/chain.js" "$(ms 800)"
	expect_entry_points
	keep_stacks ";$(js spin)"
	expect_nearly_all \
		"^node;$ENTRY;.*;$(js main);$(js outer);[^;]+;$(js inner);$(js spin)(;|\$)"
}

# record_java [OPTION...]: as for a JVM whose own frames cannot be read.
record_java() {
	need_command java
	need_command javac
	javac -d . "$SOURCES/Chain.java"
	record_and_remove_map --runtimes none -- java -XX:+UnlockDiagnosticVMOptions \
		-XX:+DumpPerfMapAtExit -XX:-Inline -Xbatch "$@" Chain "$(ms 800)"
}

java_methods_in_order() {
	local compiled='long Chain\.inner\(long\)_\[j\];long Chain\.spin\(long\)_\[j\]'

	record_java -XX:+PreserveFramePointer
	keep_stacks 'Chain\.spin'
	expect_nearly_all '^java;_*clone3?;.*;Interpreter_\[j\];'
	expect_share 90 100 ";Interpreter_\\[j\\];void Chain\\.outer\\(\\)_\\[j\\];$compiled(;|\$)"
}

# By default, compiled methods keep no frame pointer, so that it leads past their callers.
java_without_frame_pointers_is_marked() {
	local whole='Chain\.outer\(\)_\[j\];long Chain\.inner\(long\)_\[j\];long Chain\.spin'

	record_java
	keep_stacks 'Chain\.spin'
	expect_share 100 100 ";\[(missing|truncated)\];|$whole"
	expect_line err ' [0-9]?[0-9]\.[0-9]% complete'
}

# The interpreter enlarges the frame of a compiled caller, so that its size proves nothing.
java_calls_its_interpreter() {
	local inner=';long Chain\.inner\(long\)_\[j\];Interpreter_\[j\](;|$)'
	local options=('-XX:CompileCommand=exclude,Chain::spin' -XX:TieredStopAtLevel=1)

	record_java "${options[@]}" -XX:+PreserveFramePointer
	keep_stacks "$inner"
	expect_nearly_all ";(Interpreter|void Chain\.outer\(\))_\[j\]$inner"
	record_java "${options[@]}"
	keep_stacks "$inner"
	expect_nearly_all ";\[(missing|truncated)\]$inner"
}

old_dump_of_a_jvm_waits_for_a_new_one() {
	need_command jcmd
	javac -d . "$SOURCES/Chain.java"
	java -XX:+PreserveFramePointer -XX:-Inline Chain "$FOREVER" &
	target=$!
	sleep 1 # Until it has a handler, jcmd's signal would end it.
	jcmd "$target" Compiler.perfmap >/dev/null
	sleep 10.2
	record --runtimes none -p "$target" -d 0.2
	expect_line err 'is too old to name its code'
	expect_none '_\[j\]'
	start_profiler --runtimes none -p "$target"
	sleep 0.3
	jcmd "$target" Compiler.perfmap >/dev/null
	stop_profiler
	rm "/tmp/perf-$target.map"
	expect_share 70 100 'Chain\.spin'
}

node_reuses_addresses() {
	local pairs=';JS:caller_0 .*;JS:callee_0 ' round

	need_command node
	for round in {1..11}; do
		pairs+="|;JS:caller_$round .*;JS:callee_$round "
	done
	record_and_remove_map --runtimes none -- node --perf-basic-prof --interpreted-frames-native-stack \
		--no-turbo-inlining --expose-gc "$SOURCES/reuse.js" "$(ms 480)"
	keep_stacks ';JS:caller_.*;JS:callee_'
	for round in {0..11}; do
		expect_some ";JS:callee_$round "
	done
	expect_share 100 100 "$pairs"
}

readonly FIRST=';first_\[j\];first_job;' SECOND=';second_\[j\];second_job;'

# record_turns MS MODE TURNS: no function may have the other's name.
record_turns() {
	record_and_remove_map -- "$PROGRAMS/reuse" "$(ms "$1")" "$2" "$3"
	keep_stacks '_job;'
	expect_none ';first_\[j\];.*second_job|;second_\[j\];.*first_job'
}

lines_name_the_code_of_their_time() {
	record_turns 400 logged 20
	expect_share 90 100 "$FIRST|$SECOND"
}

line_of_unsampled_code_does_not_name_later_code() {
	record_turns 1000 unsampled 2
	expect_share 40 60 "$FIRST"
}

lines_that_come_together_name_nothing() {
	record_turns 200 buffered 4
	expect_share 90 100 ';\[unknown\];'
}

dump_does_not_name_later_code() {
	record_turns 600 first_dump 2
	expect_share 15 55 "$FIRST"
}

dump_does_not_name_earlier_code() {
	record_turns 600 last_dump 2
	expect_share 15 55 "$SECOND"
}

check node_functions_in_order
check java_methods_in_order
check java_without_frame_pointers_is_marked
check java_calls_its_interpreter
check old_dump_of_a_jvm_waits_for_a_new_one
check node_reuses_addresses
check lines_name_the_code_of_their_time
check lines_that_come_together_name_nothing
check line_of_unsampled_code_does_not_name_later_code
check dump_does_not_name_later_code
check dump_does_not_name_earlier_code
finish
