#!/bin/bash
# SPDX-License-Identifier: BSD-2-Clause
# Code that is not where its file was mapped, or not in a file of its own.
# shellcheck source-path=SCRIPTDIR
source "$(dirname "$0")/lib/bpfprof.sh"

readonly MOVED="$MAIN;outer;inner;library_work;hidden_work;$SPIN"
readonly PAGE=65536 # the largest

text_is_moved_during_the_run() {
	profile moved 200 "$1" "$PROGRAMS/libwork.so"
	[[ $1 != slowly ]] || drop_stacks ";main;$SPIN"
	expect_nearly_all "$MOVED"
}

text_was_moved_before_the_run() {
	start_target moved "$1" "$PROGRAMS/${2:-libwork.so}" 2>said
	wait_until grep -q moved said
	record_target 150 -p "$target"
	expect_nearly_all "$MOVED"
}

other_code_does_not_get_the_names_of_an_unloaded_library() {
	profile moved 150 replaced "$PROGRAMS/libwork.so"
	expect_none 'library_|hidden_work|libwork'
	expect_share 80 100 ';\[unknown\](;|$)'
}

node_with_large_pages() {
	need_command node
	record -- node --use-largepages=on -e "
		const end = process.cpuUsage().user + $(ms 300000)
		while (process.cpuUsage().user < end) JSON.stringify(Array(9999).fill({ a: 1 }))"
	expect_share 0 10 ';\[unknown\]$'
	expect_share 20 100 "^node;$ENTRY;.*;node::Start;.*JsonStringif"
}

# Prints a copy of the program in which embedded_0 has that number.
numbered_copy() {
	sed "s/embedded_0/embedded_$1/g" "$PROGRAMS/embedded"
}

# An emulated timer stalls, so equal times may get unequal numbers of samples.
expect_both_copies() {
	expect_share 25 75 "$MAIN;outer;inner;embedded_1;$SPIN"
	expect_nearly_all "$MAIN;outer;inner;embedded_[12];$SPIN"
}

libraries_in_a_ZIP_archive() {
	numbered_copy 1 >one.so
	numbered_copy 2 >two.so
	python3 - >offsets <<-END
		import zipfile
		with zipfile.ZipFile("app.zip", "w") as archive:
		    for name in "one.so", "two.so":
		        member = zipfile.ZipInfo("lib/" + name)
		        header_end = archive.fp.tell() + 30 + len(member.filename)
		        member.extra = bytes(-header_end % $PAGE)
		        archive.writestr(member, open(name, "rb").read())
		        print(header_end + len(member.extra))
	END
	mapfile -t offsets <offsets
	record -o run.bpfprof -o run.pb.gz -- "$PROGRAMS/embedded" "$(ms 150)" app.zip "${offsets[@]}"
	python3 -m gzip -d run.pb.gz
	grep -qaF 'app.zip!/lib/two.so' run.pb || fail 'the member is not named'
	exits_with 0 "$BPFPROF" report run.bpfprof
	expect_both_copies
}

programs_that_are_appended_to_another() {
	local number offsets=()

	cp "$PROGRAMS/chain" bundle
	for number in 1 2; do
		truncate -s "%$PAGE" bundle
		offsets+=("$(stat -c %s bundle)")
		numbered_copy $number >>bundle
	done
	profile embedded 150 bundle "${offsets[@]}"
	expect_both_copies
}

for how in in_place slowly remapped memfd; do
	check text_is_moved_during_the_run $how
done
for how in in_place remapped memfd; do
	check text_was_moved_before_the_run $how
done
# Only an inaccessible gap is mapped next to its text, as is usual on arm64.
check text_was_moved_before_the_run in_place libwork-spaced.so
check other_code_does_not_get_the_names_of_an_unloaded_library
check_unless "$EMULATED" node_with_large_pages
check libraries_in_a_ZIP_archive
check programs_that_are_appended_to_another
finish
