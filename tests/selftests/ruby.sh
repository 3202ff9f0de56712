#!/bin/bash
# SPDX-License-Identifier: BSD-2-Clause
# Ruby's frames, in their places among the native ones. This needs nothing but $RUBY.
# shellcheck source-path=SCRIPTDIR
source "$(dirname "$0")/lib/ruby.sh"
script_needs_runtime ruby

script_of_50_ms() {
	profile_ruby jobs outer 50
	keep_job 'Object#outer'
	expect_nearly_all "^[^;]+;$ENTRY$NATIVE+$(calls '<main>' Object#{main,outer,inner,spin})"
	expect_some ';<main> \(jobs\.rb\);Object#main \(jobs\.rb\);Object#outer \(workload\.rb\)'
}

paths_from_their_roots() {
	mkdir -p "$1"
	cp -r "$SCRIPTS/lib/shop" "$1"
	ruby+=(-I "$PWD/$1")
	profile_ruby jobs libraries 60
	keep_stacks_under 'Object#spin'
	expect_nearly_all ';Find[.#]find \(find\.rb\).*;Shop\.open \(shop/cart\.rb\);Shop#total \(shop/cart\.rb\);'
}

names_beyond_ascii() {
	profile_ruby jobs beyond_ascii 60
	expect_calls 'Object#beyond_ascii' Größe#{считать,𠮷田,计算} 'Object#spin'
}

sort_that_calls_back() {
	profile_ruby jobs sorts 100
	keep_job 'Object#sorts'
	expect_nearly_all "$(calls 'Object#sorts');Array#sort$NATIVE*$(calls 'block in Object#sorts' 'Object#spin')"
}

syntax_is_no_call() {
	profile_ruby jobs makes_lambdas 60 --frames interp
	keep_stacks_under 'Object#makes_lambdas'
	expect_none '[;.]lambda(;|$)'
}

c_library_that_calls_back() {
	profile_ruby jobs searches 100
	keep_job 'Object#inner'
	expect_nearly_all "$(calls 'Object#searches');Fiddle::Function#call$NATIVE*;[^;]*bsearch$(
		calls_through_c 'Fiddle::Closure::BlockCaller#call' 'block in Object#searches' 'Object#inner')"
}

five_hundred_frames() {
	profile_ruby jobs deep 100 --frames interp
	keep_stacks_under 'Object#spin'
	count_repeats
	expect_nearly_all "$(calls '<main>' Object#{main,deep,descend}) x 500$(calls 'Object#spin')"
}

max_depth_keeps_the_leaf() {
	profile_ruby jobs deep 100 --frames interp --max-depth 40
	keep_stacks_under 'Object#spin'
	count_repeats
	expect_nearly_all "$TRUNCATED$(calls 'Object#descend') x ([2-9]|[1-3][0-9])$(calls 'Object#spin')"
}

# Before 3.4 caller_locations names no class, so these are checked on their own.
readonly NAMES=(
	'<main>' '<top \(required\)>' '<module:Outer>' '<class:Inner>' 'block in <class:Inner>'
	'singleton class' 'block in <class:Store>' 'block in <main>' 'Object#top' 'Outer::Inner#nested'
	'Outer::Inner\.nested' 'Helpers\.direct' 'Helpers\.both_ways' 'Helpers#included_method'
	'Helpers#extended_method' 'Audited#wrapped' 'Store#wrapped' 'Store\.opened' 'Base#overridden'
	'Base\.inherited_singleton' 'Base#inherited_method' 'Store#initialize' 'Store#original'
	'Store#method_missing' 'Store#\[\]=' 'Store#<=>' 'Point#norm' 'block in Store#escaping'
	'block \(2 levels\) in Store\.escaping' 'block \(3 levels\) in Store#blocks' anonymous
	anonymous_singleton singular
)
readonly C_METHODS=('Array#sort' 'Hash#each_pair' 'Kernel#eval' 'Enumerable#each_slice' 'String#gsub')

