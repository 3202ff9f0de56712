# SPDX-License-Identifier: BSD-2-Clause
# shellcheck shell=bash
# What the tests of waits share. To folded.sh, a microsecond is a sample.

# shellcheck disable=SC2034 # These are for the scripts.
readonly SLEEPING=';\[sleeping\]$' LOCK=';\[interpreter lock\]$' \
	WAITING=';\[(sleeping|io|runnable|stopped|interpreter lock)\]$'

# start_ready COMMAND...: run it until the case ends, and wait until it says "ready". Sets $target.
start_ready() {
	"$@" >target.out &
	target=$!
	wait_until grep -qs ready target.out
}

# expect_within PERCENT WHAT ACTUAL EXPECTED
expect_within() {
	expect_between "$2" "$3" $(($4 - $4 * $1 / 100)) $(($4 + $4 * $1 / 100))
}

# expect_measured POINTS REGEX: its share is that near to the one that the program has printed.
expect_measured() {
	local measured

	measured=$(sed -n 's/^measured //p' err)
	[[ $measured ]] || fail 'the program has measured nothing'
	expect_share "$(awk "BEGIN { print $measured - $1 }")" "$(awk "BEGIN { print $measured + $1 }")" "$2"
}

# expect_shared_lock COMMAND...: it has two threads that spin in spins(), one that sleeps in sleeps(),
# and one that waits for a queue in pops().
expect_shared_lock() {
	local thread

	start_ready "$@"
	record --mode wall --threads -p "$target" -d "$(ms 1500)ms"
	mv out all
	grep -F 'spins (' all | cut -d';' -f2 | sort -u | sed 's/.*/;&;/' >spinners
	while read -r thread; do
		grep -F "$thread" all >out
		expect_share 38 62 "spins \\(.*$LOCK"
		expect_share 0 1 "$SLEEPING"
	done <spinners
	expect_equal 'the number of threads that spin' "$(wc -l <spinners)" 2
	grep -F 'sleeps (' all >out
	expect_within 1 'the time asleep' "$(samples "$SLEEPING")" "$(ms 1500)000"
	# The main thread may still want the lock, having said that it is ready.
	grep -Fvf spinners all | grep -v "^[^;]*;[^;]*/${target}[; ]" >out
	expect_some 'pops \('
	expect_none "$LOCK"
}
