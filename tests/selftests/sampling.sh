#!/bin/bash
# SPDX-License-Identifier: BSD-2-Clause
# Samples are as many as the CPU time calls for, fall evenly, and are counted when lost.
# shellcheck source-path=SCRIPTDIR
source "$(dirname "$0")/lib/bpfprof.sh"

# expect_samples_due HZ PERCENT: the threads program has reported its CPU time.
expect_samples_due() {
	local due

	expect_line err '^cpu_ms '
	due=$(($(sed -n 's/^cpu_ms //p' err) * $1 / 1000))
	echo "$(samples) samples where $due are due (allowed: $2% off)"
	expect_between 'the number of samples' "$(samples)" \
		$((due * (100 - $2) / 100)) $((due * (100 + $2) / 100))
}

samples_equal_rate_times_CPU_time() {
	profile threads 1000 1
	expect_samples_due "$RATE" 10
}

# 149 samples are due, so 25% is three standard deviations.
five_hundred_threads_of_3_ms_at_99_Hz() {
	record -F 99 -- "$PROGRAMS/threads" 3 500
	expect_samples_due 99 25
}

interval_sets_the_rate() {
	exits_with 0 "$BPFPROF" --interval "$(ms 2000)us" -- "$PROGRAMS/threads" "$(ms 1000)" 1
	expect_samples_due $((500 / TIME_SCALE)) 15
}

periodic_work_at_the_default_rate_for_a_command() {
	exits_with 0 "$BPFPROF" -- "$PROGRAMS/periodic" 1000
	expect_line err ' at 997 Hz$'
	expect_share 6.5 13.5 ';main;brief(;|$)'
}

# One standard deviation is 1.7 points.
periodic_work_at_the_default_rate_for_a_process() {
	"$PROGRAMS/periodic" 3000 &
	exits_with 0 "$BPFPROF" -p $!
	expect_line err ' at 99 Hz$'
	expect_share 4 16 ';main;brief(;|$)'
}

# A sample of 1000 frames takes 16 KiB, so 220 of them fill most of the first buffer.
a_tight_buffer_grows() {
	(($(getconf _NPROCESSORS_ONLN) * RATE <= 80000)) || unsupported 'the first buffer is too large'
	start_target recursion 1000
	start_profiler -v -p "$target"
	let_target_work 100
	kill -STOP "$profiler"
	let_target_work 220
	kill -CONT "$profiler"
	wait_until grep -q 'has grown to 16 MiB' err
	let_target_work 100
	kill -INT "$profiler"
	wait_for_profiler 0

	expect_between 'the number written' "$(samples)" $((RATE * TIME_SCALE / 4)) 1000000
	expect_equal 'written plus lost' $(($(samples) + $(reported lost))) "$(reported taken)"
	count_repeats
	expect_nearly_all "$MAIN;descend x 1000;$SPIN"
}

buffers_far_too_small() {
	local taken written lost

	start_target chain
	start_profiler -v --buffer-size "$(getconf PAGESIZE)" -p "$target"
	let_target_work 200
	kill -STOP "$profiler"
	let_target_work 1000
	kill -CONT "$profiler"
	let_target_work 200
	kill -INT "$profiler"
	wait_for_profiler 0

	taken=$(reported taken) written=$(samples) lost=$(reported lost)
	echo "$taken taken, $written written, $lost lost"
	((written > 0 && lost > 0)) || fail 'expected samples both written and lost'
	expect_equal 'written plus lost' $((written + lost)) "$taken"
	expect_equal 'the count reported as written' "$(reported written)" "$written"
}

# The kernel runs no sampling program while a CPU is in a call on a BPF map.
skipped_samples_are_lost() {
	local due lost

	profile lookups 500
	due=$(($(sed -n 's/^cpu_ms //p' err) * RATE / 1000)) lost=$(reported lost)
	echo "$(samples) samples and $lost lost, where $due are due"
	expect_between 'the number lost' "$lost" $((due / 20)) $((due / 2))
	expect_between 'written plus lost' $(($(samples) + lost)) $((due * 93 / 100)) $((due * 107 / 100))
	expect_line err 'warning: the kernel skipped [0-9]+ samples'
	expect_no_line err 'buffer'
}

skipped_samples_of_others_are_not() {
	"$PROGRAMS/lookups" "$(ms 500)" >other &
	wait_until grep -qs lookups "/proc/$!/comm"
	taskset -p 1 $! >/dev/null
	record -- taskset 1 "$PROGRAMS/chain" "$(ms 1000)"
	expect_between 'the number lost' "$(reported lost)" 0 10
}

skipped_wall_time_goes_to_no_stack() {
	profile --mode wall -- lookups 500
	drop_stacks ';\[[a-z]+\]$'
	expect_share 5 50 '^lookups$'
}

check samples_equal_rate_times_CPU_time
check five_hundred_threads_of_3_ms_at_99_Hz
check interval_sets_the_rate
check periodic_work_at_the_default_rate_for_a_command
check periodic_work_at_the_default_rate_for_a_process
check a_tight_buffer_grows
check buffers_far_too_small
check skipped_samples_are_lost
check skipped_samples_of_others_are_not
check skipped_wall_time_goes_to_no_stack
finish
