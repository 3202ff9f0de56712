#!/bin/bash
# SPDX-License-Identifier: BSD-2-Clause
# The distribution's own programs, stripped and without frame pointers, give whole stacks.
# shellcheck source-path=SCRIPTDIR
source "$(dirname "$0")/lib/bpfprof.sh"

whole_stacks_of() {
	need_command "$1"
	record -- "$@"
	expect_entry_points
}

sqlite3_query() {
	whole_stacks_of /usr/bin/sqlite3 :memory: "
		CREATE TABLE t AS
			WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 400000)
			SELECT i, printf('%x', i * 2654435761 % 1000003) AS word FROM n;
		CREATE INDEX by_word ON t(word);
		SELECT count(*) FROM t a JOIN t b USING (word);"
}

python3_script() {
	whole_stacks_of /usr/bin/python3 -c "
import json, re, time
while time.process_time() < $TIME_SCALE:
    text = json.dumps(sorted(range(2000), key=lambda n: str(n * n)))
    re.findall('1[0-9]+', text), json.loads(text)"
}

ruby_script() {
	whole_stacks_of /usr/bin/ruby -e "
		while Process.clock_gettime(Process::CLOCK_PROCESS_CPUTIME_ID) < $TIME_SCALE
			(1..2000).map { |n| (n * n).to_s }.sort_by(&:reverse).join(' ').scan(/1[0-9]+/)
		end"
}

xz_with_two_threads() {
	seq 400000 >numbers
	whole_stacks_of /usr/bin/xz -T2 --block-size=512KiB numbers
}

check sqlite3_query
check python3_script
check ruby_script
check xz_with_two_threads
finish
