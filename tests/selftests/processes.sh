#!/bin/bash
# SPDX-License-Identifier: BSD-2-Clause
# Each sample is named by what was mapped when it was taken, whatever became of the file since.
# shellcheck source-path=SCRIPTDIR
source "$(dirname "$0")/lib/processes.sh"

# On most file systems all get one inode number, but each has a symbol of its own.
short_programs_that_are_deleted_at_once() {
	local run twins=(a b) right wrong

	for run in {1000..1149}; do
		sed "s/[ab]_work/w_$run/" "$PROGRAMS/twin-${twins[run % 2]}" >"$run"
	done
	record -- bash -ec "for run in {1000..1149}; do
		install \$run run\$run; ./run\$run $(ms 10); rm run\$run; done"
	keep_stacks '^run1'
	keep_user_stacks
	expect_share 0 0.5 ';run1[0-9]+\+0x'
	read -r right wrong < <(stacks_awk "$MAIN;library_work;w_[0-9]+;$SPIN" 'matches {
		run = substr(stack, 4, 4)
		if (index(stack, ";w_" run ";"))
			right += !seen[run]++
		else
			wrong++
	} END { print right + 0, wrong + 0 }')
	expect_equal "the number of stacks with another run's names" "$wrong" 0
	expect_equal 'the number of runs with a whole, named stack' "$right" 150
	expect_entry_points
}

A_execs_B() {
	profile twin-a 300 "$PROGRAMS/twin-b" "$(ms 300)"
	expect_share 40 60 "$A_CHAIN"
	expect_twins
}

B_gets_the_PID_of_A() {
	profile same_pid 150 "$PROGRAMS"/twin-{a,b,a,b}
	expect_share 40 60 "$A_CHAIN"
	expect_twins
}

readonly FIRST="$MAIN;first;library_work;a_work;$SPIN" SECOND="$MAIN;second;library_work;b_work;$SPIN"
readonly SWAPPED=';(first;(.*;)?b|second;(.*;)?a)_work(;|$)'

B_is_loaded_where_A_was() {
	profile reload 40 "$PROGRAMS"/libtwin-{a,b}.so 0
	expect_none "$SWAPPED"
	expect_share 40 60 "$FIRST"
	expect_nearly_all "$FIRST|$SECOND"
}

forked_child_that_never_execs() {
	profile crew 150
	keep_stacks ';child_job'
	expect_nearly_all "$MAIN;child_job;$SPIN"
}

delete() {
	rm program
}

replace() {
	cp "$PROGRAMS/twin-b" new
	mv new program
}

start_copy_of_A() {
	cp "$PROGRAMS/twin-a" program
	./program "$FOREVER" &
	target=$!
	wait_until runs_program "$target" program
}

binary_changes_before_the_run() {
	start_copy_of_A
	"$1"
	record_target 200 -p "$target"
	expect_nearly_all "$A_CHAIN"
}

binary_changes_during_the_run() {
	start_copy_of_A
	start_profiler -p "$target"
	"$1"
	let_target_work 200
	kill "$target"
	wait_for_profiler 0
	expect_nearly_all "$A_CHAIN"
}

# cp writes into the same inode.
binary_is_overwritten_between_two_runs() {
	record -- bash -ec "for twin in a b; do
		cp ${PROGRAMS@Q}/twin-\$twin program; ./program $(ms 300); done"
	keep_stacks '^program;'
	expect_share 40 60 "$A_CHAIN"
	expect_nearly_all "$A_CHAIN|$B_CHAIN"
}

odd_characters_in_path_process_and_symbol() {
	local program='a földer; (deleted)/ü b;c'

	mkdir "${program%/*}"
	sed 's/a_work/é; ж/' "$PROGRAMS/twin-a" >"$program"
	chmod +x "$program"
	record -- "./$program" "$(ms 300)"
	expect_nearly_all "^ü b:c;.*;main;library_work;é: ж;$SPIN"
}

odd_characters_in_the_name_of_a_stripped_library() {
	local unnamed='lib ж:1\.so\+0x[0-9a-f]+'

	cp "$PROGRAMS/libwork-stripped.so" 'lib ж;1.so'
	profile dlopen 200 './lib ж;1.so'
	keep_stacks ';library_work;'
	expect_nearly_all "$MAIN;library_work;$unnamed;$unnamed(;|\$)"
}

