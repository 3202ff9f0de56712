#!/bin/bash
# SPDX-License-Identifier: BSD-2-Clause
# The names of CPython's threads. This needs nothing but $PYTHON.
# shellcheck source-path=SCRIPTDIR
source "$(dirname "$0")/lib/python.sh"
source "$(dirname "$0")/lib/named_threads.sh"
script_needs_runtime cpython

named=("$PYTHON" -BS "$SCRIPTS/named.py")
kernel_name=$(basename "$PYTHON")

threads_of_every_kind() {
	local label

	record --threads -- "${named[@]}" kinds "$(ms 20)"
	expect_name default 'Thread-1( \(work\))?'
	expect_name long cache-refresh-of-the-catalogue
	expect_name latin größe
	expect_name wide 计算-𠮷
	for label in crowded slotted listed opened general both; do
		expect_name "$label" "$label"
	done
	expect_name before first
	expect_name after second
	expect_name chosen by-prctl
	expect_name child forker
	expect_name broken "Thread-[^;]*|$kernel_name"
	for label in bare main guest; do
		expect_name "$label" "$kernel_name"
	done
}

# A thread's first and last waits have no Python frames.
waits_are_under_one_name() {
	record --mode wall --threads -o run.bpfprof -o - -- "${named[@]}" brief "$(ms 2)"
	expect_some ';brief-7/'
	expect_one_name 'brief-[0-9]+'
	exits_with 0 "$BPFPROF" report run.bpfprof --threads --name brief-7
	expect_only brief-7
}

check threads_of_every_kind
check brief_threads_have_their_own_names
check waits_are_under_one_name
check sleepers_in_another_pid_namespace
finish
