#!/bin/bash
# SPDX-License-Identifier: BSD-2-Clause
# PyPy's frames, in their places among the native ones.
# shellcheck source-path=SCRIPTDIR
source "$(dirname "$0")/lib/pypy_common.sh"
script_needs_runtime pypy

readonly JOBS=$PYTHONPATH/jobs.py WORK=$top/tests/programs/pypy/work.py
readonly INTERPRETED=' \([^;]*(\.py|>|<builtin>[^;]*)\)(;|$)'
MACHINE=$(uname -m)
# The program is stripped, so its _start has no name.
readonly ROOT='^[^;]+(;[^;[]+)?;__libc_start_main'

# start_pypy SCRIPT JOB: run a job that says when it is ready, until the case ends. Sets $target.
# It does not poll: in a guest, a stream of short processes slows the other CPU several times over.
start_pypy() {
	local word=''

	mkfifo target.out
	"$PYPY" -BS "$1" "$2" "$FOREVER" >target.out &
	target=$!
	read -r -t $((20 * TIME_SCALE)) word <target.out || true
	expect_equal 'what the job has said' "$word" ready
}

# The samples that lack their frames stay, and so count against the test.
keep_job() {
	keep_stacks "$(calls "$1")|$UNREAD"
}

expect_matching_numbers() {
	expect_equal 'what is misnamed' "$(grep ';job_' out | grep -Ev ';turn_([0-9]+) .*;job_\1 ')" ''
}

three_to_one() {
	profile_pypy "$1" "$WORK" three_to_one 700
	keep_job '(heavy|light)'
	expect_share 68 82 "$(calls main three_to_one heavy)"
	expect_share 18 32 "$(calls main three_to_one light)"
}

script_of_100_ms() {
	profile_pypy "$1" "$JOBS" outer 100
	keep_job outer
	expect_nearly_all "$ROOT;.*$(calls '<module>' main outer inner spin)"
	expect_none '\[unknown\].*\.py\)'
}

callers_of_inlined_code() {
	profile_pypy on "$WORK" inlines 700 --frames all
	keep_job inlines
	expect_nearly_all "$(calls_through_c main inlines)"
}

inlined_frames() {
	profile_pypy on "$WORK" inlines 700 --frames all
	keep_job inlines
	# With no native frame between them, they were compiled into one.
	expect_share 60 82 "$(calls inlines thrice divide)"
	expect_share 15 32 "$(calls inlines once divide)"
}

compiled_recursion_keeps_its_depth() {
	profile_pypy on "$WORK" recurses 500
	keep_job heavy
	count_repeats
	expect_nearly_all "$(calls recurses recurse) x 20$(calls bottom heavy)"
}

branching_recursion_keeps_its_depth() {
	profile_pypy on "$WORK" branches 500 --frames interp
	keep_job heavy
	count_repeats
	expect_nearly_all "$(calls branches tree) x 9$(calls heavy)"
}

compiled_generators_that_only_pass_values_on() {
	profile_pypy on "$WORK" delegates 400 --frames interp
	keep_job light
	expect_share 0 10 ';\[missing\]'
	drop_stacks ';\[missing\]'
	expect_share 99 100 "$(calls delegates pass_on relay produce light)"
}

reused_code_has_its_own_calls() {
	profile_pypy on "$WORK" recompiles 1000 -F $((3 * RATE)) --frames interp
	keep_stacks ';leaf_[0-9]+ '
	expect_nearly_all "$(calls 'outer_[0-9]+' 'middle_[0-9]+' 'leaf_[0-9]+')"
	! grep -P '_(\d+) \(made\.py\);[a-z]+_(?!\1 )\d' out || fail 'a stack mixes two generations'
}

# With no native frame between them, they were compiled into one.
dump_has_inlined_sleeper() {
	"$BPFPROF" dump -p "$target" --frames all >out && grep -q '^ *sleeps ' out &&
		grep -A1 '^ *nap ' out | grep -q '^ *rest '
}

thread_asleep_in_generated_code() {
	start_pypy "$WORK" sleeps
	wait_until dump_has_inlined_sleeper
}

