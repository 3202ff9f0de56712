#!/bin/bash
# SPDX-License-Identifier: BSD-2-Clause
# Stacks go on through the code of compilers that bpfprof does not know.
# shellcheck source-path=SCRIPTDIR
source "$(dirname "$0")/lib/bpfprof.sh"

readonly SOURCES=$top/tests/programs/jit CODE='\[unknown\]' CALLERS="$MAIN;outer;inner"
readonly COUNT='(;count)?$'

# expect_few_cold [PERCENT]: once its rules have been learned, code is unwound in the kernel.
expect_few_cold() {
	expect_between 'the number of cold samples' "$(reported 'by the cold path')" 1 \
		$(($(reported samples) * ${1:-75} / 100))
}

# The generated code is both interrupted and a caller. How often depends on the processor.
expect_both_leaves() {
	expect_share 5 95 ';count$'
}

# compiled_code MEMORY [FRAME]
compiled_code() {
	local code=${2:-$CODE}

	profile -v --user-only -- copied 700 "$1"
	# A file on disk is taken for a replaced library if it is written before it can be opened.
	[[ $1 == file ]] || expect_no_line err warning
	expect_few_cold 40
	keep_stacks ";$code"
	expect_share 98 100 "$MAIN;(first|second)_phase;$code;$code$COUNT"
	expect_both_leaves
}

# expect_named PHASE NAME: samples around the change may have either function, and so get no name.
expect_named() {
	cp whole out
	keep_stacks ";$1;"
	expect_share 50 100 "$MAIN;$1;$2_\\[j\\];$2_\\[j\\]$COUNT"
}

names_follow_the_code() {
	profile --user-only -- copied 1000 "$1"
	expect_none ';first_phase;.*second|;second_phase;.*first_\[j\]'
	cp out whole
	expect_named first_phase first
	expect_named second_phase space::second
}

# assemble SHAPE [WAY]: keep the samples that have generated code.
assemble() {
	need_program assembled
	profile -v --user-only -- assembled "${LENGTH:-300}" "$@"
	keep_stacks ";$CODE|_\\[j\\]"
}

# shape SHAPE FRAMES
shape() {
	assemble "$1"
	expect_few_cold
	expect_share 98 100 "$CALLERS;$2$COUNT"
	expect_both_leaves
}

subroutines_that_move_their_return_address() { shape subroutines "$CODE;$CODE"; }
a_jump_out_of_the_frame() { shape tail_jump "$CODE"; }
a_jump_within_the_frame_is_marked() { shape dispatch "\\[missing\\];$CODE"; }
a_stack_pointer_in_another_register() { shape realigned "$CODE"; }
a_stack_pointer_in_memory() { shape saved_sp "$CODE"; }
a_long_way_to_the_return() { shape unrolled "$CODE"; }

a_stale_return_address_is_no_caller() {
	assemble stale
	expect_share 98 100 "$CALLERS;$CODE(;\\[missing\\])?;$CODE\$"
}

# The last samples are checked when the code can no longer be read.
a_tail_call_keeps_its_callers_to_the_end() {
	LENGTH=360 assemble unrolled tail_call
	expect_share 99 100 "$CALLERS;$CODE$COUNT"
}

a_frame_of_unknown_size_is_truncated() {
	assemble opaque
	expect_few_cold
	expect_share 98 100 "$TRUNCATED;$CODE$COUNT"
}

# published_table WAY FRAME
published_table() {
	assemble opaque "$1"
	expect_few_cold
	expect_share 98 100 "$CALLERS;$2$COUNT"
}

a_rule_does_not_outlive_its_code() {
	LENGTH=1600 assemble resized
	expect_share 100 100 "$CALLERS;$CODE$COUNT|$TRUNCATED;$CODE$COUNT"
	expect_share 40 100 "$CALLERS"
}

# The very first samples are copied before their code is known to be generated, without that stack.
a_stack_of_its_own_has_a_root() {
	assemble own_stack
	expect_few_cold
	expect_share 98 100 "^assembled;$CODE;$CODE;$CODE$COUNT|$TRUNCATED;$CODE;count\$"
	keep_stacks "^assembled;$CODE"
	expect_both_leaves
}

a_cleared_frame_pointer_marks_a_root() {
	assemble scheduler
	expect_share 98 100 "^assembled;$CODE;count\$"
}

