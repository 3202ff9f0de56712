#!/bin/bash
# SPDX-License-Identifier: BSD-2-Clause
# JavaScript frames from a Node with its default flags, unless a case names others.
# shellcheck source-path=SCRIPTDIR
source "$(dirname "$0")/lib/node.sh"

# Each of these keeps hot functions in one tier.
BASELINE=(--no-opt) TURBOFAN=(--no-turbo-inlining)
if "$NODE" --no-maglev -e '' 2>/dev/null; then
	BASELINE+=(--no-maglev) TURBOFAN+=(--no-maglev)
fi
readonly BASELINE TURBOFAN MAGLEV=(--maglev --no-turbofan)

expect_three_to_one() {
	keep_job shares
	expect_nearly_all "${1:-$NODE_ROOT.*$(calls '<anonymous>' run)}.*$(calls shares)"
	keep_stacks ';(heavy|light) '
	expect_share 70 80 "$(calls shares);heavy \\(jobs\\.js\\)"
	expect_share 20 30 "$(calls shares);light \\(jobs\\.js\\)"
}

work_of_three_to_one() {
	need_options "$@"
	profile_node shares 1200
	expect_three_to_one
	expect_share 0 1 "$INCOMPLETE"
	expect_none ';Builtins_([^;]*Handler|Interpreter)'
	expect_share 0 1 '\(jobs\.js\);[^;]+\+0x[0-9a-f]+$'
}

a_running_node() {
	start_ready "${node[@]}" "$SCRIPTS/jobs.js" announced "$FOREVER"
	record_target 1200 -p "$target"
	expect_three_to_one
	doctor
	expect_line doctor "runtime: v8 1[0-9]\\.[0-9]+\\.[0-9]+ in /.*node"
	expect_equal 'the runtimes' "$(grep -c 'runtime: ' doctor)" 1
	expect_no_line doctor 'no eval range|native$'
}

worker_threads() {
	profile_node workers 1500
	expect_three_to_one "^[^;]+;[^;]+;start_thread;.*$(calls inWorker)"
}

expect_names() {
	local cart=' \(shop/cart\.js\)' name

	keep_job names
	for name in Cart "(Cart$cart;)?<instance_members_initializer>" Cart.total "Cart.total$cart;Cart.#tax" "Cart.größe計算$cart;nested" \
		'Cart.get size' Till.ring Shelf.restock; do
		expect_some ";names \\(jobs\\.js\\);(Till$cart;)?$name$cart;stir \\(work\\.js\\)"
	done
	expect_some ';<anonymous> \(jobs\.js\);stir '
	expect_none 'Wrong|\[unknown\]'
}

functions_have_their_names() {
	profile_node names 500
	expect_names
}

