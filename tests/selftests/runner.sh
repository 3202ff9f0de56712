#!/bin/bash
# SPDX-License-Identifier: BSD-2-Clause
# tests/run lets no kind of failure pass.
# shellcheck source-path=SCRIPTDIR
source "$(dirname "$0")/lib/ktap.sh"

runner=$(realpath "$(dirname "$0")/../run")
unset CI

# verdict STATUS SUMMARY SCRIPT
verdict() {
	local status=0

	printf '#!/bin/sh\n%s\n' "$3" >program
	chmod +x program
	"$runner" ./program >err 2>&1 || status=$?
	expect_equal 'the last line' "$(tail -n 1 err)" "$2"
	expect_equal 'the exit status' "$status" "$1"
}

results_are_counted() {
	verdict 0 '2 passed, 0 failed' 'echo 1..1; echo ok 1; echo 1..1; echo ok 1'
	verdict 1 '1 passed, 1 failed' 'echo ok 1; echo not ok 2; echo 1..2; exit 1'
}

broken_programs_fail() {
	verdict 1 '1 passed, 1 failed' 'echo ok 1'
	verdict 1 '1 passed, 1 failed' 'echo 1..2; echo ok 1'
	verdict 1 '1 passed, 1 failed' 'echo 1..1; echo ok 1; exit 1'
	verdict 1 '1 passed, 1 failed' 'echo 1..1; echo ok 1; kill -KILL $$'
	verdict 1 '0 passed, 1 failed' 'echo 1..0'
	TEST_TIMEOUT=0.2 verdict 1 '0 passed, 1 failed' 'sleep 60; echo 1..1; echo ok 1'
}

skips_fail_only_in_CI() {
	local script

	for script in 'echo "1..0 # SKIP why"; exit 4' 'echo 1..1; echo "ok 1 # SKIP why"'; do
		verdict 0 '0 passed, 0 failed, 1 skipped' "$script"
		CI=true verdict 1 '0 passed, 1 failed' "$script"
	done
}

check results_are_counted
check broken_programs_fail
check skips_fail_only_in_CI
finish