hidden_function_shows_only_among_all_frames() {
	profile_pypy on "$WORK" sorts 150 -o run.bpfprof
	"$BPFPROF" report run.bpfprof >out
	keep_job heavy
	expect_nearly_all "$(calls entry_point).*$(calls_through_c sorts heavy)"
	"$BPFPROF" report --frames all run.bpfprof >out
	keep_job heavy
	expect_nearly_all "$(calls_through_c sorts sorted heavy)"
}

compiled_regular_expression() {
	profile_pypy on "$WORK" matches 200 --frames interp
	keep_job matches
	drop_stacks "$(calls matches compile)"
	expect_nearly_all "$(calls main matches)\$"
}

qualified_name_short_path_and_no_line() {
	profile_pypy on "$JOBS" method 150 --lines
	keep_job spin
	expect_nearly_all ';method \(jobs\.py\);Shop\.total \(shop/cart\.py\);spin \(workload\.py\)'
}

names_beyond_ascii() {
	profile_pypy on "$JOBS" größe 150
	expect_calls größe считать 𠮷田 计算 spin
}

c_library_that_calls_back() {
	profile_pypy "$1" "$JOBS" searches 150
	keep_job inner
	expect_nearly_all "$(calls searches under_bsearch)(;[^;]+ \\(_ctypes/[^;]+)+$NATIVE*;[^;]*bsearch$NATIVE*(;[^;]+ \\(_ctypes/[^;]+)*$(
		calls 'under_bsearch\.<locals>\.compare' 'searches\.<locals>\.<lambda>' inner spin)"
}

# expect_own_stack JOB OTHER_JOB: in the thread that printed "JOB TID".
expect_own_stack() {
	cp threads out
	keep_stacks "^[^;]+;[^;]*/$(sed -n "s/^$1 //p" err);"
	expect_none "$(calls "($2|two_threads)")"
	expect_calls 'Thread\.run' "$1"
}

each_thread_has_its_own_stack() {
	profile_pypy on "$JOBS" two_threads 150 --threads
	mv out threads
	expect_own_stack spins hashes
	expect_own_stack hashes spins
}

generators() {
	profile_pypy "$1" "$JOBS" consume 150
	keep_job consume
	expect_nearly_all "$(calls_through_c consume relay produce spin)"
}

nested_coroutines() {
	profile_pypy on "$JOBS" event_loop 150
	keep_job event_loop
	expect_nearly_all "$(calls_through_c event_loop serve handle fetch spin)"
}

greenlets() {
	profile_pypy "$1" "$WORK" switches 400
	keep_job '(heavy|light)'
	expect_nearly_all "$(calls '[^;]*first' '[^;]*work' heavy)|$(calls '[^;]*second' '[^;]*work' light)"
	expect_share 65 85 "$(calls heavy)"
	expect_share 0 1 "$TRUNCATED|$UNREAD|;__libc_start_main"
}

five_hundred_frames() {
	profile_pypy "$1" "$JOBS" deep 200
	keep_job spin
	count_repeats
	expect_nearly_all "$ROOT;.*$(calls '<module>' main deep descend) x 500$(calls spin)"
}

max_depth_keeps_the_leaf() {
	profile_pypy on "$JOBS" deep 150 --frames interp --max-depth 40
	keep_job spin
	count_repeats
	expect_nearly_all "$TRUNCATED$(calls descend) x 39$(calls spin)"
}

short_lived_children() {
	profile_pypy on "$WORK" children 200
	keep_job spin
	expect_nearly_all "$(calls children in_child 'turn_[0-9]' 'job_[0-9]' spin)"
	expect_matching_numbers
}

program_with_75000_functions() {
	start_pypy "$WORK" crowd
	record_target 400 -p "$target"
	expect_share 98 100 "$(calls crowd 'turn_[0-9]+' 'job_[0-9]+')"
	expect_matching_numbers
}

# Each attaches to a running process, which is past its start.
view() {
	local chain=(main announced outer inner spin)

	start_pypy "$JOBS" announced
	record_target 150 -p "$target" -U --frames "$1"
	case $1 in
	mixed) expect_nearly_all "$ROOT;.*$(calls "${chain[@]}")$NATIVE*\$" ;;
	all) expect_nearly_all "$(printf "$NATIVE+%s" "$(calls outer)" "$(calls inner)" "$(calls spin)")" ;;
	interp) expect_nearly_all "^[^;]+(;[^;]+\\))+$(calls "${chain[@]}")\$" ;;
	native) expect_nearly_all "$ROOT$NATIVE+\$" ;;
	esac
}

