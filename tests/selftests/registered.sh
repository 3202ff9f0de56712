#!/bin/bash
# SPDX-License-Identifier: BSD-2-Clause
# Interpreters that list their frames through bpfprof.h.
# shellcheck source-path=SCRIPTDIR
source "$(dirname "$0")/lib/bpfprof.sh"
script_needs_runtime registered

readonly A='a \(t\.x\)' B='b \(t\.x\)' C='c \(t\.x\)' FAR='far \(lib\.x\)' WORK="work;$SPIN"

# A process has no interpreted frames until its mappings have reached BPF, which takes a moment.
expect_most() {
	keep_stacks "${2:-;$SPIN}"
	expect_share 90 100 "$1"
}

run_example() {
	cp "$PROGRAMS/fib.pol" .
	record "${@:2}" -- "$PROGRAMS/polish" fib.pol "$(ms 200)" "$1"
}

example_has_its_functions_and_lines() {
	run_example '' --lines
	expect_most ';main;start \(fib\.pol:12\);work \(fib\.pol:8\)(;fib \(fib\.pol:[145]\))+(;[^;]+_\[k\])*$' ';main;'
}

example_is_native_once_cleared() {
	run_example --native
	expect_most ';main;eval_call;eval_for;eval_call;eval_call;eval_if' ';main;'
	expect_none 'fib|\[eval\]'
}

doctor_lists_seven_eval_functions() {
	"$PROGRAMS/polish" "$PROGRAMS/fib.pol" "$FOREVER" &
	target=$!
	let_target_work 30
	exits_with 0 "$BPFPROF" doctor -p "$target"
	expect_line out 'runtime: bpfprof\.h version 1 in .*/polish$'
	expect_equal 'the list' "$(sed -n 's/.* eval_\([a-z]*\) (registered)$/\1/p' out | sort | xargs)" \
		'argument call for if less number sum'
}

# frames_are_in_place MODE [ARGUMENT]
frames_are_in_place() {
	local -A stacks=(
		[recursive]="$A;$B;$C;work"
		[flat]="$A;$B;builtin;$C;work"
		[restart]="$A;$B;builtin;$C;work"
		[wrapper]="wrapper;$A;wrapper;$B;wrapper;$C;work"
		[helper]="$A;$B;$C;work"
		[nested]="$A;$B;$C;work"
		[longjmp spin]="$A;$B;catch;work"
		[longjmp call]="$A;$B;catch;$C;work"
		[longjmp helper-call]="$A;$B;catch;$C;work"
		[fork]="$A;$B;$C;work_in_child;work"
		[limit]="run_recursive;$A;$B;$C;work"
		[untouched]="run_recursive;$A;$B;$C;work"
	)

	profile interp 200 "$@"
	expect_most "$MAIN;run_$1;${stacks[$*]};$SPIN"
}

# abandoned_frames_are_gone PROGRAM ENTERER PLACE
abandoned_frames_are_gone() {
	local catcher=';top \(t\.x\)(;wrapper)?;catcher \(t\.x\)'
	local live=';apply(;wrapper)?;live \(t\.x\)'

	profile -U -- "$1" 120 "${@:2}"
	keep_stacks ';top '
	expect_some "$catcher\$"
	expect_some "$catcher;builtin;$SPIN"
	expect_some "$catcher$live;$SPIN"
	expect_share 97 100 "$catcher($live)?[^(]*\$"
}

each_thread_has_its_own_frames() {
	profile interp 100 threads
	expect_most ";thread;($B|$C);$WORK"
	expect_some ";$B;"
	expect_some ";$C;"
}

list_grows() {
	profile interp 200 deep
	count_repeats
	expect_most ";run_deep;dead \\(t\\.x\\) x 600;$A;$B;$C;$WORK"
}

too_deep_keeps_the_leaf() {
	profile --max-depth 50 -- interp 150 deep
	expect_most "$TRUNCATED(;dead \\(t\\.x\\))+;$A;$B;$C;$WORK"
}

expect_both_halves() {
	expect_most ";run_library;$A;$B;call_library;$FAR;$SPIN"
}

two_halves() {
	profile "interp-$1" 200 library
	expect_both_halves
}

library_is_loaded_later() {
	profile interp 200 library "$PROGRAMS/libinterp.so"
	expect_both_halves
}

thread_outlives_the_library() {
	profile interp 200 unload "$PROGRAMS/libinterp.so"
	expect_most ";outlive_library;$FAR;$SPIN"
}

