#!/bin/bash
# SPDX-License-Identifier: BSD-2-Clause
# The verifier never sees the code that a setting turns off, so a load with the defaults says
# nothing of it. Between them, these few runs turn on every member of struct settings.
# shellcheck source-path=SCRIPTDIR
source "$(dirname "$0")/lib/cgroups.sh"

readonly FAULTS="$MAIN;outer;inner;fault;touch_pages(;|\$)"

record_briefly() {
	let_target_work 20
	exits_with 0 "$BPFPROF" -d "$(ms 300)ms" "$@"
}

open_recording() {
	exits_with 0 "$BPFPROF" report run.bpfprof
}

one_thread_by_period_into_a_recording() {
	start_target kernel fault
	record_briefly -t "$target" -o run.bpfprof -e page-faults -c 101 --max-depth 16384
	open_recording
	expect_nearly_all "$FAULTS"
	expect_equal 'the weight that is no multiple of the period' $(($(samples) % 101)) 0
}

a_cgroup_subsampled_with_native_user_frames_alone() {
	make_cgroups web
	start_in web kernel fault
	record_briefly --cgroup "$BASE/web" -e page-faults --frames native -U
	expect_nearly_all "$FAULTS"
	expect_none '_\[k\]'
}

a_cgroup_by_the_wall_clock_into_a_recording() {
	make_cgroups web
	start_in web waits duty 1000
	record_briefly --cgroup "$BASE/web" -o run.bpfprof --mode wall
	open_recording
	expect_some "$MAIN;.*compute(;|\$)"
	expect_some "$MAIN;.*nap;.*_\\[k\\];\\[sleeping\\]\$"
}

a_namespace_off_the_cpu_with_kernel_frames_alone() {
	# shellcheck disable=SC2016
	exits_with 0 unshare -pf --mount-proc sh -c 'sleep 600 & exec "$@"' - \
		"$BPFPROF" -a --mode offcpu -K -d "$(ms 300)ms"
	expect_some '^sleep(;[^;]+_\[k\])+;\[sleeping\]$'
}

check one_thread_by_period_into_a_recording
check a_cgroup_subsampled_with_native_user_frames_alone
check a_cgroup_by_the_wall_clock_into_a_recording
check a_namespace_off_the_cpu_with_kernel_frames_alone
finish
