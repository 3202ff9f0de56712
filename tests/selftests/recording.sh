#!/bin/bash
# SPDX-License-Identifier: BSD-2-Clause
# Recordings as a run writes them: what they keep, their size, cut short, and rotated.
# shellcheck source-path=SCRIPTDIR
source "$(dirname "$0")/lib/bpfprof.sh"

readonly DATED='bpfprof-[0-9]{8}T[0-9]{6}Z'

# report ARGUMENT...
report() {
	exits_with 0 "$BPFPROF" report "$@"
}

# info FILE PATH: print a value of `info --json`, by a path such as cost.bpf_time_us.
info() {
	"$BPFPROF" info --json "$1" 2>/dev/null | python3 -c '
import functools, json, sys
print(functools.reduce(lambda value, key: value[key], sys.argv[1].split("."), json.load(sys.stdin)))' "$2"
}

same_as_written_directly() {
	profile "$@" -o direct.folded -o run.bpfprof -- inlined 150
	report run.bpfprof "$@"
	diff direct.folded out || fail 'the run (<) and its recording (>) differ'
	expect_between 'the number of samples' "$(samples)" 100 400
}

keeps_what_the_view_leaves_out() {
	need_runtime cpython
	record -K --frames native -o run.bpfprof -- /usr/bin/python3 -c '
import os, time
def reads():
    with open("/dev/urandom", "rb", 0) as noise:
        while time.process_time() < 0.2:
            noise.read(1 << 16)
reads()'
	report run.bpfprof --lines --threads --group-by cmdline
	expect_share 60 100 "^/usr/bin/python3 -c [^;]+;python3/[0-9]+;.*;reads \\(<string>:6\\);.*$KERNEL_FRAMES"
}

opens_without_root_or_the_program() {
	need_command setpriv
	cp "$PROGRAMS/chain" "$BPFPROF" .
	record -o run.bpfprof -- ./chain "$(ms 150)"
	readelf --notes chain | sed -n 's/.*Build ID: //p' >id
	rm chain
	chown 65534 run.bpfprof
	exits_with 0 setpriv --reuid 65534 --regid 65534 --clear-groups "./${BPFPROF##*/}" report run.bpfprof
	expect_nearly_all "$CHAIN"
	exits_with 0 "$BPFPROF" info --json run.bpfprof
	expect_line out "$(<id)"
}

frames_with_offsets() {
	"$top/tests/readers/recording_frames.py" "$1"
}

# frames_keep_their_offsets PROGRAM: addr2line and objdump find the same code at each offset.
frames_keep_their_offsets() {
	local program id path build_id offset name

	need_command addr2line
	program=$(realpath "$PROGRAMS/$1")
	id=$(readelf --notes "$program" | sed -n 's/.*Build ID: //p')
	record -o run.bpfprof -- "$program" "$(ms 150)"
	report run.bpfprof -o copy.bpfprof
	frames_with_offsets copy.bpfprof | grep -E ' (main|outer|inner|spin)$' >frames
	expect_equal 'the functions' "$(cut -d' ' -f4 frames | sort -u | xargs)" 'inner main outer spin'
	while read -r path build_id offset name; do
		expect_equal "the module of $name" "$path $build_id" "$program $id"
		addr2line --functions --inlines -e "$program" "$offset" >found
		expect_line found "^$name\$"
	done <frames
	# A caller's offset is the last byte of its call, so the return address follows it.
	offset=$(awk '$4 == "outer" { print $3; exit }' frames)
	objdump -d "$program" | grep -B1 -E "^ *$(printf %x $((offset + 1))):" >call
	expect_line call '<inner[>+]'
}

version_2_keeps_its_labels_and_offsets() {
	local base=$top/tests/recordings/v2

	report "$base.bpfprof" -f stalls --limit 3
	diff "$base.stalls" out || fail 'the runs of fibers that it held (<) and that are read (>) differ'
	report "$base.bpfprof" -o copy.bpfprof
	frames_with_offsets "$base.bpfprof" >before
	expect_line before ' 0x[0-9a-f]+ '
	frames_with_offsets copy.bpfprof | diff before - || fail 'the copy has other offsets'
}

at_most_4_bytes_a_sample() {
	local size count

	profile -o run.bpfprof -- chain 3000
	size=$(stat -c %s run.bpfprof) count=$(reported samples)
	echo "$size bytes for $count samples"
	expect_between 'the size' "$size" $((count / 4)) $((count * 4))
	report run.bpfprof
	expect_equal 'the number of samples' "$(samples)" "$count"
}

# unpack FILE: print the content of its chunks.
unpack() {
	python3 - "$1" <<-'END'
		import struct, sys, zlib
		data, at = open(sys.argv[1], "rb").read(), 12
		while at < len(data):
		    size, = struct.unpack_from("<I", data, at)
		    sys.stdout.buffer.write(zlib.decompress(data[at + 16:at + 16 + size]))
		    at += 16 + size
	END
}

# A cold stack that is whole was unwound from a copy, and that had the secret's frame in it.
holds_no_stack_memory() {
	local secret=not-for-any-profile

	SECRET=$secret start_target secret
	wait_until grep -qsx "holding $secret" target.out
	record_target 100 -p "$target" -o run.bpfprof
	expect_between 'the number of stacks that were copied' "$(info run.bpfprof cold)" 1 9999
	report run.bpfprof
	expect_share 100 100 "$CHAIN"
	unpack run.bpfprof >unpacked
	expect_line unpacked "secret $FOREVER"
	expect_no_line unpacked "$secret"
}

