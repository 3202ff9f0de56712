#!/bin/bash
# SPDX-License-Identifier: BSD-2-Clause
# Whole stacks without frame pointers, however a program was built and whatever its frames hold.
# shellcheck source-path=SCRIPTDIR
source "$(dirname "$0")/lib/bpfprof.sh"

chain() {
	need_program "chain-$1"
	profile "chain-$1" 300
	expect_nearly_all "$CHAIN"
}

# musl's own start-up code has no unwind table, so nothing is known below main's caller.
chain_with_static_musl() {
	need_program chain-musl
	profile chain-musl 300
	expect_nearly_all ";main;outer;inner;$SPIN"
}

signal_handler() {
	profile handler 400 "$1"
	drop_waiting_for_the_signal
	# The kernel's trampoline may show as a frame.
	expect_nearly_all "$MAIN;outer;inner;interrupted;([^;]+;)?handler;$SPIN"
	expect_none "$TRUNCATED;.*;handler;spin"
}

# Its stack lies in main's frame, whose frame pointer a guess would follow.
coroutine() {
	profile coroutine 300
	expect_nearly_all "^coroutine;[^;]+;outer;inner;$SPIN"
	expect_none "$TRUNCATED;.*spin"
}

noreturn_call_as_last_instruction() {
	profile noreturn 300
	expect_nearly_all "$MAIN;outer;inner;ends_in_call;never_returns;$SPIN"
	expect_none neighbour
}

loop_over_clock_gettime() {
	profile vdso 300
	expect_nearly_all "$MAIN;outer;inner(;|\$)"
	expect_share 50 100 ';inner;[^;]*clock_gettime[^;]*;(__vdso_|__kernel_)?clock_gettime(;|$)'
}

loop_through_a_PLT_stub() {
	profile plt 1000
	expect_nearly_all "$MAIN;outer;inner(;|\$)"
	expect_some ';inner;[^;]*plt[^;]*$'
}

lazy_binding() {
	record -- env LD_BIND_NOT=1 "$PROGRAMS/plt" "$(ms 400)"
	expect_nearly_all "$MAIN;outer;inner(;|\$)"
	expect_share 50 100 ';inner;_dl_runtime_resolve[^;]*(;|$)'
}

# One standard deviation is 1.4 points.
frameless_leaf_called_3_to_1() {
	profile leaf 1000
	drop_stacks "$MAIN;[^;]*clock_gettime" # an emulated clock is slow
	expect_share 70 80 "$MAIN;often;leaf(;|\$)"
	expect_share 20 30 "$MAIN;seldom;leaf(;|\$)"
}

unusual_frame() {
	profile frames 300 "$1"
	expect_nearly_all "$MAIN;outer;inner;$1;$SPIN"
}

# Each run is over before its tables are loaded.
vast_frame_on_the_cold_path() {
	record -- bash -c "for _ in {1..50}; do ${PROGRAMS@Q}/frames $(ms 2) vast; done"
	keep_stacks '^frames;(.*;)?spin(;|$)'
	expect_share 100 100 "$MAIN;outer;inner;vast;$SPIN"
}

# At this rate, the ring is empty again before the next sample.
full_frame_on_the_cold_path() {
	start_target frames full
	let_target_work 30
	start_profiler -F 19 -p "$target"
	let_target_work 300
	stop_profiler
	expect_some "$MAIN;outer;inner;full;$SPIN"
	expect_none "$TRUNCATED"
}

recursion_900_deep() {
	profile recursion 300 900
	count_repeats
	expect_nearly_all "$MAIN;descend x 900;$SPIN"
}

recursion_5000_deep_keeps_the_leaf_end() {
	profile recursion 300 5000
	count_repeats
	expect_nearly_all "$TRUNCATED;descend x 102[0-3];$SPIN"
	expect_share 80 100 "$TRUNCATED;descend x 1023;spin\$"
}

