#!/bin/bash
# SPDX-License-Identifier: BSD-2-Clause
# What a user sees with no options: the table on a terminal, the hottest functions, and the hint.
# shellcheck source-path=SCRIPTDIR
source "$(dirname "$0")/lib/bpfprof.sh"

readonly HEADING='^bpfprof: the hottest functions' HINT='^bpfprof: hint: [0-9]+% of the profile has no names: '

# on_terminal COLUMNS ARGUMENT...: "screen" gets what is left once the progress line is erased.
on_terminal() {
	local words=("$BPFPROF" "${@:2}")

	need_command script
	SHELL=$BASH script -qec "stty cols $1; ${words[*]@Q}" /dev/null </dev/null |
		sed $'s/.*\033\\[K//; s/\r$//' >screen
}

report_shows_a_table_only_on_a_terminal() {
	echo 'p;main;work 3' >in
	on_terminal 80 report in
	expect_line screen '^100.00% +3 +100.00% +3  work$'
	on_terminal 80 report in -o - -o page.svg
	expect_line screen 'FUNCTION$'
	on_terminal 80 report in -f folded
	cmp screen in
	on_terminal 80 report in -o copy
	cmp copy in
	exits_with 0 "$BPFPROF" report in
	cmp out in
}

# hottest_functions_end_a_run OPTION...
hottest_functions_end_a_run() {
	on_terminal 80 "$@" -- "$PROGRAMS/chain" "$(ms 200)"
	grep -A 2 -E "$HEADING" screen >rows
	expect_line rows '%.*ms .* spin$'
	expect_between 'the rows' "$(grep -cE '^ *[0-9.]+% ' screen)" 1 5
	tail -n 1 screen >last
	expect_line last '^bpfprof: [0-9]+ samples in'
}

hottest_functions_fit_the_width() {
	on_terminal 21 -o run.folded -- "$PROGRAMS/chain" "$(ms 100)"
	expect_line screen '^  SELF%.*\.\.\.$'
	expect_no_line screen '^[^b].{21}'
}

hottest_functions_are_not_repeated() {
	on_terminal 80 -f top -- "$PROGRAMS/chain" "$(ms 300)"
	expect_line screen '^CPU time: .* Hz$'
	expect_no_line screen "$HEADING"
	record -o run.folded -- "$PROGRAMS/chain" "$(ms 50)"
	expect_no_line err "$HEADING"
}

hint_for_a_stripped_program() {
	need_command strip
	strip -o app "$PROGRAMS/chain"
	record -o run.bpfprof -- ./app "$(ms 150)"
	expect_line err "${HINT}for app, use a build that is not stripped, or pass --debug-dir; then"
	exits_with 0 "$BPFPROF" report run.bpfprof -f top
	expect_line err "${HINT}for app, "
	for options in '-f folded' '-f top -q' '-f top -K'; do
		# shellcheck disable=SC2086
		exits_with 0 "$BPFPROF" report run.bpfprof $options
		expect_no_line err hint
	done
	mkdir symbols
	cp "$PROGRAMS/chain" symbols/app
	record --debug-dir symbols -- ./app "$(ms 150)"
	expect_no_line err hint
}

hint_for_a_package() {
	need_command /usr/bin/gzip
	head -c 8M /dev/urandom >noise
	record -- /usr/bin/gzip noise
	(($(samples 'gzip\+0x') > 0)) || unsupported 'gzip has symbols here'
	expect_line err "${HINT}for gzip, install the debug package"
}

no_hint_for_the_time_of_a_script() {
	need_runtime cpython
	need_command /usr/bin/python3
	record -- /usr/bin/python3 -S -c 'for i in range(4000000): i * i'
	expect_no_line err hint
}

endings_of_other_formats_are_refused() {
	echo 'p;work 3' >in
	expect_error 2 'writes no .png files; .*\.svg' "$BPFPROF" -o graph.PNG -- true
	expect_error 2 'writes no .jfr files; .*\.pb\.gz' "$BPFPROF" report in -o run.jfr.gz
	expect_error 2 'writes no .pdf files' "$BPFPROF" diff in in -o change.pdf
	exits_with 0 "$BPFPROF" report in -f folded -o forced.png -o run.pb.gz
	cmp in forced.png
}

letter_case_does_not_count() {
	printf 'p;%s\n' 'read;[io] 300' 'work 500' >in
	printf '%s\n' 'FORMAT = TOP' 'State = IO' 'JSON = Yes' 'frames = Native' 'mode = WALL' \
		'event = CPU-Clock' 'runtimes = AUTO' 'group-by = NAME' >conf
	exits_with 0 "$BPFPROF" report in --config conf -o - -o PAGE.HTML -o TEXT.FOLDED.GZ
	expect_line out '^  "total": 300,$'
	expect_line PAGE.HTML '<script'
	expect_equal 'the text' "$(gzip -dc <TEXT.FOLDED.GZ)" 'p;read;[io] 300'
	exits_with 0 "$BPFPROF" report in --config conf -f Folded
	expect_equal 'the text' "$(<out)" 'p;read;[io] 300'
}

check report_shows_a_table_only_on_a_terminal
check hottest_functions_end_a_run
check hottest_functions_end_a_run -o run.bpfprof
check hottest_functions_end_a_run --output-dir periods --rotate 1m
check hottest_functions_fit_the_width
check hottest_functions_are_not_repeated
check hint_for_a_stripped_program
check hint_for_a_package
check no_hint_for_the_time_of_a_script
check endings_of_other_formats_are_refused
check letter_case_does_not_count
finish
