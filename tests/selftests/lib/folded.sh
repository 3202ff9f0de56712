# SPDX-License-Identifier: BSD-2-Clause
# shellcheck shell=bash
# Assertions on the folded profile in the file "out". A REGEX is an extended regular expression
# without {n,m}, and is matched against "process;root;...;leaf", without the weight.

# A share of fewer samples says too little.
readonly MIN_SAMPLES=20

# stacks_awk REGEX PROGRAM: run PROGRAM over the profile with `stack`, `weight` and `matches` set.
stacks_awk() {
	REGEX=$1 awk '{
		weight = $NF
		stack = substr($0, 1, length($0) - length($NF) - 1)
		matches = stack ~ ENVIRON["REGEX"]
	}'"$2" out
}

# samples [REGEX]: print how many samples match.
samples() {
	stacks_awk "${1:-.}" 'matches { sum += weight } END { printf "%.0f\n", sum }'
}

# fail_showing matches|!matches REGEX MESSAGE: fail, after the heaviest of those stacks.
fail_showing() {
	stacks_awk "$2" "$1"' { print weight, substr(stack, 1, 400) }' | sort -rn | sed -n 1,6p
	fail "$3"
}

# expect_share LOW HIGH REGEX: between LOW and HIGH percent of the samples match.
expect_share() {
	local total matching share

	total=$(samples) matching=$(samples "$3")
	((total >= MIN_SAMPLES)) || fail "only $total samples"
	share=$(awk "BEGIN { s = 100 * $matching / $total; printf \"%.1f\", s
			     exit s < $1 || s > $2 }") ||
		fail_showing '!matches' "$3" "$share% of $total samples, not $1% to $2%, match: $3"
	echo "$share% of $total samples match (allowed: $1% to $2%)"
}

# The usual bar. The other 3% are for a program's start and end.
# Emulation makes those many times longer, so there, whole stacks from before or after the work are
# not counted, as long as they are under a third.
expect_nearly_all() {
	local -x IDLE='^[^;]+((;[^;]+_\[k\])+$|;ld[^;]*\+0x|;_start(;|$)|(;[^;]+\+0x[0-9a-f]+)?;__libc_start_main(;|$))'

	if [[ ${IN_GUEST:-} == 1 ]]; then
		expect_share 67 100 "$1"
		rewrite_profile "$1" 'matches || stack !~ ENVIRON["IDLE"] || stack ~ /;(outer|spin)(;|$)/'
	fi
	expect_share 97 100 "$1"
}

expect_some() {
	(($(samples "$1"))) || fail_showing '!matches' "$1" "no sample matches: $1"
}

expect_none() {
	(($(samples))) || fail 'the profile is empty'
	(($(samples "$1") == 0)) || fail_showing matches "$1" "no sample should match: $1"
}

rewrite_profile() {
	stacks_awk "$1" "$2" >out.new
	mv out.new out
}

# Narrow the profile for the assertions that follow.
keep_stacks() {
	rewrite_profile "$1" 'matches'
}

drop_stacks() {
	rewrite_profile "$1" '!matches'
}

# The handler program spins until its timer's signal comes, which a busy emulator can delay.
drop_waiting_for_the_signal() {
	drop_stacks ';inner;interrupted(;[^;]+_\[k\])*$'
}

# Samples inside exec and exit have no user stack.
keep_user_stacks() {
	drop_stacks '^[^;]+(;[^;]+_\[k\])*$'
}

# Write each run of a repeated frame as "FRAME x COUNT".
count_repeats() {
	rewrite_profile . '{
		count = split(stack, frames, ";")
		line = frames[1]
		for (i = 2; i <= count; i += run) {
			for (run = 1; frames[i + run] == frames[i]; run++)
				;
			line = line ";" frames[i] (run > 1 ? " x " run : "")
		}
		print line, weight
	}'
}

# Judges by the first frames, not by the absence of "[truncated]". An entry point is unnamed in a
# stripped program and where its symbol has no size, and is then known by what it calls.
expect_entry_points() {
	local named='_start|_dl_start_user|_*clone3?|thread_start'
	local unnamed='[^;]+\+0x[0-9a-f]+;(__libc_start_main|_dl_start|_dl_init)|ld[^;]*\+0x[0-9a-f]+'

	[[ $ENTRY != __libc_start_main ]] || named+="|$ENTRY"
	keep_user_stacks
	expect_share 99.5 100 "^[^;]+;($named|$unnamed)(;|\$)"
}
