# SPDX-License-Identifier: BSD-2-Clause
# Folds the output of `perf script -F comm,ip,sym,dso`, and spells frames as bpfprof does.
# A sample is a line with the process name, a line for each frame from the leaf, and an empty line.

function end_sample() {
	if (process != "")
		count[process stack]++
	process = stack = ""
}

/^$/ { end_sample(); next }

!/^\t/ { end_sample(); process = $1; next }

# perf can add this as the caller of an entry point. It is no frame.
$1 == "ffffffffffffffff" { next }

{
	name = $0
	sub(/^[ \t]*[0-9a-f]+ /, "", name)
	sub(/ \([^(]*\)$/, "", name)
	if ($NF == "([kernel.kallsyms])") {
		name = name "_[k]"
	} else if (name == "[unknown]") {
		name = $NF
		gsub(/^\((.*\/)?|\)$/, "", name)
		name = name "+0x" $1
	}
	stack = ";" name stack
}

END {
	end_sample()
	for (stack in count)
		print stack, count[stack]
}
