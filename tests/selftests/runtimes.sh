#!/bin/bash
# SPDX-License-Identifier: BSD-2-Clause
# Which runtimes' walkers are loaded, and when.
# shellcheck source-path=SCRIPTDIR
source "$(dirname "$0")/lib/python.sh"
script_needs_runtime cpython

readonly RELOADED='was loaded for a new runtime'

verified_instructions() {
	awk '/the verifier processed/ { sum += $5 } END { print sum }' err
}

expect_reloads() {
	expect_equal 'the number of later loads' "$(grep -c "$RELOADED" err)" "$1"
}

# Writes the script "hidden", from which nobody can tell that it runs Python, with these arguments.
hide_python() {
	ln -s "$PYTHON" snake
	printf '#!/bin/bash\n%s\n' "$(printf '%q ' ./snake -BS "$@")" >hidden
	chmod +x hidden
}

expect_whole_job() {
	keep_job outer
	expect_nearly_all "$(calls outer inner spin)"
	expect_none "$UNREAD"
}

a_native_program_loads_no_walker() {
	local named

	record -v --runtimes cpython -- true
	named=$(verified_instructions)
	record -v -- true
	expect_between 'the number of instructions' "$(verified_instructions)" 1 $((named - 1000))
}

# A runtime that appears later has no frames while the verifier works on its walker.
the_walker_is_quick_to_verify() {
	local native

	record -v --runtimes none --lines --threads -- true
	native=$(verified_instructions)
	record -v --runtimes cpython --lines --threads -- true
	expect_between 'the number of instructions' $(($(verified_instructions) - native)) 1000 40000
}

# foreseen COMMAND...: it gets the arguments for Python.
foreseen() {
	ln -s "$PYTHON" snake
	ln -s "$PYTHON" python3
	printf '#!/usr/bin/env -S python3 -BS\nimport jobs; jobs.outer(%d)\n' "$(ms 60)" >script
	printf '#!/bin/sh\nexec python3 "$@"\n' >wrapper
	chmod +x script wrapper
	PATH=$PWD:$PATH PYTHONPATH=$SCRIPTS record -v -- "$@" -BS "$SCRIPTS/jobs.py" outer "$(ms 60)"
	expect_reloads 0
	expect_whole_job
}

an_interpreter_in_a_library_is_foreseen() {
	need_runtime registered
	need_program interp-linked
	record -v -- "$PROGRAMS/interp-linked" "$(ms 60)" library
	expect_reloads 0
	expect_some "$(calls far)"
}

a_running_target_is_read_at_once() {
	"$PYTHON" -BS "$SCRIPTS/jobs.py" outer "$FOREVER" &
	target=$!
	let_target_work 100
	record_target 60 -v -p "$target"
	expect_reloads 0
	expect_whole_job
}

# The first process waits until the walker is in place, so the second must miss nothing.
a_later_interpreter_is_loaded_once() {
	hide_python -c "import time
while '$RELOADED' not in open('err').read(): time.sleep(0.01)"
	echo "./snake -BS jobs.py outer $(ms 100)" >>hidden
	ln -s "$SCRIPTS/jobs.py" .
	record -v --group-by cmdline -- ./hidden
	expect_reloads 1
	keep_stacks '^[^;]*jobs\.py'
	expect_whole_job
}

a_named_runtime_is_loaded_at_the_start() {
	hide_python "$SCRIPTS/jobs.py" outer "$(ms 60)"
	record -v --runtimes cpython -- ./hidden
	expect_reloads 0
	expect_whole_job
}

# The sleep begins sooner than the walker can be loaded.
an_early_wait_of_a_later_interpreter_has_its_frames() {
	hide_python -I -c "import time
def nap(): time.sleep($(ms 400) / 1000)
nap()"
	record --mode offcpu -- ./hidden
	keep_stacks '^snake;.*\[sleeping\]$'
	expect_between 'the milliseconds in nap()' $(($(samples "$(calls nap)") / 1000)) "$(ms 390)" "$(ms 800)"
	expect_none "$UNREAD.*nanosleep"
}

# The kernel patches a tail call only if the verifier knows its key, which is in register 3.
an_old_kernel_gets_tail_calls_that_it_cannot_patch() {
	need_command bpftool
	cat >dump <<-'EOF'
		for id in $(grep -hs ^prog_id: /proc/$PPID/fdinfo/* | cut -f 2 | sort -u); do
			if bpftool prog show id "$id" | grep -q ' name enter_'; then
				bpftool prog dump xlated id "$id"
			fi
		done
	EOF
	exits_with 0 setarch --uname-2.6 "$BPFPROF" --force --as-root --mode wall -o run.folded -- sh dump
	expect_equal 'the number of tail calls' "$(grep -c bpf_tail_call out)" 2
	expect_equal 'the number of keys from memory' "$(grep -cE '[rw]3 = \*\(u32 \*\)' out)" 2
}

left_out() {
	[[ $1 == none ]] || need_runtime "$1"
	profile_python jobs outer 60 --runtimes "$1"
	expect_share 50 100 ";$EVAL"
	expect_none "$INTERPRETED|$UNREAD"
	expect_equal 'the lines on standard error' "$(grep -cv 'hint: .* has no names' err)" 2
}

# has_entries COUNT: in the profiler's map of runtimes, which is its only LRU map (type 9).
has_entries() {
	local file id

	file=$(grep -lx $'map_type:\t9' "/proc/$profiler/fdinfo/"*)
	id=$(awk '$1 == "map_id:" { print $2 }' "$file")
	bpftool map dump id "$id" | grep -qE "^Found $1 elements?\$"
}

# Otherwise they would push out the entries of processes that live on.
exited_processes_leave_the_map() {
	need_command bpftool
	mkfifo go
	"$PYTHON" -BS -c "import os, time
open('go').read()
for _ in range(50): os.waitpid(os.fork() or os._exit(0), 0)
open('forked', 'w'); time.sleep(999)" &
	start_profiler -p $!
	echo >go
	wait_until test -e forked
	wait_until has_entries 1
}

bad_lists() {
	expect_error 2 'did you mean cpython' "$BPFPROF" --runtimes python -- true
	expect_error 2 'auto cannot be part of a list' "$BPFPROF" --runtimes cpython,auto -- true
	expect_error 2 'expected auto, none' "$BPFPROF" --runtimes cpython, -- true
}

check a_native_program_loads_no_walker
check the_walker_is_quick_to_verify
check foreseen ./snake
check foreseen env python3
check foreseen ./script
check foreseen ./wrapper
check an_interpreter_in_a_library_is_foreseen
check a_running_target_is_read_at_once
check a_later_interpreter_is_loaded_once
check a_named_runtime_is_loaded_at_the_start
check an_early_wait_of_a_later_interpreter_has_its_frames
check an_old_kernel_gets_tail_calls_that_it_cannot_patch
check exited_processes_leave_the_map
check left_out none
check left_out ruby
check bad_lists
finish
