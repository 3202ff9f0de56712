#!/bin/bash
# SPDX-License-Identifier: BSD-2-Clause
# The commands that read files: report, diff's inputs and info; filters; and bad input.
# shellcheck source-path=SCRIPTDIR
source "$(dirname "$0")/lib/bpfprof.sh"

# One run serves every case: CREW.bpfprof, and CREW.folded with threads and PIDs.
# shellcheck disable=SC2154 # It is from ktap.sh.
readonly CREW=$ktap_scratch/crew

need_crew() {
	[[ -f $CREW.folded ]] ||
		profile -o "$CREW.bpfprof" -o "$CREW.folded" --threads --group-by pid -- crew 150
	cp "$CREW.bpfprof" a.bpfprof
	cp "$CREW.folded" a.folded
	total=$(awk '{ sum += $NF } END { print sum }' a.folded)
}

report() {
	exits_with 0 "$BPFPROF" report "$@"
}

# refused REGEX ARGUMENT...: by report, and at once.
refused() {
	expect_error 1 "$1" timeout $((20 * TIME_SCALE)) "$BPFPROF" report "${@:2}"
}

# info_of FILE EXPRESSION: print a Python expression over the keys of info --json.
info_of() {
	"$BPFPROF" info --json "$1" 2>err |
		python3 -c 'import json, sys; print(eval(sys.argv[1], json.load(sys.stdin)))' "$2"
}

# overwrite FILE OFFSET BYTES
overwrite() {
	printf '%b' "$3" | dd of="$1" bs=1 seek="$2" conv=notrunc status=none
}

content_tells_the_kind() {
	need_crew
	gzip -c a.bpfprof >recording.txt
	{ head -n 1 a.folded | gzip; tail -n +2 a.folded | gzip; } >text.bpfprof
	for input in a.bpfprof a.folded recording.txt text.bpfprof; do
		report "$input" --threads --group-by pid
		cmp out a.folded
		report - --threads --group-by pid < <(dd if="$input" bs=1 status=none)
		cmp out a.folded
		expect_no_line err .
	done
	report <(cat a.bpfprof) <(cat recording.txt) - <"$CREW.bpfprof"
	expect_equal 'the total' "$(samples)" $((3 * total))
	refused 'standard input can be read only once' - - <a.folded
}

root_starts_the_stacks() {
	printf 'p;%s\n' 'main;a;f;g;f;h 1' 'main;b;f;g;f;h 2' 'main;g 4' 'main;libz.so.1.3+0x10;k 8' >in
	report in --root '^f$'
	expect_equal 'the stacks' "$(<out)" 'p;f;g;f;h 3'
	report in --root '^g$' --root '^b$' --ignore '^a$'
	expect_equal 'the stacks' "$(sort out | xargs)" 'p;b;f;g;f;h 2 p;g 4'
	report in --root '\[libz.so.1]'
	expect_equal 'the stacks' "$(<out)" 'p;libz.so.1.3+0x10;k 8'
	report in --ignore '\[libz.so.1]'
	expect_equal 'the total' "$(samples)" 7
	report in --focus '[libz.so.1]'
	expect_line err 'matches any one of those characters'
	exits_with 0 "$BPFPROF" diff in <(echo 'p;c;f;g;f;h 5') --root '^f$'
	expect_equal 'the diff' "$(<out)" 'p;f;g;f;h 3 5'
	report <(echo 'main;f 1') --root '^main$'
	expect_equal 'the stacks' "$(<out)" 'main;f 1'
	expect_error 2 back-references "$BPFPROF" report in --root '(a)\1'
}

root_is_kept_by_a_recording() {
	need_crew
	report a.bpfprof --focus '^spin$' --threads
	total=$(samples)
	report a.bpfprof --root '^spin$' -U -o cut.bpfprof
	report cut.bpfprof --time 0- --threads
	expect_between 'the samples from spin on' "$(samples '^[^;]*;[^;]*;spin(;|$)')" $((total ? total : 1)) "$total"
	mv out from_the_cut
	report a.bpfprof --root '^spin$' --threads
	cmp out from_the_cut
}

