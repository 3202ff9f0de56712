#!/bin/bash
# SPDX-License-Identifier: BSD-2-Clause
# The walk that BPF does. A verifier can accept a program and still break it, and in a short run the
# cold path would hide that, so these runs are long enough for most samples to be the kernel's own.
# shellcheck source-path=SCRIPTDIR
source "$(dirname "$0")/lib/bpfprof.sh"

# walked_in_the_kernel REGEX PROGRAM [ARGUMENT...]
walked_in_the_kernel() {
	profile -v -- "$2" 1000 "${@:3}"
	expect_between 'the number of cold samples' "$(reported 'by the cold path')" 1 $(($(samples) / 2))
	count_repeats
	drop_waiting_for_the_signal
	expect_nearly_all "$MAIN;$1"
}

chain() {
	walked_in_the_kernel "outer;inner;$SPIN" "chain-$1"
}

signal_handler() {
	walked_in_the_kernel "outer;inner;interrupted;[^;]+;handler;$SPIN" handler alternate-stack
}

unusual_frame() {
	walked_in_the_kernel "outer;inner;$1;$SPIN" frames "$1"
}

vDSO() {
	walked_in_the_kernel 'outer;inner(;|$)' vdso
}

recursion() {
	walked_in_the_kernel "(.*;)?descend x 900;$SPIN" recursion 900
}

check chain pie
check chain frame-pointer
check signal_handler
check unusual_frame huge
check unusual_frame realigned
check vDSO
check recursion
finish
