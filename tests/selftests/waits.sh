#!/bin/bash
# SPDX-License-Identifier: BSD-2-Clause
# --mode wall and --mode offcpu: all of each thread's time, in the right stacks and states.
# shellcheck source-path=SCRIPTDIR
source "$(dirname "$0")/lib/bpfprof.sh"
# shellcheck source=tests/selftests/lib/waits.sh
source "$library/waits.sh"

start_waits() {
	start_ready "$PROGRAMS/waits" "$FOREVER" "$@"
}

# The crew has a thread of each kind: one spins, one moves between CPUs, two switch all the time.
each_thread_adds_up() {
	local time name

	time=$(ms 2000)000
	start_waits crew 3
	record --mode wall --threads -p "$target" -d "${time}us" "$@"
	expect_within 1 'the total' "$(samples)" $((8 * time))
	for name in waits server asker spinner hopper; do
		expect_within 2 "the time of $name" "$(samples "^waits;$name/")" "$time"
	done
	expect_equal 'the time of the sleepers' \
		"$(samples "^waits;sleeper/.*;sleeper;nap;.*nanosleep.*_\\[k\\]$SLEEPING")" $((3 * time))
	expect_share 0 0.5 '^[^;]+;[^;]+(;\[[a-z]+\])*$|truncated'
	expect_none "(bpf_(prog|trace|get)|_sched_switch).*$WAITING"
	expect_none_dropped
}

# duty MICROSECONDS: it computes for so long, and sleeps three times as long.
duty() {
	profile -F $((99 / TIME_SCALE + 1)) --mode wall -- waits 2000 duty "$1"
	keep_stacks ';(compute|nap)(;|$)'
	expect_measured 3 ';compute(;|$)'
	expect_none ";compute;.*$SLEEPING"
}

# short_and_long_waits MICROSECONDS: for so long it makes quick requests, and then one that slow.
short_and_long_waits() {
	profile --mode wall --no-children -- waits 2500 short-and-long "$1"
	keep_stacks ';(quick|slow)(;|$)'
	expect_measured "$2" ';quick(;|$)'
}

offcpu_has_only_waits() {
	start_waits crew 1
	record --mode offcpu --threads -p "$target" -d "$(ms 500)ms"
	expect_share 100 100 "$WAITING"
	expect_equal 'the time of the sleeper' "$(samples '^waits;sleeper/')" "$(ms 500)000"
	expect_equal 'the time that the spinner sleeps' "$(samples ";spinner;.*$SLEEPING")" 0
}

sharing_a_cpu_is_runnable() {
	record --mode wall -- taskset -c 0 sh -c "$PROGRAMS/chain $(ms 300) & $PROGRAMS/chain $(ms 300); wait"
	keep_stacks ';outer;inner;spin(;|$)'
	expect_share 40 99 ';\[runnable\]$'
	drop_stacks "$WAITING"
	expect_between 'the time on the CPU' "$(samples)" "$(ms 570)000" "$(ms 800)000"
}

stopped() {
	start_target chain
	let_target_work 20
	kill -STOP "$target"
	wait_until grep -q '^State:.T' "/proc/$target/status"
	record --mode wall -p "$target" -d 0.2
	expect_equal 'the time' "$(samples "$CHAIN.*;\\[stopped\\]\$")/$(samples)" 200000/200000
}

uninterruptible_is_io() {
	start_waits held
	record --mode offcpu --no-children -p "$target" -d 0.2
	expect_equal 'the time' "$(samples ';\[io\]$')/$(samples)" 200000/200000
}

asleep_on_a_signal_stack() {
	start_waits handler
	record --mode offcpu -p "$target" -d 0.2
	expect_share 99 100 "$MAIN;interrupted;.*;on_signal;sleeper;nap;.*$SLEEPING"
}

short_threads_count_in_full() {
	local cpu_ms

	profile -F 99 --mode wall -- threads 1 "$(ms 800)"
	cpu_ms=$(sed -n 's/^cpu_ms //p' err)
	drop_stacks "$WAITING"
	expect_between 'the time on the CPU' "$(samples)" $((cpu_ms * 950)) $((cpu_ms * 1400))
	expect_share 70 100 ';worker;spin(;|$)'
}

