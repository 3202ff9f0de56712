#!/bin/bash
# SPDX-License-Identifier: BSD-2-Clause
# The resident sizes of a target's processes, against what they say that they held, and when.
# shellcheck source-path=SCRIPTDIR
source "$(dirname "$0")/lib/processes.sh"

readonly MIB=$((1 << 20))

# peak FILE [NAME]: print the largest size in bytes, of all processes together or of each so named.
peak() {
	"$BPFPROF" info --json "$1" | python3 -c '
import json, sys
resident = json.load(sys.stdin)["resident"]
named = [process for process in resident["processes"] if process["name"] in sys.argv[1:]]
for entry in named if sys.argv[1:] else [resident]:
    print(entry["peak_bytes"] or 0)' "${@:2}"
}

# peak_between FROM TO FILE...: in microseconds from the start.
peak_between() {
	"$BPFPROF" report -q "${@:3}" --time "$1us-$2us" -o part.bpfprof 2>/dev/null
	"$BPFPROF" info part.bpfprof | sed -En 's/^Peak resident +([0-9]+)\.[0-9] MiB.*/\1/p' |
		grep . || echo 0
}

start_of() {
	"$BPFPROF" info --json "$1" | sed -En 's/.*"start_us": ([0-9]+).*/\1/p'
}

# expect_steps FILE...: by the lines of "rests". A new level shows within 40 ms, and lasts.
expect_steps() {
	local start from to held size limit

	start=$(start_of "$1")
	expect_equal 'the number of rests' "$(grep -c '^rest ' rests)" 9
	while read -r _ from to held; do
		from=$((from - start + 40000 * TIME_SCALE)) to=$((to - start))
		((from > 0)) || continue
		for limit in $((from + 1000)) "$to"; do
			size=$(peak_between "$from" "$limit" "$@")
			expect_between "the MiB from $from to $limit us" "$size" \
				$((held * 95 / 100)) $((held ? held * 105 / 100 : 2))
		done
	done < <(grep '^rest ' rests)
}

# steps_at_the_right_times [thread]
steps_at_the_right_times() {
	record -o run.bpfprof -- "$PROGRAMS/steps" "$(ms 80)" "$@"
	mv out rests
	expect_steps run.bpfprof
	expect_between 'the peak' "$(peak run.bpfprof steps)" $((200 * MIB)) $((210 * MIB))
}

steps_through_rotation() {
	local files

	record --rotate 1 --output-dir folder -f recording -- "$PROGRAMS/steps" "$(ms 250)"
	mv out rests
	files=(folder/*)
	expect_between 'the number of files' "${#files[@]}" 3 100
	expect_steps "${files[@]}"
}

descendants_add_up_and_strangers_do_not() {
	"$PROGRAMS/steps" "$(ms 200)" >stranger &
	# shellcheck disable=SC2016
	record -o run.bpfprof -- sh -c '"$0" "$1" & "$0" "$1"; wait' "$PROGRAMS/steps" "$(ms 60)"
	expect_equal 'the number of processes' "$(peak run.bpfprof steps | wc -l)" 2
	expect_between 'the smaller peak' "$(peak run.bpfprof steps | tail -n 1)" $((200 * MIB)) $((210 * MIB))
	expect_between 'the peak of the sum' "$(peak run.bpfprof)" $((250 * MIB)) $((420 * MIB))
	expect_equal 'the peak before the exec' "$(peak run.bpfprof bpfprof)" ''
}

a_process_that_never_runs() {
	local size

	sleep 100 &
	target=$!
	wait_until grep -qs 'sleep) S' "/proc/$target/stat"
	record -p "$target" -d 0.1 -o run.bpfprof
	read -r _ size _ <"/proc/$target/statm"
	expect_equal 'its size' "$(peak run.bpfprof sleep)" $((size * $(getconf PAGESIZE)))
}

more_processes_than_descriptors() {
	ulimit -n 128
	record -o run.bpfprof --memory-interval 50ms -- \
		bash -c "for _ in {1..150}; do sleep $(ms 1000)e-3 & done; wait"
	expect_equal 'the number of processes' "$(peak run.bpfprof sleep | wc -l)" 150
	expect_no_line err 'reading memory|Too many'
}

a_crowd_slows_the_readings() {
	bash -c 'for _ in {1..500}; do sleep 30 & done; trap "kill \$(jobs -p)" TERM; echo ready; wait' >crowd &
	target=$!
	wait_until grep -qs ready crowd
	record -p "$target" -d 1.5 -o run.bpfprof
	kill "$target"
	wait "$target" || true
	expect_line err 'reading memory took over 2% of a CPU, so it is now read every [0-9]+ ms'
}

everything_in_a_namespace() {
	# shellcheck disable=SC2016
	exits_with 0 unshare -pf --mount-proc sh -c '
		"$0" -a --memory-interval 20ms -o run.bpfprof 2>log &
		until grep -qs sampling log; do kill -0 $! && sleep 0.02 || exit; done
		"$1" 60
		kill $!
		wait $!' "$BPFPROF" "$PROGRAMS/steps"
	expect_between 'the peak' "$(peak run.bpfprof steps)" $((200 * MIB)) $((210 * MIB))
}

the_interval_is_obeyed() {
	local interval

	for interval in 0 1h; do
		record --memory-interval "$interval" -o run.bpfprof -- "$PROGRAMS/steps" 10
		expect_between "the peak at $interval" "$(peak run.bpfprof)" 0 $((10 * MIB))
	done
	for interval in 10 1us soon; do
		expect_error 2 'expected 1ms or more, with its unit' "$BPFPROF" --memory-interval "$interval" -- true
	done
}

check steps_at_the_right_times
check steps_at_the_right_times thread
check steps_through_rotation
check descendants_add_up_and_strangers_do_not
check a_process_that_never_runs
check more_processes_than_descriptors
check a_crowd_slows_the_readings
check everything_in_a_namespace
check the_interval_is_obeyed
finish
