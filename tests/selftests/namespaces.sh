#!/bin/bash
# SPDX-License-Identifier: BSD-2-Clause
# Targets in containers, and the profiler in a PID namespace, which is all that -a then covers.
# shellcheck source-path=SCRIPTDIR
source "$(dirname "$0")/lib/processes.sh"

readonly GENERATED="$MAIN;outer;inner;generated code_\\[j\\];$SPIN"

# At the same path outside the container lies the other twin.
make_image_of_B() {
	cp "$PROGRAMS/twin-a" twin
	add_to_image "$PROGRAMS/twin-b" "$PWD/twin"
}

container_that_already_runs() {
	make_image_of_B
	"${CONTAINER[@]}" "$PWD/twin" "$FOREVER" &
	target=$(child_of $!)
	wait_until grep -qx twin "/proc/$target/comm"
	record_target 200 --group-by pid -p "$target"
	expect_share 100 100 "^twin/$target;"
	expect_nearly_all "$B_CHAIN"
}

container_that_comes_and_goes() {
	make_image_of_B
	record -- "${CONTAINER[@]}" "$PWD/twin" "$(ms 300)"
	keep_stacks '^twin;'
	expect_nearly_all "$B_CHAIN"
}

# record_emit MODE: it is process 1, and has a /tmp of its own.
record_emit() {
	add_to_image "$PROGRAMS/emit" /emit
	record -- "${CONTAINER[@]}" /emit "$(ms 300)" "$1"
	keep_stacks '^emit;'
}

perf_map_in_a_container() {
	record_emit "$1"
	expect_nearly_all "$GENERATED"
}

perf_map_of_a_10_ms_process() {
	add_to_image "$PROGRAMS/emit" /emit
	record -- "${CONTAINER[@]}" /emit "$(ms 10)" early
	expect_some "$GENERATED"
}

write_map() {
	echo '40000000 100 generated code' >"$1"
}

# record_emit_and_write_map FILE: it is written after the process began, so it is not stale.
record_emit_and_write_map() {
	add_to_image "$PROGRAMS/emit" /emit
	"${CONTAINER[@]}" /emit "$FOREVER" never &
	target=$(child_of $!)
	wait_until grep -qx emit "/proc/$target/comm"
	write_map "${1/ROOT//proc/$target/root}"
	record_target 200 -p "$target"
}

expect_only_the_generated_code_unnamed() {
	expect_none 'generated code'
	expect_nearly_all "$MAIN;outer;inner;[^;]+;$SPIN"
}

perf_map_written_by_another_process() {
	record_emit_and_write_map ROOT/tmp/perf-1.map
	expect_nearly_all "$GENERATED"
}

perf_map_that_links_out_of_the_container() {
	mkdir -p image/tmp
	ln -s "$PWD/outside.map" image/tmp/perf-1.map
	record_emit_and_write_map outside.map
	expect_only_the_generated_code_unnamed
}

perf_map_of_an_earlier_process() {
	mkdir -p image/tmp
	write_map image/tmp/perf-1.map
	touch -d '1 minute ago' image/tmp/perf-1.map
	record_emit never
	expect_only_the_generated_code_unnamed
}

in_place_of_a_perf_map() {
	make_special "$1" image/tmp/perf-1.map
	record_emit never
	expect_only_the_generated_code_unnamed
}

# Start a PID namespace that lasts until the case ends. "${inside[@]}" COMMAND... runs there.
start_namespace() {
	local init

	unshare --pid --fork --mount-proc --kill-child sleep infinity &
	init=$(child_of $!)
	wait_until grep -qx sleep "/proc/$init/comm"
	[[ ! /proc/$init/ns/pid -ef /proc/self/ns/pid ]] || fail 'there is no new PID namespace'
	inside=(nsenter --target "$init" --pid --mount "--wd=$PWD")
}

# start_target_inside PATH. Sets $target, and $inner_pid to its id in the namespace.
start_target_inside() {
	"${inside[@]}" "$1" "$FOREVER" &
	target=$(child_of $!)
	wait_until runs_program "$target" "$1"
	inner_pid=$(awk '$1 == "NSpid:" { print $NF }' "/proc/$target/status")
}

start_profiler_inside() {
	env --default-signal "${inside[@]}" "$BPFPROF" -F "$RATE" "$@" >out 2>err &
	profiler=$!
	wait_for_sampling
}

stop_profiler_inside() {
	kill -INT "$(child_of "$profiler")"
	wait_for_profiler 0
}

profiler_in_a_PID_namespace() {
	start_namespace
	start_target_inside "$PROGRAMS/twin-a"
	start_profiler_inside --group-by pid --threads -p "$inner_pid"
	let_target_work 200
	stop_profiler_inside
	expect_nearly_all "^twin-a/$inner_pid;twin-a/$inner_pid;.*;main;library_work;a_work;$SPIN"
}

