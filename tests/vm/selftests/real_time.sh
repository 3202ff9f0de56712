#!/bin/bash
# SPDX-License-Identifier: BSD-2-Clause
# Targets that keep a CPU to themselves. That is for a guest alone.
# shellcheck source-path=SCRIPTDIR
source "$(dirname "$0")/../../selftests/lib/python.sh"

[[ ${IN_GUEST:-} == 1 ]] || skip_all 'run it with make test-vm'
script_needs_runtime cpython

# arm64's kernel learns a new program's thread pointer only when it switches the thread out.
a_script_that_is_never_switched_out() {
	record --runtimes cpython -- chrt --fifo 1 "$PYTHON" -BS "$SCRIPTS/jobs.py" outer "$(ms 60)"
	expect_calls outer inner spin
	expect_none "$UNREAD"
}

the_first_wait_of_a_script() {
	printf 'import time\ndef nap(): time.sleep(0.2)\nnap()\n' >nap.py
	record --runtimes cpython --mode offcpu -- chrt --fifo 1 "$PYTHON" -BS nap.py
	expect_some "$(calls nap)"
	expect_none "$UNREAD"
}

check a_script_that_is_never_switched_out
check the_first_wait_of_a_script
finish
