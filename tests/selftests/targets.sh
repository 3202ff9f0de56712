#!/bin/bash
# SPDX-License-Identifier: BSD-2-Clause
# Which tasks are sampled, from when and until when.
# shellcheck source-path=SCRIPTDIR
source "$(dirname "$0")/lib/bpfprof.sh"

# Sets $target and $second_thread.
start_crew() {
	start_target crew
	wait_until grep -q '^ready' target.out
	read -r _ second_thread <target.out
}

# Starts a shell that runs SCRIPT once `release` is called, with the chain as $0.
start_held_shell() {
	mkfifo gate
	bash -c "read -r <gate; $1" "$PROGRAMS/chain" &
	target=$!
}

release() {
	echo >gate
}

# Each run is a new profiler, which has no table loaded.
process_of_10_ms_is_whole_from_its_first_sample() {
	for _ in 1 2 3 4 5; do
		profile chain 10
		cat out >>all
	done
	mv all out
	expect_none "$TRUNCATED"
	keep_stacks ";$SPIN"
	expect_share 100 100 "$CHAIN"
}

command_with_a_thread_and_a_forked_child() {
	profile crew 150
	expect_jobs main thread child
}

command_with_children_and_exec() {
	record -- bash -c "'$PROGRAMS/chain-pie' $(ms 300); exec '$PROGRAMS/chain-no-pie' $(ms 300)"
	expect_share 40 60 '^chain-pie;'
	expect_share 40 60 '^chain-no-pie;'
	keep_stacks '^chain-'
	expect_nearly_all "$CHAIN"
}

command_with_no_children() {
	profile --no-children -- crew 150
	expect_jobs main thread
}

library_loaded_later() {
	profile dlopen 300 "$PROGRAMS/libwork.so"
	expect_share 40 60 "$MAIN;library_work;hidden_work;$SPIN"
	expect_nearly_all "$MAIN;(library_work;hidden_work;)?$SPIN"
}

parent_whose_workers_already_run() {
	start_crew
	record_target 300 -p "$target"
	expect_line err "^bpfprof: sampling process $target at $RATE Hz\$"
	expect_jobs main thread child
}

process_with_no_children() {
	start_crew
	record_target 300 --no-children -p "$target"
	expect_jobs main thread
}

one_thread() {
	start_crew
	record_target 300 -t "$second_thread"
	expect_line err "^bpfprof: sampling thread $second_thread at "
	expect_jobs thread
}

two_threads() {
	start_crew
	record_target 300 --tid "$target,$second_thread"
	expect_jobs main thread
}

threads_get_a_frame() {
	start_crew
	record_target 300 --threads --no-children -p "$target"
	expect_nearly_all "^crew;(crew/$target;.*;main_job|second/$second_thread;.*;thread_job);"
	expect_some "^crew;second/$second_thread;"
}

two_processes_and_no_bystander() {
	local first

	start_target chain-static
	start_target chain-pie
	first=$target
	start_target chain-no-pie
	record_target 200 --pid "$first,$target"
	expect_line err '^bpfprof: sampling 2 processes at '
	expect_some '^chain-pie;'
	expect_some '^chain-no-pie;'
	expect_share 100 100 '^chain-(no-)?pie;'
}

process_that_exits_mid_run() {
	start_held_shell "exec \"\$0\" $(ms 300)"
	start_profiler -p "$target"
	release
	wait_for_profiler 0
	expect_nearly_all "$CHAIN"
}

later_child_that_outlives_its_parent() {
	start_held_shell "\"\$0\" $(ms 300) &"
	start_profiler -p "$target"
	release
	wait_for_profiler 0
	keep_stacks '^chain;'
	expect_nearly_all "$CHAIN"
	expect_between 'the number of samples' "$(samples)" \
		$(($(ms 240) * RATE / 1000)) $(($(ms 360) * RATE / 1000))
}

# duration TIME MS. A busy machine may end a run late, but never early.
duration() {
	local hundredths

	start_target chain
	record -d "$1" -p "$target"
	hundredths=$(sed -En 's/.* in ([0-9]+)\.([0-9]+) s,.*/\1\2/p' err)
	expect_between 'the duration in ms' $((10#$hundredths * 10)) $(($2 - 10)) $(($2 + $(ms 300)))
	expect_some "$CHAIN"
}

command_that_outlasts_the_duration_is_waited_for() {
	exits_with 7 "$BPFPROF" -F "$RATE" -d "$(ms 200)ms" -- \
		bash -c "'$PROGRAMS/chain' $(ms 700); exit 7"
	expect_between 'the number of samples' "$(samples)" 1 $(($(ms 400) * RATE / 1000))
}

check process_of_10_ms_is_whole_from_its_first_sample
check command_with_a_thread_and_a_forked_child
check command_with_children_and_exec
check command_with_no_children
check library_loaded_later
check parent_whose_workers_already_run
check process_with_no_children
check one_thread
check two_threads
check threads_get_a_frame
check two_processes_and_no_bystander
check process_that_exits_mid_run
check later_child_that_outlives_its_parent
check duration 1 1000
check duration 0.5 500
check duration 300ms 300
check duration 0.01m 600
check command_that_outlasts_the_duration_is_waited_for
finish
