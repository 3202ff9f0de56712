#!/bin/bash
# SPDX-License-Identifier: BSD-2-Clause
# doctor names each obstacle and its remedy. What only a reboot could change is played by files in a
# private mount namespace.
# shellcheck source-path=SCRIPTDIR
source "$(dirname "$0")/lib/bpfprof.sh"

# expect_finding VERDICT NAME TEXT REMEDY
expect_finding() {
	expect_line out "^$1 +$2 +.*$3"
	grep -A 1 -E "^$1 +$2 " out >finding
	expect_line finding "^ +-> .*$4"
}

# doctor_after STATUS SCRIPT [OPTION...]: with mounts of its own.
doctor_after() {
	exits_with "$1" unshare --mount --propagation private bash -ec "$2; exec \"\$@\"" - \
		"$BPFPROF" doctor "${@:3}"
}

# as_nobody STATUS [SETPRIV_OPTION...]
as_nobody() {
	need_command setpriv
	# The build folder may be closed to other users.
	cp "$BPFPROF" bpfprof
	exits_with "$1" setpriv --reuid 65534 --regid 65534 --clear-groups "${@:2}" ./bpfprof doctor
}

a_sound_machine() {
	exits_with 0 "$BPFPROF" doctor
	expect_line out "^ok +kernel +Linux $(uname -r | tr + .) "
	expect_line out '^ok +trial run '
	expect_line out '^machine: .* in order$'
	expect_no_line out '^FAIL'
	expect_no_line err .
}

without_root_the_rest_is_still_checked() {
	as_nobody 1
	expect_finding FAIL privileges 'no permission' sudo
	expect_finding warn reach CAP_SYS_PTRACE sudo
	expect_line out '^ok +BTF '
	expect_line out '^ok +seccomp '
	expect_line out '^ok +locked memory '
	expect_line out '^machine: cannot sample'
}

two_capabilities() {
	(($(</proc/sys/kernel/perf_event_paranoid) <= 2)) || skip 'perf events are left to root'
	as_nobody 0 --inh-caps +bpf,+perfmon --ambient-caps +bpf,+perfmon
	expect_line out '^ok +privileges +CAP_BPF and CAP_PERFMON'
	expect_line out '^ok +trial run '
}

root_without_capabilities() {
	need_command setpriv
	exits_with 1 setpriv --bounding-set -sys_admin,-bpf "$BPFPROF" doctor
	expect_finding FAIL privileges 'even as root' cap-add
}

root_of_a_user_namespace() {
	unshare --map-root-user true || skip 'there are no user namespaces'
	cp "$BPFPROF" bpfprof
	exits_with 1 unshare --map-root-user ./bpfprof doctor
	expect_finding FAIL privileges 'user namespace' 'on the host'
}

every_failure_is_listed() {
	doctor_after 1 "mount -t tmpfs none /sys; set -- setarch --uname-2.6 \"\$@\"" -F 200000
	expect_finding FAIL kernel 'too old' '5\.17'
	expect_finding FAIL BTF 'no BTF' CONFIG_DEBUG_INFO_BTF
	expect_finding FAIL rate limit perf_event_max_sample_rate
	expect_finding FAIL mounts missing sysfs
	expect_line out '^machine: cannot sample, for 4 reasons'
}

# under_lockdown MODE ARGUMENT...
under_lockdown() {
	unshare --mount --propagation private bash -ec "mount -t tmpfs none /sys/kernel/security
		echo none [$1] other >/sys/kernel/security/lockdown; exec \"\$@\"" - "$BPFPROF" "${@:2}"
}

lockdown() {
	[[ -d /sys/kernel/security ]] || unsupported 'the kernel has no securityfs'
	exits_with 0 under_lockdown integrity doctor
	expect_line out '^ok +lockdown +integrity'
	exits_with 1 under_lockdown confidentiality doctor
	expect_finding FAIL lockdown confidentiality lockdown=integrity
	expect_error 1 lockdown=integrity under_lockdown confidentiality -- true
}

a_PMU_passes_the_trial_run() {
	has_PMU || unsupported 'this machine has no PMU'
	exits_with 0 "$BPFPROF" doctor -e cycles
	expect_line out '^ok +trial run .*cycles'
}

no_PMU() {
	! has_PMU || unsupported 'this machine has a PMU'
	exits_with 0 "$BPFPROF" doctor
	expect_finding warn PMU cycles cpu-clock
	exits_with 1 "$BPFPROF" doctor -e cycles
	expect_finding FAIL PMU cycles cpu-clock
}

seccomp() {
	ulimit -c 0
	exits_with 1 "$PROGRAMS/forbid" "$1" "$2" "$BPFPROF" doctor
	expect_finding FAIL seccomp "forbids $1" SystemCallFilter
	expect_line out '^machine: cannot sample, for 1 reason'
}

harmless_seccomp() {
	exits_with 0 "$PROGRAMS/forbid" acct kill "$BPFPROF" doctor
	expect_line out '^ok +seccomp +a filter'
}

PID_namespace() {
	exits_with 0 unshare --pid --fork --mount-proc "$BPFPROF" doctor
	expect_finding warn 'PID namespace' 'only the processes inside' pid=host
	exits_with 1 unshare --pid --fork "$BPFPROF" doctor
	expect_finding FAIL /proc 'another PID namespace' mount
}

no_cgroup2() {
	doctor_after 0 'umount --all --lazy --types cgroup2'
	expect_finding warn mounts 'no cgroup v2' 'mount -t cgroup2'
}

little_locked_memory() {
	need_command setpriv
	echo 4 >allowance
	ulimit -l 64
	doctor_after 1 "mount --bind allowance /proc/sys/kernel/perf_event_mlock_kb
		set -- setpriv --bounding-set -ipc_lock \"\$@\""
	expect_finding FAIL 'locked memory' "$((64 + 4 * $(getconf _NPROCESSORS_ONLN))) KiB allowed" \
		'ulimit -l'
}

few_open_files() {
	doctor_after 1 'ulimit -n 12'
	expect_finding warn 'open files' 'up to 12;' ulimit
	expect_line out '^FAIL +trial run '
}

# little_cgroup_memory FOLDER LIMIT_FILE USAGE_FIELD
little_cgroup_memory() {
	local script="mount -t tmpfs none /sys/fs/cgroup; mkdir -p $1; cd $1
		echo $((200 << 20)) >$2; echo $3 $((50 << 20)) >memory.stat"

	doctor_after 0 "$script"
	expect_finding warn 'cgroup memory' '150 MiB left' memory-limit
	doctor_after 0 "$script" --memory-limit 32M
	expect_line out '^ok +cgroup memory +150 MiB left'
}

check a_sound_machine
check without_root_the_rest_is_still_checked
check two_capabilities
check root_without_capabilities
check root_of_a_user_namespace
check every_failure_is_listed
check lockdown
check a_PMU_passes_the_trial_run
check no_PMU
check seccomp bpf refuse
check seccomp perf_event_open kill
check harmless_seccomp
check PID_namespace
check no_cgroup2
check little_locked_memory
check few_open_files
check little_cgroup_memory /sys/fs/cgroup memory.max anon
check little_cgroup_memory /sys/fs/cgroup/memory memory.limit_in_bytes total_rss
finish
