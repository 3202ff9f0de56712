#!/bin/bash
# SPDX-License-Identifier: BSD-2-Clause
# The layout that is detected for $PYTHON, against that Python's own headers.
#
#   LAYOUT_PARTS   what to link with; `make test-runtimes` sets it
#
# shellcheck source=tests/selftests/lib/python.sh
source "$(dirname "$0")/../selftests/lib/python.sh"

layout_agrees_with_the_headers() {
	local include

	include=$("$PYTHON" -c 'import sysconfig; print(sysconfig.get_path("include"))')
	# shellcheck disable=SC2086 # Files and options.
	cc -w -I"$top" -I"$include" -I"$include/internal" -I"$include/internal/mimalloc" -o layout \
		"$top/tests/runtimes/layout_headers.c" ${LAYOUT_PARTS:?}
	./layout "$PYTHON"
}

check layout_agrees_with_the_headers
finish
