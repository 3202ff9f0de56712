#!/bin/bash
# SPDX-License-Identifier: BSD-2-Clause
# Targets and machines at their worst: no crash, no hang, no wrong stack, and every loss reported.
# shellcheck source-path=SCRIPTDIR
source "$(dirname "$0")/lib/processes.sh"
source "$library/waits.sh"

readonly WORK=';outer;inner;spin(;|$)'

# stress MODE ARGUMENT...: a run with every feature that costs something, into "out".
stress() {
	record -v --mode "$1" -o run.bpfprof -o - "${@:2}"
	expect_accounts "$1"
}

expect_accounts() {
	expect_line err "$CLOSING_LINE"
	grep '^bpfprof: \(samples:\|warning\)' err
	expect_equal 'written plus lost' $(($(reported written) + $(reported lost))) "$(reported taken)"
	[[ $1 != cpu ]] || expect_equal 'the number of samples' "$(samples)" "$(reported written)"
	expect_equal 'the weight in the recording' \
		"$("$BPFPROF" report run.bpfprof | awk '{ sum += $NF } END { printf "%.0f", sum }')" "$(samples)"
	# Whatever is not marked as truncated is right.
	grep -v '^[^;]*;\[truncated\]' out | grep ';spin[; ]' >whole
	! grep -Ev -m 3 ';(main|worker);outer;inner;spin' whole || fail 'a stack is wrong'
}

thousands_of_threads() {
	stress "$1" -- "$PROGRAMS/storm" "$(ms 1000)" threads 4000
	expect_share 0 1 "$TRUNCATED"
	drop_stacks "$WAITING"
	expect_share 40 100 ";worker$WORK"
}

fork_and_exec_storm() {
	stress "$1" -- "$PROGRAMS/storm" "$(ms 600)" programs 1500
	expect_share 0 5 "$TRUNCATED"
	expect_some "$CHAIN"
}

sixty_thousand_mappings_before_the_run() {
	start_ready "$PROGRAMS/storm" "$FOREVER" mappings 60000
	stress cpu -p "$target" -d "$(ms 700)ms"
	expect_nearly_all "$CHAIN"
}

sixty_thousand_mappings_during_the_run() {
	stress cpu -- "$PROGRAMS/storm" "$(ms 1000)" mappings 60000
	keep_stacks ';spin(;|$)'
	expect_share 80 100 "$CHAIN"
}

stopped_and_continued() {
	start_profiler -v --mode "$1" -o run.bpfprof -o - -- "$PROGRAMS/storm" "$(ms 1000)" programs 500
	until has_ended "$profiler"; do
		kill -STOP "$profiler" || true
		sleep 0.2
		kill -CONT "$profiler" || true
		sleep 0.05
	done 2>/dev/null
	wait_for_profiler 0
	expect_accounts "$1"
	expect_some "$CHAIN"
}

# Each limit ends the run at another place. It is refused with the remedy, or runs and says what it lacks.
few_open_files() {
	local limit status refused=0 whole=0 cpus

	cpus=$(getconf _NPROCESSORS_ONLN)
	start_target chain
	for limit in 5 8 20 $(seq $((74 + cpus * 2)) 2 $((86 + cpus * 2))) 4096; do
		status=0
		prlimit --nofile="$limit" "$BPFPROF" -F "$RATE" --mode "$1" -p "$target" -d "$(ms 150)ms" \
			-o run.bpfprof -o - >out 2>err || status=$?
		if ((status)); then
			expect_equal "the exit status with $limit files" $status 1
			expect_line err 'ulimit -n'
			((++refused))
		elif grep -q 'ulimit -n' err; then
			expect_line err "$CLOSING_LINE"
		else
			expect_some "$CHAIN"
			expect_none "$TRUNCATED"
			((++whole))
		fi
	done
	((refused && whole)) || fail "$refused runs were refused, and $whole were whole"
}

more_libraries_than_open_files() {
	local limit=$((104 + 2 * $(getconf _NPROCESSORS_ONLN))) copy

	for copy in {1..100}; do
		cp "$PROGRAMS/libwork.so" "lib$copy.so"
	done
	LD_PRELOAD=$(echo "$PWD"/lib*.so) "$PROGRAMS/chain" "$FOREVER" &
	target=$!
	wait_until grep -q lib99 "/proc/$target/maps"
	let_target_work 50
	exits_with 0 prlimit --nofile=$limit "$BPFPROF" -F "$RATE" -p "$target" -d 0.5 -o run.folded
	expect_line err 'samples in 0\.50 s'
	mv run.folded out
	expect_some ";spin(;|$)"
	(($(samples "$TRUNCATED") < 5)) || expect_line err 'cannot open .*ulimit -n'
}

# full_disk ENDING
full_disk() {
	mkdir small
	# shellcheck disable=SC2016
	exits_with 1 unshare --mount sh -c 'mount -t tmpfs -o size=64k tmpfs small
		echo earlier >"$0" && cat /dev/zero >small/filler 2>/dev/null
		"$@" || status=$?
		cp "$0" kept && ls -A small >listing && exit "$status"' "small/run$1" \
		"$BPFPROF" -F "$RATE" -o "small/run$1" -- "$PROGRAMS/chain" "$(ms 100)"
	expect_line err "cannot write small/run$1: No space left on device"
	expect_equal 'the earlier file' "$(<kept)" earlier
	expect_equal 'the number of files' "$(wc -l <listing)" 2
	[[ -s $(sed -n 's/.*; saved to //p' err) ]] || fail 'the profile was not saved elsewhere'
}

for mode in cpu wall; do
	check thousands_of_threads $mode
	check fork_and_exec_storm $mode
	check stopped_and_continued $mode
	check few_open_files $mode
done
check sixty_thousand_mappings_before_the_run
check sixty_thousand_mappings_during_the_run
check more_libraries_than_open_files
check full_disk .folded
check full_disk .html
check full_disk .bpfprof
finish
