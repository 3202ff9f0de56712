#!/bin/bash
# SPDX-License-Identifier: BSD-2-Clause
# Machines that are set up in other ways. These cases change the whole machine, so they need a guest.
# shellcheck source-path=SCRIPTDIR
source "$(dirname "$0")/../../selftests/lib/bpfprof.sh"

[[ ${IN_GUEST:-} == 1 ]] || skip_all 'run it with make test-vm'

readonly CPU1=/sys/devices/system/cpu/cpu1/online NOBODY=65534
readonly SETTINGS=("$CPU1" /proc/sys/kernel/{kptr_restrict,perf_event_paranoid,perf_event_max_sample_rate})

# Like check, but the settings are put back afterwards.
check_and_restore() {
	local -A before
	local file

	for file in "${SETTINGS[@]}"; do
		before[$file]=$(<"$file")
	done
	check "$@"
	for file in "${SETTINGS[@]}"; do
		echo "${before[$file]}" >"$file"
	done
}

set_sysctl() {
	echo "$2" >"/proc/sys/kernel/$1"
}

a_CPU_is_offline() {
	echo 0 >"$CPU1"
	profile chain-pie 300
	expect_nearly_all "$CHAIN"
	expect_line err '1 CPU is offline'
}

# The target runs only once it is held on CPU 1, so every sample is from there.
expect_samples_from_CPU_1() {
	wait_until grep -q 'CPU 1 came online' err
	taskset -p 2 "$target" >/dev/null
	kill -CONT "$target"
	let_target_work 300
	kill -INT "$profiler"
	wait_for_profiler 0
	expect_nearly_all "$CHAIN"
}

start_stopped_target() {
	start_target chain-pie
	let_target_work 50
	kill -STOP "$target"
}

a_CPU_comes_online() {
	echo 0 >"$CPU1"
	start_stopped_target
	start_profiler -p "$target"
	echo 1 >"$CPU1"
	expect_samples_from_CPU_1
}

a_CPU_goes_and_comes_back() {
	start_stopped_target
	start_profiler -p "$target"
	echo 0 >"$CPU1"
	echo 1 >"$CPU1"
	expect_samples_from_CPU_1
	expect_line err 'CPU 1 went offline'
}

expect_named_kernel_frames() {
	expect_share 30 100 ';main;.*;vfs_read_\[k\];'
	expect_none '(0x[0-9a-f]+|\[unknown\])_\[k\]'
}

kptr_restrict_hides_no_names() {
	set_sysctl kptr_restrict 2
	profile kernel 300 syscall
	expect_named_kernel_frames
}

a_module_loaded_during_the_run_is_named() {
	record -- sh -c "modprobe brd rd_nr=1 rd_size=65536 &&
		for i in 1 2 3 4 5 6; do dd if=/dev/zero of=/dev/ram0 bs=1M count=64 oflag=direct; done"
	keep_stacks '^dd;.*;submit_bio_noacct_nocheck_\[k\];'
	# Where the kernel walks by frame pointers, the caller of a frameless memcpy() is missing.
	expect_share 20 100 ';brd_[a-z_]+_\[k\](;|$)'
	expect_none '\[unknown\]'
}

root_passes_any_perf_event_paranoid() {
	set_sysctl perf_event_paranoid 4
	profile chain-pie 300
	expect_nearly_all "$CHAIN"
}

a_lowered_rate_limit() {
	set_sysctl perf_event_max_sample_rate $((2 * RATE))
	expect_error 1 "limit of $((2 * RATE)) Hz.*perf_event_max_sample_rate" \
		"$BPFPROF" -F $((2 * RATE + 1)) -- true
	profile chain-pie 300
	expect_nearly_all "$CHAIN"
}

a_rate_limit_lowered_during_the_run() {
	start_target chain-pie
	start_profiler -F 2000 -p "$target"
	set_sysctl perf_event_max_sample_rate 100
	let_target_work 300
	kill -INT "$profiler"
	wait_for_profiler 0
	expect_line err 'warning: the kernel paused sampling [0-9]+ times?'
	expect_some "$CHAIN"
}

# with_only CAPABILITIES COMMAND...
with_only() {
	setpriv --reuid $NOBODY --regid $NOBODY --clear-groups --inh-caps "$1" --ambient-caps "$1" "${@:2}"
}

two_capabilities_for_a_command() {
	set_sysctl perf_event_paranoid 2
	exits_with 0 with_only +bpf,+perfmon "$BPFPROF" -F "$RATE" -- "$PROGRAMS/kernel" "$(ms 300)" syscall
	expect_named_kernel_frames
	expect_entry_points
}

one_more_for_the_process_of_another_user() {
	set_sysctl perf_event_paranoid 2
	start_target chain-pie
	exits_with 0 with_only +bpf,+perfmon,+sys_ptrace "$BPFPROF" -F "$RATE" -d "$(ms 300)ms" -p "$target"
	expect_nearly_all "$CHAIN"
}

# Debian's kernels have a level 3, at which only CAP_SYS_ADMIN will do.
capabilities_under_a_stricter_perf_event_paranoid() {
	set_sysctl perf_event_paranoid 3
	expect_error 1 'perf_event_paranoid' with_only +bpf,+perfmon "$BPFPROF" -- true
	exits_with 1 with_only +bpf,+perfmon "$BPFPROF" doctor
	expect_line out '^FAIL +perf events +kernel.perf_event_paranoid is 3'
	exits_with 0 "$BPFPROF" doctor
}

for case in a_CPU_is_offline a_CPU_comes_online a_CPU_goes_and_comes_back \
	kptr_restrict_hides_no_names a_module_loaded_during_the_run_is_named \
	root_passes_any_perf_event_paranoid a_lowered_rate_limit \
	a_rate_limit_lowered_during_the_run two_capabilities_for_a_command \
	one_more_for_the_process_of_another_user capabilities_under_a_stricter_perf_event_paranoid; do
	check_and_restore $case
done
finish
