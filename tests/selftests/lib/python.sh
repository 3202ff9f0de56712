# SPDX-License-Identifier: BSD-2-Clause
# shellcheck shell=bash
# interpreter.sh, and what the tests of CPython share.
#
#   PYTHON   the interpreter under test; /usr/bin/python3 by default
#
# shellcheck source=tests/selftests/lib/interpreter.sh
source "$(dirname "${BASH_SOURCE[0]}")/interpreter.sh"

PYTHON=$(command -v "${PYTHON:-/usr/bin/python3}") || skip_all 'Python is not installed'
PYTHON=$(realpath "$PYTHON")
unset PYTHONHOME PYTHONPATH
MINOR=$("$PYTHON" -S -c 'import sys; print(sys.version_info.minor)')

# shellcheck disable=SC2034 # These are for the scripts.
readonly MINOR SCRIPTS=$top/tests/programs/python EVAL=_PyEval_EvalFrameDefault \
	INTERPRETED=' \([^;]*(\.py|>)(:[0-9]+)?\)(;|$)'

# profile_python SCRIPT JOB MS [OPTION...]: what the script prints is in "err".
profile_python() {
	need_runtime cpython
	record "${@:4}" -- "$PYTHON" -BS "$SCRIPTS/$1.py" "$2" "$(ms "$3")"
}

# start_python JOB: run a job that says when it is ready, until the case ends. Sets $target.
start_python() {
	start_ready "$PYTHON" -BS "$SCRIPTS/jobs.py" "$1" "$FOREVER"
}

# keep_stacks_under, but the samples that lack their Python frames stay, and so count against the
# test, unless their native frames show that the interpreter was starting or ending.
keep_job() {
	drop_stacks ';(Py_Initialize|PyImport_|_?Py_Finalize)'
	keep_stacks "$(calls "$1")|$UNREAD"
}

# expect_measured_gc FUNCTION: its [gc] is within 10 points of the share that garbage.py has printed.
expect_measured_gc() {
	local measured

	measured=$(sed -n 's/^measured //p' err)
	expect_between 'the share by gc.callbacks' "$measured" 15 95
	expect_share $((measured - 10)) $((measured + 10)) "$(calls "$1")$NATIVE*$GC"
	expect_none "$GC.*$GC"
}
