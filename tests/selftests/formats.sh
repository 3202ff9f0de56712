#!/bin/bash
# SPDX-License-Identifier: BSD-2-Clause
# Each format opens in its real reader, which finds the same weights there as the folded text has.
#
#   CACHE   where Node 24 and the readers from npm are kept; ~/.cache/bpfprof by default
#
# shellcheck source-path=SCRIPTDIR
source "$(dirname "$0")/lib/python.sh"

[[ ${IN_GUEST:-} != 1 ]] || skip_all 'a guest has none of the readers'

: "${CACHE:=${XDG_CACHE_HOME:-$HOME/.cache}/bpfprof}"
# The profiles are beside the folders that the cases run in.
readonly FLAMEGRAPH=/usr/share/perl5/Devel/NYTProf/flamegraph.pl PROFILES=../profiles
readonly PERIOD=$((1000000000 / RATE)) KNOWN='count squeeze repeat deflate vfs_read'

# outputs NAME: print the options for NAME.ENDING in every format.
outputs() {
	printf -- "-o $1.%s " folded pb.gz json.gz speedscope.json
}

# Once for all the cases. "direct" has no recording beside it, which would make the run keep more.
# shellcheck disable=SC2046
make_profiles() {
	local job=("$PYTHON" -BS "$SCRIPTS/two_threads.py" "$(ms 300)")

	need_runtime cpython
	[[ ! -e $PROFILES ]] || return 0
	record $(outputs direct) -- "${job[@]}"
	record -o run.bpfprof -- "${job[@]}"
	exits_with 0 "$BPFPROF" report run.bpfprof $(outputs report)
	exits_with 0 "$BPFPROF" report run.bpfprof --kernel-only $(outputs kernel)
	exits_with 0 "$BPFPROF" report run.bpfprof --focus '^nothing$' $(outputs empty)
	exits_with 0 "$BPFPROF" report run.bpfprof --frames all -o all.folded
	printf '%b\n' 'root;</script><b> 3' 'root;say "a\\n" & <go> 5' 'root 7' 'other;caf\xc3\xa9 11' \
		'root;\x1b[2J;bad\xff\xc3 13' 'other;<module> (a.py);std::vector<int>::at(int) 17' >in
	exits_with 0 "$BPFPROF" report in $(outputs text)
	mkdir "$PROFILES"
	mv ./*.* "$PROFILES"
}

# Each read_FORMAT NAME prints "SELF TOTAL FUNCTION" in samples. The process counts as a function
# only where it has no frame, and in what was read from text.
read_folded() {
	awk '{
		weight = $NF
		count = split(substr($0, 1, length($0) - length($NF) - 1), frames, ";")
		self[frames[count]] += weight
		for (i = 1; i <= count; i++)
			if (seen[frames[i]] != NR) {
				seen[frames[i]] = NR
				total[frames[i]] += weight
			}
	} END { for (name in total) print self[name] + 0, total[name], name }' "$PROFILES/$1.folded"
}

# With no binary to be found, and no complaint of that.
pprof() {
	PPROF_BINARY_PATH=/nonexistent go tool pprof "${@:2}" "$PROFILES/$1.pb.gz" 2>err
	[[ ! -s err ]] || fail 'pprof complains'
}

read_pprof() {
	pprof "$1" -top -sample_index=samples -nodefraction=0 -nodecount=0 >top
	sed -En 's/ \((partial-)?inline\)$//; s/^ *([0-9]+) +[^ ]+% +[^ ]+% +([0-9]+) +[^ ]+% +/\1 \2 /p' top
}

node_reader() {
	NODE_PATH=$modules node "$top/tests/readers/$1.js" "${@:2}" >loaded
}

read_firefox() {
	node_reader firefox "$PROFILES/$1.json.gz"
	sed '/^[a-z]/d' loaded
}

read_speedscope() {
	node_reader speedscope "$PROFILES/$1.speedscope.json"
	awk -v period="$PERIOD" '$1 == "thread" { unit = $3 == "nanoseconds" ? period : 1; next }
		{ $1 /= unit; $2 /= unit; print }' loaded
}

# The tables give times, and shares that are fine enough to tell the samples by.
read_table() {
	"$BPFPROF" report "$PROFILES/run.bpfprof" -f "$1" --frames "${FRAMES:-all}" --limit 100000 >table
	awk 'NR == 1 { samples = $5 } $1 == "TOTAL%" { total_is_first = 1 } $1 ~ /^[0-9.]+%$/ {
		self = total_is_first ? $3 : $1
		total = total_is_first ? $1 : $3
		sub(/^ *[^ ]+ +[^ ]+ +[^ ]+ +[^ ]+ [ |`-]*/, "")
		printf "%.0f %.0f %s\n", self * samples / 100, total * samples / 100, $0
	}' table
}

