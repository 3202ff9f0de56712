#!/bin/bash
# SPDX-License-Identifier: BSD-2-Clause
# CPython's frames, in their places among the native ones. This needs nothing but $PYTHON.
# shellcheck source-path=SCRIPTDIR
source "$(dirname "$0")/lib/python.sh"
script_needs_runtime cpython

script_of_200_ms() {
	profile_python jobs outer 200
	keep_job outer
	expect_nearly_all "^[^;]+;$ENTRY$NATIVE+$(calls '<module>' main outer inner spin)"
	expect_some ';outer \(jobs\.py\);inner \(jobs\.py\);spin \(workload\.py\)'
	expect_none "$EVAL"
}

qualified_name_and_short_path() {
	profile_python jobs method 150
	keep_stacks_under spin
	expect_nearly_all ';method \(jobs\.py\);Shop\.total \(shop/cart\.py\);spin '
}

names_beyond_ascii() {
	profile_python jobs größe 150
	expect_calls größe считать 𠮷田 计算 spin
}

sort_that_calls_back() {
	profile_python jobs sorts 150 --frames all
	keep_job sorts
	expect_nearly_all "$(calls sorts)$NATIVE+$(calls key)$(calls_through_c spin)"
}

sort_is_named_between_its_caller_and_its_key() {
	grep -qa list_sort_impl "$PYTHON" || unsupported 'this Python is stripped'
	profile_python jobs sorts 150
	keep_job sorts
	expect_nearly_all "$(calls sorts)$NATIVE*;[^;]*[sS]ort[^;]*$NATIVE*$(calls key spin)"
}

c_library_that_calls_back() {
	profile_python jobs searches 150
	keep_job inner
	expect_nearly_all "$(calls searches under_bsearch)$NATIVE*;[^;]*bsearch$NATIVE*$(
		calls 'under_bsearch\.<locals>\.compare' 'searches\.<locals>\.<lambda>' inner spin)"
}

# expect_own_stack JOB OTHER_JOB: in the thread that printed "JOB TID".
expect_own_stack() {
	cp threads out
	keep_stacks "^[^;]+;[^;]*/$(sed -n "s/^$1 //p" err);"
	expect_none "$(calls "($2|two_threads)")"
	keep_stacks "$(calls "$1")|$UNREAD"
	expect_nearly_all "$(calls 'Thread\.run' "$1")"
}

thread_that_has_released_the_lock() {
	profile_python jobs two_threads 150 --threads
	mv out threads
	expect_own_stack spins hashes
	expect_own_stack hashes spins
}

generators() {
	profile_python jobs consume 150
	keep_job consume
	expect_nearly_all "$(calls_through_c consume relay produce spin)"
}

nested_coroutines() {
	profile_python jobs event_loop 150
	keep_job event_loop
	expect_nearly_all "$(calls_through_c event_loop serve handle fetch spin)"
	expect_none "$(calls idle).*$(calls spin)"
}

five_hundred_frames() {
	profile_python jobs deep 200 --frames interp
	keep_stacks_under spin
	count_repeats
	expect_nearly_all "$(calls '<module>' main deep descend) x 500$(calls spin)"
}

max_depth_keeps_the_leaf() {
	profile_python jobs deep 150 --frames interp --max-depth 40
	keep_stacks_under spin
	count_repeats
	expect_nearly_all "$TRUNCATED$(calls descend) x ([2-9]|[1-3][0-9])$(calls spin)"
}

# The addresses at which the file "doctor" has such parts, as alternatives.
split_off_starts() {
	sed -En 's/.*eval range: .*:(0x[0-9a-f]+)-.*, split-off part .*/\1/p' doctor | paste -sd '|'
}

# Where the build has such a part, the native view shows that the job does run in it.
split_off_part_of_the_eval_function() {
	local part start

	start_python rare_instructions
	doctor
	start=$(split_off_starts)
	part=";($EVAL\\.cold[^;]*|[^;]+\\+(${start:-none}))(;|\$)"
	[[ $start ]] || grep -qaF "$EVAL.cold" "$PYTHON" ||
		unsupported "this Python's eval function is in one piece"
	expect_line doctor 'split-off part \(detected\)'
	record_target 300 -F $((5 * RATE)) -p "$target" --frames native
	expect_some "$part"
	record_target 300 -p "$target" --frames all
	expect_none "$part"
}

