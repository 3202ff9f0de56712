#!/bin/bash
# SPDX-License-Identifier: BSD-2-Clause
# The tables as JSON. Scripts depend on these keys. stalls.sh has the table of fibers.
# shellcheck source-path=SCRIPTDIR
source "$(dirname "$0")/lib/bpfprof.sh"

report() {
	exits_with 0 "$BPFPROF" report --json "$@"
}

top_has_exact_weights_and_states() {
	printf 'p;main;%s\n' 'say "a\b" 9007199254740993' 'read;[io] 20' 'read 10' 'rest 5' >in
	report in --limit 2
	expect_json "[table, unit, unit_ns, total, hidden_self] == ['top', None, None, 2**53 + 36, 15]"
	expect_json "[rows[0]['name'], rows[0]['self']] == ['say \"a\\\\b\"', 2**53 + 1]"
	expect_json "[rows[1]['states']['io'], idle['threads'], idle['rows']] == [20, 0, []]"
}

top_of_a_run_has_units_and_idle_threads() {
	need_command /usr/bin/python3
	/usr/bin/python3 -S -c "if True:
		import _thread, time
		_thread.start_new_thread(time.sleep, (99,))
		for i in range(9999):
			time.sleep(0.01)
			if i == 5: print('ready', flush=True)" >program.out &
	wait_until grep -q ready program.out
	record --mode wall --json -o run.json -d "$(ms 500)ms" -p $!
	mv run.json out
	expect_json "[mode, unit, unit_ns, idle['threads']] == ['wall', 'microseconds', 1000, 1]"
	expect_json "0.9 * duration_us <= idle['total'] == idle['rows'][0]['states']['sleeping']"
	expect_json "total == hidden_self + sum(row['self'] for row in rows)"
}

tree_rows_point_to_their_parents() {
	printf 'p;main;%s\n' 'a;a;a 700' 'b 298' 'c 1' 'd 1' >in
	report in -f tree
	expect_json "[[row[key] for key in ('name', 'parent', 'self', 'total', 'recursion', 'pruned')]
		for row in rows] == [['p', None, 0, 1000, 1, 0], ['main', 0, 0, 1000, 1, 0],
		['a', 1, 700, 700, 3, 0], ['b', 1, 298, 298, 1, 0], [None, 1, 2, 2, 1, 2]]"
	report in -f tree --invert
	expect_json "inverted and [rows[0]['name'], rows[0]['self']] == ['a', None]"
}

source_has_lines_and_text() {
	printf 'def f():\n\tpass\n' >a.py
	printf 'p;%s\n' 'f (a.py:2) 7' 'g (gone.py:1) 2' 'native 1' >in
	report in -f source
	expect_json "[total, hidden_self, without_line] == [10, 0, 1]"
	expect_json "files[0]['lines'] == [dict(line=1, self=0, total=0, function=None, text='def f():'),
		dict(line=2, self=7, total=7, function='f', text='        pass')]"
	expect_json "[(f['path'], f['text_path'], bool(f['problem']), f['changed']) for f in files] ==
		[('a.py', 'a.py', False, False), ('gone.py', None, True, False)]"
}

diff_has_both_sides() {
	printf 'p;%s\n' 'a 1' 'b 1' >before
	printf 'p;%s\n' 'a 5' >after
	exits_with 0 "$BPFPROF" diff before after --json --limit 1
	expect_json "total == dict(before=2, after=5, change=3) and not normalized"
	expect_json "[rows[0]['name'], rows[0]['self']['change'], hidden_change] == ['a', 4, -1]"
	exits_with 0 "$BPFPROF" diff before after --json --normalize
	expect_json "[before['total'], before['scale'], rows[1]['self']['change']] == [2, 2.5, -2.5]"
}

live_table_is_an_object_a_line() {
	exits_with 0 "$BPFPROF" top --json -- "$PROGRAMS/chain" "$(ms 1300)"
	mv out lines
	expect_between 'the lines' "$(wc -l <lines)" 2 99
	head -n 1 lines >out
	expect_json "rows[0]['name'] == 'spin' and samples == total and elapsed_us == duration_us"
}

live_table_shows_where_a_process_hangs() {
	sleep 99 &
	wait_until grep -q '(sleep) S' "/proc/$!/stat"
	exits_with 0 "$BPFPROF" top --json --mode wall -d "$(ms 1300)ms" -p $!
	mv out lines
	head -n 1 lines >out
	expect_json "idle['threads'] == 0 and rows[0]['states']['sleeping'] >= 0.9 * duration_us"
}

json_needs_a_table() {
	expect_error 2 'not for -f svg' "$BPFPROF" report in --json -f svg
	expect_error 2 'the ending of a.html means html' "$BPFPROF" report in --json -o a.html
	expect_error 2 'cannot be written as tree' "$BPFPROF" diff a b --json -f tree
	expect_error 2 'doctor does not take --json' "$BPFPROF" doctor --json
}

check top_has_exact_weights_and_states
check top_of_a_run_has_units_and_idle_threads
check tree_rows_point_to_their_parents
check source_has_lines_and_text
check diff_has_both_sides
check live_table_is_an_object_a_line
check live_table_shows_where_a_process_hangs
check json_needs_a_table
finish
