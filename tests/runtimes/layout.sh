#!/bin/bash
# SPDX-License-Identifier: BSD-2-Clause
# The layout that is detected for $PYTHON, against what that version's own headers say.
#
#   PYTHON    /usr/bin/python3 by default
#   BPFPROF   the detector is linked from the unit tests' archive, below its folder
#
# shellcheck source-path=SCRIPTDIR
source "$(dirname "$0")/../selftests/lib/ktap.sh"

top=$(realpath "$(dirname "$0")/../..")
build=$(dirname "$(realpath "${BPFPROF:-$top/build/bpfprof}")")
PYTHON=$(command -v "${PYTHON:-/usr/bin/python3}") || skip_all 'Python is not installed'
PYTHON=$(realpath "$PYTHON")

python_says() {
	"$PYTHON" -Ic "import sys, sysconfig; print($1)"
}

headers=$(python_says 'sysconfig.get_path("include")')
[[ -f $headers/Python.h ]] || skip_all "Python's headers are not installed"

build_comparison() {
	cc -I"$top" -I"$headers"{,/internal,/internal/mimalloc} -o headers \
		"$top/tests/runtimes/layout_headers.c"
	./headers >expected.inc
	cc -D_GNU_SOURCE -I. -I"$top"{,/user,"/arch/$(uname -m | sed s/aarch64/arm64/)"} -I"$build" \
		-o compare "$top/tests/runtimes/layout.c" "$build/tests/unit/libbpfprof.a" \
		-ldeflate -lelf -liberty -llzma -lz
}

expect_layout() {
	local version

	version=$(python_says '".".join(map(str, sys.version_info[:2 + (sys.version_info >= (3, 11))]))
		+ " free-threaded" * ("t" in sys.abiflags)')
	./compare "$1" >out || fail "$1: $(<out)"
	expect_equal "the version of $1" "$(<out)" "$version"
}

# A program may have the interpreter in it, and a libpython beside it too.
layout_is_that_of_the_headers() {
	local library

	build_comparison
	library=$(python_says '"{LIBDIR}/libpython{LDVERSION}.so.1.0".format(**sysconfig.get_config_vars())')
	if readelf -d "$PYTHON" | grep -q 'NEEDED.*libpython'; then
		expect_equal 'what its program holds' "$(./compare "$PYTHON" || true)" 'no runtime'
		expect_layout "$library"
	else
		expect_layout "$PYTHON"
		[[ ! -f $library ]] || expect_layout "$library"
	fi
}

check layout_is_that_of_the_headers
finish
