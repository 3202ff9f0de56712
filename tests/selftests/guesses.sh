#!/bin/bash
# SPDX-License-Identifier: BSD-2-Clause
# Where tables are absent or mislead, a stack is right or is marked.
# shellcheck source-path=SCRIPTDIR
source "$(dirname "$0")/lib/bpfprof.sh"

neither_tables_nor_frame_pointers() {
	profile chain-no-tables 300
	expect_nearly_all "$CHAIN"
}

# The frame pointer is its caller's, and so leads past that.
frameless_leaf_with_no_table() {
	profile leaf-frame-pointer 300
	expect_share 50 100 ';leaf(;|$)'
	keep_stacks ';leaf(;|$)'
	expect_share 100 100 "$MAIN;(often|seldom);leaf(;|\$)"
}

# On its way to a handler, libgcc overwrites its own return address.
expect_possible_calls() {
	local chain='catcher(;last_stop(;relay(;thrower)?)?)?'

	rewrite_profile . '{ gsub(/\.cold/, "", stack); print stack, weight }'
	expect_share "$1" 100 "$MAIN;catcher;last_stop;"
	keep_stacks ';(catcher|last_stop|relay|thrower)(;|$)'
	rewrite_profile . '{
		match(stack, /;(catcher|last_stop|relay|thrower)(;(catcher|last_stop|relay|thrower))*/)
		print substr(stack, 1, RSTART + RLENGTH - 1), weight
	}'
	expect_share 100 100 "$MAIN;$chain\$"
}

forced_unwinding() {
	profile -F $((RATE * 9)) -- unwinding 500
	expect_possible_calls 88
}

cxx_exceptions() {
	need_command g++
	g++ -O2 -fno-optimize-sibling-calls "$@" -o throws "$top/tests/programs/throws.cc"
	record -F $((RATE * 9)) -- ./throws "$(ms 500)"
	expect_possible_calls 96
}

return_probes() {
	profile -v -- probed 500
	expect_between 'the number of cold samples' "$(reported 'by the cold path')" 1 $(($(samples) / 2))
	keep_stacks ';spin(;|$)'
	expect_share 100 100 "$CHAIN"
}

is_paused() {
	grep -q 'pause\|sigsuspend\|poll' "/proc/$1/wchan"
}

return_probes_of_a_sleeping_thread() {
	start_target probed asleep
	wait_until is_paused "$target"
	record --mode wall -d 0.2 -p "$target"
	expect_share 100 100 "$MAIN;outer;inner;[^;]*pause[^;]*;"
}

# fiber STYLE ROOT
fiber() {
	profile fiber 200 "$1"
	keep_stacks ';spin(;|$)'
	expect_nearly_all "^fiber;${2:-}fiber_main;outer;inner;$SPIN"
	expect_share 100 100 "^fiber;${2:-}fiber_main;outer;inner;$SPIN|$TRUNCATED"
}

a_failed_walk_is_no_root() {
	profile misleading 200 "$1"
	keep_stacks ';spin(;|$)'
	expect_share 100 100 ";work;(wrong_table|dispatches);$SPIN|$TRUNCATED|;\\[missing\\];"
}

# Its call that does not return lies beyond the epilogue, so no return follows it.
built_with() {
	need_command "$1"
	"$1" -O2 -fno-asynchronous-unwind-tables -fno-omit-frame-pointer -I "$top/tests/programs" \
		-x c -o exits - <<-'EOF'
			#include "workload.h"
			static FRAME __attribute__((noreturn)) void finish(long us) { spin(us); exit(0); }
			int main(int argc, char **argv) {
				long us = duration_us(argc, argv);
				if (__builtin_expect(clock() >= 0, 0))
					finish(us);
				return us;
			}
		EOF
	record -- ./exits "$(ms 200)"
	expect_nearly_all "$MAIN;finish;$SPIN"
}

# Each of its branches starts a long search that finds no return. Unbounded, they take minutes.
crafted_code_is_given_up() {
	printf '%s\n' 'maze: .rept 2000; jz 1f; .endr; ud2; 1: .rept 2000; nop; .endr; ud2' \
		'.rept 400000; jz maze; ret; .endr; .section .note.GNU-stack' >maze.s
	gcc -O2 -D_GNU_SOURCE -fno-optimize-sibling-calls -o maze "$top/tests/programs/chain.c" maze.s
	record -- ./maze "$(ms 300)"
	expect_nearly_all "$CHAIN"
}

# profile_generated CODE: main() calls a copy of that assembly, which is to call %rsi.
profile_generated() {
	echo ".data; .globl code; code: $1; .zero 256; .section .note.GNU-stack" >code.s
	gcc -O2 -D_GNU_SOURCE -fno-optimize-sibling-calls -I "$top/tests/programs" -o generated code.s \
		-x c - <<-'EOF'
			#include <sys/mman.h>
			#include "workload.h"
			extern char code[];
			int main(int argc, char **argv) {
				void (*copy)(long, void (*)(long)) =
					mmap(NULL, 256, PROT_WRITE | PROT_EXEC | PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
				memcpy(copy, code, 256);
				copy(duration_us(argc, argv), spin);
				return 0;
			}
		EOF
	record -- ./generated "$(ms 200)"
	keep_stacks ';spin(;|$)'
}

# The second function pushes as much as the first allocates, and leaves the frame pointer alone.
a_neighbours_prologue_confirms_nothing() {
	profile_generated 'push %rbp; mov %rsp, %rbp; lea -16(%rsp), %rsp; call 1f; leave; ret
		1: push %rbx; push %r12; push %r13; call *%rsi; pop %r13; pop %r12; pop %rbx; ret'
	expect_share 100 100 ";main;(\\[unknown\\]|\\[missing\\]);\\[unknown\\];$SPIN"
}

a_bare_frame_record_needs_no_return() {
	profile_generated 'push %rbp; mov %rsp, %rbp; call *%rsi; lea 1f(%rip), %rax; jmp *%rax; 1: pop %rbp; ret'
	expect_share 100 100 ";main;\\[unknown\\];$SPIN"
}

check neither_tables_nor_frame_pointers
check frameless_leaf_with_no_table
check forced_unwinding
check cxx_exceptions
check cxx_exceptions -static
check return_probes
check return_probes_of_a_sleeping_thread
check fiber null
check fiber junk
check fiber thread
check fiber function '(fiber_done;)?'
check fiber trampoline 'trampoline;'
check a_failed_walk_is_no_root signal
check a_failed_walk_is_no_root coroutine
check built_with gcc
check built_with clang
check_unless "${NOT_X86_64:-$EMULATED}" crafted_code_is_given_up
check_unless "${NOT_X86_64:-$EMULATED}" a_neighbours_prologue_confirms_nothing
check_unless "${NOT_X86_64:-$EMULATED}" a_bare_frame_record_needs_no_return
finish
