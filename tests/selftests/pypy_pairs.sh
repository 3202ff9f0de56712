#!/bin/bash
# SPDX-License-Identifier: BSD-2-Clause
# With PyPy's JIT on, every call in a profile of the standard library is one that really happens.
# shellcheck source-path=SCRIPTDIR
source "$(dirname "$0")/lib/pypy_common.sh"
source "$(dirname "$0")/lib/pairs.sh"
script_needs_runtime pypy

[[ $(uname -m) != ppc64le ]] || the_rest_is_unsupported 'PyPy keeps no list of its frames here'

# The hook starts with the script, so PyPy's own start-up code is left out. The JIT has compiled most
# of the work after a second. What remains unseen are finalizers, which run wherever they may.
every_call_is_one_that_the_hook_sees() {
	"$PYPY" -BS "$PYTHONPATH/pairs.py" trace 2 >pairs
	profile_pypy on "$PYTHONPATH/pairs.py" run 3000 -F $((3 * RATE)) --frames interp
	keep_stacks ' \(pairs\.py\)|\[(eval|missing|truncated)\]'
	sed -i 's/;[^;]* ([^;]*app_main\.py)//g' out
	expect_share 99 100 "^[^;]+$(calls '<module>' main work)"
	expect_seen_pairs pairs
	expect_few_missing 5
}

# Generated code calls visit() without inlining it, and PyPy does not list such a call.
visitor_is_called_by_visit() {
	profile_pypy on "$top/tests/programs/pypy/work.py" unparses 1500 --frames interp
	keep_stacks ';[^;]*\.visit_[A-Z]'
	expect_share 0 0.5 '\.traverse \([^;]*;[^;]*\.visit_[A-Z]'
	expect_nearly_all "$(calls '_Unparser\.traverse' 'NodeVisitor\.visit' '[^;]*\.visit_[A-Za-z]+')"
	expect_few_missing 5
}

check every_call_is_one_that_the_hook_sees
check visitor_is_called_by_visit
finish