# Each of a path's three visits lasts 1.2 periods, at ten times the usual rate.
# expect_all_paths LEAF
expect_all_paths() {
	local found wrong

	keep_stacks ";$1(;|\$)"
	expect_share 100 100 "$MAIN(;(zero|one))+;(even|odd);$1(;|\$)"
	read -r found wrong < <(stacks_awk . '{
		sub(/.*;main;/, "", stack)
		sub(/;(spin|touch).*/, "", stack)
		found += !seen[stack]++
		ones = gsub(/one/, "", stack)
		wrong += ones + gsub(/zero/, "", stack) != 14 || ones % 2 != (stack ~ /odd/)
	} END { print found, wrong }')
	expect_equal 'the number of impossible stacks' "$wrong" 0
	expect_equal 'the number of paths' "$found" 16384
}

all_16384_call_paths() {
	local rate=$((RATE * 10 + 3))

	record -F "$rate" -- "$PROGRAMS/paths" "$((3600000 / rate))e-3"
	expect_all_paths spin
}

# An emulator stalls for longer than a path lasts, but cannot skip a page fault.
all_16384_call_paths_sampled_once_each() {
	exits_with 0 "$BPFPROF" -e page-faults -c 1 -- "$PROGRAMS/paths" 0
	expect_all_paths touch
	expect_equal 'the number of samples' "$(samples)" 16384
}

sample_in_a_system_call() {
	profile kernel 300 syscall
	expect_nearly_all "$MAIN;outer;inner;read_zeros(;|\$)"
	# From 2.41, glibc makes the call in functions of its own, which read() may jump to.
	expect_share 80 100 ";read_zeros(;[^;]*(read|syscall_cancel))+(;[^;]+_\\[k\\])*;vfs_read_\\[k\\]$KERNEL_FRAMES"
}

sample_in_a_page_fault() {
	profile kernel 300 fault
	expect_nearly_all "$MAIN;outer;inner;fault(;|\$)"
	keep_stacks ';handle_mm_fault_\[k\]'
	expect_share 90 100 "$MAIN;outer;inner;fault;touch_pages$KERNEL_FRAMES"
}

sample_in_an_interrupt() {
	profile -F $((RATE * 5)) -- kernel 1000 interrupt
	expect_nearly_all "$MAIN;outer;inner;invite_interrupts(;|\$)"
	keep_stacks 'softirq'
	expect_some "$MAIN;outer;inner;invite_interrupts;spin$KERNEL_FRAMES"
}

process_of_32_bits() {
	need_program chain32
	"$PROGRAMS/chain32" 2>/dev/null || unsupported 'this kernel does not run 32-bit programs'
	record -- "$PROGRAMS/chain32"
	keep_user_stacks
	if (($(samples "$TRUNCATED"))); then
		expect_equal 'the number of warnings' "$(grep -c '^bpfprof: warning: ' err)" 1
		expect_line err '^bpfprof: warning: .*32-bit'
	fi
	# Whatever frames there are must be the right ones.
	keep_stacks '^chain32;'
	rewrite_profile . '{ gsub(/;[^;]+_\[k\]/, "", stack); print stack, weight }'
	expect_nearly_all '^chain32;(start;outer;inner;spin|\[truncated\]((((;start)?;outer)?;inner)?;spin)?)$'
}

for build in pie no-pie static lld mold debug-frame frame-pointer; do
	check chain "$build"
done
check chain_with_static_musl
check signal_handler same-stack
check signal_handler alternate-stack
check coroutine
check noreturn_call_as_last_instruction
check loop_over_clock_gettime
check loop_through_a_PLT_stub
check lazy_binding
check frameless_leaf_called_3_to_1
check unusual_frame huge
check vast_frame_on_the_cold_path
check full_frame_on_the_cold_path
check unusual_frame realigned
check recursion_900_deep
check recursion_5000_deep_keeps_the_leaf_end
check all_16384_call_paths
check all_16384_call_paths_sampled_once_each
check sample_in_a_system_call
check sample_in_a_page_fault
check sample_in_an_interrupt
check process_of_32_bits
finish
