#!/bin/bash
# SPDX-License-Identifier: BSD-2-Clause
# Python's greenlets, which take turns on one C stack.
# shellcheck source-path=SCRIPTDIR
source "$(dirname "$0")/lib/python.sh"
script_needs_runtime cpython

"$PYTHON" -c 'import greenlet' 2>/dev/null || skip_all 'greenlet is not installed'

readonly ROOT='^[^;]+;[^;]*inner_bootstrap[^;]*'

# Not by profile_python, which leaves out site-packages.
profile_greenlets() {
	record "${@:3}" -- "$PYTHON" -B "$SCRIPTS/greenlets.py" "$1" "$(ms "$2")"
}

each_is_complete_at_its_root() {
	profile_greenlets take_turns 300
	expect_line err ' (9[7-9]\.[0-9]|100\.0)% complete'
	keep_job spin
	expect_share 0 1 "$UNREAD"
	expect_share 25 42 "$ROOT$(calls_through_c red spin)"
	expect_share 25 42 "$ROOT$(calls_through_c blue spin)"
	expect_share 25 42 "^[^;]+;$ENTRY$(calls_through_c '<module>' main take_turns schedule spin)"
}

native_view_has_the_same_root() {
	profile_greenlets take_turns 150 --frames native
	keep_stacks inner_bootstrap
	expect_share 100 100 "$ROOT"
}

trace_function_is_no_root() {
	profile_greenlets traced 200 --frames interp
	keep_stacks_under on_switch
	expect_share 35 65 "^[^;]+$(calls '(red|blue)' on_switch spin)"
	expect_share 35 65 "^[^;]+$(calls '<module>' main traced).*$(calls on_switch spin)"
}

greenlet_without_python_frames() {
	profile_greenlets without_python 150
	keep_stacks PBKDF2
	expect_nearly_all "$ROOT$NATIVE+\$"
}

switches_mix_no_stacks() {
	profile_greenlets rally 300 -F $((5 * RATE))
	keep_stacks "$(calls '(rally|under_c)')|$TRUNCATED|$UNREAD"
	expect_some "$ROOT.*$(calls under_c ping ping_waits)"
	expect_none "$(calls ping).*$(calls pong_waits)|$(calls pong).*$(calls ping_waits)"
	expect_none "$(calls rally).*$(calls under_c)"
	expect_share 0 1 "$UNREAD"
	keep_stacks "$TRUNCATED"
	expect_share 90 100 "$TRUNCATED;[^;]*(slp_|g_switchstack)"
}

check each_is_complete_at_its_root
check native_view_has_the_same_root
check trace_function_is_no_root
check greenlet_without_python_frames
check switches_mix_no_stacks
finish
