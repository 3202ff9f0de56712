#!/bin/bash
# SPDX-License-Identifier: BSD-2-Clause
# What bpfprof_enter() and bpfprof_leave() add to a call, whether or not a profiler is running.

# shellcheck source=tests/bench/lib.sh
. "$(dirname "$0")/lib.sh"

bare=() listed=() added=()
for _ in {1..7}; do
	times=$("$PROGRAMS/enter-leave")
	bare+=("${times% *}")
	listed+=("${times#* }")
	added+=("$(calc %.3f "${times#* } - ${times% *}")")
done

table "Time per call: median (range) of the rounds" \
	"Bare, ns" "With enter and leave, ns" "Added, ns"
row "$(spread "${bare[@]}")" "$(spread "${listed[@]}")" "$(spread "${added[@]}")"
