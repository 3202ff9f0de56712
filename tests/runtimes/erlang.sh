#!/bin/bash
# SPDX-License-Identifier: BSD-2-Clause
# Erlang's processes run on stacks of their own, and call C on the scheduler's.
#
#   ERLANG   the folder that Erlang is installed in
#
# shellcheck source-path=SCRIPTDIR
source "$(dirname "$0")/../selftests/lib/bpfprof.sh"

# processes_are_complete true|dump: the first writes a perf map too, and the second only a jitdump.
processes_are_complete() {
	local end='_\[j\]' callers

	callers="^beam\\.smp;[^;]*:normal_exit/0$end;([^;]*:[^;]*;)*[^;]*work:main/1$end;"
	callers+="[^;]*work:repeat/1$end"
	"$ERLANG/bin/erlc" "$top/tests/programs/jit/work.erl"
	# shellcheck disable=SC2016 # The inner shell expands these.
	record --user-only -- sh -c 'echo $$ >pid; exec "$@"' sh \
		"$ERLANG/bin/erl" +JPperf "$1" +JPperf fp -noshell -run work main "$(ms 1500)"
	rm -f "/tmp/perf-$(<pid).map" "/tmp/jit-$(<pid).dump"
	expect_share 0 5 "$TRUNCATED"
	keep_stacks 'work:'
	expect_share 97 100 "$callers"
	expect_share 0 6 '\[missing\]'
	expect_some "$callers(;[^;]*work:fibonacci/1$end)+;[^;]*work:fibonacci/1$end"
	expect_some "$callers;[^;]*work:encode/1$end;.*;term_to_binary_1;"
}

check_unless "$NOT_X86_64" processes_are_complete true
check_unless "$NOT_X86_64" processes_are_complete dump
finish
