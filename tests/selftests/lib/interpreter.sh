# SPDX-License-Identifier: BSD-2-Clause
# shellcheck shell=bash
# bpfprof.sh, and what the tests of every interpreter share. Each defines its own keep_job.
# shellcheck source=tests/selftests/lib/bpfprof.sh
source "$(dirname "${BASH_SOURCE[0]}")/bpfprof.sh"
# shellcheck source=tests/selftests/lib/waits.sh
source "$library/waits.sh"

# shellcheck disable=SC2034 # These are for the scripts.
readonly UNREAD=' \[eval\](;|$)' NATIVE='(;[^;(]+)' GC=';\[gc\]'

# calls FUNCTION...: print a regular expression for those frames, with nothing between them.
calls() {
	printf ';%s \\([^;]+\\)' "$@"
}

# The same, with any native frames before each.
calls_through_c() {
	local name

	for name; do
		printf '%s*%s' "$NATIVE" "$(calls "$name")"
	done
}

# Leave out the interpreter's start and end.
keep_stacks_under() {
	keep_stacks "$(calls "$1")"
}

# expect_calls FUNCTION...: nearly all the samples under the first have the others right after it.
expect_calls() {
	keep_job "$1"
	expect_nearly_all "$(calls "$@")"
}

# doctor [OPTION...]: of $target, into the file "doctor".
# shellcheck disable=SC2120
doctor() {
	exits_with 0 "$BPFPROF" doctor -p "$target" "$@"
	mv out doctor
}
