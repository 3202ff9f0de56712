#!/bin/bash
# SPDX-License-Identifier: BSD-2-Clause
# How a run starts and ends: exit status, signals, sudo, and what is left in the kernel.
# shellcheck source-path=SCRIPTDIR
source "$(dirname "$0")/lib/bpfprof.sh"

exit_status_is_the_commands() {
	exits_with 42 "$BPFPROF" -- sh -c 'exit 42'
}

command_ended_by_a_signal() {
	exits_with $((128 + 9)) "$BPFPROF" -- sh -c 'kill -KILL $$'
}

command_not_found() {
	expect_error 127 no-such-command "$BPFPROF" -- no-such-command
}

command_not_executable() {
	touch plain-file
	expect_error 126 plain-file "$BPFPROF" -- ./plain-file
}

command_starts_with_the_callers_signals() {
	local show=(grep -E '^Sig(Blk|Ign)' /proc/self/status)

	"${show[@]}" >expected
	record -o profile.folded -- "${show[@]}"
	expect_equal 'the blocked and ignored signals' "$(<out)" "$(<expected)"
}

signal_writes_the_profile_and_spares_the_process() {
	start_target chain
	start_profiler -p "$target"
	let_target_work 200
	kill "-$1" "$profiler"
	wait_for_profiler 0
	expect_nearly_all "$CHAIN"
	let_target_work 20
}

signal_is_passed_on_to_a_command() {
	start_profiler -- "$PROGRAMS/chain" "$FOREVER"
	target=$(sed -En 's/.*\(pid ([0-9]+)\).*/\1/p' err)
	let_target_work 300
	kill "-$1" "$profiler"
	wait_for_profiler $((128 + $(kill -l "$1")))
	expect_nearly_all "$CHAIN"
}

# As Ctrl-C does. Job control gives the pipeline a process group of its own.
SIGINT_to_the_whole_pipeline_saves_the_profile() {
	start_target chain
	set -m
	env --default-signal "$BPFPROF" -F "$RATE" -p "$target" 2>err | env --default-signal cat >piped &
	set +m
	profiler=$(jobs -p %+)
	wait_for_sampling
	let_target_work 200
	kill -INT -- "-$profiler"
	wait_until has_ended "$profiler"
	expect_line err '^bpfprof: .*(-d|--duration)'
	use_saved_profile
	expect_nearly_all "$CHAIN"
}

interrupted_run_whose_reader_has_gone_succeeds() {
	start_recording_into_pipe
	# Stopped, the profiler learns of both at once.
	kill -STOP "$profiler"
	kill -INT "$profiler"
	end_reader
	kill -CONT "$profiler"
	wait_for_profiler 0
	use_saved_profile
	expect_nearly_all "$CHAIN"
}

SIGQUIT_is_for_the_command() {
	start_profiler -- bash -c "trap 'touch quit' QUIT; touch ready
		until [[ -e quit ]]; do sleep 0.02; done; exec $PROGRAMS/chain $(ms 300)"
	wait_until test -e ready
	kill -QUIT "$profiler"
	wait_for_profiler 0
	expect_share 50 100 "$CHAIN"
}

ctrl_c_reaches_a_command_in_its_own_group() {
	need_command script
	{
		wait_until grep -qs sampling terminal
		sleep_ms 200
		printf '\3'
	} | exits_with $((128 + 2)) env --default-signal SHELL=/bin/sh \
		script -qefc "exec $BPFPROF -o profile.folded -- timeout $(ms 9) sleep 99" terminal
}

a_signal_gets_away_from_a_stalled_reader() {
	mkfifo pipe
	exec 5<>pipe
	start_profiler -F $((5 * RATE)) -o pipe -- "$PROGRAMS/paths" "$(ms 10)e-3"
	wait_until read -r -t 0 -u 5
	kill -TERM "$profiler"
	wait_for_profiler 1
	use_saved_profile
	expect_nearly_all "$MAIN"
}

pretend_sudo_by_nobody() {
	SUDO_UID=$(id -u nobody) SUDO_GID=$(id -g nobody)
	export SUDO_USER=nobody SUDO_UID SUDO_GID
	chown nobody .
}

sudo_runs_the_command_as_the_caller() {
	pretend_sudo_by_nobody
	record -o profile.folded -- cat /proc/self/status
	expect_line out "^Uid:(.$SUDO_UID){4}\$"
	expect_line out "^Gid:(.$SUDO_GID){4}\$"
	expect_no_line out '^Groups:.*\b0\b'
	expect_line out '^CapPrm:.0+$'
}

sudo_gives_the_caller_the_output() {
	pretend_sudo_by_nobody
	cp "$PROGRAMS/chain" .
	record -o profile.folded -- ./chain "$(ms 300)"
	expect_equal 'the owner' "$(stat -c %u:%g profile.folded)" "$SUDO_UID:$SUDO_GID"
	mv profile.folded out
	expect_nearly_all "$CHAIN"
}

sudo_with_as_root() {
	pretend_sudo_by_nobody
	record --as-root -o profile.folded -- id -u
	expect_equal 'the user' "$(<out)" 0
}

is_unloaded() {
	! bpftool prog show id "$1" &>/dev/null
}

nothing_stays_attached_after() {
	local programs id

	need_command bpftool
	start_target chain
	start_profiler -p "$target"
	programs=$(grep -hs '^prog_id:' "/proc/$profiler/fdinfo/"* | cut -f 2 | sort -u)
	[[ $programs ]] || fail 'the profiler holds no BPF program'
	for id in $programs; do
		bpftool prog show id "$id" >/dev/null
	done
	kill "-$1" "$profiler"
	wait "$profiler" 2>/dev/null || true
	for id in $programs; do
		wait_until is_unloaded "$id"
	done
	let_target_work 20
}

check exit_status_is_the_commands
check command_ended_by_a_signal
check command_not_found
check command_not_executable
check command_starts_with_the_callers_signals
for signal in SIGINT SIGTERM; do
	check signal_writes_the_profile_and_spares_the_process $signal
	check signal_is_passed_on_to_a_command $signal
done
check SIGINT_to_the_whole_pipeline_saves_the_profile
check interrupted_run_whose_reader_has_gone_succeeds
check SIGQUIT_is_for_the_command
check ctrl_c_reaches_a_command_in_its_own_group
check a_signal_gets_away_from_a_stalled_reader
check sudo_runs_the_command_as_the_caller
check sudo_gives_the_caller_the_output
check sudo_with_as_root
check nothing_stays_attached_after SIGTERM
check nothing_stays_attached_after SIGKILL
finish