# The process dies of SIGBUS. The delays put the cut before, among and after the profiler's reads.
library_is_truncated_while_in_use() {
	ulimit -c 0
	record -- bash -c "for delay in 0 0.002 0.01 0.05 0.2; do
		cp ${PROGRAMS@Q}/libtwin-a.so lib\$delay.so
		${PROGRAMS@Q}/reload $FOREVER ./lib\$delay.so ./lib\$delay.so 0 |
			{ read -r; sleep \$delay; : >lib\$delay.so; }
	done 2>/dev/null; ${PROGRAMS@Q}/twin-b $(ms 200)"
	expect_some '^reload;'
	expect_none '^reload;(.*;)?b_work(;|$)'
	keep_stacks '^twin-b;'
	expect_nearly_all "$B_CHAIN"
}

# On one CPU, the storm fills the very buffer that the record of library B is due in.
records_of_mappings_are_lost() {
	start_target reload "$PROGRAMS"/libtwin-{a,b}.so 100000
	taskset -pc "$(awk '{ print $39 }' "/proc/$target/stat")" "$target" >/dev/null
	start_profiler -p "$target"
	let_target_work 200
	kill -STOP "$profiler"
	kill -USR1 "$target"
	wait_until grep -q libtwin-b target.out
	let_target_work 200
	kill -CONT "$profiler"
	let_target_work 600
	stop_profiler
	expect_line err 'warning: .*records.* lost'
	expect_none "$SWAPPED"
	expect_some "$FIRST"
	# At least the 400 ms that came well after the profiler woke.
	expect_between 'the number of whole stacks in B' "$(samples "$SECOND")" \
		$(($(ms 400) * RATE / 1000)) "$(samples)"
}

# A file that was sampled in the last half second is spared, hence the pause.
evicted_files_are_read_again() {
	local query='WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 200000)
		SELECT sum(i) FROM n'

	need_command sqlite3
	record -v --memory-limit 1M -- bash -ec "for pause in 1 0; do
		${PROGRAMS@Q}/twin-a $(ms 150); sqlite3 :memory: '$query'; ${PROGRAMS@Q}/twin-b $(ms 150)
		sleep \$pause
	done"
	expect_line err 'evicted /'
	expect_some '^sqlite3;.*;sqlite3_step;sqlite3VdbeExec'
	expect_entry_points
	expect_twins
}

grouped_by_pid() {
	local first

	start_target twin-a
	first=$target
	start_target twin-a
	record_target 200 --group-by pid -p "$first,$target"
	expect_some "^twin-a/$first;"
	expect_some "^twin-a/$target;"
	expect_share 100 100 "^twin-a/($first|$target);"
	expect_nearly_all "$A_CHAIN"
}

grouped_by_the_command_line_of_a_running_process() {
	start_target chain 'two words' 'a;b'
	record_target 200 --group-by cmdline -p "$target"
	expect_equal 'the first frame' "$(cut -d';' -f1 out | sort -u)" \
		"$PROGRAMS/chain $FOREVER two words a:b"
}

grouped_by_the_command_lines_of_10_ms_processes() {
	cp "$PROGRAMS/chain" .
	record --group-by cmdline -- bash -ec "for job in {1..40}; do ./chain $(ms 10) job \$job; done"
	keep_stacks "$CHAIN"
	expect_equal 'the first frames' "$(cut -d';' -f1 out | sort -uV)" \
		"$(seq -f "./chain $(ms 10) job %g" 40)"
}

check short_programs_that_are_deleted_at_once
check A_execs_B
check B_gets_the_PID_of_A
check B_is_loaded_where_A_was
check forked_child_that_never_execs
for change in delete replace; do
	check binary_changes_before_the_run $change
	check binary_changes_during_the_run $change
done
check binary_is_overwritten_between_two_runs
check odd_characters_in_path_process_and_symbol
check odd_characters_in_the_name_of_a_stripped_library
check library_is_truncated_while_in_use
check records_of_mappings_are_lost
check evicted_files_are_read_again
check grouped_by_pid
check grouped_by_the_command_line_of_a_running_process
check grouped_by_the_command_lines_of_10_ms_processes
finish
