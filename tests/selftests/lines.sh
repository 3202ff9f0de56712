#!/bin/bash
# SPDX-License-Identifier: BSD-2-Clause
# Inlined frames and source lines, from DWARF in the program itself.
# shellcheck source-path=SCRIPTDIR
source "$(dirname "$0")/lib/bpfprof.sh"

readonly SOURCE=tests/programs/inlined.c

# Prints a function's frame with the line of its call, which the source marks.
located() {
	echo "$1 \\($SOURCE:$(grep -n "/\\* in $1 \\*/" "$top/$SOURCE" | cut -d: -f1)\\)"
}

inlined_frames_need_no_option() {
	profile inlined 300
	expect_nearly_all "$MAIN;outer;shell_\\[i\\];core_\\[i\\];$SPIN"
	expect_share 80 100 ';spin;count_to_\[i\](;|$)'
}

each_caller_has_the_line_of_its_call() {
	local callers

	callers="$(located main);$(located outer);$(located shell)_\\[i\\];$(located core)_\\[i\\]"
	profile --lines -- inlined 300
	expect_nearly_all ";$callers;spin \\(tests/programs/workload\\.h:[0-9]+\\)(;|\$)"
}

program_without_DWARF_keeps_its_names() {
	profile --lines -- chain 300
	expect_nearly_all ";main;outer;inner;$SPIN"
}

check inlined_frames_need_no_option
check each_caller_has_the_line_of_its_call
check program_without_DWARF_keeps_its_names
finish
