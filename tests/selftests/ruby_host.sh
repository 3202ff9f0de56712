#!/bin/bash
# SPDX-License-Identifier: BSD-2-Clause
# Ruby on real work, with an extension, with damaged frames, and in other files than its own. Too
# much for a guest.
# shellcheck source-path=SCRIPTDIR
source "$(dirname "$0")/lib/ruby.sh"
source "$(dirname "$0")/lib/pairs.sh"
script_needs_runtime ruby

config() {
	"${ruby[@]}" -rrbconfig -e "puts RbConfig::CONFIG['$1']"
}

real_work_has_its_frames() {
	local lacking holding

	profile_ruby document all 1000 -v
	holding=$(reported 'samples hold an eval frame') lacking=$(reported 'lack their frames')
	expect_between 'the number of samples that lack their frames' "$lacking" 0 $((holding / 100))
	keep_stacks "$INTERPRETED|$UNREAD"
	expect_share 0 1 "$UNREAD"
	expect_share 30 100 ';RDoc::RDoc#document \(rdoc/rdoc\.rb\)'
	expect_some ' \(rdoc/markup/parser\.rb\)'
}

# TracePoint is the oracle, with the same options: YJIT brings its own versions of a few methods.
calls_are_those_that_tracepoint_sees() {
	ruby+=("$@")
	"${ruby[@]}" "$SCRIPTS/pairs.rb" trace >pairs
	profile_ruby pairs run 1000 --frames interp -U -F 4999
	keep_stacks_under 'Object#measured'
	expect_seen_pairs pairs
	expect_few_missing 1
}

# The cases share one build.
use_extension() {
	local headers

	need_command cc
	headers=$(config rubyhdrdir)
	[[ -e $headers/ruby.h ]] || skip "Ruby's headers are not installed"
	[[ -e ../extension.so ]] || cc -O1 -fno-optimize-sibling-calls -shared -fPIC -o ../extension.so \
		-I "$headers" -I "$(config rubyarchhdrdir)" "$SCRIPTS/extension.c"
	cp ../extension.so .
}

readonly WORK="Native\\.work$NATIVE*;native_work;native_spin(;|\$)"

extension_that_yields() {
	local each="Native\\.each$NATIVE*;native_each;native_step$NATIVE*"

	use_extension
	profile_ruby extended yields 100 --frames "$1"
	keep_stacks ';native_spin'
	expect_nearly_all "^[^;]+;$ENTRY$(calls_through_c '<main>' 'Object#yields')$NATIVE*;$each$(
		calls 'block in Object#yields')$NATIVE*;$each$(
		calls 'block \(2 levels\) in Object#yields')$NATIVE*;$WORK"
}

c_method_that_calls_a_c_method() {
	use_extension
	profile_ruby extended relays 100
	keep_stacks ';native_spin'
	expect_nearly_all "$(calls 'Object#relays');Native\\.relay$NATIVE*;native_relay$NATIVE*;$WORK"
}

extension_that_is_being_loaded() {
	use_extension
	profile_ruby extended loads 100
	keep_stacks ';native_spin'
	expect_nearly_all "$(calls '<main>' 'Object#loads');Kernel#require$NATIVE*;Init_extension;native_spin"
}

# Ruby frames may be missing, or lack their class or line. Those that are there must be true.
corrupt_frames_keep_the_native_stack() {
	local line true_frames

	use_extension
	line=$(grep -n 'def damaged' "$SCRIPTS/extended.rb" | cut -d: -f1)
	true_frames="<main> \\(extended\\.rb:[0-9]+\\)|(Object#)?damaged \\(extended\\.rb(:$line)?\\)"
	profile_ruby extended "$1" 60 --lines -U
	keep_stacks ';spin_with.*;native_spin'
	expect_nearly_all "^[^;]+;$ENTRY.*;ruby_run_node.*;native_damage;spin_with"
	expect_equal 'what is invented' "$(sed 's/ [0-9]*$//' out | tr ';' '\n' | sort -u |
		grep -E '#|^[A-Z<]|\.rb' | grep -Evx "$true_frames|Native\\.damage")" ''
	# A frame does not go missing in silence.
	drop_stacks "$UNREAD|$TRUNCATED|[;#]damaged "
	expect_equal 'the number of samples that hide a loss' "$(samples)" 0
}

# Run with the file "copy" in the place of the one that holds the interpreter, library or executable.
copy_interpreter() {
	local library

	library=$("${ruby[@]}" -e 'print File.read("/proc/self/maps")[%r{/.*/libruby.*}]')
	cp "${library:-$RUBY}" copy
	RUBYLIB=$("${ruby[@]}" -e 'puts $:.join(":")')
	export RUBYLIB
	if [[ $library ]]; then
		ruby=(env LD_PRELOAD="$PWD/copy" LD_LIBRARY_PATH="${library%/*}" "${ruby[@]}")
	else
		ruby[0]=$PWD/copy
	fi
}

renamed_and_stripped_copy() {
	need_command strip
	copy_interpreter
	strip --remove-section={.gnu_debuglink,.note.gnu.build-id} copy
	start_ruby
	doctor
	kill "$target"
	expect_line doctor 'eval range: copy:'
	expect_backtraces
	expect_some ';Array#sort;'
	expect_some "$(calls 'Outer::Inner#nested')"
}

# The job forks and runs the file again, which must not repeat the warning.
unknown_version_gives_native_stacks() {
	copy_interpreter
	"$RUBY" "$SCRIPTS/patch_version.rb" copy
	profile_ruby jobs forks 50
	expect_equal 'the number of warnings' "$(grep -c 'its stacks are native' err)" 1
	expect_no_line err 'could not be read'
	expect_none "$INTERPRETED|$UNREAD"
	keep_stacks ';ruby_run_node;'
	expect_nearly_all "^[^;]+;$ENTRY;"
}

check real_work_has_its_frames
check calls_are_those_that_tracepoint_sees
check_unless "$NO_YJIT" calls_are_those_that_tracepoint_sees --yjit
check extension_that_yields mixed
check extension_that_yields all
check c_method_that_calls_a_c_method
check extension_that_is_being_loaded
for damage in wild_frame wild_code string_for_code wild_pc cycle; do
	check corrupt_frames_keep_the_native_stack $damage
done
check renamed_and_stripped_copy
check unknown_version_gives_native_stacks
finish
