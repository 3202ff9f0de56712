# SPDX-License-Identifier: BSD-2-Clause
# shellcheck shell=bash
# The cases that the runtimes with names for their threads share. The script sets the array "named"
# to the command that runs its named.py or named.rb.
# shellcheck disable=SC2154

# expect_only REGEX: there are samples, and all are of threads of that name.
expect_only() {
	expect_some .
	expect_equal 'other threads' "$(cut -d';' -f2 out | grep -Evx "($1)/[0-9]+")" ''
}

# expect_name LABEL REGEX: the function in_LABEL was sampled, and only in threads of that name.
expect_name() {
	cp out whole
	keep_stacks "[;#.]in_$1 "
	expect_only "$2"
	mv whole out
}

# expect_one_name REGEX: a thread that has had such a name has had no other.
expect_one_name() {
	cut -d';' -f2 out | sort -u >threads
	sed -En "s,^($1)/,,p" threads >tids
	expect_equal 'the split threads' "$(sed 's,.*/,,' threads | sort | uniq -d | grep -Fxf tids)" ''
}

# They have ended, and so has their process, before user space sees their first sample.
brief_threads_have_their_own_names() {
	record --threads -- "${named[@]}" brief "$(ms 3)"
	keep_stacks '[;#]in_[0-9]+ '
	expect_between 'the threads' "$(cut -d';' -f2 out | sort -u | wc -l)" 30 40
	expect_equal 'stacks under other names' "$(grep -Ev '^[^;]+;brief-([0-9]+)/.*[;#]in_\1 ' out)" ''
}

sleepers_in_another_pid_namespace() {
	start_ready unshare -pf --kill-child "${named[@]}" asleep "$FOREVER"
	target=$(pgrep -P "$target")
	exits_with 0 "$BPFPROF" dump -p "$target"
	expect_equal 'the names' "$(grep -o 'sleeper-number-.-of-3' out | sort -u | wc -l)" 3
	record --mode wall --threads --frames native -p "$target" -d "$(ms 200)ms"
	expect_some ';sleeper-number-2-of-3/'
	expect_one_name 'sleeper-number-.-of-3'
}
