# SPDX-License-Identifier: BSD-2-Clause
# shellcheck shell=bash
# processes.sh, and cgroups that last for one case.
# shellcheck source=tests/selftests/lib/processes.sh
source "$(dirname "${BASH_SOURCE[0]}")/processes.sh"

ROOT=$(findmnt --noheadings --first-only --types cgroup2 --output TARGET) ||
	skip_all 'no cgroup2 file system is mounted'
[[ -w $ROOT ]] || skip_all "$ROOT is read-only"
readonly ROOT OURS=bpfprof-test-$$
readonly BASE=$ROOT/$OURS

remove_cgroups() {
	ktap_end_jobs
	wait_until find "$BASE" -depth -type d -delete
}

# make_cgroups PATH...: under $BASE, until the case ends.
make_cgroups() {
	trap remove_cgroups EXIT
	mkdir -p "${@/#/$BASE/}"
}

move_target_to() {
	echo "$target" >"$BASE/$1/cgroup.procs"
}

# start_in CGROUP PROGRAM [ARGUMENT...]
start_in() {
	start_target "${@:2}"
	move_target_to "$1"
}
