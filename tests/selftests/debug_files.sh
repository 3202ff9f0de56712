#!/bin/bash
# SPDX-License-Identifier: BSD-2-Clause
# Names from a separate debug file, and none from that of another build. Needs cc and binutils.
# shellcheck source-path=SCRIPTDIR
source "$(dirname "$0")/lib/processes.sh"

for tool in cc objcopy readelf xz; do
	command -v $tool >/dev/null || skip_all "$tool is not installed"
done

# build TWIN [FLAG...]: make the stripped program TWIN, and TWIN.debug.
build() {
	cc -O2 -g -fomit-frame-pointer -fno-optimize-sibling-calls -DWORK="$1_work" -DFRAME_SIZE=32 \
		-Wl,--build-id "${@:2}" -o "$1" "$top/tests/programs/twin.c"
	objcopy --only-keep-debug "$1" "$1.debug"
	objcopy --strip-all "$1"
}

build_with_debuglink() {
	build a "$@"
	objcopy --add-gnu-debuglink=a.debug a
}

# Prints where the debug file of "a" belongs in a debug folder.
build_id_path() {
	readelf -n a | sed -En 's|.*Build ID: (..)(.*)|.build-id/\1/\2.debug|p'
}

record_a() {
	record "$@" -- ./a "$(ms 200)"
}

expect_names() {
	expect_nearly_all "$MAIN;library_work;a_work;$SPIN"
	expect_share 80 100 ';spin;count_to_\[i\](;|$)'
}

expect_no_names() {
	local unnamed='a\+0x[0-9a-f]+'

	expect_none ';([ab]_work|library_work|spin|main)(;|$)'
	expect_nearly_all ";__libc_start_main;.*$unnamed;$unnamed;$unnamed;$unnamed(;|\$)"
}

# by_build_ID none|zlib|zlib-gnu: the compression.
by_build_ID() {
	build a
	objcopy --compress-debug-sections="$1" a.debug
	install -D a.debug "debug/$(build_id_path)"
	mkdir empty
	record_a --debug-dir empty --debug-dir debug
	expect_names
}

by_build_ID_with_lines() {
	build a
	install -D a.debug "debug/$(build_id_path)"
	record_a --lines --debug-dir debug
	expect_nearly_all ';a_work \([^;]*twin\.c:[0-9]+\);spin \([^;]*workload\.h:[0-9]+\)'
}

# large_debug_file MODE: its DWARF is not read until the run has ended.
large_debug_file() {
	build a
	install -D a.debug "debug/$(build_id_path)"
	truncate -s 32M "debug/$(build_id_path)"
	record_a --mode "$1" --debug-dir debug
	# On a busy machine, the program mostly loses its CPU as it reads the clock.
	drop_stacks ';\[runnable\]$'
	keep_stacks ';spin(;|$)'
	expect_names
}

by_build_ID_from_another_build() {
	build a
	build b
	install -D b.debug "debug/$(build_id_path)"
	record_a --debug-dir debug
	expect_no_names
}

# by_debuglink FOLDER STYLE: with no build ID, only the link's CRC ties the two files.
by_debuglink() {
	build_with_debuglink "-Wl,--build-id=$2"
	mv a.debug saved
	install -D saved "$1/a.debug"
	record_a
	expect_names
}

by_debuglink_from_another_build() {
	build_with_debuglink "-Wl,--build-id=$1"
	build b "-Wl,--build-id=$1"
	mv b.debug a.debug
	record_a
	expect_no_names
}

symbols_only_in_gnu_debugdata() {
	build a
	objcopy --strip-debug a.debug mini
	xz mini
	objcopy --add-section .gnu_debugdata=mini.xz a
	record_a
	expect_nearly_all "$A_CHAIN"
}

in_place_of_a_debug_file() {
	build_with_debuglink
	rm a.debug
	make_special "$1" a.debug
	make_special "$1" "debug/$(build_id_path)"
	record_a --debug-dir debug
	expect_no_names
}

debug_file_cut_short() {
	build a
	install -D a.debug "debug/$(build_id_path)"
	truncate -s 2000 "debug/$(build_id_path)"
	record_a --debug-dir debug
	expect_no_names
}

record_a_in_a_container() {
	add_to_image a /a
	record -- "${CONTAINER[@]}" /a "$(ms 200)"
	keep_stacks '^a;'
}

inside_a_container() {
	build a
	install -D a.debug "image/usr/lib/debug/$(build_id_path)"
	record_a_in_a_container
	expect_names
}

link_out_of_a_container() {
	local path

	build a
	path=image/usr/lib/debug/$(build_id_path)
	mkdir -p "${path%/*}"
	ln -s "$PWD/a.debug" "$path"
	record_a_in_a_container
	expect_no_names
}

for compression in none zlib zlib-gnu; do
	check by_build_ID $compression
done
check by_build_ID_with_lines
check large_debug_file cpu
check large_debug_file wall
check by_build_ID_from_another_build
check by_debuglink . none
check by_debuglink .debug sha1
check by_debuglink_from_another_build none
check by_debuglink_from_another_build sha1
check symbols_only_in_gnu_debugdata
for kind in fifo device loop; do
	check in_place_of_a_debug_file $kind
done
check debug_file_cut_short
check inside_a_container
check link_out_of_a_container
finish
