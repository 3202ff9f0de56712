#!/bin/bash
# SPDX-License-Identifier: BSD-2-Clause
# Under -a, the filter that lets side-band records wait. Some hosts refuse its kind of program, and
# one case changes a sysctl, so these run in a guest.
# shellcheck source-path=SCRIPTDIR
source "$(dirname "$0")/../../selftests/lib/python.sh"

[[ ${IN_GUEST:-} == 1 ]] || skip_all 'run it with make test-vm'

readonly NO_FILTER='cannot filter mappings' FTRACE=/proc/sys/kernel/ftrace_enabled

start_with_filter() {
	start_profiler -a -v "$@"
	if [[ $(uname -m) != x86_64 ]] && grep -q "$NO_FILTER" err; then
		unsupported 'this kernel cannot attach to the exit of a function'
	fi
	expect_no_line err "$NO_FILTER"
}

sleeps() {
	awk '$1 == "voluntary_ctxt_switches:" { n += $2 } END { print n }' "/proc/$profiler/task/"*/status
}

# Without the filter, the profiler sleeps at least twice for each process. With it, two threads sleep
# for each drain and each cold sample, which are 40 a second at most.
known_programs_cause_no_wakeups() {
	local before start

	start_with_filter -F 1
	/bin/true
	before=$(sleeps) start=${EPOCHREALTIME/./}
	for _ in {1..100}; do
		/bin/true
	done
	expect_between 'the number of sleeps' $(($(sleeps) - before)) \
		0 $((20 + (${EPOCHREALTIME/./} - start) / 25000))
	stop_profiler
}

# The libraries have the same size, and are quiet from their second turn on.
swap_libraries() {
	"$PROGRAMS/reload" "$(ms 15)" "$PROGRAMS"/libtwin-{a,b}.so 0 >/dev/null
	stop_profiler
	keep_stacks '^reload;'
	expect_none ';(first;(.*;)?b|second;(.*;)?a)_work;'
	expect_share 0 2 "$TRUNCATED"
	keep_stacks '_work;'
	expect_share 35 65 "$MAIN;first;library_work;a_work;"
}

a_library_replaces_another() {
	start_with_filter
	swap_libraries
}

a_known_interpreter_has_frames_from_its_start() {
	start_with_filter --runtimes cpython
	for _ in 1 2 3; do
		"$PYTHON" -BS "$SCRIPTS/jobs.py" outer "$(ms 30)"
	done
	stop_profiler
	expect_some "$(calls outer inner spin)"
	expect_none "$UNREAD"
}

without_ftrace() {
	echo 0 >$FTRACE
	start_profiler -a -v
	echo 1 >$FTRACE
	expect_line err "$NO_FILTER"
	swap_libraries
}

check known_programs_cause_no_wakeups
check a_library_replaces_another
check a_known_interpreter_has_frames_from_its_start
check without_ftrace
finish
