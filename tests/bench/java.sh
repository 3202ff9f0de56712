#!/bin/bash
# SPDX-License-Identifier: BSD-2-Clause
# A Java target: BPF time per sample, its slowdown beside Flight Recorder's, and how much of javac
# is read.

# shellcheck source=tests/bench/lib.sh
. "$(dirname "$0")/lib.sh"

JAVA=$(realpath "${JAVA:-$(echo /usr/lib/jvm/java-17-openjdk-*/bin/java)}")
TARGET=("$JAVA" -cp "$WORK" DeepStack)
CHAIN=$(printf ';[^;]*frame_%02d [^;]*' {1..30})
ROOT='[^;]*;start_thread'
ROUNDS=${ROUNDS:-5}
SLOWDOWN_MSEC=2000
JAVAC_SECONDS=10

# flight_recorder COMMAND...: runs the JVM with a sample of each running thread every millisecond,
# and leaves them in $WORK/folded.
flight_recorder() {
	cat >"$WORK/samples.jfc" <<-EOF
		<configuration version="2.0"><event name="jdk.ExecutionSample">
		<setting name="enabled">true</setting><setting name="period">1 ms</setting>
		</event></configuration>
	EOF
	"$1" "-XX:StartFlightRecording=filename=$WORK/run.jfr,settings=$WORK/samples.jfc" "${@:2}"
	"${JAVA%/*}/jfr" print --stack-depth 64 "$WORK/run.jfr" | awk '
		/line:/ { sub(/\(.*/, "", $1); stack = ";" $1 " (file)" stack }
		/^}/ { print "java" stack, 1; stack = "" }' >"$WORK/folded"
}

need "$JAVA" "${JAVA}c"
"${JAVA}c" -d "$WORK" "$HERE"/workloads/{Compile,DeepStack}.java
version=$("$JAVA" -version 2>&1 | sed -En '1s/.*"(.*)".*/JDK \1/p')

mixed_sample_table "30 distinct Java frames"
for option in -XX:-Inline -Xint; do
	JAVA_TOOL_OPTIONS=$option compare_sample_time "The same, with \`$option\`" \
		interpreted_sample sixty_frame_sample 2> >(grep -v '^Picked up' >&2)
done

slowdown_table "$version"
slowdown "Flight Recorder, every 1 ms" flight_recorder

real_work_table "$version" "javac on generated classes" ';com\.sun\.tools\.javac\.' \
	"$JAVA" -cp "$WORK" Compile $JAVAC_SECONDS "$WORK"