rare_instructions_have_their_frames() {
	start_python rare_instructions
	record_target 300 -p "$target" --frames all
	expect_share 99 100 "$(calls_through_c main rare_instructions)"
}

same_stack_and_lines_as_traceback() {
	local seen

	profile_python lines "$1" 150 --frames interp --lines -U
	keep_stacks_under spin
	seen=$(sed -E 's/^[^;]+;//; s/;spin \(workload\.py:[0-9]+\) [0-9]+$//' out | sort -u)
	# Before 3.11, traceback knows no qualified names.
	((MINOR >= 11)) || seen=$(sed -E 's/(^|;)[^; ]*\./\1/g' <<<"$seen")
	expect_equal 'the stack' "$seen" "$(grep ';spot (lines' err)"
}

lines_of_the_running_function() {
	local line

	line=$(grep -n 'thread_time() < first' "$SCRIPTS/lines.py" | cut -d: -f1)
	profile_python lines two_lines 300 --frames interp --lines
	keep_stacks_under two_lines
	expect_share 60 90 "two_lines \\(lines\\.py:$line\\)"
	expect_nearly_all "two_lines \\(lines\\.py:($line|$((line + 1)))\\)"
}

# In 3.9 the interpreter itself has no callers for such a frame.
exception_thrown_into_an_await_chain() {
	profile_python jobs cancels 150
	keep_stacks_under cleans_up
	if ((MINOR >= 10)); then
		expect_nearly_all "$(calls_through_c cancels delegates cleans_up spin)"
	else
		expect_none "$(calls delegates)"
		expect_nearly_all " \[eval\]$(calls_through_c cleans_up spin)"
	fi
}

lines_of_code_that_is_compiled_again() {
	profile_python jobs recompiles 300 --frames interp --lines
	keep_stacks_under spin
	expect_nearly_all "$(calls near compile_and_run);<module> \(made.py:4\)|$(calls far compile_and_run);<module> \(made.py:7\)"
}

code_at_a_reused_address() {
	profile_python jobs reuse 300 --frames interp
	expect_between 'the number of reused addresses' "$(sed -n 's/^reused //p' err)" 5 29
	keep_stacks_under spin
	expect_nearly_all "$(calls 'turn_[0-9]+' run_job 'job_[0-9]+' spin)"
	expect_equal 'what is misnamed' "$(grep ';job_' out | grep -Ev ';turn_([0-9]+) .*;job_\1 ')" ''
}

reused_address_far_from_the_leaf() {
	profile_python jobs renames 400 -F $((4 * RATE)) --frames interp
	expect_between 'the number of reused addresses' "$(sed -n 's/^reused //p' err)" 5 39
	keep_stacks_under spin
	expect_nearly_all "$(calls 'turn_[0-9]+' run_job 'job_[0-9]+')"
	expect_equal 'what is misnamed' "$(grep ';job_' out |
		grep -Ev ';turn_([0-9]+) .*;job_(\1|30) \(made_\1\.py\)')" ''
}

fork_and_exec() {
	local job

	profile_python jobs forks 100 --group-by pid
	keep_stacks_under spin
	for job in in_parent in_child_ after_exec; do
		expect_share 10 60 "$(calls $job spin)"
		grep ";$job " out | cut -d';' -f1 | sort -u >$job
	done
	expect_none "$(calls forks).*$(calls after_exec)"
	expect_equal 'the process after exec' "$(<after_exec)" "$(<in_child_)"
	expect_equal 'the number of processes' "$(cat in_parent in_child_ | sort -u | wc -l)" 2
	expect_equal 'the number of their functions' "$(cat in_parent in_child_ | wc -l)" 2
}

garbage_is_collected() {
	profile_python garbage "$1" 500
	keep_stacks_under "$1"
	expect_measured_gc "$2"
}

no_gc_while_it_is_disabled() {
	profile_python garbage disabled 150
	keep_stacks_under allocate
	expect_share 0 0 "$GC"
}

finalizers_are_above_gc() {
	profile_python garbage finalizers 300 --frames interp
	keep_stacks_under finalizers
	keep_stacks_under spin
	expect_share 20 47 "$(calls finalizers)$GC$(calls 'Doomed\.__del__' '[^;]*in_cycle' spin)"
	expect_share 20 47 "$(calls finalizers)$GC$(calls '[^;]*forget' spin)"
	expect_share 20 47 "$(calls finalizers 'Doomed\.__del__' '[^;]*alone' spin)"
	expect_none "$GC.*$GC"
}

