# SPDX-License-Identifier: BSD-2-Clause
# shellcheck shell=bash
# A busy machine: a crowd of the distribution's programs, each waiting on a FIFO of its own. Now and
# then one is given text to work on, and short processes come and go beside them.

PATH=/usr/bin:/bin
readonly EXECS_PER_SECOND=50 MEALS_PER_SECOND=5

# The KiB of text that keep it busy for some tens of milliseconds, and the command. The first
# QUICK_STARTERS of them also serve as the short processes.
# shellcheck disable=SC2016
readonly QUICK_STARTERS=19 CROWD=(
	'8192 b2sum' '8192 base32' '16384 base64' '4096 cut -c3-9' '4096 expand' '4096 fold -w5'
	'4096 grep -E [1-4]+0.?0' '1024 gzip' '16384 md5sum' '4096 nl' '256 od' '2048 rev'
	'1024 sed s/[0-9]/x/' '8192 sha512sum' '16384 tr 0-9 a-j' '4096 uniq' '8192 wc' '512 xz -0'
	'2048 mawk {n+=$2}' '2048 perl -pe s/1/x/' '128 sqlite3' '2048 ruby -ne $_.split'
	'4096 python3 -c any(map(str.isspace,open(0)))'
)
crowd_size=0

# become INDEX [FILE]: exec that program, or FILE with its arguments. Writing to /dev/null, grep
# would quit at its first match.
become() {
	local words

	read -ra words <<<"${CROWD[$1 % ${#CROWD[@]}]}"
	exec "${2:-${words[1]}}" "${words[@]:2}" >/dev/zero
}

program_name() {
	local command=${CROWD[$1]#* }

	echo "${command%% *}"
}

prepare_crowd() {
	local i

	for i in "${!CROWD[@]}"; do
		program_name "$i"
	done >"$WORK/names"
	# shellcheck disable=SC2046 # One name a word.
	need $(<"$WORK/names")
	# Lines of 16 bytes, which sqlite3 can run.
	seq -f 'SELECT %.0f;' 1000000 2048575 >"$WORK/text"
	head -n 100 "$WORK/text" >"$WORK/snack"
	mkfifo "$WORK/never"
}

# A FIFO that is open for writing too never ends.
grow_crowd() {
	((crowd_size <= $1)) || die "the crowd cannot shrink from $crowd_size to $1"
	seq -f "$WORK/fifo%.0f" "$crowd_size" $(($1 - 1)) | xargs -r mkfifo
	for (( ; crowd_size < $1; crowd_size++)); do
		become "$crowd_size" <>"$WORK/fifo$crowd_size" &
		disown
	done
	# Let the last of them finish starting.
	while pgrep --parent $$ --runstates R,D >/dev/null; do
		sleep 0.5
	done
}

# repeat PER_SECOND FUNCTION: call it with 0, 1, 2... until the file "stop" appears.
repeat() {
	local start=${EPOCHREALTIME/./} turn early

	for ((turn = 0; ; turn++)); do
		[[ ! -e $WORK/stop ]] || return 0
		early=$((start + turn * 1000000 / $1 - ${EPOCHREALTIME/./}))
		if ((early > 0)); then
			# A sleep that is no exec.
			printf -v early 0.%06d "$early"
			read -rt "$early" <>"$WORK/never" || true
		fi
		"$2" "$turn"
	done
}

feed() {
	local member=$(($1 % crowd_size))

	head -c "${CROWD[member % ${#CROWD[@]}]%% *}K" "$WORK/text" >"$WORK/fifo$member"
}

# run_briefly TURN [FILE]. The size of the file "execs" counts them.
run_briefly() {
	(become $(($1 % QUICK_STARTERS)) "${2:-}" <"$WORK/snack")
	printf . >>"$WORK/execs"
}

# As on a build machine, one program in ten is a new file, which is then deleted.
run_briefly_with_churn() {
	if (($1 % 10)); then
		run_briefly "$1"
	else
		cp "$(command -v "$(program_name $(($1 % QUICK_STARTERS)))")" "$WORK/new$1"
		run_briefly "$1" "$WORK/new$1"
		rm "$WORK/new$1"
	fi
}

# start_activity [churn]
start_activity() {
	rm -f "$WORK/stop"
	: >"$WORK/execs"
	repeat $MEALS_PER_SECOND feed &
	feeder=$!
	repeat $EXECS_PER_SECOND "run_briefly${1:+_with_$1}" &
	runner=$!
}

stop_activity() {
	touch "$WORK/stop"
	wait "$feeder" || die 'a process of the crowd could not be fed'
	wait "$runner" || die 'a short process failed'
}

# count_sampled_programs FOLDED
count_sampled_programs() {
	cut -d';' -f1 "$1" | sort -u | grep -cxFf "$WORK/names"
}
