#!/bin/bash
# SPDX-License-Identifier: BSD-2-Clause
# Java frames from a JVM with its default flags, unless a case names others. This needs only $JAVA.
# shellcheck source-path=SCRIPTDIR
source "$(dirname "$0")/lib/java.sh"

NO_UPCALLS=''
((RELEASE >= 22)) || NO_UPCALLS='the foreign function API came with JDK 22'

expect_three_to_one() {
	keep_job Jobs.shares
	expect_nearly_all "$THREAD_ROOT.*$(calls Jobs.main Work.run).*$(calls Jobs.shares)"
	keep_stacks 'Jobs\.(heavy|light) '
	expect_share 70 80 "$(calls Jobs.shares Jobs.heavy)"
	expect_share 20 30 "$(calls Jobs.shares Jobs.light)"
}

work_of_three_to_one() {
	java+=("$@")
	profile_java Jobs shares 1200
	expect_three_to_one
}

# These are soon inlined into their caller, whose code is then described only at its polls.
inlined_loops_keep_their_shares() {
	java+=("$@")
	profile_java Loops polled 1000
	keep_job Loops.polled
	expect_share 68 82 "$(calls Loops.heavy Work.stir)"
	expect_share 18 32 "$(calls Loops.light Work.stir)"
}

# This collector leaves counted loops without a poll. Their time may count for their caller.
a_loop_without_a_poll_is_not_put_in_another() {
	java+=(-XX:+UseSerialGC)
	profile_java Loops counted 1000
	keep_job Loops.counted
	expect_share 0 82 "$(calls Loops.sumMany)"
	expect_share 0 32 "$(calls Loops.sumFew)"
	expect_share 0 3 "$(calls Work.isBefore)"
}

exceptions_keep_their_callers() {
	java+=("$@")
	profile_java Jobs exceptions 1000 --frames interp -U
	keep_job Jobs.exceptions
	expect_share 97 100 "^java$(calls Jobs.main).*$(calls Jobs.exceptions)"
	expect_none 'Jobs\.inner .*Jobs\.(inner|outer) |Jobs\.outer .*Jobs\.outer |exceptions [^;]*;Jobs\.inner '
}

a_running_jvm() {
	start_ready "${java[@]}" Jobs announced "$FOREVER"
	record_target 1200 -p "$target"
	expect_three_to_one
	doctor
	expect_line doctor "runtime: hotspot ${RELEASE}[.,].* in /.*/libjvm\\.so\$"
	expect_no_line doctor 'no eval range|native$'
}

# The JVM's files are only in the other mount namespace, under a name that this one does not have.
a_jvm_in_a_container() {
	local home=${JAVA%/bin/java}

	mkdir lower upper work jdk
	# shellcheck disable=SC2016
	start_ready unshare -mpf --mount-proc --kill-child sh -ec '
		mount -t tmpfs none lower
		cp -rL "$0/." lower 2>/dev/null || true
		mount -t overlay -o lowerdir=lower,upperdir=upper,workdir=work overlay jdk
		exec jdk/bin/java "$@"' "$home" "${java[@]:1}" Jobs announced "$FOREVER"
	target=$(pgrep -P "$target")
	record_target 1200 -p "$target"
	expect_three_to_one
}

jvm_of_200_ms() {
	profile_java Jobs unicode 200
	keep_stacks "$JAVA_FRAME|$TRUNCATED"
	expect_share 0 2 "$TRUNCATED|\\[unknown\\]"
	expect_some ';Jobs\.unicode \(Jobs\.java\);Jobs\.größe_計算_𠮷 \(Jobs\.java\);Work\.spin '
}

# Other processes wake the profiler while each JVM is being loaded, and is not yet fit to be read.
jvms_that_start_among_other_processes() {
	# shellcheck disable=SC2016
	record --group-by pid -- sh -c 'while [ ! -e done ]; do /bin/true; done &
		for round in 1 2 3 4; do "$@" & "$@" & "$@"; done
		touch done; wait' sh "${java[@]}" Jobs unicode "$(ms 100)"
	expect_no_line err warning
	keep_stacks "$(calls Jobs.unicode)"
	expect_equal 'the JVMs with frames' "$(cut -d ';' -f 1 out | sort -u | wc -l)" 12
}

five_hundred_frames() {
	java+=("$@")
	profile_java Jobs deep 500
	keep_job Jobs.deep
	count_repeats
	expect_share 90 100 "$THREAD_ROOT.*$(calls Jobs.deep);Jobs\\.descend \\(Jobs\\.java\\) x 500;Work\\.stir "
	expect_share 0 1 "$TRUNCATED"
}

too_many_frames_are_truncated() {
	profile_java Jobs deep 300 --max-depth 100 --frames interp
	keep_stacks 'Jobs\.descend .*Work\.stir '
	count_repeats
	expect_nearly_all "$TRUNCATED;Jobs\\.descend \\(Jobs\\.java\\) x 99;Work\\.stir "
}

