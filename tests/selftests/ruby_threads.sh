#!/bin/bash
# SPDX-License-Identifier: BSD-2-Clause
# The names of Ruby's threads. This needs nothing but $RUBY.
# shellcheck source-path=SCRIPTDIR
source "$(dirname "$0")/lib/ruby.sh"
source "$(dirname "$0")/lib/named_threads.sh"
script_needs_runtime ruby

named=("${ruby[@]}" "$SCRIPTS/named.rb")

threads_of_every_kind() {
	record --threads -o run.bpfprof -o - -- "${named[@]}" kinds "$(ms 20)"
	expect_name long cache-refresh-of-the-catalogue
	expect_name bare 'named\.rb:[0-9]+'
	expect_name wide 计算-𠮷
	expect_name huge "$(printf %0700d 0 | tr 0 x)"
	expect_name subclass subclass
	expect_name fiber fibers
	expect_name before first
	expect_name after second
	expect_name child forker-with-a-long-name
	expect_name main 'ruby[^;]*'
	exits_with 0 "$BPFPROF" report run.bpfprof --threads --name cache-refresh-of-the-catalogue
	expect_name long cache-refresh-of-the-catalogue
	expect_none '#in_(bare|wide|main) '
}

a_late_name_covers_earlier_samples() {
	record --threads -o run.bpfprof -o - -- "${named[@]}" late "$(ms 20)"
	expect_name early named-late-in-its-life
	exits_with 0 "$BPFPROF" report run.bpfprof --threads
	expect_name early named-late-in-its-life
	expect_one_name named-late-in-its-life
	# Until then, the kernel knew the thread by the place of its block.
	exits_with 0 "$BPFPROF" report run.bpfprof --threads \
		--name "named.rb:$(grep -n 'kind\.new' "$SCRIPTS/named.rb" | cut -d: -f1)"
	expect_name early named-late-in-its-life
	expect_none '#in_late '
}

check threads_of_every_kind
check brief_threads_have_their_own_names
check a_late_name_covers_earlier_samples
check sleepers_in_another_pid_namespace
finish
