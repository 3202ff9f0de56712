#!/bin/bash
# SPDX-License-Identifier: BSD-2-Clause
# The whole machine, with its kernel threads. That is for a guest alone.
# shellcheck source-path=SCRIPTDIR
source "$(dirname "$0")/../../selftests/lib/processes.sh"

[[ ${IN_GUEST:-} == 1 ]] || skip_all 'run it with make test-vm'

all_covers_old_and_new_processes() {
	start_target twin-a
	start_profiler -a
	"$PROGRAMS/twin-b" "$(ms 300)"
	stop_profiler
	expect_line err "^bpfprof: sampling everything at $RATE Hz"
	expect_twins
}

# Two idle CPUs would give twice RATE samples a second.
idle_is_left_out() {
	start_profiler -a
	sleep_ms 400
	"$PROGRAMS/twin-a" "$(ms 100)"
	stop_profiler
	expect_none '^swapper|;do_idle_\[k\]'
	expect_some "$A_CHAIN"
}

# A kernel worker tears down each network namespace.
kernel_threads_have_kernel_stacks() {
	start_profiler -a -F $((RATE * 5))
	for _ in {1..30}; do
		unshare --net true
	done
	stop_profiler
	keep_stacks '^(kworker|ksoftirqd|rcu_)'
	expect_some '^kworker[^;]*;.*kthread_\[k\];worker_thread_\[k\];'
	expect_none "$TRUNCATED"
	expect_share 100 100 "^[^;]+$KERNEL_FRAMES"
}

# It is loaded after sampling began, and gone before the end.
BPF_program_is_named() {
	start_profiler -a
	"$PROGRAMS/filter" "$(ms 300)"
	stop_profiler
	keep_stacks '^filter;'
	expect_share 50 100 "$MAIN;.*;bpf_prog_[0-9a-f]+_hot_filter_\\[k\\]"
}

check all_covers_old_and_new_processes
check idle_is_left_out
check kernel_threads_have_kernel_stacks
check BPF_program_is_named
finish