same_stacks_and_lines_as_caller_locations() {
	local name

	ruby+=("$@")
	expect_backtraces
	for name in "${NAMES[@]}"; do
		expect_some "$(calls "$name");"
	done
	for name in "${C_METHODS[@]}"; do
		expect_some ";$name;"
	done
}

compiled_code_gives_way_to_ruby_frames() {
	ruby+=(--yjit --yjit-call-threshold=1)
	profile_ruby jobs sorts 100 --frames "$1"
	keep_stacks_under 'Object#spin'
	expect_nearly_all "$(calls_through_c 'Object#sorts' 'block in Object#sorts' 'Object#spin')"
	expect_share 0 0 '\[unknown\]'
}

lines_of_the_running_method() {
	local line

	line=$(grep -n 'cpu_ms < first' "$SCRIPTS/jobs.rb" | cut -d: -f1)
	profile_ruby jobs two_lines 200 --frames interp --lines
	keep_stacks_under 'Object#two_lines'
	expect_share 65 85 "two_lines \\(jobs\\.rb:$line\\)"
	expect_nearly_all "two_lines \\(jobs\\.rb:($line|$((line + 1)))\\)"
}

compiled_code_shows_no_earlier_line() {
	local line

	line=$(grep -n 'def counts(' "$SCRIPTS/jobs.rb" | cut -d: -f1)
	ruby+=(--yjit --yjit-call-threshold=1)
	profile_ruby jobs counts_on 100 --frames interp --lines
	keep_stacks_under 'Object#counts'
	expect_nearly_all ";Object#counts_on \\(jobs\\.rb:[0-9]+\\);Object#counts \\(jobs\\.rb(:$((line + 2)))?\\)\$"
}

expect_three_to_one() {
	keep_job 'Object#spin'
	expect_share 67 83 "$(calls Object#{heavy,spin})"
	expect_share 17 33 "$(calls Object#{light,spin})"
}

# three_to_one JOB [VARIABLE=VALUE]: each stack starts at its own block, without its creator's frames.
three_to_one() {
	ruby=(env "${@:2}" "${ruby[@]}")
	profile_ruby jobs "$1" 250 --frames interp
	expect_three_to_one
	expect_nearly_all "^[^;]+$(calls "block in Object#$1");Integer#times[^;]*$(
		calls "block \\(2 levels\\) in Object#$1" 'Object#(heavy|light)')"
}

enumerator_and_its_consumer() {
	profile_ruby jobs consume 250 --frames interp
	expect_three_to_one
	expect_none "$(calls 'Object#consume').*$(calls 'Object#produce')"
	expect_nearly_all "$(calls 'block in Object#produce' 'Object#heavy')|$(
		calls '<main>' Object#{main,consume});Integer#times[^;]*$(calls 'block in Object#consume' 'Object#light')"
}

fiber_has_its_first_function_once() {
	profile_ruby jobs consume 100 -U --frames native
	drop_stacks ';(__libc_start_main|_dl_[a-z_]+)(;|$)'
	expect_share 0 10 ';\[truncated\]'
	expect_no_line out '^[^;]+;([^;]+);\1;'
}

# Native code starts this fiber, and its first C methods leave their functions by tail calls.
c_methods_follow_the_root_of_a_fiber() {
	profile_ruby jobs generates 100 -U --frames all
	keep_stacks_under 'Object#spin'
	expect_nearly_all "^[^;]+(;[^;#]+)+;Enumerator#each(;[^;#]+)*;Enumerator::Generator#each$(
		calls_through_c 'block in Object#generates' 'Object#spin')"
	expect_none ';Enumerator#each;(.*;)?(fiber_entry|next_i);|;enumerator_block_call;.*;Enumerator#each;'
}

# zlib's own frame says which thread a sample is from, whatever its Ruby frames say.
readonly IN_ZLIB=';deflate(;|$)'

thread_that_has_released_the_lock() {
	profile_ruby jobs spins_beside_compression 150
	cp out both
	keep_stacks "$IN_ZLIB"
	expect_none "$(calls '(<main>|Object#spin)')"
	expect_nearly_all "$(calls 'Object#compresses');Zlib\\.deflate$NATIVE*$IN_ZLIB"
	mv both out
	expect_calls Object#{outer,inner,spin}
	expect_none "$(calls 'Object#compresses')"
}