# A thread of 1 ms that is sampled stands for nine that are not, but their time is not its own.
short_threads_keep_their_own_time() {
	profile -F 99 --mode wall --threads --group-by pid -o run.bpfprof -o - -- threads 1 "$(ms 800)"
	cp out direct
	exits_with 0 "$BPFPROF" report direct --tid 1 --pid 1
	exits_with 0 "$BPFPROF" report run.bpfprof --threads --group-by pid
	cmp out direct || fail 'the recording differs'
	keep_stacks ';worker;spin(;|$)'
	drop_stacks "$WAITING"
	expect_share 70 97 '^threads/[1-9][0-9]*;\[brief\]/0;'
}

short_processes_keep_their_own_time() {
	record -F 99 --mode wall --group-by pid -- \
		bash -c "echo \$\$ >shell; for i in {1..300}; do $PROGRAMS/chain 1; done"
	cp out all
	keep_stacks "^chain/.*;outer;inner;spin(;|\$)"
	drop_stacks "$WAITING"
	expect_share 50 97 '^chain/0;'
	exits_with 0 "$BPFPROF" report all --pid "$(<shell)"
	expect_share 100 100 '^bash[/;]'
}

short_programs_keep_their_own_time() {
	local i

	for i in {1..60}; do
		ln -s "$PROGRAMS/chain" "job$i"
	done
	record -F 99 --mode wall -- bash -c "for i in {1..60}; do ./job\$i 1; done"
	drop_stacks "$WAITING"
	# The few whose one sample came before the exec have their time under the shell's name.
	expect_between 'the number of programs that ran for 1 ms' "$(stacks_awk '^job' '
		matches { split(stack, frames, ";"); total[frames[1]] += weight }
		END { for (name in total) n += total[name] >= 900; print n }')" 50 60
}

# Too many for frequent sweeps, and each has too few waits and ticks to have many samples.
each_of_a_thousand_threads_adds_up() {
	start_waits nappers 1000
	record -F 99 --mode wall --threads -p "$target" -d 2.4
	expect_equal 'the number of threads with 2.4 s' "$(stacks_awk . '
		{ split(stack, frames, ";"); total[frames[2]] += weight }
		END { for (thread in total) n += (total[thread] - 2400000) ^ 2 <= 25; print n }')" 1001
	expect_share 22 28 ';napper;short_nap;'
	expect_share 72 78 ';napper;long_nap;'
}

# pprof_count FILE FUNCTION: the number of sleeps below it.
pprof_count() {
	go tool pprof -top -sample_index=waits -nodefraction=0 -focus='^\[sleeping\]$' "$1" |
		awk -v name="$2" '$NF == name { print $4 }'
}

# The long one is booked in pieces as it goes on, and few of the short ones are sampled.
waits_are_counted() {
	local file

	need_command go
	record --mode offcpu -o alone.pb.gz -- "$PROGRAMS/waits" 1000 counted 3000
	record --mode offcpu -o both.pb.gz -o run.bpfprof -- "$PROGRAMS/waits" 1000 counted 3000
	exits_with 0 "$BPFPROF" report run.bpfprof -o later.pb.gz
	for file in alone both later; do
		expect_within 5 "short waits in $file" "$(pprof_count $file.pb.gz short_nap)" 3000
		expect_equal "long waits in $file" "$(pprof_count $file.pb.gz long_nap)" 1
	done
}

a_recording_without_counts_invents_none() {
	need_command go
	exits_with 0 "$BPFPROF" report "$top/tests/recordings/v1-counts.bpfprof" -o with.pb.gz
	expect_equal 'the number of waits' "$(pprof_count with.pb.gz '[sleeping]')" 1
	exits_with 0 "$BPFPROF" report "$top"/tests/recordings/v1-{counts,offcpu}.bpfprof -o mixed.pb.gz
	go tool pprof -raw mixed.pb.gz >raw
	expect_line raw '^wait/nanoseconds$'
	exits_with 0 "$BPFPROF" report "$top/tests/recordings/v1-wall.bpfprof" -o wall.pb.gz
	go tool pprof -raw wall.pb.gz >raw
	expect_line raw '^wall/nanoseconds$'
}