ending_counts_before_gz() {
	local ending

	need_crew
	for ending in folded svg html speedscope.json; do
		report a.bpfprof -o "plain.$ending" -o "packed.$ending.gz"
		zcat "packed.$ending.gz" | cmp - "plain.$ending"
	done
	report a.bpfprof -o packed.bpfprof.gz
	expect_equal 'the format' "$(info_of packed.bpfprof.gz format)" recording
}

needs_no_root() {
	need_crew
	cp "$BPFPROF" bpfprof
	exits_with 0 setpriv --reuid 65534 --regid 65534 --clear-groups ./bpfprof report - <a.bpfprof
	expect_equal 'the total' "$(samples)" "$total"
}

our_text_comes_back_the_same() {
	need_crew
	report a.bpfprof "$@" -o text.folded
	report text.folded -o again.bpfprof -o -
	cmp out text.folded
	expect_no_line err .
	report again.bpfprof
	cmp out text.folded
}

text_of_other_tools_comes_back_sorted() {
	cat >other.folded <<-'EOF'
		<module> (run.py:9);work (run.py:0);inflate (libz.so.1);crc (crc32.c:5) 3
		java;start_thread;java/lang/Thread.run_[j];-;schedule_[k];[unknown] 2
		swapper/1;cpu_idle+0x1a;finish_[w] 7
		alone 1
		process 12:"python a.py";thread (0x7F01): MainThread;std::sort<int (*)(int)>(int) 4
	EOF
	report other.folded
	sort other.folded | cmp out -
}

views_work_on_text() {
	echo 'p/1;t/2;[truncated];main (a.c:1);f (a.py:2);[gc];vm [eval];read;sys_[k] 1' >in
	report in -K --group-by name
	expect_equal 'the stack' "$(<out)" 'p;t/2;sys_[k] 1'
	report in --frames interp
	expect_equal 'the stack' "$(<out)" 'p/1;t/2;[truncated];f (a.py:2);[gc];vm [eval] 1'
	report in --frames native -U
	expect_equal 'the stack' "$(<out)" 'p/1;t/2;[truncated];main (a.c:1);read 1'
	report - --threads --group-by cgroup <<<'p;f 1'
	expect_equal 'the stack' "$(<out)" 'p;f 1'
	expect_line err 'warning: --threads has no effect'
	expect_line err 'warning: --group-by has no effect'
}

saved_on_windows() {
	need_crew
	sed 's/$/ \r/' a.folded | iconv -t "$1" | gzip >saved
	report saved
	cmp out a.folded
}

utf16_needs_its_bom() {
	need_crew
	iconv -t UTF-16BE a.folded >bare
	refused 'bare is binary data.*UTF-16 text needs a byte order mark' bare
	report - < <(printf '\xfe\xff' && cat bare)
	cmp out a.folded
}

rates_are_scaled() {
	local slow

	need_crew
	record -F $((RATE / 4)) -o slow.bpfprof -- "$PROGRAMS/chain" "$(ms 150)"
	slow=$(($(info_of slow.bpfprof samples) * RATE / (RATE / 4)))
	report slow.bpfprof a.bpfprof
	expect_line err "scaled to the highest, $RATE Hz"
	expect_between 'the slow samples' "$(samples '^chain')" $((slow - 1)) $((slow + 1))
	expect_equal 'the fast samples' "$(samples '^(crew|second)')" "$total"
}

kinds_are_not_mixed() {
	local message='a.bpfprof measures cpu-clock, and faults.bpfprof measures page-faults'

	need_crew
	exits_with 0 "$BPFPROF" -e page-faults -c 1 -o faults.bpfprof -- true
	refused "$message; .* cannot be merged" a.bpfprof faults.bpfprof
	expect_error 1 "$message; .* cannot be compared" "$BPFPROF" diff a.bpfprof faults.bpfprof
}

