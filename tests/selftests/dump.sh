#!/bin/bash
# SPDX-License-Identifier: BSD-2-Clause
# bpfprof dump: every thread's stack and state, once.
# shellcheck source-path=SCRIPTDIR
source "$(dirname "$0")/lib/python.sh"

# dump ARGUMENT...: of $target, into the file "text"; and in "out", a folded line for each thread
# that starts with its name, state and system call.
dump() {
	exits_with 0 "$BPFPROF" dump -p "$target" "$@"
	mv out text
	awk '/^Thread / { head = $0; sub(/^Thread [0-9]+ /, "", head); stack = "" }
	     /^    / { stack = ";" substr($0, 5) stack }
	     /^$/ && head { print head stack, 1; head = "" }' text >out
}

is_blocked() {
	! grep -qv ') [SD] ' "/proc/$target"/task/*/stat
}

start_deadlock() {
	start_ready "$PYTHON" -BS "$SCRIPTS/contend.py" deadlock
	sleep_ms 50
	wait_until is_blocked
}

line_of() {
	grep -n "# $1 waits here" "$SCRIPTS/contend.py" | cut -d: -f1
}

a_deadlock_names_both_lines() {
	local blocked='[^)]*\): sleeping, in futex;'

	need_runtime cpython
	start_deadlock
	dump
	expect_line text "^Process $target: .*contend.py deadlock\$"
	expect_equal 'the number of threads' "$(samples)" 2
	expect_some "^\\(python$blocked.*;deadlock \\(contend.py:$(line_of 'the main thread')\\);.*futex.*_\\[k\\]\$"
	expect_some "^\\(Thread-1( \\(crosses\\))?$blocked.*;Thread.run .*;crosses \\(contend.py:$(line_of 'the worker')\\);"
	expect_no_line err .
}

as_json() {
	need_runtime cpython
	start_deadlock
	exits_with 0 "$BPFPROF" dump --json -p "$target"
	"$PYTHON" -c '
import json
process, = json.load(open("out"))["processes"]
print(process["pid"])
for thread in process["threads"]:
    leaf = next(frame for frame in thread["frames"] if frame["kind"] == "interpreted")
    print(thread["tid"] == process["pid"], thread["state"], thread["syscall"], thread["truncated"],
          thread["frames"][0]["kind"], leaf["name"], leaf["file"], leaf["line"])' >seen
	diff - seen <<-END || fail 'the expected (<) and the dumped (>) differ'
		$target
		True sleeping futex False kernel deadlock $SCRIPTS/contend.py $(line_of 'the main thread')
		False sleeping futex False kernel crosses $SCRIPTS/contend.py $(line_of 'the worker')
	END
}

threads_of_every_kind() {
	start_ready "$PROGRAMS/waits" "$FOREVER" crew 200
	dump
	expect_equal 'the number of threads' "$(samples)" 205
	expect_equal 'the sleepers' \
		"$(samples '^\(sleeper\): sleeping, in clock_nanosleep;.*;sleeper;nap;')" 200
	expect_some '^\(spinner\): (running|runnable)(, in clock_gettime)?;.*;spinner;compute'
	expect_some '^\(asker\): .*;asker;quick'
	expect_some '^\(hopper\): .*;hopper'
	expect_none truncated
}

switches() {
	cat "/proc/$target"/task/*/status | grep ctxt_switches
}

does_not_wake_the_target() {
	start_deadlock
	switches >before
	dump --frames interp
	switches | diff before - || fail 'the target has run'
	expect_none '_\[k\]|_start'
}

# present_pages ADDRESS: how many of the target's are, in the middle half of the MiB from there.
present_pages() {
	local size

	size=$(getconf PAGESIZE)
	dd if="/proc/$target/pagemap" bs=8 skip=$((($1 + (1 << 18)) / size)) count=$(((1 << 19) / size)) status=none |
		od -An -v -w8 -tx8 | awk '/^ [89a-f]/ { n++ } END { print n + 0 "/" NR }'
}

gives_the_target_no_pages() {
	local room before

	start_ready "$PROGRAMS/waits" "$FOREVER" roomy
	read -r room _ <target.out
	wait_until is_blocked
	before=$(present_pages "$room")
	dump
	expect_some ';main;roomy;sleeper;nap;'
	expect_equal 'the number of pages' "$(present_pages "$room")" "$before"
}

stuck_in_its_exit() {
	start_ready "$PROGRAMS/waits" "$FOREVER" exiting
	read -r target _ <target.out
	wait_until grep -q zap_pid_ns "/proc/$target/stack"
	dump
	expect_equal 'the number of threads' "$(samples ': sleeping;.*;do_exit_.*;zap_pid_ns')/$(samples)" 1/1
	record --mode wall -p "$target" -d 0.2
	expect_equal 'the time' "$(samples ';zap_pid_ns.*;\[sleeping\]$')" 200000
}

uninterruptible() {
	start_ready "$PROGRAMS/waits" "$FOREVER" held
	dump --no-children
	expect_equal 'the number of threads' "$(samples '^\(waits\): io, in clone')/$(samples)" 1/1
	dump
	expect_equal 'the number of processes' "$(grep -c ^Process text)" 2
}

# A worker that is stopped looks like one that waits for the target's memory.
falls_back_when_its_worker_is_stuck() {
	local worker=

	start_deadlock
	"$BPFPROF" dump -p "$target" >out 2>err &
	profiler=$!
	until [[ $worker ]]; do
		read -r worker _ <"/proc/$profiler/task/$profiler/children" || true
	done
	kill -STOP "$worker"
	wait_for_profiler 0
	expect_line err 'only kernel stacks are shown'
	expect_equal 'the number of threads' "$(grep -c '^Thread .*: sleeping, in futex$' out)" 2
	expect_line out '^    .*futex.*_\[k\]$'
	expect_line out '^    \[truncated\]$'
}

check a_deadlock_names_both_lines
check as_json
check threads_of_every_kind
check does_not_wake_the_target
check gives_the_target_no_pages
check stuck_in_its_exit
check uninterruptible
check falls_back_when_its_worker_is_stuck
check expect_error 1 'no such process' "$BPFPROF" dump -p 4194304
check expect_error 2 'expected bpfprof dump -p PID' "$BPFPROF" dump
finish
