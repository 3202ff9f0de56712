#!/bin/bash
# SPDX-License-Identifier: BSD-2-Clause
# A PyPy target: BPF time per sample, its slowdown, and how much of real work is read.

# shellcheck source=tests/bench/lib.sh
. "$(dirname "$0")/lib.sh"

TARGET=("${PYPY:-/usr/bin/pypy3}" -IS "$HERE/workloads/deep_stack.py")
CHAIN=$(printf ';frame_%02d [^;]*' {1..30})
ROUNDS=${ROUNDS:-5}
LIBRARY_MSEC=10000

version=$("${TARGET[0]}" -c 'import sys; print("PyPy %d.%d.%d" % sys.pypy_version_info[:3])')

mixed_sample_table "30 distinct PyPy frames"
slowdown_table "$version"

real_work_table "$version" "The standard library" ' (difflib.py)' \
	"${TARGET[0]}" -B "$HERE/../programs/python/library.py" everything $LIBRARY_MSEC