task_filters() {
	local child second

	need_crew
	child=$(sed -En '/child_job/ { s|^[^/]*/([0-9]+);.*|\1|p; q }' a.folded)
	second=$(sed -En '/thread_job/ { s|^[^;]*;[^/]*/([0-9]+);.*|\1|p; q }' a.folded)
	report "$1" --pid "$child" --threads --group-by pid
	grep "^crew/$child;" a.folded | cmp out -
	report "$1" --tid "$second" --threads --group-by pid
	grep "/$second;" a.folded | cmp out -
	report "$1" --name second --threads --group-by pid
	grep ";second/" a.folded | cmp out -
	report "$1" --focus '_job$' --ignore '^main_' --threads --group-by pid
	grep -E '(child|thread)_job' a.folded | cmp out -
}

time_ranges_add_up() {
	local range sum=0

	need_crew
	for range in -50ms 50ms-0.1 0.1-; do
		report a.bpfprof --time "$range"
		((sum += $(samples)))
	done
	expect_equal 'the total' "$sum" "$total"
	expect_between 'the last part' "$(samples)" 1 $((total - 1))
}

filters_that_cannot_be_answered() {
	need_crew
	echo 'p;f 1' >plain
	refused '--time does not work on a.folded' a.bpfprof a.folded --time 0-1
	refused '--pid does not work on plain' a.folded plain --pid 1
	expect_error 1 '--tid does not work on plain' "$BPFPROF" diff a.bpfprof plain --tid 1
}

filters_that_match_nothing() {
	need_crew
	report a.bpfprof --name nobody
	expect_line err 'warning: no sample of a.bpfprof matches the filters'
	expect_no_line out .
	report a.bpfprof --time 1h-
	expect_line err 'matches --time: it ends at [0-9.]+ s'
	refused 'no input is overwritten' a.bpfprof --name nobody -o a.bpfprof
	cmp a.bpfprof "$CREW.bpfprof"
}

diff_filters_both_sides() {
	printf 'p;f (a.py:1) 1\np;g 2\n' >before
	printf 'p;f (a.py) 4\np;g 8\n' | gzip >after
	exits_with 0 "$BPFPROF" diff before - --ignore '^g' <after
	expect_equal 'the diff' "$(<out)" 'p;f (a.py) 1 4'
	mv out both
	refused 'two counts on every line' both
}

diff_matches_threads_of_two_runs_by_name() {
	printf 'p-7/8;f 1\np-7/9;g 2\n' >before
	printf 'p-7/18;f 4\n' >after
	exits_with 0 "$BPFPROF" diff before after --threads
	expect_equal 'the diff of two runs' "$(<out)" $'p/7;p;f 1 4\np/7;p;g 2 0'
	printf 'p-7/8;f 4\n' >after
	exits_with 0 "$BPFPROF" diff before after --threads
	expect_equal 'the diff of one process' "$(<out)" $'p/7;p/8;f 1 4\np/7;p/9;g 2 0'
}

outputs_are_safe() {
	need_crew
	report a.bpfprof -o a.bpfprof --name second
	report a.bpfprof --threads --group-by pid
	grep ';second/' a.folded | cmp out -
	refused 'cannot read missing' a.bpfprof missing -o a.folded
	mkfifo never-written
	refused 'cannot write no/x' never-written -o a.folded -o no/x
	seq -f 'p;f%g 1' 1000 >large
	(ulimit -f 1 && refused 'cannot write a.folded: File too large' large -o a.folded)
	cmp a.folded "$CREW.folded"
	expect_equal 'what is left' "$(find . -name '.bpfprof*')" ''
	refused 'No space left' large -o /dev/full
	exits_with 1 script -qec "'$BPFPROF' report large -f recording" /dev/null </dev/null
	expect_line out 'not for a terminal'
}

