#!/bin/bash
# SPDX-License-Identifier: BSD-2-Clause
# tests/run lets no kind of failure pass.
# shellcheck source-path=SCRIPTDIR
source "$(dirname "$0")/lib/ktap.sh"

runner=$(realpath "$(dirname "$0")/../run")
ktap=$(realpath "$(dirname "$0")/lib/ktap.sh")
unset CI

# write_program NAME SCRIPT
write_program() {
	printf '#!/bin/bash\n%s\n' "$2" >"$1"
	chmod +x "$1"
}

# ends_with STATUS SUMMARY ARGUMENT...
ends_with() {
	local status=0

	"$runner" "${@:3}" >err 2>&1 || status=$?
	expect_equal 'the last line' "$(tail -n 1 err)" "$2"
	expect_equal 'the exit status' "$status" "$1"
}

# verdict STATUS SUMMARY SCRIPT: the same whether it runs alone or may have company.
verdict() {
	write_program program "$3"
	ends_with "$1" "$2" ./program
	ends_with "$1" "$2" ./program --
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

what_no_package_supplies_is_a_skip_in_CI_too() {
	local cases="source '$ktap'; check_unless '' true; check_unless why false; check unsupported how"

	CI=true verdict 0 '1 passed, 0 failed, 2 skipped' "$cases; finish"
	expect_line err '^SKIPPED ./program: ok 2 false # SKIP unsupported: why$'
	CI=true verdict 1 '2 passed, 1 failed, 3 skipped' \
		"$cases; check true; check skip missing; the_rest_is_unsupported why; check false; finish"
}

each_program_keeps_its_result() {
	write_program good 'echo 1..1; echo ok 1'
	write_program slow 'sleep 0.2; echo 1..2; echo ok 1; echo ok 2'
	write_program bad 'echo 1..1; echo ok 1; exit 3'
	ends_with 1 '8 passed, 1 failed' ./slow ./good ./bad ./good ./slow -- ./good
	expect_line err '^FAILED ./bad: exit status 3$'
}

cases_are_picked_by_name() {
	write_program cases "source '$ktap'; check true; check false; check echo true; finish"
	ends_with 0 '1 passed, 0 failed' ./cases:true
	ends_with 1 '3 passed, 1 failed' ./cases:true,echo ./cases:false,ec
	CI=true ends_with 1 '0 passed, 1 failed' ./cases:missing
}

check results_are_counted
check broken_programs_fail
check skips_fail_only_in_CI
check what_no_package_supplies_is_a_skip_in_CI_too
check each_program_keeps_its_result
check cases_are_picked_by_name
finish
