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

run_bpfprof -- "${TARGET[0]}" "$HERE/../programs/ruby/document.rb" $RDOC_MSEC
grep -q ';RDoc::RDoc#document ' "$WORK/folded" || die "RDoc's frames are not in the profile"
read -r holding lacking < <(sed -En 's/.* ([0-9]+) samples hold an eval frame, ([0-9]+) lack .*/\1 \2/p' \
	"$WORK/log") || die "bpfprof -v did not say how many samples hold an eval frame"
table "Real work on $version" Workload "Samples with an eval frame" "With their Ruby frames" \
	"BPF time per sample, µs"
row "RDoc over the standard library" "$holding" "$(calc %.2f%% "100 - 100 * $lacking / $holding")" \
	"$(calc %.2f "${COST[sample_us]}")"