a_reader_may_stop() {
	set -o pipefail
	seq -f 'p;f%g 1' 50000 | "$BPFPROF" report - -o - -o all.folded 2>err | head -n 1 >out
	expect_equal 'the first line' "$(<out)" 'p;f1 1'
	expect_equal 'the lines of the other output' "$(wc -l <all.folded)" 50000
	expect_no_line err .
}

a_cut_recording_gives_its_chunks() {
	record -o whole.bpfprof -- "$PROGRAMS/chain" "$(ms 1100)"
	head -c -5 whole.bpfprof >cut.bpfprof
	gzip <whole.bpfprof | head -c -20 >cut.gz
	for input in cut.bpfprof cut.gz; do
		report "$input"
		expect_line err "warning: $input is cut off.* first $(samples) samples"
		expect_between 'the samples' "$(samples)" 1 "$(info_of whole.bpfprof samples)"
		expect_equal 'whole' "$(info_of "$input" whole)" False
	done
	head -c 14 whole.bpfprof >nothing
	report nothing whole.bpfprof --time 0-0.5
	expect_some "$CHAIN"
}

losses_are_told_of() {
	start_target chain
	start_profiler -p "$target" -F $((5 * RATE)) --buffer-size 64K -o lossy.bpfprof
	kill -STOP "$profiler"
	let_target_work 600
	kill -CONT "$profiler"
	kill -INT "$profiler"
	wait_for_profiler 0
	lost=$(reported lost)
	((lost > 0))
	report -q lossy.bpfprof
	expect_line err "warning: lossy.bpfprof lacks $lost samples"
	expect_equal 'the losses' "$(info_of lossy.bpfprof lost)" "$lost"
}

damaged_files() {
	need_crew
	cp a.bpfprof newer
	overwrite newer 8 '\x63'
	refused 'newer is of format version 99' newer
	gzip <a.folded >text.gz
	head -c -9 text.gz >cut.gz
	refused 'cut.gz is a gzip file that is cut off' cut.gz
	cat text.gz a.folded >mixed.gz
	refused 'mixed.gz is a corrupt gzip file' mixed.gz
	overwrite text.gz $(($(wc -c <text.gz) - 8)) 'oops'
	refused 'text.gz is a corrupt gzip file' text.gz
	overwrite a.bpfprof 12 '\xff\xff\xff\x7f'
	refused 'a.bpfprof is corrupt at byte 12' a.bpfprof
	expect_error 1 'a.bpfprof is corrupt' "$BPFPROF" info a.bpfprof
	refused 'standard input, line 3: .* ends in .1,5.' - < <(printf 'p 1\n\np;f 1,5\n')
}

foreign_files() {
	local format

	need_crew
	report a.bpfprof -f pprof -o made
	refused 'made is binary data, not a recording or folded text' made
	for format in firefox speedscope html svg; do
		report a.bpfprof -f "$format" -o made
		refused 'made, line 1: expected a stack and its count' made
	done
	refused 'is binary data.*perf.data.*stackcollapse' <(printf 'PERFILE2\x68\0\0\0\xff\xff\xff\xff')
	refused 'line 1: expected a stack' <(echo 'sh 12 [001] 34.567890: 1 cpu-clock:')
	refused 'is binary data' "$BPFPROF"
	refused 'is binary data.*unpack it' <(tar cz a.folded)
	refused 'is binary data.*unpack it' <(xz <a.folded)
	refused 'is binary data.*unpack it' <(gzip <a.folded | gzip)
	refused 'line 1: it holds a NUL byte' <(iconv -t UTF-32 a.folded)
	refused 'cannot read \.: Is a directory' .
	refused '/dev/null is empty' /dev/null
	refused 'is empty' <(gzip </dev/null)
}

