# SPDX-License-Identifier: BSD-2-Clause
# shellcheck shell=bash
# interpreter.sh, and what the tests of Node share.
#
#   NODE   the program under test; the one on the PATH by default
#
# shellcheck source=tests/selftests/lib/interpreter.sh
source "$(dirname "${BASH_SOURCE[0]}")/interpreter.sh"
script_needs_runtime v8

NODE=$(command -v "${NODE:-node}") || skip_all 'Node is not installed'
unset NODE_OPTIONS
export LIBJOBS=$PROGRAMS/node/libjobs.so
# shellcheck disable=SC2034 # These are for the scripts.
readonly SCRIPTS=$top/tests/programs/node JS_FRAME='\.m?js(:[0-9]+)?\)(;|$)' \
	NODE_ROOT="^[^;]+;([^;]+;)?__libc_start_main;" INCOMPLETE='\[(truncated|missing|unknown)\]| \[eval\]'

# A case may add options, or put a wrapper in front.
node=("$NODE")

# profile_node JOB MS [OPTION...]
profile_node() {
	record "${@:3}" -- "${node[@]}" "$SCRIPTS/jobs.js" "$1" "$(ms "$2")"
}

# need_options OPTION...: adds them to Node's, if this one has them.
need_options() {
	"$NODE" "$@" -e '' &>/dev/null || unsupported "this Node lacks $*"
	node+=("$@")
}

# Keeps the stacks that match, and those that were cut short in V8, which so count against the test.
keep_work() {
	keep_stacks "$1|$TRUNCATED;(JSEntry|\\[unknown\\]|[^;]+$JS_FRAME)"
}

keep_job() {
	keep_work "$(calls "$1")"
}
