#!/bin/bash
# SPDX-License-Identifier: BSD-2-Clause
# The stalls table and --state, on fibers that say how long they ran.
# shellcheck source-path=SCRIPTDIR
source "$(dirname "$0")/lib/ruby.sh"

report() {
	exits_with 0 "$BPFPROF" report run.bpfprof "$@"
}

# The microseconds of each run in the table, the longest first.
lengths() {
	awk '$1 ~ /ms$/ { printf "%.0f\n", $1 * 1000 }' out
}

# Leaves the microseconds of each run in "ran", the longest first.
record_fibers() {
	profile_ruby scheduler "$1" 50 -o run.bpfprof "${@:2}"
	sed -n 's/^ran //p' out | sort -rn >ran
}

# By the clock, a run goes on while its thread waits for a CPU, so a busy machine changes nothing.
the_runs_have_their_lengths_and_stacks() {
	local median

	record_fibers "$1" --mode wall
	report -f stalls --limit 8 --lines --frames interp
	expect_line out '^Longest unbroken fiber runs: 8 of '
	expect_equal 'the runs of one fiber' \
		"$(awk '$1 ~ /ms$/ && $3 > 1 { print $3, $4 }' out | uniq -c | awk '{ print $1 }')" 8
	expect_equal 'the runs that are mostly in crunch' \
		"$(grep -A 1 -E '^ +[0-9.]+ms ' out | grep -c ';Object#crunch (scheduler.rb:[0-9]*)')" 8
	median=$(sed -n 5p ran)
	expect_between 'the median run' "$(lengths | sed -n 5p)" $((median * 9 / 10)) $((median * 11 / 10))

	median=$(lengths | sed -n 5p)
	report -f stalls --limit 8 --frames interp --json
	expect_json "len(rows) == 8 and abs(rows[4]['length_us'] - $median) <= 50"
	expect_json "rows[4]['fiber'] > 1 and 'crunch' in ';'.join(rows[4]['stacks'][0]['frames'])"

	report -f stalls --ignore crunch
	expect_no_line out crunch
}

# Here a run may be cut where its thread lost the CPU, but two are never joined.
cpu_time_shows_them_too() {
	record_fibers stalls
	report -f stalls --limit 1
	expect_between 'the longest run' "$(lengths)" $(($(ms 30) * 1000)) $(($(head -n 1 ran) * 3 / 2))
	expect_line out '%  .*;Object#crunch '
}

without_fibers_it_says_so() {
	profile_ruby jobs two_lines 60 -f stalls
	expect_line out '^No fiber runs: no thread was seen to switch'
	echo 'a;b 1' >text
	exits_with 0 "$BPFPROF" report text -f stalls
	expect_line out '^No fiber runs: folded text'
}

a_wait_is_the_self_of_who_waited() {
	printf '%s\n' 'a;main;f;[io] 6' 'a;main;f 1' 'a;main;g;[io] 3' >run.bpfprof
	report -f top
	expect_line out '^ *60\.00% +6 +60\.00% +6 +- +6 +main > f$'
	expect_line out '^ *10\.00% +1 +70\.00% +7 +1 +- +f$'
	expect_no_line out '\[io\]'
}

states_are_chosen() {
	local -A weights=([running]=1 [sleeping]=2 ['[io]']=4 ['runnable, stopped']=24 [lock]=32
		[interpreter-lock]=32 ['[interpreter lock],running']=33)
	local states

	printf 'a;f%s\n' ' 1' ';[sleeping] 2' ';[io] 4' ';[runnable] 8' ';[stopped] 16' \
		';[interpreter lock] 32' >run.bpfprof
	for states in "${!weights[@]}"; do
		report --state "$states" -K
		expect_equal "the weight of $states" "$(samples)" "${weights[$states]}"
	done
	exits_with 0 "$BPFPROF" diff run.bpfprof run.bpfprof --state io --state running
	expect_equal 'the diff' "$(<out)" $'a;f 1 1\na;f;[io] 4 4'
	for states in '' idle 'io,' '[io'; do
		expect_error 2 'expected running, sleeping' "$BPFPROF" report run.bpfprof --state "$states"
	done
}

a_range_cuts_waits() {
	record --mode wall -o run.bpfprof -- sleep "$(ms 1500)e-3"
	report --time "$(ms 600)ms-$(ms 1000)ms" --state sleeping
	expect_between 'the microseconds' "$(samples)" $(($(ms 400) * 1000 - 5)) $(($(ms 400) * 1000 + 5))
}

check the_runs_have_their_lengths_and_stacks stalls
# No sample is likely to meet another fiber between two runs.
check the_runs_have_their_lengths_and_stacks no_pauses
check cpu_time_shows_them_too
check without_fibers_it_says_so
check a_wait_is_the_self_of_who_waited
check states_are_chosen
check a_range_cuts_waits
finish
