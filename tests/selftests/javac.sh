#!/bin/bash
# SPDX-License-Identifier: BSD-2-Clause
# Real work: javac compiles java.util from the JDK's own sources, with its default flags. That has
# every tier of compiler, deoptimization, class loading and collection.
#
#   SOURCES   what to compile, as a pattern of paths in src.zip
#
# shellcheck source-path=SCRIPTDIR
source "$(dirname "$0")/lib/java.sh"

: "${SOURCES:=java/util/*}"
readonly BIN=${JAVA%/java}

compile() {
	local archive=$BIN/../lib/src.zip module=(--patch-module java.base=java.base) prefix=java.base/

	((RELEASE > 8)) || archive=$BIN/../src.zip module=(-XDignore.symbol.file) prefix=''
	[[ -f $archive ]] || skip "$archive is not installed"
	unzip -q "$archive" "$prefix$SOURCES"
	find . -name '*.java' >sources
	mkdir classes
	record "$@" -- "$BIN/javac" "${module[@]}" -nowarn -proc:none -encoding UTF-8 -d classes @sources
}

stacks_are_complete_and_possible() {
	local total wrong

	compile --frames all --lines --threads
	# A thread's name may not be known while the JVM starts.
	keep_stacks "^[^;]+;main/|$JAVA_FRAME"
	keep_user_stacks
	expect_share 0 1 '\[(truncated|missing|unknown)\]|\[eval\]'
	expect_share 90 100 ';com\.sun\.tools\.javac\.Main\.main '

	total=$(samples)
	python3 "$top/tests/programs/java/impossible_calls.py" "$BIN/javap" <out >impossible
	wrong=$(head -n 1 impossible)
	sed -n 2,6p impossible
	echo "$wrong of $total samples have a call that cannot be"
	expect_between 'the samples with such a call' "$wrong" 0 $((total / 200))
}

# The judge must be able to fail.
a_skipped_caller_is_noticed() {
	record --frames all --lines -- "$BIN/javac" -d . "$top/tests/programs/java/Work.java"
	keep_stacks 'JavaCompiler\.compile .*\.java:'
	sed -Ei 's/;[^;]*\.main\.(Main|JavaCompiler)\.compile \([^)]*\)//g' out
	python3 "$top/tests/programs/java/impossible_calls.py" "$BIN/javap" <out >impossible
	expect_between 'the samples with such a call' "$(head -n 1 impossible)" $(($(samples) * 9 / 10)) "$(samples)"
}

check stacks_are_complete_and_possible
check a_skipped_caller_is_noticed
finish
