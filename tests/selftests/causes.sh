#!/bin/bash
# SPDX-License-Identifier: BSD-2-Clause
# Real programs that are slow for one reason, which the default table must have in its first rows.
# That goes for the terminal and for the page. tests/unit/rows_test.c has the rules for rows.
# shellcheck source-path=SCRIPTDIR
source "$(dirname "$0")/lib/bpfprof.sh"

readonly SOURCES=$top/tests/programs PYTHON=/usr/bin/python3
: "${CACHE:=${XDG_CACHE_HOME:-$HOME/.cache}/bpfprof}"

# expect_cause REGEX: matches the function of one of the first five rows of run.bpfprof's table, and
# none of those is a bare address.
expect_cause() {
	exits_with 0 "$BPFPROF" report run.bpfprof -f top
	awk '/FUNCTION$/ { start = index($0, "FUNCTION"); next }
		start && rows++ < 5 { print substr($0, start) }' out >rows
	expect_line rows "$1"
	expect_no_line rows '\+0x|^\[(sleeping|runnable)\]$'
	echo "$1" >cause
}

slow_regex() {
	need_runtime cpython
	need_command $PYTHON
	record -o run.bpfprof -- $PYTHON "$SOURCES/python/slow_regex.py" "$(ms 400)"
	expect_cause '^validate_email \(slow_regex\.py\)'
}

# Its time goes to collecting garbage, and to Ruby's methods.
RDoc() {
	need_runtime ruby
	need_command /usr/bin/ruby
	record -o run.bpfprof -- /usr/bin/ruby "$SOURCES/ruby/document.rb" "$(ms 1000)"
	expect_cause '^(\[gc\]|[A-Za-z:]+[#.].*)$'
	expect_between "the rows that are Ruby's" "$(grep -cE '^\[gc\]|[A-Za-z][#.]' rows)" 3 5
}

sorting_in_sqlite3() {
	need_command sqlite3
	record -o run.bpfprof -- sqlite3 :memory: "
		WITH RECURSIVE numbers(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM numbers LIMIT 400000)
		SELECT count(*) FROM (SELECT n * 7919 % 400009 AS shuffled FROM numbers GROUP BY shuffled)"
	expect_cause '[Ss]orter'
}

# contended_mutex COMPILER_FLAG...
contended_mutex() {
	need_command g++
	g++ "$@" -pthread -o contended "$SOURCES/contended.cc"
	record --mode wall -o run.bpfprof -- ./contended "$(ms 400)"
	expect_cause '^look_up > pthread_mutex_lock$'
}

slow_query_under_a_web_worker() {
	need_runtime cpython
	need_command $PYTHON
	$PYTHON "$SOURCES/python/web_worker.py" >worker.out 2>&1 &
	wait_until grep -q ready worker.out
	record --mode wall -o run.bpfprof -d "$(ms 600)ms" -p $! --no-children
	expect_cause '^load_orders \(web_worker\.py\) > SocketIO\.readinto \(socket\.py\)$'
	expect_line out '^Idle, and summed apart: .* of 8 threads '
	expect_no_line rows '^_worker \(concurrent'
}

# One browser opens the recordings that the cases above have left in their folders.
the_same_on_the_page() {
	local cause causes=(../*/cause)

	[[ -e ${causes[0]} ]] || skip 'no other case has run'
	need_command node
	need_command npm
	need_command "${CHROMIUM:-chromium}"
	NODE_PATH=$("$top/tests/npm-install" browser "$CACHE")
	export NODE_PATH BPFPROF
	exits_with 0 node "$top/tests/browser/first_rows.js" "${causes[@]/%cause/run.bpfprof}"
	for cause in "${causes[@]}"; do
		expect_line "${cause%cause}run.bpfprof.rows" "$(<"$cause")"
	done
}

check slow_regex
check RDoc
check sorting_in_sqlite3
check contended_mutex -O2 -g
check contended_mutex -O0
check slow_query_under_a_web_worker
check the_same_on_the_page
finish
