#compdef bpfprof
# SPDX-License-Identifier: BSD-2-Clause
# Completion of bpfprof for zsh.

# _bpfprof_option LETTER NAME REPEAT HELP VALUE [CHOICE...]: add an option to $specs, in the form
# that _arguments takes. REPEAT is "*" or empty, and a flag has an empty VALUE.
_bpfprof_option() {
	local help=${${4//$'\n'/ }//(#m)[][:]/\\$MATCH} action="_bpfprof_value ${5%%\[*} $@[6,-1]"

	[[ -z $1 ]] || specs+=("$3-$1${5:++}[$help]${5:+:$5: $action}")
	specs+=("$3--$2${5:+=}[$help]${5:+:$5: $action}")
}

# _bpfprof_describe SUBCOMMAND: set $operands and $specs.
_bpfprof_describe() {
	case $1 in
# @cases@
	*) return 1 ;;
	esac
}

# _bpfprof_value VALUE [CHOICE...]: complete the value of an option.
_bpfprof_value() {
	case $1:$PREFIX in
	FILE:*) _files ;;
	DIR:* | PATH:/*) _directories ;;
	PATH:*) _directories -W /sys/fs/cgroup ;;
	[PT]ID:*) _sequence _pids ;;
	*) (($# > 1)) && compadd -- $@[2,-1] || _message $1 ;;
	esac
}

_bpfprof() {
	local operands dashes
	local -a specs subcommands=(
# @subcommands@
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
