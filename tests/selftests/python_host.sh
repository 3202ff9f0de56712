#!/bin/bash
# SPDX-License-Identifier: BSD-2-Clause
# CPython on real work, with damaged frames, and in other files than its own. Too much for a guest.
# shellcheck source-path=SCRIPTDIR
source "$(dirname "$0")/lib/python.sh"
script_needs_runtime cpython

config() {
	"$PYTHON" -c "import sysconfig; print(sysconfig.get_config_var('$1'))"
}

LIBPYTHON=$(config LIBDIR)/libpython$(config LDVERSION).so.1.0

# Make "bin" a folder from which a copy of the interpreter finds its libraries.
make_home() {
	mkdir bin
	ln -s "$(config prefix)/lib" lib
}

real_work_has_its_frames() {
	profile_python library everything 2500 -v
	expect_line err 'interpreters: [0-9]+ samples hold an eval frame, [0-9]+ lack their frames'
	keep_stacks "$INTERPRETED|$UNREAD|;$EVAL"
	expect_share 0 0.5 "$UNREAD|;$EVAL"
	expect_some ' \(asyncio/base_events\.py\)'
	expect_some ' \(concurrent/futures/thread\.py\).* \(difflib\.py\)'
}

corrupt_frames_keep_the_native_stack() {
	profile_python corrupt "$1" 150 -v
	keep_stacks 'bsearch;'
	expect_nearly_all "^[^;]+;$ENTRY$NATIVE+;$EVAL \\[eval\\]$NATIVE*;[^;]*bsearch$NATIVE+\$"
	(($(reported 'lack their frames') >= $(samples "$UNREAD"))) || fail 'not all were counted'
	expect_line err 'the interpreted frames of [0-9]+ samples could not be read'
}

# The coroutine's stack has no eval frame, and nothing leads from it to the one that has.
frames_beyond_a_coroutine_are_kept() {
	local script

	script=$(calls '<module>' main schedule resume)
	LIBWORK=$PROGRAMS/libwork.so profile_python switches_stacks schedule 200
	keep_stacks ';hidden_work'
	expect_nearly_all "^[^;]+;\[truncated\]$script;\[missing\](;[^;]+)?;library_work;hidden_work"
	LIBWORK=$PROGRAMS/libwork.so profile_python switches_stacks schedule 200 --frames interp
	keep_stacks_under resume
	expect_nearly_all "$script\$"
}

eval_ranges() {
	start_python announced
	doctor
	kill "$target"
	grep -Eo ':0x[0-9a-f]+-0x[0-9a-f]+' doctor
}

renamed_and_stripped_copy() {
	need_command strip
	make_home
	eval_ranges >original
	rm target.out
	strip --remove-section={.gnu_debuglink,.note.gnu.build-id} -o bin/server "$PYTHON"
	PYTHON=$PWD/bin/server
	eval_ranges >copy
	expect_equal 'the list of eval ranges' "$(<copy)" "$(<original)"
	profile_python jobs outer 150
	expect_calls outer inner spin
	expect_nearly_all "^server;$ENTRY;"
}

# Symbols, where the build has them, say which code is the collector's.
collector_of_a_stripped_copy() {
	local named found

	need_command strip
	make_home
	named=$(nm "$PYTHON" 2>/dev/null |
		sed -En 's/^0*([0-9a-f]+) t (collect|gc_collect_main|_PyGC_Collect)(\..*)?$/\2 0x\1/p')
	# The last of those names is only a wrapper's in the releases that have the second.
	[[ $named != *gc_collect_main* ]] || named=$(grep gc_collect_main <<<"$named")
	strip --remove-section={.gnu_debuglink,.note.gnu.build-id} -o bin/server "$PYTHON"
	PYTHON=$PWD/bin/server
	profile_python garbage automatic 500 -v
	found=$(sed -En 's/.*server: the garbage collector has (0x[0-9a-f]+)-.*/\1/p' err | sort -u)
	[[ ! $named ]] ||
		expect_equal 'the list of its parts' "$found" "$(cut -d' ' -f2 <<<"$named" | sort -u)"
	keep_stacks_under automatic
	expect_measured_gc allocate
}

