#!/bin/bash
# SPDX-License-Identifier: BSD-2-Clause
# Events other than time: a weight counts events, however many of them a sample stands for.
# shellcheck source-path=SCRIPTDIR
source "$(dirname "$0")/lib/bpfprof.sh"

declare -rA CAUSES=([page-faults]=fault [context-switches]=doze)

# weights_count EVENT COUNT [PERIOD]. A prime period keeps out of step with the program's loops.
weights_count() {
	local counted

	exits_with 0 "$BPFPROF" -e "$1" ${3:+-c "$3"} -o profile.folded -- "$PROGRAMS/events" "$2" "$1"
	counted=$(<out)
	mv profile.folded out
	expect_between 'the total weight' "$(samples)" $((counted * 85 / 100)) $((counted * 115 / 100))
	expect_equal 'the number of weights that are no multiple of the period' \
		"$(stacks_awk . "weight % ${3:-1} { n++ } END { print n + 0 }")" 0
	expect_share 65 85 "$MAIN;often;${CAUSES[$1]}(;|\$)"
	expect_share 15 35 "$MAIN;seldom;${CAUSES[$1]}(;|\$)"
}

hardware_event() {
	has_PMU || unsupported 'this machine has no PMU'
	profile -e "$1" -- chain 300
	expect_nearly_all "$CHAIN"
}

hardware_event_is_refused_without_a_PMU() {
	! has_PMU || unsupported 'this machine has a PMU'
	expect_error 1 PMU "$BPFPROF" -e "$1" -- touch started
	[[ ! -e started ]] || fail 'the command ran'
}

wrong_usage() {
	expect_error 2 "$1" "$BPFPROF" "${@:2}" -- true
}

check weights_count page-faults 200000
check weights_count page-faults 200000 101
check weights_count page-faults 8000 1
check weights_count context-switches 6000
check weights_count context-switches 6000 7
for event in cycles instructions; do
	check hardware_event $event
	check hardware_event_is_refused_without_a_PMU $event
done
check wrong_usage nonsense -e nonsense
check wrong_usage 'period|-c' -e page-faults -c 0
finish