java_then_jni_then_zlib() {
	local deflater='java\.util\.zip\.Deflater'

	profile_java Jobs zlib 600
	keep_job Jobs.compress
	expect_share 85 100 "$(calls Jobs.zlib Jobs.compress "$deflater.deflate").*$(calls "$deflater.deflateBytes(Bytes)?")$NATIVE*;deflate;"
	expect_some ";Java_java_util_zip_Deflater_deflateBytes[^;]*;"
}

jni_in_both_directions() {
	local round

	java+=("$@")
	round="$(calls Jobs.up Jobs.down);Java_Jobs_down;call_up$NATIVE+"
	profile_java Jobs jni 600
	keep_job Jobs.jni
	expect_share 85 100 "$THREAD_ROOT.*$(calls Jobs.jni)$round$round$(calls Jobs.up Work.stir)"
	record --frames native -- "${java[@]}" Jobs jni "$(ms 300)"
	keep_stacks ';Java_Jobs_down;.*;Java_Jobs_down;'
	expect_nearly_all "$THREAD_ROOT"
	expect_none "$JAVA_FRAME|\\[missing\\]"
}

too_many_calls_from_c_are_truncated() {
	java+=(-Xss16m)
	profile_java Jobs deepJni 300 --max-depth 4000
	keep_stacks "$(calls Jobs.up Work.stir)"
	expect_nearly_all "$TRUNCATED;call_stub \\[eval\\];"
	expect_none '\[unknown\]'
}

c_calls_java_without_jni() {
	record -- "$JAVA" --enable-native-access=ALL-UNNAMED "$top/tests/programs/java/22/Upcalls.java" "$(ms 600)"
	keep_job Upcalls.sort
	expect_share 97 100 "$THREAD_ROOT.*$(calls Upcalls.main)"
	expect_some "$(calls Upcalls.sort).*qsort.*$(calls Upcalls.compare)"
}

# Each level of `calls` is a frame of its own. No sample may skip one, or have one twice.
prologues_and_epilogues_keep_their_callers() {
	local leaf='(;Jobs\.lambda[^;]*)?'

	java+=("$@")
	profile_java Jobs calls 1000 --frames interp -U
	keep_job Jobs.calls
	drop_stacks 'java\.lang\.(invoke|System)|Work\.(isBefore|deadline)'
	expect_share 99.5 100 \
		"$(calls Jobs.calls)($(calls Jobs.third)($(calls Jobs.second)($(calls Jobs.first)$leaf)?)?)?\$"
	expect_some 'Jobs\.lambda'
}

intrinsics_keep_their_callers() {
	profile_java Jobs intrinsics 800 --frames all
	keep_job Jobs.intrinsics
	expect_share 99 100 "$THREAD_ROOT.*$(calls Jobs.intrinsics)"
	expect_share 20 100 '\.java\);Stub ?Routines'
}

a_deoptimized_frame_keeps_its_line() {
	java+=(-Xbatch)
	profile_java Jobs deoptimized 400 --frames interp --lines
	keep_job Jobs.invalidate
	expect_nearly_all ";Jobs\\.measure \\(Jobs\\.java:$(
		grep -n 'hooks\[hook\]' "$top/tests/programs/java/Jobs.java" | cut -d: -f1)\\);Jobs\\.invalidate "
}

# Every stack that Shapes printed was sampled, and next to no other.
stacks_and_lines_are_those_of_getStackTrace() {
	java+=("$@")
	profile_java Shapes all 1500 --frames interp --lines -U
	sed -n 's/^stack //p' err | sort -u >expected
	expect_between 'the number of shapes' "$(wc -l <expected)" 12 20
	keep_stacks ';Shapes\.spot [^;]*;Work\.stir '
	sed -E 's/^java;//; s/Shapes\.spot .* ([0-9]+)$/ \1/' out >seen
	expect_equal 'the stacks that were never sampled' \
		"$(sed 's/ [0-9]*$//' seen | sort -u | comm -13 - expected)" ''
	expect_equal 'the stacks that Java never had' \
		"$(sed 's/ [0-9]*$//' seen | sort -u | comm -23 - expected)" ''
}

# shellcheck disable=SC2016
hidden_classes_have_stable_names() {
	profile_java Shapes all 300 --frames all
	expect_some ';Shapes\$\$Lambda\.apply;'
	expect_some ';java\.lang\.invoke\.LambdaForm\$MH\.'
	expect_none '(\$\$Lambda|LambdaForm\$[A-Z]*MH)[^;. ]*(0x|\$[0-9]|/)'
}

reused_memory_never_has_the_old_name() {
	local letter

	need_options "$@"
	profile_java Reuse all 1000 --frames interp
	for letter in A B C D; do
		expect_some "$(calls "Reuse.run$letter" "Plugin$letter.run" "Plugin$letter.work")"
		expect_none "Reuse\\.run$letter .*;Plugin[^$letter]"
		expect_none "Plugin$letter\\..*;Plugin[^$letter]"
	done
}