# In UTF-8, \b and \p are subroutines.
regular_expressions_of_grep() {
	yes 'één woord en nog één, naïef of niet' | head -n 200000 >text
	echo 'x x 1' >>text
	LC_ALL=C.UTF-8 record --user-only -- grep -cP '\b(\p{L}+)\s+\1\b\s*\d' text text text
	expect_share 30 100 ";$CODE"
	keep_stacks ";$CODE"
	expect_share 97 100 "^grep;[^;[]+;__libc_start_main;.*;pcre2_jit_match_8;([^;[]+;)?$CODE"
	expect_share 0 3 '\[missing\]'
}

functions_that_llvm_compiles() {
	need_command clang
	need_command lli
	clang -O2 -fno-optimize-sibling-calls -fomit-frame-pointer -c -emit-llvm -o kernel.bc \
		"$SOURCES/kernel.c"
	record --user-only -- lli --jit-kind=mcjit kernel.bc "$(ms 1200)"
	keep_stacks ";$CODE|_\\[j\\]"
	expect_share 90 100 \
		'^lli;[^;[]+;__libc_start_main;.*;main_\[j\];repeat_\[j\](;add_up_\[j\]$|;clock)?'
	expect_some ';add_up_\[j\]$'
}

# interpreted_callers RUNTIME CALLERS COMMAND...
interpreted_callers() {
	need_runtime "$1"
	need_command "$3"
	gcc -O2 -fno-optimize-sibling-calls -shared -fPIC -o stub.so "$SOURCES/stub.c"
	record --user-only -- "${@:3}"
	keep_stacks ";$CODE\$"
	expect_share 97 100 "^[^;]+;[^;[]+;__libc_start_main;.*;$2;.*call_stub;$CODE\$"
}

python_calls_generated_code() {
	interpreted_callers "$1" 'repeat \(hot\.py\);stub \(hot\.py\)' \
		"/usr/bin/$2" -BS "$top/tests/programs/python/hot.py" stub "$(ms 300)"
}

ruby_calls_generated_code() {
	interpreted_callers ruby 'Object#work \(-e\)' /usr/bin/ruby --disable-gems -I . -r stub -e "
		def work = stub
		work while Process.clock_gettime(Process::CLOCK_PROCESS_CPUTIME_ID) < $(ms 300)e-3"
}

java_calls_generated_code() {
	need_runtime hotspot
	need_command javac
	javac -d . "$SOURCES/Stub.java"
	gcc -O2 -fno-optimize-sibling-calls -shared -fPIC -o stub.so "$SOURCES/stub.c"
	record --user-only -- java Stub "$PWD/stub.so" "$(ms 500)"
	keep_stacks ';Stub\.work '
	expect_share 80 100 ";start_thread;.*;Stub\\.work [^;]*;Java_Stub_work;call_stub;$CODE\$"
}

check compiled_code anonymous
check compiled_code memfd
check compiled_code file 'code\+0x[0-9a-f]+'
check names_follow_the_code gdb
check names_follow_the_code jitdump
check subroutines_that_move_their_return_address
check a_jump_out_of_the_frame
check a_jump_within_the_frame_is_marked
check a_stack_pointer_in_another_register
check a_stack_pointer_in_memory
check a_long_way_to_the_return
check a_stale_return_address_is_no_caller
check a_tail_call_keeps_its_callers_to_the_end
check a_frame_of_unknown_size_is_truncated
check published_table gdb 'opaque_\[j\]'
check published_table jitdump 'opaque_\[j\]'
check published_table libgcc "$CODE"
check a_rule_does_not_outlive_its_code
check a_stack_of_its_own_has_a_root
check a_cleared_frame_pointer_marks_a_root
check_unless "$EMULATED" regular_expressions_of_grep
check_unless "$EMULATED" functions_that_llvm_compiles
check_unless "${NOT_X86_64:-$EMULATED}" python_calls_generated_code cpython python3
check_unless "${NOT_X86_64:-$EMULATED}" python_calls_generated_code pypy pypy3
check_unless "${NOT_X86_64:-$EMULATED}" ruby_calls_generated_code
check_unless "${NOT_X86_64:-$EMULATED}" java_calls_generated_code
finish
