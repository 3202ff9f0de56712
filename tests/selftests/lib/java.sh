# SPDX-License-Identifier: BSD-2-Clause
# shellcheck shell=bash
# interpreter.sh, and what the tests of the JVM share.
#
#   JAVA   the launcher under test; Debian's by default
#
# shellcheck source=tests/selftests/lib/interpreter.sh
source "$(dirname "${BASH_SOURCE[0]}")/interpreter.sh"
script_needs_runtime hotspot

JAVA=$(realpath -e "${JAVA:-$(echo /usr/lib/jvm/java-17-openjdk-*/bin/java)}") ||
	skip_all 'Java is not installed'
unset JAVA_TOOL_OPTIONS JDK_JAVA_OPTIONS _JAVA_OPTIONS CLASSPATH
RELEASE=$("$JAVA" -version 2>&1 | sed -En '1s/[^"]*"(1\.)?([0-9]+).*/\2/p')
# shellcheck disable=SC2034 # These are for the scripts.
readonly RELEASE JAVA_FRAME='\.java(:[0-9]+)?\)(;|$)' THREAD_ROOT='^java;[^;]+;start_thread;'

# A case may add options, or put a wrapper in front.
java=("$JAVA" -cp "$PROGRAMS/java" "-Djava.library.path=$PROGRAMS/java")

# profile_java CLASS JOB MS [OPTION...]: what the program prints is in "err".
profile_java() {
	record "${@:4}" -- "${java[@]}" "$1" "$2" "$(ms "$3")"
}

# need_options OPTION...: adds them to the JVM's, if this one has them.
need_options() {
	"$JAVA" "$@" -version 2>version || unsupported "this JVM lacks $*"
	! grep -q 'Ignoring option' version || unsupported "this JVM ignores $*"
	java+=("$@")
}

# keep_stacks_under, but the stacks that were cut short in Java stay, and so count against the test.
keep_job() {
	keep_stacks "$(calls "$1")|$TRUNCATED;(call_stub|\\[unknown\\]|[^;]+$JAVA_FRAME)|\\[missing\\]"
}
