# SPDX-License-Identifier: BSD-2-Clause
# shellcheck shell=bash
# Completion of bpfprof for bash. It needs bash-completion only for a command's own arguments.

# _bpfprof_option LETTER NAME REPEAT HELP VALUE [CHOICE...]: in $specs, map both spellings of an
# option to its VALUE and choices. A flag has an empty VALUE.
_bpfprof_option() {
	specs["--$2"]=${*:5} specs["-${1:--$2}"]=${*:5}
}

# _bpfprof_describe SUBCOMMAND: set $operands and $specs.
_bpfprof_describe() {
	case $1 in
# @cases@
	*) return 1 ;;
	esac
}

_bpfprof_add() {
	mapfile -t -O "${#COMPREPLY[@]}" COMPREPLY < <(compgen "$@" -- "$word")
}

_bpfprof_add_files() {
	compopt -o filenames 2>/dev/null
	_bpfprof_add "$@"
}

_bpfprof_add_ids() {
	local before=${word%"${word##*,}"} word=${word##*,}

	_bpfprof_add -P "$before" -W "${*##*/}"
}

# _bpfprof_value "VALUE CHOICE...": complete the value of an option.
_bpfprof_value() {
	case $1 in
	*' '*) _bpfprof_add -W "${1#* }" ;;
	FILE) _bpfprof_add_files -f ;;
	DIR) _bpfprof_add_files -d ;;
	PATH) word=${word:-/sys/fs/cgroup/} _bpfprof_add_files -d ;;
	PID*) _bpfprof_add_ids /proc/[0-9]* ;;
	TID*) _bpfprof_add_ids /proc/[0-9]*/task/[0-9]* ;;
	esac
}

# _bpfprof_command INDEX: complete the command to start, whose name is word number INDEX.
_bpfprof_command() {
	if declare -F _command_offset >/dev/null; then
		_command_offset "$1"
	elif (($1 == COMP_CWORD)); then
		_bpfprof_add -c
	else
		_bpfprof_add_files -f
	fi
}

_bpfprof() {
	local word=${COMP_WORDS[COMP_CWORD]} previous=${COMP_WORDS[COMP_CWORD - 1]} operands='' i
	local -A specs=()
	local -a subcommands=(
# @subcommands@
	)

	COMPREPLY=()
	_bpfprof_describe "${COMP_WORDS[1]}" || _bpfprof_describe record
	for ((i = 1; i < COMP_CWORD; i++)); do
		if [[ ${COMP_WORDS[i]} == -- && $operands == TARGET ]]; then
			_bpfprof_command $((i + 1))
			return
		fi
	done

	# bash makes three words of --option=value.
	if [[ $word == = ]]; then
		word=
	elif [[ $previous == = ]]; then
		previous=${COMP_WORDS[COMP_CWORD - 2]}
	fi

	if [[ $previous == -* && -n ${specs[$previous]-} ]]; then
		_bpfprof_value "${specs[$previous]}"
	elif [[ $word != -* ]] && ((COMP_CWORD == 1)); then
		_bpfprof_add -W "${subcommands[*]%%:*}"
	elif [[ $word != -* && $operands != TARGET && $operands != *PID* ]]; then
		_bpfprof_add_files -f
	else
		_bpfprof_add -X '!--*' -W "${!specs[*]}"
	fi
}

complete -F _bpfprof bpfprof
