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

has_PMU() {
	compgen -G '/sys/bus/event_source/devices/*/events/cpu[-_]cycles' >/dev/null
}

hardware_event_works_or_names_the_PMU() {
	if has_PMU; then
		profile -e "$1" -- chain 300
		expect_nearly_all "$CHAIN"
	else
		expect_error 1 PMU "$BPFPROF" -e "$1" -- touch started
		[[ ! -e started ]] || fail 'the command ran'
	fi
}

wrong_usage() {
	expect_error 2 "$1" "$BPFPROF" "${@:2}" -- true
}

check weights_count page-faults 200000
check weights_count page-faults 200000 101
check weights_count page-faults 8000 1
check weights_count context-switches 6000
check weights_count context-switches 6000 7
check hardware_event_works_or_names_the_PMU cycles
check hardware_event_works_or_names_the_PMU instructions
check wrong_usage nonsense -e nonsense
check wrong_usage 'period|-c' -e page-faults -c 0
finish
