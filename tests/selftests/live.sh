#!/bin/bash
# SPDX-License-Identifier: BSD-2-Clause
# bpfprof top: off a terminal, and under a shell in tmux, which tells what is on the screen.
# shellcheck source-path=SCRIPTDIR
source "$(dirname "$0")/lib/bpfprof.sh"

readonly HOT='^ *(9[0-9]|100)\.[0-9]+% .* spin$' KEYS='^q quit'

terminal() {
	tmux -S socket "$@"
}

# The tmux server is a job of the test case, so that it ends with the case.
open_terminal() {
	need_command tmux
	tmux -D -S socket -f /dev/null </dev/null >/dev/null &
	wait_until test -S socket
	terminal new-session -d -x 100 -y 24 -c "$PWD" 'env PS1="$ " HISTFILE= dash -i'
	enter 'stty -g >modes'
}

enter() {
	terminal send-keys -l "$*"
	terminal send-keys Enter
}

# shows REGEX [OPTION...]: leaves the screen in "screen".
shows() {
	terminal capture-pane -p "${@:2}" >screen
	grep -Eq -- "$1" screen
}

open_top() {
	open_terminal
	start_target chain
	enter "$BPFPROF top -F $RATE -p $target $*"
	wait_until shows "$KEYS"
}

# expect_restored STATUS: once top has ended or stopped, the modes and the scrolling are the shell's.
expect_restored() {
	wait_until shows '^\$$'
	expect_no_line screen "$KEYS"
	rm -f now
	enter 'echo $? >status; stty -g >now'
	wait_until test -s now
	expect_equal 'the exit status' "$(<status)" "$1"
	expect_equal 'the modes' "$(<now)" "$(<modes)"
	expect_equal 'the lines that scroll' "$(terminal display -p '#{scroll_region_lower}')" \
		$(($(terminal display -p '#{pane_height}') - 1))
}

top_pid() {
	pgrep -P "$(terminal display -p '#{pane_pid}')"
}

plain_tables_add_up() {
	exits_with 0 "$BPFPROF" top -F 1000 --limit 1 -- "$PROGRAMS/chain" 1500
	expect_no_line out $'\033'
	expect_between 'the number of tables' "$(grep -c FUNCTION out)" 2 20
	expect_equal 'the number of rows' "$(grep -c '^ *[0-9]' out)" "$(grep -c FUNCTION out)"
	expect_line out "$HOT"
	expect_line out '^CPU time: .* in the last [0-9.]+ s, [0-9]+ samples/s, 0 lost$'
	expect_equal 'the milliseconds' "$(awk '/^CPU time/ { sum += $3 } END { print sum }' out)" \
		"$(reported samples)"
}

ends_when_the_reader_goes() {
	start_target chain
	timeout 20 "$BPFPROF" top -p "$target" 2>err | head -n 1 >out
	expect_equal 'the exit status' "${PIPESTATUS[0]}" 0
	expect_line out "^process $target at 99 Hz\$"
}

full_output_is_an_error() {
	local status=0

	"$BPFPROF" top -- "$PROGRAMS/chain" 50 >/dev/full 2>err || status=$?
	expect_equal 'the exit status' "$status" 1
	expect_line err 'cannot write standard output: No space'
}

keys_change_the_table() {
	open_top
	wait_until shows "$HOT"
	expect_line screen "^process $target at $RATE Hz"
	terminal send-keys s
	wait_until shows 'sort by self'
	awk '/^ +[0-9]/ { print $3 }' screen | sort -crn
	terminal send-keys s p
	wait_until shows PAUSED
	mv screen paused
	let_target_work 1200
	shows PAUSED
	cmp paused screen

	# What has stopped running leaves the recent table, and stays in the cumulative one.
	kill -STOP "$target"
	terminal send-keys p
	wait_until shows 'CPU time: none in the last .* 0 samples/s'
	expect_no_line screen spin
	terminal send-keys c
	wait_until shows "$HOT"
	terminal send-keys r
	wait_until shows 'CPU time: none in the whole '
	terminal send-keys q
	expect_restored 0
}

follows_the_window() {
	open_top
	terminal resize-window -x 40 -y 12
	wait_until shows '^q quit.*\.\.\.$'
	expect_equal 'the line of the keys' "$(grep -n "$KEYS" screen | cut -d: -f1)" 12
	terminal resize-window -x 90 -y 40
	wait_until shows 'r reset$'
	expect_equal 'the lines of keys' "$(grep -n "$KEYS" screen | cut -d: -f1)" 40
	terminal send-keys C-c
	expect_restored 0
}

# restores_after SIGNAL STATUS
restores_after() {
	open_top
	kill "-$1" "$(top_pid)"
	expect_restored "$2"
}

stops_and_goes_on() {
	open_top
	terminal send-keys C-z
	expect_restored 148
	enter fg
	wait_until shows "$HOT"
	kill "$target"
	wait_until shows 'samples in'
	expect_restored 0
}

last_table_stays() {
	open_top -d 0.8
	expect_restored 0
	expect_line screen "$HOT"
}

command_keeps_its_output_and_not_the_keys() {
	open_terminal
	echo "cat; sleep 0.4; seq -f 'line %g' 50; exec $PROGRAMS/chain $FOREVER" >script
	enter "$BPFPROF top -- sh script"
	wait_until shows '^line 50$'
	wait_until shows ' spin$'
	terminal send-keys q
	expect_restored 143
	shows line -S -
	expect_equal 'the output' "$(grep '^line' screen)" "$(seq -f 'line %g' 50)"
}

check plain_tables_add_up
check ends_when_the_reader_goes
check full_output_is_an_error
check keys_change_the_table
check follows_the_window
check restores_after TERM 0
check restores_after USR1 138
check stops_and_goes_on
check last_table_stays
check command_keeps_its_output_and_not_the_keys
finish
