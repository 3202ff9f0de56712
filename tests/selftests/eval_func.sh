#!/bin/bash
# SPDX-License-Identifier: BSD-2-Clause
# --eval-func, on programs that know nothing of bpfprof.
# shellcheck source-path=SCRIPTDIR
source "$(dirname "$0")/lib/bpfprof.sh"

readonly MARKED="$MAIN;outer;inner \\[eval\\];$SPIN"

expect_spinning_in() {
	keep_stacks ";$SPIN"
	expect_nearly_all "$1"
}

function_is_marked() {
	profile --eval-func "${1/PROGRAMS/$PROGRAMS}" -- chain 100
	expect_spinning_in "$MARKED"
	expect_no_line err 'matches nothing'
}

option_is_repeatable() {
	profile --eval-func inner --eval-func outer --frames interp -- chain 100
	expect_share 80 100 '^chain;outer \[eval\];inner \[eval\]$'
}

only_in_that_process() {
	local other

	start_target chain
	other=$target
	start_target chain
	record_target 100 -p "$target,$other" --group-by pid --eval-func "$target/chain:inner"
	expect_some "^chain/$target;.*;inner \\[eval\\];"
	expect_some "^chain/$other;.*;inner;"
	expect_none "^chain/$target;.*;inner;|^chain/$other;.*\\[eval\\]"
}

range_in_a_stripped_library() {
	local start end

	read -r start end < <(sort "$PROGRAMS/libwork.symbols" |
		awk 'found { print found, $1; exit } $3 == "library_work" { found = $1 }')
	profile --eval-func "libwork-stripped.so:0x$start-0x$end" -- \
		dlopen 100 "$PROGRAMS/libwork-stripped.so"
	expect_share 35 55 ';main;library_work \[eval\];'
	expect_none ';library_work;'
}

doctor_lists_the_range() {
	start_target chain
	exits_with 0 "$BPFPROF" doctor -p "$target"
	expect_line out 'no runtime: .*--eval-func'
	exits_with 0 "$BPFPROF" doctor -p "$target" --eval-func inner
	expect_line out 'eval range: chain:0x[0-9a-f]+-0x[0-9a-f]+ inner \(--eval-func\)'
}

# no_match_is_a_warning SPEC HINT
no_match_is_a_warning() {
	profile --eval-func "$1" -- chain 100
	expect_line err "--eval-func $1 matches nothing.*$2"
	expect_spinning_in "$CHAIN"
}

bad_spelling_is_refused() {
	expect_error 2 'eval-func' "$BPFPROF" --eval-func "$1" -- true
}

for spec in inner chain:inner PROGRAMS/chain:inner; do
	check function_is_marked $spec
done
check option_is_repeatable
check only_in_that_process
check range_in_a_stripped_library
check doctor_lists_the_range
check no_match_is_a_warning innar 'near misses: .*inner'
check no_match_is_a_warning other:inner 'give FILE'
for spec in 0x10-0x20 chain:0x20-0x10 chain: :inner; do
	check bad_spelling_is_refused $spec
done
finish
