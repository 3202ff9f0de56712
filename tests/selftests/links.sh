#!/bin/bash
# SPDX-License-Identifier: BSD-2-Clause
# As root we never write through a link or a pipe that another user has planted.
# shellcheck source-path=SCRIPTDIR
source "$(dirname "$0")/lib/bpfprof.sh"

readonly OTHER=65534

# The folder "open" is like /tmp. What is in "precious" must stay as it is.
plant() {
	mkdir -m 1777 open
	mkdir -p precious/sub
	echo kept >precious/file
	ln -s ../precious/file open/file
	ln -s ../precious/new open/dangling
	ln -s ../precious open/folder
	mkfifo open/pipe
	chown -h $OTHER open/*
	ln -s open/folder/file ours
	echo 'a;b 1' >in.folded
}

expect_untouched() {
	expect_equal 'what the folder holds' "$(find precious -mindepth 1 | sort | xargs)" \
		'precious/file precious/sub'
	expect_equal 'what the file holds' "$(<precious/file)" kept
}

refused() {
	plant
	expect_error 1 "another user's link or pipe" timeout 20 "$BPFPROF" "$@"
	expect_untouched
}

hard_link_is_replaced() {
	plant
	ln precious/file open/hard
	exits_with 0 "$BPFPROF" report in.folded -o open/hard
	expect_untouched
}

planted_during_the_run() {
	plant
	start_target chain
	start_profiler -p "$target" -o open/late
	mv open/file open/late
	kill -INT "$profiler"
	wait_for_profiler 0
	expect_untouched
}

folder_is_swapped_between_rotations() {
	plant
	start_target chain
	start_profiler -p "$target" --output-dir open/spool --rotate 1
	mv open/spool open/moved
	mv open/folder open/spool
	wait_for_profiler 1
	expect_line err "another user's link"
	expect_untouched
}

the_callers_own_links_are_followed() {
	plant
	exits_with 0 env SUDO_UID=$OTHER SUDO_GID=$OTHER "$BPFPROF" report in.folded -o ours
	expect_equal 'what the file holds' "$(<precious/file)" 'a;b 1'
}

through_proc() {
	echo 'a;b 1' >in.folded
	exits_with 0 "$BPFPROF" report in.folded -o "/proc/$BASHPID/root$PWD//./copy"
	cmp in.folded copy
}

for path in open/file open/dangling open/pipe open/folder/file open/folder/sub/new ours; do
	check refused report in.folded -o $path
done
check refused -o open/folder/run.bpfprof -- true
for path in open/folder open/folder/ open/folder/. open/folder/new; do
	check refused --output-dir $path -- true
done
check hard_link_is_replaced
check planted_during_the_run
check folder_is_swapped_between_rotations
check the_callers_own_links_are_followed
check through_proc
finish