read_top() {
	read_table top
}

# A function that calls itself has one row, which says how deep it went.
read_tree() {
	read_table tree | sed -E 's/ \[[0-9]+ deep\]$//'
}

# What all can be held to: every function's self weight, and the totals of some that do not recur.
figures() {
	awk -v known=" $KNOWN " '{
		name = $0
		sub(/^[^ ]+ [^ ]+ /, "", name)
		sub(/(_\[[ijk]\]| \[eval\]| \([^()]*(\.py|>)\))$/, "", name)
		self[name] += $1
		total[name] += $2
	} END {
		for (name in self) {
			if (self[name])
				print "self", self[name], name
			if (index(known, " " name " "))
				print "total", total[name], name
		}
	}' "$1" | sort
}

# agrees_with_folded FORMAT NAME...
agrees_with_folded() {
	local name

	make_profiles
	for name in "${@:2}"; do
		read_folded "$name" >folded.rows
		"read_$1" "$name" >rows
		diff <(figures folded.rows) <(figures rows) || fail "$1 differs from $name.folded"
	done
}

# By default, a table moves self weight to other rows. None is lost, and the totals stay.
default_table_keeps_the_totals() {
	make_profiles
	read_folded report >folded.rows
	FRAMES=mixed "read_$1" >rows
	diff <(figures folded.rows | grep ^total) <(figures rows | grep ^total) || fail 'the totals differ'
	expect_equal 'the sum of SELF' "$(awk '{ sum += $1 } END { print sum }' rows)" \
		"$(awk '{ sum += $1 } END { print sum }' folded.rows)"
}

the_profiles_have_every_kind_of_frame() {
	local name

	make_profiles
	for name in direct report; do
		cp "$PROFILES/$name.folded" out
		expect_share 35 60 "$(calls '<module>' repeat count)"
		expect_share 20 60 "$(calls work repeat squeeze)$NATIVE*;deflate"
		expect_some "$(calls squeeze).*;vfs_read_\\[k\\]"
	done
	cp "$PROFILES/text.folded" out
	expect_equal 'the weight that was read from text' "$(samples)" 56
}

flamegraph_pl_agrees() {
	local name

	[[ -f $FLAMEGRAPH ]] || skip 'flamegraph.pl is not installed'
	make_profiles
	for name in direct report; do
		cp "$PROFILES/$name.folded" out
		perl "$FLAMEGRAPH" out | tr -d , >graph.svg
		expect_line graph.svg "<title>all \\($(samples) samples"
		expect_line graph.svg \
			"<title>count \\(two_threads.py\\) \\($(samples "$(calls count)") samples"
	done
}

pprof_agrees() {
	need_command go
	agrees_with_folded pprof direct report kernel text empty
}

