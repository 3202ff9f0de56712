#compdef bpfprof
# SPDX-License-Identifier: BSD-2-Clause
# Completion of bpfprof for zsh.

# Sets $operands, and $specs as _arguments takes them.
_bpfprof_describe() {
	case $1 in
# @zsh_cases@
	*) return 1 ;;
	esac
}

_bpfprof_cgroups() {
	if [[ $PREFIX == /* ]]; then
		_directories
	else
		_directories -W /sys/fs/cgroup
	fi
}

_bpfprof() {
	local operands dashes
	local -a specs subcommands=(
# @zsh_names@
	)

	if ((CURRENT == 2)) && [[ $PREFIX != -* ]]; then
		_describe -t commands subcommand subcommands
		return
	fi
	if _bpfprof_describe $words[2]; then
		shift words
		((CURRENT--))
	else
		_bpfprof_describe record
	fi

	dashes=$words[(i)--]
	if [[ $operands == TARGET ]] && ((dashes < CURRENT)); then
		shift $dashes words
		((CURRENT -= dashes))
		_normal
	elif [[ $operands == (TARGET|*PID*) ]]; then
		_arguments -s : $specs
	else
		_arguments -s -S : $specs '*:profile:_files'
	fi
}

_bpfprof "$@"
