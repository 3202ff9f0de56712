#!/bin/bash
# SPDX-License-Identifier: BSD-2-Clause
# Every call in a profile of CPython's standard library is one that sys.setprofile() sees too.
# shellcheck source-path=SCRIPTDIR
source "$(dirname "$0")/lib/python.sh"
source "$(dirname "$0")/lib/pairs.sh"
script_needs_runtime cpython

# The hook starts with the script, so the interpreter's own start and end are left out.
every_call_is_one_that_the_hook_sees() {
	"$PYTHON" -BS "$SCRIPTS/pairs.py" trace 2 >pairs
	profile_python pairs run 1200 -F $((4 * RATE)) --frames interp
	keep_stacks ' \(pairs\.py\)|\[(eval|missing|truncated)\]'
	expect_share 99 100 "^[^;]+$(calls '<module>' main work)"
	expect_seen_pairs pairs
	expect_few_missing 0.2

	# The check itself: it must notice a profile that lacks one of the callers.
	sed -i 's/;NodeVisitor\.visit ([^;]*);/;/g' out
	! (expect_seen_pairs pairs) &>verdict || fail 'calls that never happen went unnoticed'
	expect_line verdict '^[0-9]+ [^;]*\.traverse \([^;]*;[^;]*\.visit_'
}

check every_call_is_one_that_the_hook_sees
finish