# The message by which it is found is altered. The file is the library, where the program has one.
collector_that_is_not_found() {
	make_home
	mkdir altered
	alter() { sed 's/gc: collecting generation/GC: collecting generation/' "$1" >"$2"; }
	alter "$PYTHON" bin/server
	[[ ! -e $LIBPYTHON ]] || alter "$LIBPYTHON" "altered/${LIBPYTHON##*/}"
	chmod +x bin/server
	PYTHON=$PWD/bin/server
	LD_LIBRARY_PATH=$PWD/altered profile_python garbage explicit 150
	expect_equal 'the number of warnings' "$(grep -c 'garbage collector was not found' err)" 1
	expect_some "$(calls explicit collect)"
	expect_none "$GC"
}

embedded_shared_library() {
	[[ $MINOR -lt 15 || -e $LIBPYTHON ]] || unsupported "conda-forge's 3.15 has no libpython"
	need_command cc
	cc -o embed "$SCRIPTS/embed.c" "$LIBPYTHON" -Wl,-rpath,"${LIBPYTHON%/*}"
	PYTHONHOME=$(config prefix) PYTHONPATH=$SCRIPTS PYTHONDONTWRITEBYTECODE=1 \
		record -- ./embed "import jobs; jobs.outer($(ms 150))"
	keep_job outer
	expect_nearly_all "$MAIN;run_script$NATIVE+$(calls '<module>' outer inner spin)"
}

# The job forks and runs the file again, which must not repeat the warning.
unknown_version_gives_native_stacks() {
	((MINOR >= 11)) || unsupported 'Py_Version came with 3.11'
	make_home
	"$PYTHON" "$SCRIPTS/patch_version.py" >bin/future
	chmod +x bin/future
	PYTHON=$PWD/bin/future
	profile_python jobs forks 100
	expect_equal 'the number of warnings' "$(grep -c 'its stacks are native' err)" 1
	expect_no_line err 'could not be read'
	expect_none "$INTERPRETED|$UNREAD"
	keep_stacks ";$EVAL"
	expect_nearly_all "^future;$ENTRY;"
}

# expect_own_code_hidden OPTION...: the native view shows that CPython has generated code.
expect_own_code_hidden() {
	local generated='\[unknown\]|_\[j\]' pid

	record -o run.bpfprof -- "$PYTHON" -BS "$@" "$SCRIPTS/hot.py" heaviest "$(ms 500)"
	pid=$(sed -n 's/^bpfprof: sampling .* (pid \([0-9]*\)).*/\1/p' err)
	rm -f "/tmp/perf-$pid.map" "/tmp/jit-$pid.dump"
	exits_with 0 "$BPFPROF" report -f folded --frames native run.bpfprof
	expect_share 40 100 "$generated"
	exits_with 0 "$BPFPROF" report -f folded run.bpfprof
	keep_job repeat
	expect_share 0 1 "$generated|$UNREAD"
	expect_share 0 2 "$TRUNCATED|\\[missing\\]"
	expect_share 90 100 "^[^;]+;$ENTRY$(calls_through_c '<module>' repeat heaviest weights add_up)"
}

code_of_the_jit() {
	[[ $(config CONFIG_ARGS) == *experimental-jit* && $(config Py_GIL_DISABLED) != 1 ]] ||
		unsupported 'this Python has no JIT compiler'
	PYTHON_JIT=1 expect_own_code_hidden
}

trampolines() {
	((MINOR >= $2)) || unsupported "-X $1 came with 3.$2"
	PYTHON_JIT=0 expect_own_code_hidden -X "$1"
}

another_compilers_builtin_is_shown() {
	record -- "$PYTHON" -BS "$SCRIPTS/hot.py" builtin "$(ms 300)"
	rm "/tmp/perf-$(sed -n 's/^bpfprof: sampling .* (pid \([0-9]*\)).*/\1/p' err).map"
	keep_job builtin
	expect_share 90 100 "$(calls builtin).*;kernel_\\[j\\]"
}

check real_work_has_its_frames
check_unless "$NOT_X86_64" another_compilers_builtin_is_shown
check code_of_the_jit
check trampolines perf 12
check trampolines perf_jit 13
for damage in cycle wild_pointer huge_length; do
	check corrupt_frames_keep_the_native_stack $damage
done
check frames_beyond_a_coroutine_are_kept
check renamed_and_stripped_copy
check collector_of_a_stripped_copy
check collector_that_is_not_found
check embedded_shared_library
check unknown_version_gives_native_stacks
finish