# The profiler is held up until the process has gone, and its sources with it.
names_outlive_the_process() {
	mkdir app
	cp -r "$SCRIPTS"/* app
	echo '{}' >app/package.json
	sleep 0.05 # A file must be older than its program.
	start_ready "${node[@]}" -e 'console.log("ready");
		process.on("SIGUSR2", () => { require("./app/jobs.js"); process.exit(); });
		setInterval(() => {}, 1000);' _ names "$(ms 300)"
	start_profiler -p "$target"
	kill -STOP "$profiler"
	kill -USR2 "$target"
	wait "$target"
	kill -CONT "$profiler"
	wait_for_profiler 0
	expect_names
}

a_script_of_100_ms() {
	profile_node shares 100
	keep_stacks "$JS_FRAME|$TRUNCATED"
	expect_share 0 5 "$INCOMPLETE"
	expect_some "$(calls shares heavy)"
}

a_module_in_an_odd_folder() {
	local folder='50% of #1, größe'

	mkdir "$folder"
	cp "$SCRIPTS"/{module.mjs,work.js} "$folder"
	record --lines -o run.bpfprof -- "${node[@]}" "$folder/module.mjs" "$(ms 300)"
	exits_with 0 "$BPFPROF" report --lines run.bpfprof
	keep_stacks ';stir '
	expect_nearly_all ';later \(module\.mjs:[0-9]+\);stir \(work\.js:[0-9]+\)'
	exits_with 0 "$BPFPROF" report -f source --focus later run.bpfprof
	expect_line out 'while \(goOn\(\)\) work\.stir'
}

# The source is not what the file has, and is made of pieces, like its name.
evaluated_code() {
	record --lines -- "${node[@]}" -e '
		const { stir, timer } = require(process.argv[1]), goOn = timer(+process.argv[2]);
		const made = require("vm").runInThisContext(
			"\n".repeat(4) + "(class Made { run(f) {\nreturn f(20000) + 1; } })",
			{ filename: "/nowhere/計算".concat("/a_rather_long_name", ".ts"), lineOffset: 100 });
		const unnamed = new Function("made", "f", "\nreturn new made().run(f) + 1");
		while (goOn()) unnamed(made, stir);' "$SCRIPTS/work.js" "$(ms 300)"
	keep_stacks ';stir '
	expect_nearly_all ';(anonymous|<anonymous>) \(<eval>:4\);Made\.run \(a_rather_long_name\.ts:106\);stir '
}

five_hundred_frames() {
	need_options "$@"
	profile_node deep 400
	keep_work ';stir '
	count_repeats
	expect_share 98 100 "$NODE_ROOT.*$(calls deep);descend \\(jobs\\.js\\) x 500;stir "
}

too_many_frames_are_truncated() {
	profile_node deep 300 --max-depth 100 --frames interp
	keep_stacks 'descend .*;stir '
	count_repeats
	expect_nearly_all "$TRUNCATED;descend \\(jobs\\.js\\) x 99;stir "
}

javascript_then_zlib() {
	profile_node zlib 500
	keep_work ';(Cr_z_)?deflate[.a-z0-9]*;'
	expect_share 97 100 "$NODE_ROOT.*$(calls zlib compress).*$(calls processChunkSync);.*;(Cr_z_)?deflate[.a-z0-9]*;"
}

a_builtin_that_calls_back() {
	profile_node builtin 400
	keep_work ';stir '
	expect_share 97 100 "$(calls builtin);sort \\(<built-in>\\)$(calls compare stir)"
}

an_addon_in_both_directions() {
	local round

	round="$(calls up);down;call_up;napi_call_function"
	profile_node addon 400
	keep_work ';stir '
	expect_share 97 100 "$NODE_ROOT.*$(calls addon)$round$round$(calls up stir)"
	record --frames native -- "${node[@]}" "$SCRIPTS/jobs.js" addon "$(ms 200)"
	keep_stacks ';call_up;.*;call_up;'
	expect_nearly_all "$NODE_ROOT.*;call_up;.*;JSEntry_\\[j\\];"
	expect_none "$JS_FRAME|\\[missing\\]"
}

regular_expressions_are_marked() {
	profile_node regexp 600
	expect_none '\(<built-in>\);Builtins_'
	keep_work ';\[regexp\]'
	expect_share 0 1 "$INCOMPLETE"
	expect_share 25 70 "$(calls regexp match)(;test \\(<built-in>\\))?;\\[regexp\\]"
	expect_share 25 70 "$(calls regexp replace);.*;\\[regexp\\]"
}

webassembly_is_marked() {
	need_options "$@"
	profile_node wasm 500
	keep_job wasm
	expect_share 0 1 "$INCOMPLETE"
	expect_share 10 90 "$NODE_ROOT.*$(calls wasm);\\[wasm\\]\$"
	expect_share 10 90 "$NODE_ROOT.*$(calls wasm);\\[wasm\\]$(calls back stir)"
}

the_collector_is_marked() {
	need_options "$@"
	profile_node garbage 800
	expect_none "$GC.*$GC"
	expect_share 0 1 "$INCOMPLETE"
	keep_stacks 'Scaveng|MarkCompactCollector::[A-Z]'
	expect_share 90 100 "$GC"
	keep_stacks "$(calls garbage)"
	expect_share 90 100 "$NODE_ROOT.*$(calls run garbage).*$GC"
}

prologues_and_epilogues_keep_their_callers() {
	need_options "$@"
	profile_node tiny 500 --frames interp -U
	keep_job tiny
	expect_share 0 1 "$INCOMPLETE"
	keep_stacks ';(first|second|third) '
	expect_share 100 100 "$(calls tiny third)($(calls second)($(calls first))?)?\$"
	expect_share 5 70 ';first '
}

surplus_arguments_keep_the_caller() {
	RATE=$((4 * RATE)) profile_node surplus 600 --frames interp -U
	keep_stacks ';(anonymous|<anonymous>) \(<eval>\)$'
	expect_share 100 100 "$(calls spacious inlined);[^;]+\$"
}

a_deoptimized_frame_keeps_its_inlined_calls() {
	need_options "$@"
	profile_node deoptimized 600 --frames interp --lines
	keep_stacks ';deoptimized .*;stir '
	expect_share 99 100 ";deoptimized \\(jobs\\.js:$(line_of 'outer(i ===')\\);outer [^;]*;inner \\(jobs\\.js:$(line_of 'Reflect.apply(slow')\\);"
}

line_of() {
	grep -nF "$1" "$SCRIPTS/jobs.js" | cut -d : -f 1
}

stacks_and_lines_are_those_of_Error() {
	need_options "$@"
	record --frames interp --lines -U -- "${node[@]}" "$SCRIPTS/shapes.js" all "$(ms 1000)"
	sed -n 's/^stack //p' err | sort -u >expected
	expect_between 'the number of shapes' "$(wc -l <expected)" 14 14
	keep_stacks ';spot [^;]*;stir '
	sed -E 's/;spot .*//' out | awk -F ';' '{
		stack = ""
		for (i = 1; i <= NF; i++)
			if ($i ~ /\(shapes\.js:/)
				stack = stack (stack ? ";" : "") $i
		print stack
	}' | sort -u >seen
	expect_equal 'the stacks that were never sampled' "$(comm -13 seen expected)" ''
	expect_equal 'the stacks that V8 never had' "$(comm -23 seen expected)" ''
}

reused_memory_never_has_the_old_name() {
	local pairs=';caller_0 .*;callee_0 ' round

	need_options --expose-gc "$@"
	for round in {1..11}; do
		pairs+="|;caller_$round .*;callee_$round "
	done
	record -- "${node[@]}" "$top/tests/programs/jit/reuse.js" "$(ms 600)"
	keep_stacks ';callee_'
	for round in {0..11}; do
		expect_some ";callee_$round "
	done
	expect_share 100 100 "$pairs"
}

a_scribbled_stack_is_marked_and_counted() {
	need_options --jitless
	profile_node scribbled 500 --frames interp -v
	expect_line err 'stacks: [0-9]{2,} ended'
	expect_some "$(calls scribbled outer inner)\$"
	expect_some "$TRUNCATED"
}

start_asleep() {
	mkfifo silent
	# shellcheck disable=SC2016
	start_ready sh -c 'exec "$@" <>silent' sh "${node[@]}" "$SCRIPTS/jobs.js" asleep 0
	sleep_ms 100
}

waits_have_javascript_stacks() {
	start_asleep
	record --mode "$1" -p "$target" -d "$(ms 300)ms"
	expect_some "$NODE_ROOT.*$(calls reads readSync);.*$SLEEPING"
	expect_some ";start_thread;.*$(calls sleeps);.*$SLEEPING"
	expect_none "$INCOMPLETE"
}

dump_has_javascript_stacks() {
	start_asleep
	exits_with 0 "$BPFPROF" dump -p "$target"
	expect_line out "reads \\(jobs\\.js:$(line_of 'readSync(0')\\)"
	expect_line out "sleeps \\(jobs\\.js:$(line_of Atomics.wait)\\)"
	expect_no_line out "$INCOMPLETE"
}

dump_in_a_regular_expression() {
	start_ready "${node[@]}" "$SCRIPTS/jobs.js" stuck 0
	let_target_work 50
	exits_with 0 "$BPFPROF" dump -p "$target"
	expect_line out '\[regexp\]'
	expect_line out "stuck \\(jobs\\.js:$(line_of 'repeat(64)')\\)"
	expect_no_line out "$INCOMPLETE"
}

libnode() {
	ldd "$NODE" | awk '/libnode/ { print $3 }'
}

# Either way, its thread-local variables are nowhere near the thread pointer.
libnode_after() {
	local file

	file=$(libnode)
	[[ $file ]] || unsupported 'this Node is one executable'
	if [[ $1 == dlopen ]]; then
		cc -o host -x c - <<<'#include <dlfcn.h>
			int main(int argc, char **argv) {
				int (*start)(int, char **) =
					dlsym(dlopen(argv[1], RTLD_NOW | RTLD_GLOBAL), "_ZN4node5StartEiPPc");
				return start(argc - 1, argv + 1);
			}'
		node=(./host "$file")
	else
		cc -shared -fPIC -o large.so -x c - <<<'__thread char large[1 << 14];'
		node=(env "LD_PRELOAD=$PWD/large.so" "$NODE")
	fi
	waits_have_javascript_stacks wall
	start_ready "${node[@]}" "$SCRIPTS/jobs.js" announced "$FOREVER"
	record_target 1200 -p "$target"
	expect_three_to_one
}

expect_one_warning() {
	expect_equal 'the warnings' "$(grep -c "node[^ ]*: $1; its stacks are native" err)" 1
	expect_none "$JS_FRAME"
}

# Makes Node use a copy of the file that has V8, and sets $copy to its name.
use_a_copy() {
	local file

	file=$(libnode)
	file=${file:-$NODE}
	copy=${file##*/}
	cp -L "$file" "$copy"
	if [[ $file == "$NODE" ]]; then
		node=("./$copy")
	else
		node=(env "LD_LIBRARY_PATH=${file%/*}" "LD_PRELOAD=$PWD/$copy" "$NODE")
	fi
}

a_stripped_node_has_lines_in_baseline_code() {
	use_a_copy
	strip "$copy"
	stacks_and_lines_are_those_of_Error "${BASELINE[@]}"
}

an_unknown_build_gets_its_perf_map_and_one_warning() {
	use_a_copy
	python3 "$SCRIPTS/patch_int.py" "$copy" v8dbg_SmiShiftSize 0
	node+=(--perf-basic-prof --interpreted-frames-native-stack --no-turbo-inlining)
	profile_node shares 400
	rm "/tmp/perf-$(sed -En 's/.*\(pid ([0-9]+)\).*/\1/p' err).map"
	expect_one_warning 'this V8 compresses its pointers'
	expect_some "$NODE_ROOT.*;JS:shares [^;]*_\\[j\\];JS:heavy [^;]*_\\[j\\]"
}

a_later_release_gets_one_warning() {
	cc -O2 -rdynamic -D_GNU_SOURCE -o node "$top/tests/programs/chain.c" -x c - <<<'
		int major __asm__("_ZN2v88internal7Version6major_E") = 99;'
	record -- ./node "$(ms 100)"
	expect_one_warning 'only the V8 of Node 18, 20, 22 and 24 can be read'
	expect_some "$MAIN;$SPIN"
}

native_stacks_and_one_warning() {
	profile_node shares 200
	expect_one_warning 'JavaScript frames cannot be read on ppc64le'
}

if [[ $(uname -m) == ppc64le ]]; then
	check native_stacks_and_one_warning
	the_rest_is_unsupported 'JavaScript frames are not read on ppc64le'
fi
check work_of_three_to_one
check work_of_three_to_one --jitless
check work_of_three_to_one "${MAGLEV[@]}"
check work_of_three_to_one --interpreted-frames-native-stack
check a_running_node
check worker_threads
check functions_have_their_names
check_unless "$EMULATED" names_outlive_the_process
check a_script_of_100_ms
check a_module_in_an_odd_folder
check evaluated_code
check five_hundred_frames
check five_hundred_frames --jitless
check too_many_frames_are_truncated
check javascript_then_zlib
check a_builtin_that_calls_back
check an_addon_in_both_directions
check regular_expressions_are_marked
check webassembly_is_marked
check webassembly_is_marked --liftoff --no-wasm-tier-up
check the_collector_is_marked
check the_collector_is_marked --stress-compaction
check prologues_and_epilogues_keep_their_callers --jitless
check prologues_and_epilogues_keep_their_callers "${BASELINE[@]}"
check prologues_and_epilogues_keep_their_callers "${TURBOFAN[@]}"
check surplus_arguments_keep_the_caller
check a_deoptimized_frame_keeps_its_inlined_calls
check a_deoptimized_frame_keeps_its_inlined_calls "${MAGLEV[@]}"
check stacks_and_lines_are_those_of_Error
check stacks_and_lines_are_those_of_Error --jitless
check stacks_and_lines_are_those_of_Error "${BASELINE[@]}"
check stacks_and_lines_are_those_of_Error "${MAGLEV[@]}"
check stacks_and_lines_are_those_of_Error "${MAGLEV[@]}" \
	--interpreted-frames-native-stack --log-code --logfile=/dev/null --no-logfile-per-isolate
check reused_memory_never_has_the_old_name
check reused_memory_never_has_the_old_name --jitless
check a_scribbled_stack_is_marked_and_counted
check waits_have_javascript_stacks wall
check waits_have_javascript_stacks offcpu
check dump_has_javascript_stacks
check dump_in_a_regular_expression
check_unless "$EMULATED" libnode_after dlopen
check_unless "$EMULATED" libnode_after a large TLS block
check_unless "$EMULATED" a_stripped_node_has_lines_in_baseline_code
check_unless "$EMULATED" an_unknown_build_gets_its_perf_map_and_one_warning
check_unless "$EMULATED" a_later_release_gets_one_warning
finish
