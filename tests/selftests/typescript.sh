#!/bin/bash
# SPDX-License-Identifier: BSD-2-Clause
# Real work: the TypeScript compiler checks the scripts of the flame graph page, with Node's default
# flags. That has every tier of compiler, deoptimization, regular expressions and collection.
#
#   CACHE   where the packages from npm are kept; ~/.cache/bpfprof by default
#
# shellcheck source-path=SCRIPTDIR
source "$(dirname "$0")/lib/node.sh"

: "${CACHE:=${XDG_CACHE_HOME:-$HOME/.cache}/bpfprof}"
command -v npm >/dev/null || skip_all 'npm is not installed'
modules=$("$top/tests/npm-install" browser "$CACHE") || exit 1
readonly TSC=$modules/typescript/lib/_tsc.js

check_types() {
	record "$@" -o out.folded -- "${node[@]}" "$TSC" --allowJs --checkJs --strict --noEmit \
		--target es2022 --lib es2022,dom "$top"/user/report/html/page/*.js
	mv out.folded out
}

# judge: sets $wrong and $judged, in samples.
judge() {
	python3 "$SCRIPTS/impossible_calls.py" "$TSC" <out >impossible
	read -r wrong judged <impossible
	echo "$wrong of $judged samples have a call that cannot be"
}

stacks_are_complete_and_possible() {
	local wrong judged

	check_types --frames all --lines
	keep_user_stacks
	expect_share 0 1 "$INCOMPLETE"
	judge
	sed -n 2,6p impossible
	expect_between 'the samples that were judged' "$judged" 500 100000
	expect_between 'the samples with such a call' "$wrong" 0 $((judged / 500))

	# The judge must be able to fail.
	keep_stacks ';checkSourceFileWorker '
	sed -Ei 's/;checkSourceFile \([^)]*\)//' out
	judge
	expect_between 'the samples with a skipped caller' "$wrong" "$(samples)" "$(samples)"
}

the_hottest_functions_are_those_of_cpu_prof() {
	node+=(--cpu-prof --cpu-prof-name v8.json)
	check_types --frames interp
	python3 "$SCRIPTS/compare_shares.py" v8.json <out >shares
	cat shares
	expect_equal 'the functions that differ by over 3 points' \
		"$(awk '($1 - $2) ^ 2 > 9' shares)" ''
	expect_equal 'the functions' "$(awk '$2 > 0' shares | wc -l)" 10
}

check stacks_are_complete_and_possible
check the_hottest_functions_are_those_of_cpu_prof
finish