endless_input() {
	refused '/dev/zero is binary data' /dev/zero
	tr '\0' x </dev/zero | refused 'line 1: it is longer than the limit' -
	yes "p;$(printf %0100d 0) 1" | head -n 20000 | gzip >bomb
	while cat bomb; do :; done | refused 'unpacks to over 250 times its size' -
}

# Each semicolon is a new call. All of them would take more memory than is allowed here.
gzip_with_too_many_calls() {
	local frames

	frames=$(head -c 100000 /dev/zero | tr '\0' ';')
	printf "%s$frames 1\n" {1..150} | gzip >bomb
	if grep -qa __asan_init "$BPFPROF"; then # it reserves terabytes, and has a limit of its own
		export ASAN_OPTIONS=${ASAN_OPTIONS:-}:hard_rss_limit_mb=400
	else
		ulimit -v $((200 << 10))
	fi
	refused 'bomb unpacks to over 4 distinct calls a byte' bomb
}

info_on_a_recording() {
	local id

	need_crew
	id=$(readelf -n "$PROGRAMS/crew" | sed -n 's/.*Build ID: //p')
	expect_equal 'the figures' \
		"$(info_of a.bpfprof 'samples, weight, sum(stack_endings.values()), lost, disk_bytes')" \
		"($total, $total, $total, 0, $(wc -c <a.bpfprof))"
	expect_equal 'the run' \
		"$(info_of a.bpfprof 'event, round(frequency_hz), kernel, whole, len(threads)')" \
		"('cpu-clock', $RATE, '$(uname -r)', True, 3)"
	expect_equal 'the hottest file' "$(info_of a.bpfprof 'files[0]["build_id"]')" "$id"
	expect_equal 'whether all costs are known' "$(info_of a.bpfprof 'all(cost.values())')" True
	exits_with 0 "$BPFPROF" info a.bpfprof
	expect_line out "^Samples +$total\$"
	expect_line out '^On disk .* [0-9.]+ bytes per sample$'
	expect_line out '%  reached their entry point$'
	expect_line out "%  crew/[0-9]+, 2 threads: /"
	expect_line out "/crew  $id\$"
}

info_on_text() {
	need_crew
	printf 'a\033[2J"\xff;lib\033.so+0x1 3\nb;f 1\nb;f 1\n' >text
	expect_equal 'the figures' \
		"$(info_of text 'format, samples, unique_stacks, lost, processes[0]["name"]')" \
		"('folded', 5, 2, None, 'a?[2J\"?')"
	expect_equal 'the keys' "$(info_of text 'list(globals())')" \
		"$(info_of a.bpfprof 'list(globals())')"
	exits_with 0 "$BPFPROF" info text
	expect_line out ' 3  60\.0%  lib\?\.so$'
	expect_no_line out $'\033|\xff|Lost|cost'
}

check content_tells_the_kind
check root_starts_the_stacks
check root_is_kept_by_a_recording
check ending_counts_before_gz
check needs_no_root
check our_text_comes_back_the_same
check our_text_comes_back_the_same --lines --threads --group-by pid
check our_text_comes_back_the_same --threads --group-by cmdline
check our_text_comes_back_the_same -K --group-by cgroup
check text_of_other_tools_comes_back_sorted
check views_work_on_text
check saved_on_windows UTF-16
check utf16_needs_its_bom
check rates_are_scaled
check kinds_are_not_mixed
check task_filters a.bpfprof
check task_filters a.folded
check time_ranges_add_up
check filters_that_cannot_be_answered
check filters_that_match_nothing
check diff_filters_both_sides
check diff_matches_threads_of_two_runs_by_name
check outputs_are_safe
check a_reader_may_stop
check a_cut_recording_gives_its_chunks
check losses_are_told_of
check damaged_files
check foreign_files
check endless_input
check gzip_with_too_many_calls
check info_on_a_recording
check info_on_text
finish
