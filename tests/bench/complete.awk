# SPDX-License-Identifier: BSD-2-Clause
# complete.awk ENTRIES FOLDED: prints the samples, and the percentage of user stacks whose root is
# an entry point. ENTRIES has lines of `file start end`, for the entry points that have no name.

function hex(digits, i, value) {
	sub(/^0x/, "", digits)
	for (i = 1; i <= length(digits); i++)
		value = value * 16 + index("0123456789abcdef", substr(digits, i, 1)) - 1
	return value
}

function is_entry(frame, at, address, i) {
	if (frame ~ /^(_start|_dl_start_user|(__GI_)?_*clone3?)$/)
		return 1
	# Between _start and main. In some runs perf ends every stack here, and loses nothing of use.
	if (frame ~ /^__libc_start_(call_)?main/)
		return 1
	if (!(at = match(frame, /\+0x[0-9a-f]+$/)))
		return 0
	address = hex(substr(frame, at + 1))
	for (i = 1; i <= entries; i++)
		if (file[i] == substr(frame, 1, at - 1) && address >= start[i] && address < end[i])
			return 1
	return 0
}

FILENAME == ARGV[1] {
	file[++entries] = $1
	start[entries] = hex($2)
	end[entries] = hex($3)
	next
}

{
	weight = $NF
	samples += weight
	sub(/ [0-9]+$/, "")
	split($0, frames, ";")
	# Inside exec and exit there is no user stack. Anywhere else, a missing one is a failure.
	if (frames[2] ~ /_\[k\]$/ && $0 ~ /;(do_exit|[a-z0-9_]*execve[a-z0-9_.]*)_\[k\]/)
		next
	stacks += weight
	if (is_entry(frames[2]))
		complete += weight
}

END {
	if (!stacks)
		exit 1
	# Rounded down, so that 100.0 means all of them.
	printf "%d %.1f\n", samples, int(1000 * complete / stacks) / 10
}
