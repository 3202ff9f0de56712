# SPDX-License-Identifier: BSD-2-Clause
# shellcheck shell=bash
# What a selftest sources: ways to run bpfprof, and the assertions of ktap.sh and folded.sh.
# bpfprof's standard output goes to the file "out", and its standard error to "err".
#
#   BPFPROF      the binary under test; build/bpfprof by default
#   PROGRAMS     the folder that `make test-programs` filled; built now by default
#   RATE         samples a second, 997 by default; lower it under emulation
#   TIME_SCALE   a whole factor on every duration, 1 by default; raise it as RATE falls
#
# shellcheck source-path=SCRIPTDIR
set -u
export LC_ALL=C
unset SUDO_UID SUDO_GID SUDO_USER

library=$(dirname "$(realpath "${BASH_SOURCE[0]}")")
source "$library/ktap.sh"
source "$library/folded.sh"

top=${library%/tests/selftests/lib}
BPFPROF=$(realpath -m "${BPFPROF:-$top/build/bpfprof}")
: "${RATE:=997}" "${TIME_SCALE:=1}"

((EUID == 0)) || skip_all 'loading a BPF program needs root'
[[ -e /sys/kernel/btf/vmlinux ]] || skip_all 'the kernel has no BTF'
if [[ -z ${PROGRAMS:-} ]]; then
	make -s -C "$top" test-programs >&2 || exit 1
	PROGRAMS=$top/build/tests/programs
fi
PROGRAMS=$(realpath "$PROGRAMS")
if [[ ! -x $BPFPROF || ! -f $PROGRAMS/manifest ]]; then
	echo "Bail out! $BPFPROF or $PROGRAMS is missing: run make all test-programs"
	exit 1
fi

# On ppc64le, _start branches to __libc_start_main and leaves no frame.
ENTRY='_start;__libc_start_main'
[[ $(uname -m) != ppc64le ]] || ENTRY=__libc_start_main

# shellcheck disable=SC2034 # These are for the scripts.
readonly \
	MAIN="^[^;]+;$ENTRY;([^;]+;)*main" \
	SPIN='spin(;|$)' \
	TRUNCATED='^[^;]+;\[truncated\]' \
	KERNEL_FRAMES='(;[^;]+_\[k\])+$' \
	CLOSING_LINE='^bpfprof: [0-9]+ samples? in [0-9]+\.[0-9][0-9] s, [0-9.]+% complete, [0-9]+ lost'
# shellcheck disable=SC2034
readonly CHAIN="$MAIN;outer;inner;$SPIN" FOREVER=$((60000 * TIME_SCALE))

# Reasons for check_unless. Each is empty where it does not apply.
NOT_X86_64='' EMULATED=''
[[ $(uname -m) == x86_64 ]] || NOT_X86_64='it is for x86-64'
[[ ${IN_GUEST:-} != 1 ]] || EMULATED='an emulated guest is too slow, or lacks the tools'
# shellcheck disable=SC2034
readonly NOT_X86_64 EMULATED

# Inside a case: tests/programs/rules.mk does not build every program for every architecture.
need_program() {
	grep -qx -- "$1" "$PROGRAMS/manifest" || unsupported "$1 is not built for this architecture"
}

has_runtime() {
	grep -qx -- "runtime:$1" "$PROGRAMS/manifest"
}

# Inside a case that needs the frames of that runtime of user/runtime/list.
need_runtime() {
	has_runtime "$1" || skip "the runtime $1 is not built"
}

script_needs_runtime() {
	has_runtime "$1" || skip_all "the runtime $1 is not built"
}

has_PMU() {
	compgen -G '/sys/bus/event_source/devices/*/events/cpu[-_]cycles' >/dev/null
}

# ms N: print N milliseconds, scaled.
ms() {
	echo $(($1 * TIME_SCALE))
}

sleep_ms() {
	sleep "$(ms "$1")e-3"
}

# exits_with STATUS COMMAND...
exits_with() {
	local status=0

	"${@:2}" >out 2>err || status=$?
	expect_equal 'the exit status' "$status" "$1"
}

# record ARGUMENT...: run bpfprof at RATE, and expect success.
record() {
	exits_with 0 "$BPFPROF" -F "$RATE" "$@"
}

# profile [OPTION... --] PROGRAM MS [ARGUMENT...]: record a test program for MS of CPU time.
profile() {
	local options=()

	while [[ " $* " == *' -- '* ]]; do
		[[ $1 == -- ]] || options+=("$1")
		shift
	done
	record "${options[@]}" -- "$PROGRAMS/$1" "$(ms "$2")" "${@:3}"
}