# built_with COMPILER FLAG...
built_with() {
	[[ ${IN_GUEST:-} != 1 ]] || unsupported 'a guest has no compiler'
	need_command "$1"
	"$@" -O2 -fno-optimize-sibling-calls -D_GNU_SOURCE -I"$top" -Wl,--gc-sections -o interp \
		"$top"/tests/programs/{interp,libinterp}.c
	record -- ./interp 150 library
	expect_most ";$A;$B;call_library;$FAR;spin" ';spin'
}

# header_is_clean COMPILER FLAG...
header_is_clean() {
	[[ ${IN_GUEST:-} != 1 ]] || unsupported 'a guest has no compiler'
	need_command "$1"
	echo '#include "bpfprof.h"' |
		"$@" -Wall -Wextra -Wshadow -Wconversion -pedantic -Werror -I"$top/user/include" -c -o a.o -
}

stripped_with_a_cold_part() {
	local unnamed='interp-stripped\+0x[0-9a-f]+'

	profile interp-stripped 200 cold
	# Those are main, run_cold, and after the eval function seldom, work and spin.
	expect_most ";__libc_start_main;([^;+]+;)+$unnamed;$unnamed;$A;$unnamed;$unnamed;$unnamed" ';__libc_start_main;'
}

registered_before_the_profiler_came() {
	start_target interp recursive
	let_target_work 20
	record_target 150 -p "$target" --lines
	expect_most ";a \\(t\\.x:11\\);b \\(t\\.x:21\\);c \\(t\\.x:30\\);$WORK"
}

every_store_of_a_line_counts() {
	profile --lines -- interp 150 lines
	expect_most ';a \(t\.x:11\)' ';a \('
}

registered_and_cleared_while_it_runs() {
	profile interp 100 late
	expect_share 25 40 ";eval;eval;eval;register_and_work;$WORK"
	expect_share 25 40 ";$A;$B;$C;register_and_work;$WORK"
	expect_share 25 40 ";eval;eval;eval;register_and_work;$SPIN"
}

reused_code_has_its_new_name() {
	profile interp 100 reuse
	expect_share 35 55 ";$B;x+1 "
	expect_share 40 55 ";$B;x+2 "
}

odd_names_are_made_printable() {
	profile interp 150 odd-names
	expect_most ";\\[unknown\\];b[^;]+:\\? \\(t\\.x\\);x+ \\(t\\.x\\);$WORK"
	expect_between 'the longest line' "$(wc -L <out)" 4096 6000
}

corrupt_list_is_counted() {
	profile -v -- interp 100 corrupt "$1"
	expect_most "$MAIN;run_corrupt;eval \\[eval\\];eval \\[eval\\];eval \\[eval\\];corrupt;$WORK"
	expect_between 'the samples without frames' "$(reported 'lack their frames')" \
		"$(samples '\[eval\]')" "$(reported 'samples hold an eval frame')"
}

view() {
	local -A stacks=(
		[all]="$MAIN;run_flat;$A;$B;builtin;$C;$WORK"
		[interp]="^interp;$A;$B;$C\$"
		[native]="$MAIN;run_flat;eval_flat;builtin;eval;$WORK"
	)

	profile --frames "$1" -- interp 600 flat
	expect_most "${stacks[$1]}" .
}

check example_has_its_functions_and_lines
check example_is_native_once_cleared
check doctor_lists_seven_eval_functions
for mode in recursive flat restart wrapper helper nested fork limit; do
	check frames_are_in_place $mode
done
# These names are read from the live process, which under emulation has ended by then.
check_unless "$EMULATED" frames_are_in_place untouched
for sequel in spin call helper-call; do
	check frames_are_in_place longjmp $sequel
done
for enterer in eval helper wrapper wrapper-helper; do
	check abandoned_frames_are_gone abandon $enterer array
done
for enterer in helper wrapper-helper; do
	check abandoned_frames_are_gone abandon $enterer stack
	check abandoned_frames_are_gone abandon-fp $enterer stack
done
check each_thread_has_its_own_frames
check list_grows
check too_deep_keeps_the_leaf
check two_halves joined
check two_halves linked
check library_is_loaded_later
check thread_outlives_the_library
check built_with gcc -flto -fuse-ld=mold
check built_with clang -flto=thin -fuse-ld=lld
for compiler in gcc clang; do
	check header_is_clean $compiler -xc -std=c99
	check header_is_clean $compiler -xc++ -std=c++11
done
check stripped_with_a_cold_part
check registered_before_the_profiler_came
check every_store_of_a_line_counts
check registered_and_cleared_while_it_runs
check reused_code_has_its_new_name
check odd_names_are_made_printable
for part in calls depth code name garbage; do
	check corrupt_list_is_counted $part
done
for frames in all interp native; do
	check view $frames
done
finish
