#!/bin/bash
# SPDX-License-Identifier: BSD-2-Clause
# On a kernel that was built without BTF, bpfprof says so, and says what to do.
# shellcheck source-path=SCRIPTDIR
source "$(dirname "$0")/../selftests/lib/ktap.sh"

kernel_without_BTF_gets_a_clear_message() {
	local status=0

	"$BPFPROF" -- touch started >out 2>err || status=$?
	cat err
	expect_equal 'the exit status' "$status" 1
	expect_equal 'the number of lines on standard error' "$(wc -l <err)" 1
	expect_line err '^bpfprof: .*this kernel has no BTF.*CONFIG_DEBUG_INFO_BTF=y'
	[[ ! -s out ]] || fail 'standard output is not empty'
	[[ ! -e started ]] || fail 'the command was started'
}

check kernel_without_BTF_gets_a_clear_message
finish
