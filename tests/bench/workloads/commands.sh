# SPDX-License-Identifier: BSD-2-Clause
# shellcheck shell=bash
# The distribution's own programs, each with a fixed job of a few seconds. Source lib.sh first.

# Every executable that the workloads run.
WORKLOAD_FILES=(/usr/bin/{sqlite3,python3,ruby,xz,g++,as})
need "${WORKLOAD_FILES[@]}"
WORKLOAD_FILES+=("$(/usr/bin/g++ -print-prog-name=cc1plus)")

# for_each_workload FUNCTION: calls FUNCTION NAME COMMAND...
for_each_workload() {
	local jobs=$HERE/workloads

	head -c 8M "${WORKLOAD_FILES[-1]}" >"$WORK/xz-input"

	"$1" sqlite3 /usr/bin/sqlite3 -init /dev/null :memory: ".read '$jobs/orders.sql'"
	"$1" python3 /usr/bin/python3 -I "$jobs/records.py"
	"$1" ruby /usr/bin/ruby "$jobs/words.rb"
	"$1" "xz -T2" /usr/bin/xz -T2 --block-size=2MiB --stdout "$WORK/xz-input"
	"$1" g++ /usr/bin/g++ -O2 -c -o "$WORK/index.o" "$jobs/index.cc"
}
