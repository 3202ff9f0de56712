# SPDX-License-Identifier: BSD-2-Clause
# shellcheck shell=bash
# Test cases and their KTAP output. A script defines a function for each case, passes it to
# `check`, and ends with `finish`. A case runs in a subshell under `set -e`, in an empty directory
# of its own; what it prints is shown as diagnostics, and its background jobs end with it.
#
#   CASES   run only the cases whose "FUNCTION ARGUMENT..." matches this regular expression
#   OMIT    leave out those that match this one

readonly KSFT_SKIP=4
ktap_cases=0 ktap_failed=0 ktap_skipped=0 ktap_obstacle=''

ktap_scratch=$(mktemp -d) || exit 1
chmod 755 "$ktap_scratch"
trap 'rm -rf "$ktap_scratch"' EXIT
echo 'KTAP version 1'

skip_all() {
	echo "1..0 # SKIP $*"
	exit $KSFT_SKIP
}

# Inside a case: end it as skipped, with a reason. With CI=true, tests/run takes that for a failure.
skip() {
	echo "$*"
	exit $KSFT_SKIP
}

# Like skip, for what no package can supply: hardware, an architecture, or a feature of the kernel
# or of the interpreter under test. It stays a skip with CI=true.
unsupported() {
	skip "unsupported: $*"
}

# Inside a case: end it as failed, and show the start of its standard error, kept in "err".
fail() {
	echo "FAIL: $*"
	[[ ! -s err ]] || sed -n '1,15s/^/stderr: /p' err
	exit 1
} >&2

need_command() {
	command -v "$1" >/dev/null || skip "$1 is not installed"
}

ktap_end_jobs() {
	local job

	for job in $(jobs -pr) $(jobs -ps); do
		kill -KILL "$job" || true
	done
	wait
} 2>/dev/null

ktap_is_selected() {
	[[ $1 =~ ${CASES:-.} ]] && ! [[ -n ${OMIT:-} && $1 =~ $OMIT ]]
}

# check FUNCTION [ARGUMENT...]: run a case, which is named after both.
check() {
	local name="${1//_/ }${2+: ${*:2}}" directory=$ktap_scratch/$((ktap_cases + 1)) status

	ktap_is_selected "$*" || return 0
	((++ktap_cases))
	mkdir "$directory"
	(
		set -eE
		trap '((BASH_SUBSHELL > 1)) || echo "FAIL: status $? from: $BASH_COMMAND" >&2' ERR
		trap ktap_end_jobs EXIT
		cd "$directory"
		[[ -z $ktap_obstacle ]] || unsupported "$ktap_obstacle"
		"$@"
	) >"$directory.log" 2>&1
	status=$?

	if ((status == KSFT_SKIP)); then
		echo "ok $ktap_cases $name # SKIP $(tail -n 1 "$directory.log")"
		((++ktap_skipped))
		return
	fi
	sed 's/^/# /' "$directory.log"
	if ((status == 0)); then
		echo "ok $ktap_cases $name"
	else
		echo "not ok $ktap_cases $name"
		((++ktap_failed))
	fi
}

# check_unless REASON FUNCTION [ARGUMENT...]: the case is unsupported, unless REASON is empty.
check_unless() {
	local ktap_obstacle=${1:-$ktap_obstacle}

	check "${@:2}"
}

# the_rest_is_unsupported REASON: that goes for every later case of the script.
the_rest_is_unsupported() {
	ktap_obstacle=$1
}

finish() {
	echo "1..$ktap_cases"
	((ktap_failed == 0)) || exit 1
	((ktap_skipped < ktap_cases)) || exit $KSFT_SKIP
}

# expect_equal WHAT ACTUAL EXPECTED
expect_equal() {
	[[ $2 == "$3" ]] || fail "$1 is '$2', expected '$3'"
}

# expect_between WHAT ACTUAL LOW HIGH, on integers.
expect_between() {
	(($2 >= $3 && $2 <= $4)) || fail "$1 is $2, expected $3 to $4"
}

# expect_line FILE REGEX
expect_line() {
	grep -Eq -- "$2" "$1" || fail "no line of '$1' matches: $2"
}

# expect_no_line FILE REGEX
expect_no_line() {
	[[ -f $1 ]] || fail "there is no file '$1'"
	! grep -E -m 3 -- "$2" "$1" || fail "a line of '$1' matches: $2"
}

# wait_until COMMAND...: poll for 20 s, times TIME_SCALE.
wait_until() {
	local deadline=$((SECONDS + 20 * ${TIME_SCALE:-1}))

	until "$@"; do
		((SECONDS < deadline)) || fail "timed out waiting for: $*"
		sleep 0.02
	done
}
