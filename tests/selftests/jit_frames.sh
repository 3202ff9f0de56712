#!/bin/bash
# SPDX-License-Identifier: BSD-2-Clause
# Native stacks go on through the code that PyPy and Ruby generate, and no frame is skipped.
#
#   PYPY   /usr/bin/pypy3 by default
#   RUBY   /usr/bin/ruby by default. Each compiler that it has is tested, and it must have one
#          that follows as an option, such as --yjit.
#
# shellcheck source-path=SCRIPTDIR
source "$(dirname "$0")/lib/bpfprof.sh"

readonly SOURCES=$top/tests/programs/jit
read -r pypy _ <<<"${PYPY:-/usr/bin/pypy3}"
read -r ruby _ <<<"${RUBY:-/usr/bin/ruby}"

# record_job SCRIPT JOB [cold]: keep the samples that have generated code. $runtime runs the script.
record_job() {
	local length=300

	[[ ${3:-} != cold ]] || length=50 # Copies of every stack have to fit in the ring.
	record -v --user-only --frames native -- "${runtime[@]}" "$SOURCES/$1" "$2" "$(ms $length)" "${@:3}"
	keep_stacks '^hot;'
	if [[ ${3:-} == cold ]]; then
		expect_between 'the number of cold samples' "$(reported 'by the cold path')" "$(samples)" 9999
	fi
	expect_share 99 100 "^hot;([^;[]+;)?__libc_start_main;"
	expect_share 70 100 ';\[unknown\]'
	keep_stacks ';\[unknown\]'
}

# Write J for a frame of generated code, Y for rb_yield, and c for any run of other frames.
outline() {
	rewrite_profile . '{
		count = split(stack, frames, ";")
		line = ""
		for (i = 1; i <= count; i++) {
			letter = frames[i] == "[unknown]" ? "J" : frames[i] == "rb_yield" ? "Y" : "c"
			if (letter != "c" || line !~ /c$/)
				line = line letter
		}
		print line, weight
	}'
}

repeat() {
	local i

	for ((i = 0; i < $1; i++)); do
		printf %s "$2"
	done
}

# A recursion that is not unrolled has a frame for each call.
record_pypy() {
	need_runtime pypy
	need_command "$pypy"
	runtime=("$pypy" --jit 'max_unroll_recursion=0,threshold=50,function_threshold=50,trace_eagerness=20')
	record_job nest.py "$@"
	outline
}

# The 21 calls of direct(), and the loop of spin() with its stubs and the C that they call.
pypy_calls_itself() {
	record_pypy direct "$@"
	expect_share 95 100 "^c$(repeat 21 J)c?Jc?\$"
}

# Each of the 20 rounds has four generated frames, and spin() has two.
pypy_calls_through_c() {
	record_pypy through_c "$@"
	expect_share 95 100 "^c$(repeat 82 'Jc?')\$"
}

# Much of the time goes to prologues and epilogues. fibonacci(22) has two generated callers.
pypy_makes_short_calls() {
	record_pypy calls
	expect_share 95 100 '^cJJ+c?$'
	expect_none "$(repeat 25 J)"
}

# On arm64 the vDSO has no table, and PyPy's C no frame pointer.
pypy_reads_the_clock() {
	record_pypy clock
	expect_share 95 100 '^cJ+c?$'
}

# choose_compiler yjit|yjit-fp|zjit
choose_compiler() {
	runtime=("$ruby" --disable-gems "--${1%-fp}-call-threshold=2")
	[[ $1 != *-fp ]] || runtime+=(--yjit-perf=fp)
}

has_compiler() {
	choose_compiler "$1"
	"${runtime[@]}" -e 'exit RUBY_DESCRIPTION.match?(/\+[YZ]JIT/)' 2>/dev/null
}

# record_ruby COMPILER JOB [cold]
record_ruby() {
	need_runtime ruby
	need_command "$ruby"
	[[ "${RUBY:-} " == *" --$1 "* ]] || has_compiler "$1" || unsupported "this Ruby has no $1"
	choose_compiler "$1"
	record_job nest.rb "${@:2}"
	outline
	expect_none YJ # rb_vm_exec() lies between them.
}

# The block of fork, and then 20 more, each with its method. The innermost may be interpreted.
ruby_calls_through_c() {
	record_ruby "$1" through_c "${@:2}"
	expect_share 95 100 "^cYc[Jc]*$(repeat 19 'YcJ+c')Yc[Jc]*\$"
}

ruby_makes_short_calls() {
	record_ruby "$1" calls
	expect_share 95 100 '^cYc(J+c)+(Y(c(J+c?)?)?)?$'
}

ruby_compiles() {
	record_ruby "$1" compiles
}

ruby_leaves_spill_slots_unwritten() {
	record_ruby zjit spills
	expect_share 95 100 '^cYc[Jc]*$'
}

check pypy_calls_itself
check pypy_calls_itself cold
check pypy_calls_through_c
check pypy_makes_short_calls
check pypy_reads_the_clock
for compiler in yjit yjit-fp zjit; do
	check ruby_calls_through_c $compiler
	check ruby_calls_through_c $compiler cold
	check ruby_makes_short_calls $compiler
	check ruby_compiles $compiler
done
check ruby_leaves_spill_slots_unwritten
finish