killed_loses_at_most_a_second() {
	local started elapsed

	start_target chain
	start_profiler -p "$target" -o run.bpfprof
	started=${EPOCHREALTIME/./}
	sleep "$1"
	kill -KILL "$profiler"
	elapsed=$((${EPOCHREALTIME/./} - started))
	wait_for_profiler 137
	expect_between 'the duration' "$(info run.bpfprof duration_us)" \
		$((elapsed - 1000000)) $((elapsed + 200000))
	report run.bpfprof
	expect_line err 'run.bpfprof is cut off'
	expect_nearly_all "$CHAIN"
}

# Each millisecond has a new stack, so the disk takes a chunk or two, and is full within seconds.
full_disk_keeps_what_was_written() {
	local taken written saved

	mkdir small
	"$PROGRAMS/paths" 3 &
	# shellcheck disable=SC2016
	exits_with 1 unshare --mount sh -c 'mount -t tmpfs -o size=12k tmpfs small
		"$@" -o small/run.bpfprof
		status=$?
		cp small/run.bpfprof . && exit "$status"' sh "$BPFPROF" -F 997 -p $! -d 30
	expect_line err 'cannot write small/run.bpfprof: No space left on device'
	taken=$(reported samples) written=$(reported written) saved=$(sed -n 's/.*; saved to //p' err)
	report run.bpfprof
	expect_line err 'run.bpfprof is cut off'
	expect_equal 'the samples on the full disk' "$(samples)" "$written"
	expect_nearly_all "$MAIN(;zero|;one)+;(even|odd);$SPIN"
	report "$saved"
	expect_no_line err .
	expect_equal 'the samples that were saved' "$(samples)" "$taken"
}

through_a_pipe() {
	"$BPFPROF" -F "$RATE" -f recording -- "$PROGRAMS/chain" "$(ms 150)" 2>err | "$BPFPROF" report - >out
	expect_equal 'the number of samples' "$(samples)" "$(reported samples)"
	expect_nearly_all "$CHAIN"
}

one_file_in_a_folder() {
	profile --output-dir new -f pprof -- chain 50
	ls new >listing
	expect_equal 'the number of files' "$(wc -l <listing)" 1
	expect_line listing "^$DATED\\.pb\\.gz\$"
}

# rotation FORMAT ENDING
rotation() {
	local count file

	start_target chain
	record -p "$target" -d 3 --rotate 1 --output-dir folder -f "$1"
	count=$(reported samples)
	ls -A folder >listing
	expect_equal 'the number of files' "$(grep -Ecx "$DATED\\.$2" listing)/$(wc -l <listing)" 3/3
	for file in folder/*; do
		report "$file"
		expect_no_line err 'cut off'
		expect_nearly_all "$CHAIN"
	done
	report folder/*
	expect_equal 'the samples of all files' "$(samples)" "$count"
}

# Each period starts with empty tables, and must name everything again.
rotation_keeps_interpreted_names() {
	local file

	need_runtime cpython
	record --rotate 1 --output-dir folder --lines --group-by cmdline -- /usr/bin/python3 -c '
import time
def spins():
    while time.monotonic() < end: pass
end = time.monotonic() + 2.5
spins()'
	for file in folder/*; do
		cp "$file" out
		expect_share 85 100 '^/usr/bin/python3 -c .*;spins \(<string>:4\)'
	done
}

# A subshell never calls exec, so its command line is the one that it inherited.
a_forked_child_keeps_its_command_line() {
	local file

	record --rotate 1 --output-dir folder --group-by cmdline -- \
		bash -c '(while ((SECONDS < 3)); do :; done); true'
	expect_between 'the number of files' "$(find folder -type f | wc -l)" 2 4
	for file in $(find folder -type f | sort | head -n 2); do
		cp "$file" out
		expect_share 90 100 '^[^;]*bash -c \(while'
	done
}

released_version_still_opens() {
	local base=$top/tests/recordings/$1

	report "$base.bpfprof" --lines --threads --frames all
	diff "$base.folded" out || fail 'what it held (<) and what is read (>) differ'
	expect_no_line err .
}

# released_version_keeps_its_memory NAME BYTES
released_version_keeps_its_memory() {
	expect_equal 'the peak' "$(info "$top/tests/recordings/$1.bpfprof" resident.peak_bytes)" "$2"
}

# released_version_keeps_its_times NAME RANGE COUNT
released_version_keeps_its_times() {
	report "$top/tests/recordings/$1.bpfprof" --time "$2"
	expect_equal 'the number of samples' "$(samples)" "$3"
}

check same_as_written_directly
check same_as_written_directly --lines --threads --group-by pid
check keeps_what_the_view_leaves_out
check opens_without_root_or_the_program
check frames_keep_their_offsets chain
check frames_keep_their_offsets chain-no-pie
check at_most_4_bytes_a_sample
check holds_no_stack_memory
check killed_loses_at_most_a_second 1.6
check full_disk_keeps_what_was_written
check through_a_pipe
check one_file_in_a_folder
check rotation recording bpfprof
check rotation folded folded
check rotation_keeps_interpreted_names
check a_forked_child_keeps_its_command_line
for file in "$top"/tests/recordings/*.bpfprof; do
	check released_version_still_opens "$(basename "$file" .bpfprof)"
done
check released_version_keeps_its_times v1 0.1-1.2 31
check released_version_keeps_its_times v1-wall 0.1-0.2 100000
check released_version_keeps_its_memory v1-wall 1867776
check version_2_keeps_its_labels_and_offsets
finish