the_collector_is_marked() {
	need_options "$@"
	profile_java Jobs garbage 800
	expect_none "$GC.*($JAVA_FRAME|$GC)|CompileBroker.*$GC"
	cp out whole
	keep_stacks ';start_thread;'
	drop_stacks "$JAVA_FRAME|JavaMain|CompileBroker"
	expect_between "the samples of the JVM's own threads" "$(samples)" 50 100000
	expect_share 90 100 "$GC"
	mv whole out
	keep_job Jobs.garbage
	expect_nearly_all "$THREAD_ROOT.*$(calls Jobs.garbage)"
}

# Nothing may make the JVM look at the stack meanwhile, and an interpreter's never does by itself.
a_scribbled_stack_is_marked_and_counted() {
	java+=(-Xint)
	profile_java Jobs scribbled 600 -v
	expect_line err 'stacks: [0-9]{3,} ended in code with no unwind table'
	keep_stacks ';Java_Jobs_scribble;spin'
	expect_share 90 100 "$TRUNCATED"
	drop_stacks "$TRUNCATED;call_stub \\[eval\\];Java_|$(calls Jobs.scribbled)(;Jobs\\.[^;]+)+;Java_"
	expect_equal 'stacks with other frames' \
		"$(grep -Ev "$TRUNCATED(;Jobs\\.[^;]+)+;Java_" out)" ''
}

expect_one_warning() {
	expect_equal 'the warnings' "$(grep -c "libjvm\\.so: $1; its stacks are native" err)" 1
	expect_none "$JAVA_FRAME"
}

# patch_jvm FROM TO: sets $java to a JVM whose libjvm.so has one text in the place of another.
patch_jvm() {
	local library

	cp -rs "${JAVA%/bin/java}" jdk
	library=$(find jdk -path '*/server/libjvm.so')
	cp --remove-destination "$JAVA" jdk/bin
	cp --remove-destination "$(realpath "$(find jdk -name libjli.so | head -n 1)")" \
		"$(find jdk -name libjli.so | head -n 1)"
	sed -i --posix "s/$1/$2/g" "$library"
	java=(jdk/bin/java -Xshare:off "${java[@]:1}")
}

another_vendors_vm_gets_one_warning() {
	patch_jvm gHotSpotVMStructs gSomeoneVMStructs
	profile_java Jobs shares 300
	expect_one_warning 'this JVM is not HotSpot'
}

a_perf_map_works_if_the_tables_do_not() {
	patch_jvm _frame_complete_offset _frame_finished_offset
	need_options -XX:+UnlockDiagnosticVMOptions -XX:+DumpPerfMapAtExit -XX:+PreserveFramePointer
	profile_java Jobs shares 600
	rm "/tmp/perf-$(sed -En 's/.*\(pid ([0-9]+)\).*/\1/p' err).map"
	expect_one_warning 'its tables do not describe a JVM whose frames can be read'
	expect_some ';long Work\.stir\(long, long\)_\[j\]'
}

native_stacks_and_one_warning() {
	profile_java Jobs shares 300
	expect_one_warning 'Java frames cannot be read on ppc64le'
}

if [[ $(uname -m) == ppc64le ]]; then
	check native_stacks_and_one_warning
	the_rest_is_unsupported 'Java frames are not read on ppc64le'
fi
check work_of_three_to_one
check work_of_three_to_one -Xint
check inlined_loops_keep_their_shares
check a_loop_without_a_poll_is_not_put_in_another
check a_running_jvm
check_unless "$EMULATED" a_jvm_in_a_container
check jvm_of_200_ms
check_unless "$EMULATED" jvms_that_start_among_other_processes
check five_hundred_frames
check five_hundred_frames -Xint
check too_many_frames_are_truncated
check java_then_jni_then_zlib
check jni_in_both_directions
check jni_in_both_directions -Xint
check too_many_calls_from_c_are_truncated
check_unless "$NO_UPCALLS" c_calls_java_without_jni
check prologues_and_epilogues_keep_their_callers -Xint
check prologues_and_epilogues_keep_their_callers -XX:-Inline
check prologues_and_epilogues_keep_their_callers -XX:-Inline -XX:TieredStopAtLevel=1
check prologues_and_epilogues_keep_their_callers -XX:-Inline -XX:+PreserveFramePointer
check prologues_and_epilogues_keep_their_callers -XX:-Inline -XX:CompileCommand=exclude,Jobs::second
check exceptions_keep_their_callers -XX:-Inline
check intrinsics_keep_their_callers
check a_deoptimized_frame_keeps_its_line
check stacks_and_lines_are_those_of_getStackTrace
check stacks_and_lines_are_those_of_getStackTrace -Xint
check hidden_classes_have_stable_names
check a_scribbled_stack_is_marked_and_counted
for collector in Serial Parallel G1 Z Shenandoah ConcMarkSweep; do
	check the_collector_is_marked -XX:+UnlockExperimentalVMOptions "-XX:+Use${collector}GC"
done
check reused_memory_never_has_the_old_name -XX:+UseG1GC
check reused_memory_never_has_the_old_name -XX:+UseSerialGC -Xint
check reused_memory_never_has_the_old_name -XX:+UseShenandoahGC -Xint
check_unless "$EMULATED" another_vendors_vm_gets_one_warning
check_unless "$EMULATED" a_perf_map_works_if_the_tables_do_not
finish
