#!/bin/bash
# SPDX-License-Identifier: BSD-2-Clause
# BPF time per sample: bpfprof without frame pointers, against the kernel's walk with them.

# shellcheck source=tests/bench/lib.sh
. "$(dirname "$0")/lib.sh"

MSEC=2000

deep_stack_bpfprof() {
	run_deep_stack $MSEC
}

deep_stack_baseline() {
	run_baseline 60 "$PROGRAMS/deep-stack-fp" $MSEC
}

table "BPF time per sample: median (range) of the rounds" \
	Target "bpfprof, µs" "bpf_get_stack, µs" Ratio
compare_sample_time "60 distinct frames" deep_stack_bpfprof deep_stack_baseline
