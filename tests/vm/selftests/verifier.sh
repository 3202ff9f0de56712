#!/bin/bash
# SPDX-License-Identifier: BSD-2-Clause
# The verifier refuses a program once it has processed a million instructions, and the count differs
# from one kernel to the next. So each program must stay under a quarter of that, in every
# configuration that loads different code. One of those is -a, which is for a guest alone.
# shellcheck source-path=SCRIPTDIR
source "$(dirname "$0")/../../selftests/lib/cgroups.sh"

[[ ${IN_GUEST:-} == 1 ]] || skip_all 'run it with make test-vm'

readonly BUDGET=250000
# The cases add to this file, which is beside the folders that they run in.
readonly SEEN=../seen

# The message for a name that is not known lists those that are.
all_runtimes() {
	"$BPFPROF" --runtimes '?' 2>&1 | sed -En 's/ or /, /; s/, /,/g; s/.*expected auto,(none,)?([^; ]+).*/\2/p'
}

# within_budget ARGUMENT...
within_budget() {
	local count name

	exits_with 0 "$BPFPROF" -v --runtimes "$(all_runtimes)" "$@"
	sed -En 's/.*the verifier processed ([0-9]+) instructions of (\w+)$/\1 \2/p' err | sort -rn >counts
	[[ -s counts ]] || fail 'no program was reported'
	cut -d ' ' -f 2 counts >>$SEEN
	xargs <counts
	while read -r count name; do
		expect_between "the number of instructions of $name" "$count" 1 $BUDGET
	done <counts
}

a_command() {
	within_budget "$@" -- true
}

everything() {
	within_budget -a -d 100ms "$@"
}

a_cgroup() {
	make_cgroups web
	start_in web chain
	within_budget --cgroup "$BASE/web" -d 100ms "$@"
}

# A new program fails here until one of the configurations loads it.
every_program_was_seen() {
	# On ppc64le, the walkers are part of the samplers.
	[[ $(uname -m) != ppc64le ]] || printf '%s\n' walk_sample walk_switch >>$SEEN
	sort -u $SEEN | diff "$PROGRAMS/bpf-programs" - ||
		fail "the object's programs (<) and those that were loaded (>) differ"
}

# A recording turns on every setting that adds code, such as --lines.
check a_command --mode cpu
check a_command --lines
check a_command --mode wall -o run.bpfprof
check a_command --mode offcpu --lines
check a_command -e page-faults --lines
check everything -o run.bpfprof
check a_cgroup --mode wall --lines
check every_program_was_seen
finish