pprof_has_the_details() {
	local build_id

	need_command go
	make_profiles
	cp "$PROFILES/direct.folded" out
	build_id=$(readelf -n "$PYTHON" | sed -n 's/.*Build ID: //p')
	pprof direct -raw >raw
	expect_line raw '^samples/count cpu/nanoseconds$'
	expect_line raw "^Period: $PERIOD\$"
	expect_line raw '^Time: 2[0-9]{3}-'
	expect_line raw "^1: [^ ]+ $PYTHON $build_id \\[FN\\]"
	expect_line raw ' count \(two_threads.py\) /.*/two_threads.py:1[56]\b'
	expect_line raw 'process:\[python[^ ]*\] thread:\[squeezer\]'
	expect_line raw 'cgroup:\[[^]]'
	expect_line raw 'pid:\[[0-9]+\] tid:\[[0-9]+\]'
	pprof direct -top -unit=ns >top
	expect_line top "of $(($(samples) * PERIOD))ns total"
	pprof direct -top -tagfocus=thread=squeezer -nodefraction=0 >top
	expect_line top ' squeeze \('
	expect_no_line top ' count \('
}

expect_threads() {
	expect_equal 'the number of threads' "$(grep -c '^thread ' loaded)" 2
	expect_line loaded "^thread $1"
}

# Sets $modules.
need_readers() {
	local node=$CACHE/node-24

	command -v micromamba >/dev/null ||
		skip "micromamba is not installed, and the readers' Node 24 comes from conda-forge"
	mkdir -p "$CACHE"
	flock "$node.lock" "$top/tests/runtimes/install" "$node" nodejs=24
	PATH=$node/bin:$PATH
	modules=$("$top/tests/npm-install" readers "$CACHE")
}

firefox_and_speedscope_agree() {
	need_readers
	agrees_with_folded speedscope empty text kernel report direct
	expect_threads '[0-9]+ nanoseconds python[^ ]* \(pid [0-9]+\): squeezer \(tid [0-9]+\)$'
	agrees_with_folded firefox empty text kernel direct report
	expect_threads '[0-9]+ [0-9]+ squeezer$'

	# The times are the real ones: a range that is selected there is the same as one here.
	# Its ends are between two microseconds, where rounding cannot move a sample across.
	"$BPFPROF" report "$PROFILES/run.bpfprof" --time 0.1-0.3 -o "$PROFILES/range.folded"
	read_folded range >folded.rows
	node_reader firefox "$PROFILES/report.json.gz" 0.0999995,0.2999995
	sed '/^[a-z]/d' loaded >rows
	diff <(figures folded.rows) <(figures rows) || fail 'the range differs'
}

# marker_field NUMBER NAME
marker_field() {
	awk -v field="$1" -v name="$2" '$1 == "marker" && $4 == name { print $field }' loaded
}

firefox_has_markers_and_a_counter() {
	local asleep runs

	need_runtime ruby
	need_command ruby
	need_readers
	record --mode wall -o run.bpfprof -o run.json.gz -- \
		ruby --disable-gems -e 'GC.start while GC.total_time < 2e7; load ARGV[0]' \
		"$top/tests/programs/ruby/scheduler.rb" 20
	node_reader firefox run.json.gz
	"$BPFPROF" info --json run.bpfprof >facts
	asleep=$(sed -En 's/.*"sleeping": ([0-9]+).*/\1/p' facts)
	expect_between 'the microseconds asleep' "$(marker_field 3 sleeping)000" \
		$((asleep * 8 / 10)) $((asleep * 12 / 10))
	runs=$("$BPFPROF" report run.bpfprof -f stalls | sed -En '1s/.* of ([0-9]+),.*/\1/p')
	expect_equal 'the number of fiber runs' "$(marker_field 2 Fiber)" "$runs"
	expect_between 'the milliseconds of GC' "$(marker_field 3 GC)" 15 2000
	expect_line loaded "^counter [0-9]+ $(sed -En 's/^    "peak_bytes": ([0-9]+).*/\1/p' facts)\$"
}

check the_profiles_have_every_kind_of_frame
check flamegraph_pl_agrees
check agrees_with_folded top all
check agrees_with_folded tree all
check default_table_keeps_the_totals top
check default_table_keeps_the_totals tree
check pprof_agrees
check pprof_has_the_details
check firefox_and_speedscope_agree
check firefox_has_markers_and_a_counter
finish