gc_is_not_charged_to_a_bystander() {
	profile_python garbage bystander 300
	expect_some "$(calls beside)$NATIVE*$GC$NATIVE*$(calls 'Doomed\.__del__')"
	keep_stacks_under 'Thread\.run'
	expect_share 30 70 "$(calls '[^;]*holds_the_lock')"
	expect_share 30 70 "$(calls '[^;]*has_released_it')"
	expect_none "$GC"
}

gc_in_another_thread() {
	profile_python garbage in_thread 300
	keep_stacks_under '(collect|spin)'
	expect_none "$(calls spin).*$GC"
	keep_stacks_under collect
	expect_share 90 100 "$(calls 'Thread\.run' collect)$NATIVE*$GC"
}

# Each attaches to a running process, which is past its start.
view() {
	local chain=('<module>' main announced outer inner spin) start

	start_python announced
	if [[ $1 == native ]]; then
		doctor
		start=$(split_off_starts)
	fi
	record_target 150 -p "$target" -U --frames "$1"
	case $1 in
	mixed) expect_nearly_all "^[^;]+;$ENTRY$NATIVE+$(calls "${chain[@]}")$NATIVE*\$" ;;
	all) expect_nearly_all "^[^;]+;$ENTRY$NATIVE$(calls_through_c "${chain[@]}")$NATIVE*\$" ;;
	interp) expect_nearly_all "^[^;]+$(calls "${chain[@]}")\$" ;;
	native) expect_nearly_all "^[^;]+;$ENTRY$NATIVE+;($EVAL|[^;]+\\+(${start:-none}))$NATIVE*\$" ;;
	esac
	[[ $1 == native ]] || expect_none "$EVAL"
}

# PyEval_EvalCode runs a module. Named as an eval function, it gives way to the Python frames.
eval_func_joins_the_runtime() {
	start_python announced
	doctor --eval-func PyEval_EvalCode
	expect_line doctor 'eval range: .* PyEval_EvalCode \(--eval-func\)$'
	record_target 150 -p "$target" --eval-func PyEval_EvalCode
	expect_none ';PyEval_EvalCode(;|$)'
	expect_calls '<module>' main announced outer inner spin
}

doctor_names_the_runtime() {
	start_python announced
	doctor
	expect_line doctor "^  runtime: cpython 3\\.${MINOR}[^0-9]"
	expect_line doctor "^  eval range: [^ ]+:0x[0-9a-f]+-0x[0-9a-f]+ $EVAL \\(detected\\)\$"
	expect_no_line doctor 'its stacks are native'
}

is_free_threaded() {
	"$PYTHON" -S -c 'import sys; sys.exit(getattr(sys, "_is_gil_enabled", lambda: True)())'
}

free_threads_wait_for_no_lock() {
	is_free_threaded || unsupported 'this Python has the GIL'
	start_ready "$PYTHON" -BS "$SCRIPTS/contend.py" share
	record --mode wall -p "$target" -d "$(ms 500)ms"
	expect_some "$(calls spins)"
	expect_none "$LOCK"
}

threads_wait_for_the_lock() {
	! is_free_threaded || unsupported 'this Python is free-threaded'
	expect_shared_lock "$PYTHON" -BS "$SCRIPTS/contend.py" share
	expect_equal_turns
}

check script_of_200_ms
check qualified_name_and_short_path
check names_beyond_ascii
check sort_that_calls_back
check sort_is_named_between_its_caller_and_its_key
check c_library_that_calls_back
check thread_that_has_released_the_lock
check generators
check nested_coroutines
check five_hundred_frames
check max_depth_keeps_the_leaf
check split_off_part_of_the_eval_function
check rare_instructions_have_their_frames
check same_stack_and_lines_as_traceback tangle
check same_stack_and_lines_as_traceback tangle_in_thread
check lines_of_the_running_function
check exception_thrown_into_an_await_chain
check lines_of_code_that_is_compiled_again
check code_at_a_reused_address
check reused_address_far_from_the_leaf
check fork_and_exec
check garbage_is_collected automatic allocate
check garbage_is_collected explicit collect
check no_gc_while_it_is_disabled
check finalizers_are_above_gc
check gc_is_not_charged_to_a_bystander
check gc_in_another_thread
check threads_wait_for_the_lock
check free_threads_wait_for_no_lock
for frames in mixed all interp native; do
	check view $frames
done
check eval_func_joins_the_runtime
check doctor_names_the_runtime
finish
