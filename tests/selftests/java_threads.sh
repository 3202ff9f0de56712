#!/bin/bash
# SPDX-License-Identifier: BSD-2-Clause
# Java's threads: their names, their waits, and virtual threads. This needs only $JAVA.
# shellcheck source-path=SCRIPTDIR
source "$(dirname "$0")/lib/java.sh"
source "$(dirname "$0")/lib/named_threads.sh"

NO_VIRTUAL_THREADS=''
((RELEASE >= 21)) || NO_VIRTUAL_THREADS='virtual threads came with JDK 21'

threads_have_their_java_names() {
	need_options -XX:+UnlockExperimentalVMOptions "$@"
	profile_java Threads kinds 60 --threads
	expect_name long cache-refresh-of-the-catalogue
	expect_name wide 计算-𠮷
	expect_name before first
	expect_name after second
	expect_name main main
}

# expect_wait THREAD METHOD: it has waited all the time, under its whole stack.
expect_wait() {
	cp out whole
	keep_stacks "^java;$1/"
	expect_nearly_all "^java;[^;]+;[^;]+;start_thread;.*$(calls java.lang.Thread.run "Threads.$2").*$SLEEPING"
	mv whole out
}

waits_have_java_stacks() {
	start_ready "${java[@]}" Threads asleep "$FOREVER"
	record --mode "$1" --threads -p "$target" -d "$(ms 300)ms"
	expect_wait sleeper-with-a-long-name sleeps
	expect_wait parker parks
	expect_wait blocker blocks
	expect_none '\[(truncated|missing)\]'
}

a_thread_at_a_safepoint_keeps_its_stack() {
	profile_java Threads paused 600 --mode offcpu --threads
	keep_stacks '^java;spinner/.*Safepoint'
	expect_nearly_all "start_thread;.*$(calls java.lang.Thread.run).*$(calls Work.stir);[^;]*Safepoint"
}

dump_has_java_stacks() {
	start_ready "${java[@]}" Threads asleep "$FOREVER"
	exits_with 0 "$BPFPROF" dump -p "$target"
	expect_line out 'sleeper-with-a-long-name'
	expect_line out 'Threads\.blocks \(Threads\.java:[0-9]+\)'
	expect_line out 'java\.util\.concurrent\.locks\.LockSupport\.park \(LockSupport\.java:[0-9]+\)'
	expect_no_line out '\[(truncated|missing)\]'
}

# Once it has parked, most of its frames stay on the heap until they are returned to.
a_virtual_thread_shows_its_mounted_frames() {
	local carrier='ForkJoinWorkerThread\.run .*Continuation\.run [^;]*'

	java+=("$@")
	profile_java Threads virtual 300
	keep_stacks "$(calls Work.spin)"
	expect_nearly_all "$THREAD_ROOT.*$carrier"
	expect_share 30 70 "$carrier.*$(calls Threads.mounted Work.spin)"
	expect_share 30 70 "$carrier;\\[missing\\].*$(calls Threads.afterParking Work.spin)"
}

# While frames are being copied back from the heap, the stack holds pieces of others.
thawing_keeps_the_carriers_frames() {
	profile_java Threads yielding 800
	keep_stacks ';thaw<|prepare_thaw'
	expect_share 97 100 "$THREAD_ROOT.*Continuation\\.run "
	expect_share 0 2 'yieldBelow'
}

# The JVM is not told of this call into C, and a dump has no native walk to lead the way.
dump_in_a_leaf_call() {
	local round

	[[ $(uname -m) == x86_64 ]] || unsupported 'it is for x86-64'
	start_ready "${java[@]}" Threads polling "$FOREVER"
	for round in {1..5}; do
		exits_with 0 "$BPFPROF" dump -p "$target"
		! grep -q 'Threads\.polling' out || echo "$round"
	done >found
	expect_between 'the dumps with Java frames' "$(wc -l <found)" 4 5
}

[[ $(uname -m) != ppc64le ]] || the_rest_is_unsupported 'Java frames are not read on ppc64le'
check threads_have_their_java_names
check threads_have_their_java_names -XX:-UseCompressedOops
check threads_have_their_java_names -XX:-UseCompressedOops -XX:-UseCompressedClassPointers
check threads_have_their_java_names -XX:+UseCompactObjectHeaders
check threads_have_their_java_names -XX:+UseZGC
check threads_have_their_java_names -XX:+UseZGC -XX:+ZGenerational
check waits_have_java_stacks wall
check waits_have_java_stacks offcpu
check a_thread_at_a_safepoint_keeps_its_stack
check dump_has_java_stacks
check dump_in_a_leaf_call
check_unless "$NO_VIRTUAL_THREADS" a_virtual_thread_shows_its_mounted_frames
check_unless "$NO_VIRTUAL_THREADS" a_virtual_thread_shows_its_mounted_frames -Xint
check_unless "$NO_VIRTUAL_THREADS" thawing_keeps_the_carriers_frames
finish