runs_program() {
	[[ /proc/$1/exe -ef $2 ]]
}

# start_target PROGRAM [ARGUMENT...]: run a test program until the case ends. Sets $target.
start_target() {
	"$PROGRAMS/$1" "$FOREVER" "${@:2}" >target.out &
	target=$!
	wait_until runs_program "$target" "$PROGRAMS/$1"
}

is_sampling() {
	grep -qs '^bpfprof: sampling ' err
}

is_sampling_or_has_ended() {
	is_sampling || { [[ -v profiler ]] && has_ended "$profiler"; }
}

wait_for_sampling() {
	wait_until is_sampling_or_has_ended
	is_sampling || fail 'bpfprof ended before it began to sample'
}

# start_profiler ARGUMENT...: return once sampling has begun. Sets $profiler.
start_profiler() {
	rm -f err
	# A shell starts its background jobs with SIGINT ignored.
	env --default-signal "$BPFPROF" -F "$RATE" "$@" >out 2>err &
	profiler=$!
	wait_for_sampling
}

stop_profiler() {
	kill -INT "$profiler"
	wait_for_profiler 0
}

has_ended() {
	! kill -0 "$1" 2>/dev/null
}

# wait_for_profiler STATUS
wait_for_profiler() {
	local status=0

	wait_until has_ended "$profiler"
	wait "$profiler" || status=$?
	expect_equal 'the exit status' "$status" "$1"
}

cpu_ticks() {
	awk '{ sub(/.*\) /, ""); print $12 + $13 }' "/proc/$1/stat"
}

has_used_ticks() {
	(($(cpu_ticks "$1") >= $2))
}

# let_target_work MS: wait until $target has used that much more CPU time. A tick is 10 ms.
let_target_work() {
	wait_until has_used_ticks "$target" $(($(cpu_ticks "$target") + $(ms "$1") / 10))
}

# record_target MS ARGUMENT...: record while $target uses MS of CPU time, then interrupt.
record_target() {
	start_profiler "${@:2}"
	let_target_work "$1"
	kill -INT "$profiler"
	wait_for_profiler 0
}

# Record a chain into a pipe until there is something to save. Sets $reader.
start_recording_into_pipe() {
	start_target chain
	mkfifo out
	cat out >piped &
	reader=$!
	start_profiler -p "$target"
	let_target_work 200
}

end_reader() {
	kill "$reader"
	wait "$reader" || true
}

# reported WORD: print the number before WORD on the last line of standard error that has one.
reported() {
	sed -En "s/^bpfprof:(.* )? ?([0-9]+) ${1/#samples/samples?}.*/\\2/p" err | tail -n 1 | grep . ||
		fail "no count of '$1' was reported"
}

# The machine's other BPF programs make the kernel skip a tick now and then, which counts as lost.
expect_none_dropped() {
	expect_equal 'the warning of a full buffer' "$(grep 'did not fit' err)" ''
	expect_between 'the number lost' "$(reported lost)" 0 $((2 + $(reported samples) / 1000))
}

# expect_error STATUS REGEX COMMAND...: one line on standard error, and no profile.
expect_error() {
	exits_with "$1" "${@:3}"
	expect_equal 'the number of lines on standard error' "$(wc -l <err)" 1
	expect_line err "^bpfprof: .*($2)"
	[[ ! -s out ]] || fail 'standard output is not empty'
}

# expect_json EXPRESSION: it is true in Python, with the keys of the object in "out" as its names.
expect_json() {
	python3 -c 'import json, sys; sys.exit(not eval(f"({sys.argv[1]})", json.load(sys.stdin)))' \
		"$1" <out || fail "not true: $1"
}

# Make the file that the closing line names the profile under test.
use_saved_profile() {
	local saved

	expect_line err "$CLOSING_LINE; saved to (.*/)?bpfprof-[0-9]{8}T[0-9]{6}Z\\.folded\$"
	saved=$(sed -n 's/.*; saved to //p' err)
	mv "$saved" out
}

# Shares of the samples in the crew program's three jobs would depend on the scheduler.
expect_jobs() {
	local job

	for job in main thread child; do
		if [[ " $* " == *" $job "* ]]; then
			expect_some ";${job}_job;$SPIN"
		else
			expect_none ";${job}_job"
		fi
	done
	expect_entry_points
}
