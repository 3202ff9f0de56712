#!/bin/bash
# SPDX-License-Identifier: BSD-2-Clause
# The whole machine, with its kernel threads. That is for a guest alone.
# shellcheck source-path=SCRIPTDIR
source "$(dirname "$0")/../../selftests/lib/processes.sh"

[[ ${IN_GUEST:-} == 1 ]] || skip_all 'run it with make test-vm'

readonly SOFTIRQ=';(__do_softirq|handle_softirqs)_\[k\];'
readonly HANDLER=';(__handle_irq_event_percpu|handle_percpu_devid_irq)_\[k\];'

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
	expect_some "$A_CHAIN"
	# A softirq begins and ends in its dispatcher, which is then the leaf.
	drop_stacks "${SOFTIRQ%;}(;|\$)|$HANDLER"
	# The kernel's own walk can end at once, as in a retpoline on Linux 6.1.
	expect_none '^swapper[^;]*;[^;]*;|;do_idle_\[k\]'
	expect_between 'the samples of an idle CPU with one frame' "$(samples '^swapper')" 0 3
}

# The kernel hands each packet that is sent on CPU 0 to CPU 1, which has nothing else to do.
softirqs_on_an_idle_CPU() {
	local steering=/sys/class/net/lo/queues/rx-0/rps_cpus

	echo 2 >$steering
	start_profiler -a -o run.bpfprof
	taskset -ap 1 "$profiler" >/dev/null
	taskset 1 "$PROGRAMS/datagrams" "$(ms 700)"
	stop_profiler
	echo 0 >$steering
	exits_with 0 "$BPFPROF" report run.bpfprof --threads --group-by pid
	keep_stacks '^swapper/1/0;swapper/1/0;'
	expect_share 50 100 "$SOFTIRQ"'net_rx_action_\[k\]'
}

# The serial port's handler feeds it on CPU 0, while the writer sleeps on CPU 1.
interrupts_on_an_idle_CPU() {
	echo 1 >/proc/irq/4/smp_affinity
	start_profiler -a -F 2000
	taskset -ap 2 "$profiler" >/dev/null
	taskset 2 sh -c "head -c 400000 /dev/zero | tr '\\0' '\\r' >/dev/ttyS0"
	stop_profiler
	keep_stacks "^swapper/0;.*$HANDLER"
	expect_share 90 100 ";do_idle_\\[k\\];.*${HANDLER}serial8250_interrupt_\\[k\\]\$"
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
check softirqs_on_an_idle_CPU
check_unless "$NOT_X86_64" interrupts_on_an_idle_CPU
check kernel_threads_have_kernel_stacks
check BPF_program_is_named
finish