gc_takes_the_share_that_ruby_measures() {
	local percent

	profile_ruby jobs collects 400
	percent=$(sed -n 's/^percent //p' err)
	expect_between "Ruby's own figure" "$percent" 15 90
	keep_job 'Object#allocates'
	expect_share $((percent - 10)) $((percent + 10)) "$GC"
	keep_stacks "$GC"
	expect_nearly_all "$(calls Object#{collects,allocates})$GC$NATIVE*\$"
}

no_gc_while_it_is_disabled() {
	profile_ruby jobs never_collects 60
	keep_stacks_under 'Object#allocates'
	expect_share 0 0 "$GC"
}

no_gc_on_a_thread_without_the_lock() {
	profile_ruby jobs collects_beside_compression 150
	expect_some "$(calls 'Object#allocates')$GC"
	keep_stacks "$IN_ZLIB"
	expect_share 0 0 "$GC"
}

# A compaction's own samples may lack their frames, so those of the jobs are counted.
code_that_is_freed_and_moved() {
	local expected=$(($(ms 300) * RATE / 1000))

	profile_ruby jobs churns 300 --frames interp --lines
	expect_between 'the number of reused addresses' "$(sed -n 's/^reused //p' err)" 1 29
	keep_stacks_under 'Object#spin'
	expect_between 'the number of samples' "$(samples)" $((expected * 8 / 10)) $((expected * 2))
	expect_nearly_all "$(calls 'Object#turn_[0-9]+' 'Object#run_job' 'Made[0-9]+#job_[0-9]+' 'Object#spin')"
	expect_equal 'what is misnamed' "$(grep '[;#]job_' out |
		grep -Ev '#turn_([0-9]+) .*;Made\1#job_\1 \(made_\1\.rb:\1\)')" ''
}

method_that_takes_the_addresses_of_a_freed_one() {
	profile_ruby jobs succeeds 200 --frames interp
	keep_stacks_under 'Object#spin'
	expect_share 40 60 "$(calls Object#{even_turn,run_successor} 'Even#job')"
	expect_none 'even_turn.*;Odd#job|odd_turn.*;Even#job'
}

class_that_takes_the_address_of_a_freed_one() {
	profile_ruby jobs replaces_classes 150 --frames interp
	expect_some "$(calls Object#{red_turn,run_in_new_class} 'Red#job')"
	expect_some "$(calls Object#{blue_turn,run_in_new_class} 'Blue#job')"
	expect_none 'red_turn.*;Blue#job|blue_turn.*;Red#job'
}

class_that_gets_its_name_late() {
	profile_ruby jobs names_late 250 --frames interp
	expect_some "$(calls 'Object#names_late' job)"
	keep_stacks_under 'Object#spin'
	expect_calls 'Object#once_named' 'Late#job'
}

fork_and_exec() {
	local job

	profile_ruby jobs forks 70 --group-by pid
	keep_job 'Object#spin'
	for job in in_parent in_child after_exec; do
		expect_share 20 47 "$(calls Object#{$job,spin})"
		grep "#$job " out | cut -d';' -f1 | cut -d/ -f2 | sort -u >$job
	done
	expect_none "$(calls 'Object#forks').*$(calls 'Object#after_exec')"
	expect_equal 'the process after exec' "$(<after_exec)" "$(<in_child)"
	expect_equal 'the number of processes' "$(sort -u in_parent in_child | wc -l)" 2
	expect_equal 'the number of their methods' "$(cat in_parent in_child | wc -l)" 2
}

# Each attaches to a running process.
view() {
	local chain=('<main>' Object#{main,announced,outer,inner,spin}) clock

	clock="($(calls_through_c 'Object#cpu_ms'))?"
	start_ruby
	record_target 100 -p "$target" -U --frames "$1"
	case $1 in
	mixed) expect_nearly_all "^[^;]+;$ENTRY$NATIVE+$(calls "${chain[@]}")$clock$NATIVE*\$" ;;
	all) expect_nearly_all "^[^;]+;$ENTRY$NATIVE$(calls_through_c "${chain[@]}")$clock$NATIVE*\$" ;;
	interp) expect_nearly_all "^[^;]+$(calls "${chain[@]}")$clock(;[A-Z][^;(]+)?\$" ;;
	native) expect_nearly_all "^[^;]+;$ENTRY$NATIVE*;ruby_run_node(;[^;(#]+)+\$" ;;
	esac
}

