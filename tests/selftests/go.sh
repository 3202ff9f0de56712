#!/bin/bash
# SPDX-License-Identifier: BSD-2-Clause
# Stripped Go, built by the go that is on the path, has whole stacks with names and lines.
# shellcheck source-path=SCRIPTDIR
source "$(dirname "$0")/lib/bpfprof.sh"

[[ ${IN_GUEST:-} != 1 ]] || skip_all 'a guest is too slow to build Go'
command -v go >/dev/null || skip_all 'go is not installed'
export GOFLAGS='' GOTOOLCHAIN=local GOPROXY=off

readonly SOURCES=$top/tests/programs/go
readonly GO_MAIN='^[^;]+;runtime\.goexit;runtime\.main;main\.main'

# build PROGRAM [MODE [LINKER_FLAG]]
build() {
	go build -buildmode="${2:-exe}" -ldflags="-s -w ${3:-}" -o "$1" "$SOURCES/$1.go"
}

need_cgo() {
	[[ $(go env CGO_ENABLED) == 1 ]] || skip 'this go cannot call C'
}

# Prints how the line of work.go with that mark is shown.
at_line() {
	echo " \\(main/work\\.go:$(grep -n "// line:$1\$" "$SOURCES/work.go" | cut -d: -f1)\\)"
}

stripped() {
	[[ $2 == internal ]] || need_cgo
	build work "$1" "-linkmode=$2"
	record -- ./work chain "$(ms 500)"
	expect_share 95 100 "$GO_MAIN;main\\.outer;main\\.inlined_\\[i\\];main\\.$SPIN"
}

lines() {
	local outer

	build work
	record --lines -- ./work chain "$(ms 500)"
	outer="main\\.main$(at_line main);main\\.outer$(at_line outer)"
	expect_share 95 100 ";$outer;main\\.inlined$(at_line inlined)_\\[i\\];main\\.spin "
}

# Until the tables are loaded, a sample that has changed stacks is truncated. A sanitized bpfprof
# takes longer over them.
goroutines_and_garbage_collection() {
	local time=1500

	[[ -z ${ASAN_OPTIONS:-} ]] || time=6000
	build work
	record -- ./work busy "$(ms $time)"
	keep_user_stacks
	if [[ $(uname -m) == x86_64 ]]; then
		expect_share 97 100 '^work;runtime\.(goexit|mstart|rt0_go|mcall)(;|$)'
		expect_some '^work;runtime\.goexit;.*runtime\.systemstack;.*runtime\.gcDrain'
		expect_some ';main\.churn;time\.Now;.*clock_gettime'
	fi
	expect_some '^work;runtime\.goexit;([^;]+;)?main\.churn;main\.grow;main\.grow'
	drop_stacks '^work;runtime\.goexit;([^;]+;)?main\.churn;'
	expect_none ';main\.grow'
}

# The few samples from before the tables are loaded hold only the stack that C runs on.
# Only some versions of Go export the C functions, and so leave them their names.
calling_c() {
	local cgo='main\._Cfunc_c_work;(runtime\.[^;]+;)*runtime\.asmcgocall'
	local unnamed='calls_c\+0x[0-9a-f]+'

	need_cgo
	[[ $(uname -m) == x86_64 ]] || skip 'only on x86-64 does Go keep its frame pointer for C'
	build calls_c "$1"
	./calls_c "$FOREVER" &
	target=$!
	let_target_work 50
	record_target 1200 -p "$target"
	expect_nearly_all "$GO_MAIN;main\\.outer;$cgo;(c_work|$unnamed);(c_spin|$unnamed)(;|\$)"
}

check stripped exe internal
check stripped pie internal
check stripped pie external
check lines
check goroutines_and_garbage_collection
check calling_c exe
check calling_c pie
finish