a_command_and_its_children() {
	record --mode wall -- sh -c 'sleep 0.3; sleep 0.3; true'
	expect_between 'the sleeps' "$(samples "^sleep;.*nanosleep.*$SLEEPING")" 600000 "$((600 + $(ms 30)))000"
	expect_between "the shell's wait" "$(samples "^sh;.*wait.*$SLEEPING")" 590000 "$((600 + $(ms 900)))000"
}

one_thread() {
	local thread

	start_waits crew 1
	thread=$(grep -lx sleeper "/proc/$target"/task/*/comm | cut -d/ -f5)
	record --mode wall -t "$thread" -d 0.3
	expect_equal 'the time' "$(samples ';sleeper;nap;')/$(samples)" 300000/300000
}

a_thousand_sleepers() {
	start_waits crew 1000
	record --mode offcpu --threads -p "$target" -d "$(ms 500)ms"
	expect_equal 'their time' "$(samples "^waits;sleeper/.*;sleeper;nap;.*$SLEEPING")" "$(ms 500)000000"
}

# Each file starts with empty tables, in which the wait must be named again.
a_wait_goes_on_through_rotation() {
	local file

	start_waits handler
	record --mode wall -p "$target" -d 2.5 --rotate 1 --output-dir folder -f recording
	for file in folder/*; do
		exits_with 0 "$BPFPROF" report "$file"
		expect_between "the time in $file" "$(samples ";on_signal;sleeper;nap;.*$SLEEPING")" 300000 1500000
	done
	exits_with 0 "$BPFPROF" report folder/*
	expect_equal 'the time in all' "$(samples)" 2500000
}

killed_keeps_the_wait_so_far() {
	start_waits handler
	start_profiler --mode offcpu -p "$target" -o run.bpfprof
	sleep 2
	kill -KILL "$profiler"
	wait_for_profiler 137
	exits_with 0 "$BPFPROF" report run.bpfprof
	expect_between 'the time' "$(samples ";nap;.*$SLEEPING")" 1000000 2500000
}

# What could not be sent is counted, and its time is not given to other stacks.
a_full_buffer_loses_no_time() {
	start_waits crew 1
	start_profiler --mode wall --threads --buffer-size 64K -p "$target" -d 3
	sleep 0.5
	kill -STOP "$profiler"
	sleep 1.5
	kill -CONT "$profiler"
	wait_for_profiler 0
	expect_between 'the number lost' "$(reported lost)" 100 10000000
	expect_within 1 'the total' "$(samples)" 18000000
}

in_a_namespace() {
	# shellcheck disable=SC2016
	exits_with 0 unshare -pf --mount-proc sh -c 'sleep 60 & sleep 0.2; exec "$@"' - \
		"$BPFPROF" --mode offcpu -a -d 0.3
	expect_equal 'the time of sleep' "$(samples "^sleep;.*nanosleep.*$SLEEPING")" 300000
	expect_none '^(bash|sh|unshare|kworker)'
}

check each_thread_adds_up
check each_thread_adds_up -F 99
check duty 10000
check duty 100
check short_and_long_waits 40000 5
check short_and_long_waits 2000 12
check offcpu_has_only_waits
check sharing_a_cpu_is_runnable
check stopped
check uninterruptible_is_io
check asleep_on_a_signal_stack
check short_threads_count_in_full
check short_threads_keep_their_own_time
check short_processes_keep_their_own_time
check short_programs_keep_their_own_time
check each_of_a_thousand_threads_adds_up
check waits_are_counted
check a_recording_without_counts_invents_none
check a_command_and_its_children
check one_thread
check a_thousand_sleepers
check a_wait_goes_on_through_rotation
check killed_keeps_the_wait_so_far
check a_full_buffer_loses_no_time
check in_a_namespace
check expect_error 2 'does not go with -e page-faults' "$BPFPROF" --mode wall -e page-faults -- true
finish