# Its script is at a path that only it can see.
other_mount_and_pid_namespace() {
	need_command unshare
	mkdir private
	# shellcheck disable=SC2016 # The inner shell expands these.
	unshare -m sh -c 'mount -t tmpfs none private && cp -r "$PYTHONPATH"/* private && cd private &&
		PYTHONPATH=$PWD exec unshare -pf --mount-proc --kill-child "$0" -BSc "$1"' "$PYPY" \
		"import jobs; print('ready', flush=True); jobs.method($FOREVER)" >target.out &
	wait_until grep -qs ready target.out
	target=$(tr -d ' ' <"/proc/$!/task/$!/children")
	record_target 200 -p "$target"
	keep_job spin
	expect_nearly_all ';method \(jobs\.py\);Shop\.total \(shop/cart\.py\);spin '
}

real_work_has_its_frames() {
	profile_pypy "$1" "$PYTHONPATH/library.py" everything 1000 -v
	keep_stacks "$INTERPRETED|$UNREAD"
	expect_share 0 1 "$UNREAD"
	expect_some ' \(asyncio/base_events\.py\)'
	expect_some ' \(concurrent/futures/thread\.py\).* \(difflib\.py\)'
}

corrupt_list_keeps_the_native_stack() {
	record -v -- "$PYPY" --jit off -BS "$WORK" corrupt "$(ms 100)" "$1"
	keep_stacks 'bsearch;'
	expect_nearly_all "$ROOT$NATIVE+ \\[eval\\]$NATIVE*;[^;]*bsearch$NATIVE+\$"
	expect_line err 'the interpreted frames of [0-9]+ samples could not be read'
}

doctor_names_the_runtime() {
	start_pypy "$JOBS" announced
	doctor
	expect_line doctor "^  runtime: pypy $("$PYPY" -Sc 'import sys; print(sys.version.split()[0])') \\([0-9]+(\\.[0-9]+)+\\) in "
	if [[ $MACHINE == ppc64le ]]; then
		expect_line doctor 'on this architecture; its stacks are native'
	else
		expect_line doctor '^  eval range: libpypy[^ ]+:0x[0-9a-f]+-0x[0-9a-f]+ .* \(detected\)$'
		expect_no_line doctor 'its stacks are native'
	fi
}

native_stacks_and_one_warning() {
	[[ $MACHINE == ppc64le ]] || unsupported 'it is for ppc64le'
	profile_pypy off "$WORK" children 200
	expect_equal 'the number of warnings' "$(grep -c 'its stacks are native' err)" 1
	expect_none "$INTERPRETED|$UNREAD"
	keep_stacks ';pypy_main_startup;'
	expect_nearly_all "$ROOT;"
}

threads_wait_for_the_lock() {
	expect_shared_lock "$PYPY" -BS "$PYTHONPATH/contend.py" share
}

check doctor_names_the_runtime
check native_stacks_and_one_warning
[[ $MACHINE != ppc64le ]] || the_rest_is_unsupported 'PyPy keeps no list of its frames here'
for jit in on off; do
	check three_to_one $jit
	check script_of_100_ms $jit
	check c_library_that_calls_back $jit
	check generators $jit
	check greenlets $jit
	check five_hundred_frames $jit
	# An emulated CPU takes minutes over the imports.
	check_unless "$EMULATED" real_work_has_its_frames $jit
done
check callers_of_inlined_code
check_unless "$NOT_X86_64" inlined_frames
check compiled_recursion_keeps_its_depth
check branching_recursion_keeps_its_depth
check compiled_generators_that_only_pass_values_on
check reused_code_has_its_own_calls
check thread_asleep_in_generated_code
check hidden_function_shows_only_among_all_frames
check compiled_regular_expression
check qualified_name_short_path_and_no_line
check names_beyond_ascii
check each_thread_has_its_own_stack
check nested_coroutines
check max_depth_keeps_the_leaf
check short_lived_children
check program_with_75000_functions
check threads_wait_for_the_lock
for frames in mixed all interp native; do
	check view $frames
done
check other_mount_and_pid_namespace
for fault in circle wild_link unknown_id odd_id unknown_kind false_jit_frame; do
	check corrupt_list_keeps_the_native_stack $fault
done
finish
