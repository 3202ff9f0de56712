#!/bin/bash
# SPDX-License-Identifier: BSD-2-Clause
# A Ruby target: BPF time per sample, its slowdown beside rbspy's, and how much of RDoc is read.

# shellcheck source=tests/bench/lib.sh
. "$(dirname "$0")/lib.sh"

TARGET=("${RUBY:-/usr/bin/ruby}" --disable-gems "$HERE/workloads/deep_stack.rb")
CHAIN=$(printf ';[^;]*frame_%02d [^;]*' {1..30})
ROUNDS=${ROUNDS:-5}
RDOC_MSEC=10000

need_from_conda rbspy
version=$("${TARGET[0]}" -e 'print "Ruby ", RUBY_VERSION')

mixed_sample_table "30 distinct Ruby frames"

RBSPY=(rbspy record --silent --rate "$RATE" --format collapsed --file "$WORK/folded"
	--raw-file "$WORK/raw")
slowdown_table "$version, against $(rbspy --version)"
slowdown rbspy "${RBSPY[@]}" --
slowdown "rbspy --nonblocking" "${RBSPY[@]}" --nonblocking --

real_work_table "$version" "RDoc over the standard library" ';RDoc::RDoc#document ' \
	"${TARGET[0]}" "$HERE/../programs/ruby/document.rb" $RDOC_MSEC