doctor_names_the_runtime() {
	start_ruby
	doctor
	expect_line doctor "^  runtime: c?ruby ${VERSION}[^0-9]"
	expect_line doctor '^  eval range: [^ ]+:0x[0-9a-f]+-0x[0-9a-f]+ .*\(detected\)$'
	expect_no_line doctor 'its stacks are native'
}

threads_wait_for_the_lock() {
	expect_shared_lock "${ruby[@]}" "$SCRIPTS/contend.rb"
	expect_equal_turns
}

# From 3.3, Queue#push moves the taker to the lock's queue and does not wake it.
expect_wait_after_handover() {
	local waited

	waited=$(sed -n 's/^waited //p' "$1")
	keep_stacks_under 'Object#takes'
	expect_within 15 'the wait for the lock or a CPU' "$(samples "$LOCK|;\\[runnable\\]\$")" "$waited"
	expect_between 'the wait for the lock' "$(samples "$LOCK")" $((waited / 2)) $((waited * 11 / 10))
}

sleeper_that_is_handed_work() {
	profile_ruby jobs hands_over 320 --mode "$1" -F 99 </dev/null
	expect_wait_after_handover err
}

# Only a sweep can see its first wait, and no other thread is profiled.
sleeper_from_before_the_run() {
	local taker

	mkfifo go
	exec 3<>go
	"${ruby[@]}" "$SCRIPTS/jobs.rb" hands_over "$(ms 320)" <&3 >target.out &
	target=$!
	wait_until grep -qs ready target.out
	sleep_ms 50
	taker=$(grep -l '^jobs\.rb' "/proc/$target/task/"*/comm | cut -d/ -f5)
	start_profiler --mode offcpu -t "$taker"
	echo >&3
	wait_for_profiler 0
	wait "$target"
	expect_wait_after_handover target.out
}

check script_of_50_ms
check paths_from_their_roots lib
check paths_from_their_roots "vendor/bundle/ruby/$VERSION.0/gems/shop-1.2.3/lib"
check names_beyond_ascii
check sort_that_calls_back
check syntax_is_no_call
check c_library_that_calls_back
check five_hundred_frames
check max_depth_keeps_the_leaf
check same_stacks_and_lines_as_caller_locations
check_unless "$NO_YJIT" same_stacks_and_lines_as_caller_locations --yjit --yjit-call-threshold=1
check_unless "$NO_YJIT" compiled_code_gives_way_to_ruby_frames mixed
check_unless "$NO_YJIT" compiled_code_gives_way_to_ruby_frames all
check lines_of_the_running_method
check_unless "$NO_YJIT" compiled_code_shows_no_earlier_line
check three_to_one two_threads
check_unless "$NO_MN_THREADS" three_to_one two_threads RUBY_MN_THREADS=1
check_unless "$NO_YJIT" three_to_one two_threads RUBY_YJIT_ENABLE=1
check three_to_one two_fibers
check three_to_one two_ractors
check enumerator_and_its_consumer
check fiber_has_its_first_function_once
check c_methods_follow_the_root_of_a_fiber
check thread_that_has_released_the_lock
check gc_takes_the_share_that_ruby_measures
check no_gc_while_it_is_disabled
check no_gc_on_a_thread_without_the_lock
check code_that_is_freed_and_moved
check method_that_takes_the_addresses_of_a_freed_one
check class_that_takes_the_address_of_a_freed_one
check class_that_gets_its_name_late
check fork_and_exec
check threads_wait_for_the_lock
check sleeper_that_is_handed_work wall
check sleeper_that_is_handed_work offcpu
check sleeper_from_before_the_run
for frames in mixed all interp native; do
	check view $frames
done
check doctor_names_the_runtime
finish
