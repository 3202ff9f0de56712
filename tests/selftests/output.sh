#!/bin/bash
# SPDX-License-Identifier: BSD-2-Clause
# The folded format, the options that shape it, and what goes to which stream.
# shellcheck source-path=SCRIPTDIR
source "$(dirname "$0")/lib/bpfprof.sh"

readonly FLAMEGRAPH=/usr/share/perl5/Devel/NYTProf/flamegraph.pl

lines_are_sorted_and_merged() {
	profile kernel 300 fault
	(($(wc -l <out) > 3)) || fail 'too few lines to tell'
	expect_equal 'the malformed lines' "$(grep -Ev '^[^;]+(;[^;]+)* [1-9][0-9]*$' out)" ''
	stacks_awk . '{ print stack }' | sort --check --unique
}

pipe_into_flamegraph() {
	[[ -f $FLAMEGRAPH ]] || skip 'libdevel-nytprof-perl is not installed'
	set -o pipefail
	"$BPFPROF" -F "$RATE" -- "$PROGRAMS/chain" "$(ms 300)" 2>err |
		perl "$FLAMEGRAPH" >graph.svg 2>complaints
	expect_no_line complaints .
	expect_line graph.svg '<title>spin \([0-9,]+ samples, (9[7-9]|100)[.0-9]*%\)'
	expect_line graph.svg "<title>all \\($(reported samples) samples"
}

user_only() {
	profile "$1" -- kernel 200 syscall
	expect_none '_\[k\]'
	expect_share 90 100 "$MAIN;outer;inner;read_zeros;"
}

kernel_only() {
	profile "$1" -- kernel 200 syscall
	expect_share 100 100 '^[^;]+(;[^;]+_\[k\])*$'
	expect_share 80 100 ';vfs_read_\[k\]'
}

kernel_only_keeps_the_total() {
	profile -K -- chain 300
	expect_share 80 100 '^chain$'
	expect_equal 'the total' "$(samples)" "$(reported samples)"
}

max_depth_cuts_the_root_end() {
	profile --max-depth 2 -- chain 200
	expect_share 80 100 "$TRUNCATED;inner;spin\$"
	expect_line err ', [0-4]\.[0-9]% complete'
}

max_depth_above_the_default() {
	profile --max-depth 16384 -- recursion 300 5000
	count_repeats
	expect_nearly_all "$MAIN;descend x 5000;$SPIN"
}

defaults_spelled_out() {
	exits_with 0 "$BPFPROF" record --frequency "$RATE" --frames native --format folded -- \
		"$PROGRAMS/chain" "$(ms 300)"
	expect_nearly_all "$CHAIN"
}

output_files() {
	seq 10000 >first.folded
	profile -o first.folded --output second.txt -- chain 300
	expect_no_line out .
	expect_equal 'the second file' "$(<second.txt)" "$(<first.folded)"
	mv first.folded out
	expect_nearly_all "$CHAIN"
}

opening_and_closing_lines() {
	PATH=$PROGRAMS:$PATH record -- chain "$(ms 200)"
	expect_equal 'the number of lines' "$(wc -l <err)" 2
	expect_line err "^bpfprof: sampling $PROGRAMS/chain \\(pid [0-9]+\\) at $RATE Hz\$"
	expect_line err "$CLOSING_LINE\$"
	expect_line err ' (99|100)\.[0-9]% complete, [0-9]+ lost$'
	expect_none_dropped
	expect_equal 'the count on the closing line' "$(reported samples)" "$(samples)"
}

quiet() {
	profile -q -- chain 100
	expect_no_line err .
	expect_some "$CHAIN"
}

verbose() {
	local lost

	profile -v -- chain 100
	expect_none_dropped
	lost=$(reported lost)
	expect_line err \
		"^bpfprof: samples: $(($(samples) + lost)) taken, $(samples) written, $lost lost, [0-9]+ by the cold path\$"
}

command_output_goes_to_standard_error() {
	record -- echo hello
	expect_line err '^hello$'
	expect_no_line out '^hello$'
}

command_keeps_its_streams_when_the_profile_goes_to_a_file() {
	record -o profile.folded -- cat <<<hello
	expect_equal 'standard output' "$(<out)" hello
}

command_inherits_no_descriptors() {
	record -o profile.folded -- ls /proc/self/fd
	expect_equal 'the descriptors' "$(<out)" "$(ls /proc/self/fd)"
}

# on_terminal OPTION...: what a user sees goes to "err", one line for each redraw.
on_terminal() {
	need_command script
	SHELL=$BASH script -qec "${BPFPROF@Q} $* -F $RATE -o out -- ${PROGRAMS@Q}/chain $(ms 1500)" \
		/dev/null </dev/null | tr '\r' '\n' >err
	expect_nearly_all "$CHAIN"
}

progress_line_on_a_terminal() {
	on_terminal
	(($(grep -Ec '[0-9]+ samples' err) >= 2)) || fail 'no progress before the closing line'
	# Samples that wait for libc's DWARF count too.
	expect_no_line err '[0-9]{2} samples in [0-9.]+ s, [0-4]?[0-9]\.[0-9]% complete'
}

no_progress_line_when_quiet() {
	on_terminal -q
	expect_no_line err .
}

version() {
	exits_with 0 "$BPFPROF" --version
	expect_line out '^bpfprof [0-9]+\.[0-9]+\.[0-9]+'
}

help_lists_the_options() {
	local option

	exits_with 0 "$BPFPROF" "$1"
	expect_no_line err .
	for option in pid tid duration frequency interval user-only kernel-only threads no-children \
		max-depth frames output format buffer-size as-root version; do
		expect_line out "--$option\\b"
	done
}

help_has_its_own_example() {
	local subcommand

	for subcommand in report diff info top dump doctor; do
		exits_with 0 "$BPFPROF" "$subcommand" --help
		expect_line out "^  (sudo )?bpfprof $subcommand "
	done
}

missing_debug_dir_gets_a_warning() {
	exits_with 0 "$BPFPROF" --debug-dir . --debug-dir nowhere -- true
	expect_line err 'warning: --debug-dir nowhere is of no use: No such file'
	expect_no_line err 'debug-dir \.'
}

check lines_are_sorted_and_merged
check pipe_into_flamegraph
check user_only -U
check user_only --user-only
check kernel_only -K
check kernel_only --kernel-only
check kernel_only_keeps_the_total
check max_depth_cuts_the_root_end
check max_depth_above_the_default
check defaults_spelled_out
check output_files
check opening_and_closing_lines
check quiet
check verbose
check command_output_goes_to_standard_error
check command_keeps_its_streams_when_the_profile_goes_to_a_file
check command_inherits_no_descriptors
check progress_line_on_a_terminal
check no_progress_line_when_quiet
check version
check help_lists_the_options -h
check help_lists_the_options --help
check help_has_its_own_example
check missing_debug_dir_gets_a_warning
finish