all_covers_the_namespace_and_those_below_it() {
	start_namespace
	start_target_inside "$PROGRAMS/twin-a"
	start_profiler_inside -a
	"${inside[@]}" unshare --pid --fork "$PROGRAMS/twin-b" "$(ms 300)"
	let_target_work 100
	stop_profiler_inside
	expect_line err "^bpfprof: sampling everything at $RATE Hz"
	expect_between 'the number of samples of twin-b' "$(samples '^twin-b;')" \
		$(($(ms 240) * RATE / 1000)) $(($(ms 360) * RATE / 1000))
	expect_twins
}

all_shows_PIDs_as_the_caller_sees_them() {
	local nested

	start_namespace
	start_profiler_inside --all --group-by pid
	"${inside[@]}" unshare --pid --fork "$PROGRAMS/twin-b" "$FOREVER" &
	target=$(child_of "$(child_of $!)")
	nested=$(awk '$1 == "NSpid:" { print $(NF - 1) }' "/proc/$target/status")
	let_target_work 200
	stop_profiler_inside
	keep_stacks "$B_CHAIN"
	expect_share 100 100 "^twin-b/$nested;"
}

# At this rate each run is over within the ring reader's longest pause, and takes its root with it.
all_reaches_a_containers_short_program() {
	add_to_image "$PROGRAMS/twin-b" /twin
	add_to_image "$BASH" /bash
	mkfifo image/never
	start_namespace
	start_profiler_inside -a -F 99
	"${inside[@]}" env --chdir="$PWD" "${CONTAINER[@]}" /bash -c \
		'for _ in {1..400}; do /twin 1; read -rt 0.005 <>/never; done; exit 0'
	stop_profiler_inside
	keep_stacks '^twin;'
	expect_share 0 10 ';twin\+0x'
	expect_some "$B_CHAIN"
}

# Only the parent's mappings are reported, so its files must be opened before it leaves.
all_reaches_the_child_of_a_program_under_another_root() {
	local spin='while ((SECONDS < 99)); do :; done'

	add_to_image "$BASH" /bash
	mkfifo image/never
	start_namespace
	start_profiler_inside -a -F 49
	"${inside[@]}" chroot image /bash -c \
		"{ read -rt 0.1; $spin; } <>/never & read -rt 0.03 <>/never; exit 0"
	sleep_ms 400
	stop_profiler_inside
	expect_some '^bash;.*;main;.*execute_command'
	expect_no_line err 'cannot open'
}

# Each copy has the name and the size of the one before it.
all_reaches_a_program_that_is_made_again() {
	start_namespace
	start_profiler_inside -a -F 199
	for _ in {1..7}; do
		cp "$PROGRAMS/twin-b" twin
		"${inside[@]}" ./twin 12
		rm twin
		sleep 0.12
	done
	stop_profiler_inside
	expect_some "$B_CHAIN"
	expect_no_line err 'cannot open'
}

# The outsider works, and maps its own file during the run. The insider shows that opens are seen.
all_leaves_an_outsider_alone() {
	local outsider

	cp "$PROGRAMS/reload" outsider
	cp "$PROGRAMS/twin-a" insider
	./outsider "$FOREVER" "$PROGRAMS"/libtwin-{a,b}.so 10 >turns &
	outsider=$!
	wait_until grep -q libtwin-a turns
	start_namespace
	start_target_inside ./insider
	"$PROGRAMS/opens" outsider insider >opened &
	wait_until grep -q ready opened

	start_profiler_inside -a -v
	kill -USR1 "$outsider"
	wait_until grep -q libtwin-b turns
	let_target_work 300
	stop_profiler_inside
	expect_some "$A_CHAIN"
	expect_share 100 100 '^(insider|bpfprof[^;]*|sleep);'
	wait_until grep -q insider opened
	expect_no_line opened outsider
	expect_no_line err 'outsider|libtwin'
}

check container_that_already_runs
check container_that_comes_and_goes
check perf_map_in_a_container early
check perf_map_in_a_container late
check perf_map_of_a_10_ms_process
check perf_map_written_by_another_process
check perf_map_of_an_earlier_process
check perf_map_that_links_out_of_the_container
for kind in fifo device loop; do
	check in_place_of_a_perf_map $kind
done
check profiler_in_a_PID_namespace
check all_covers_the_namespace_and_those_below_it
check all_shows_PIDs_as_the_caller_sees_them
check all_reaches_a_containers_short_program
check all_reaches_the_child_of_a_program_under_another_root
check all_reaches_a_program_that_is_made_again
check all_leaves_an_outsider_alone
finish
