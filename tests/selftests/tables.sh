#!/bin/bash
# SPDX-License-Identifier: BSD-2-Clause
# The tables of real programs. tests/unit/tables_test.c has their exact figures.
# shellcheck source-path=SCRIPTDIR
source "$(dirname "$0")/lib/bpfprof.sh"

readonly FLAMEGRAPH=/usr/share/perl5/Devel/NYTProf/flamegraph.pl

# expect_percent COLUMN LOW HIGH REGEX: in the first row of "out" that matches.
expect_percent() {
	local row

	expect_line out "$4"
	read -ra row < <(grep -E -m 1 -- "$4" out)
	expect_between "column $1 of '${row[*]}'" "${row[$1 - 1]%.*}" "$2" "$3"
}

top_counts_recursion_once() {
	profile -f top -- recursion 300 50
	expect_line out "^CPU time: [0-9.]+m?s in $(reported samples) samples at $RATE Hz\$"
	expect_percent 1 85 100 ' spin$'
	expect_percent 1 0 2 ' descend$'
	expect_percent 3 95 100 ' descend$'
}

tree_has_one_row_for_a_recursion() {
	profile -f tree -- recursion 300 50
	expect_percent 1 95 100 ' descend \[50 deep\]$'
	profile -f tree --invert -- chain 300
	expect_equal 'the first callers' "$(awk '/^ *[0-9]/ && !/pruned/ { print $NF }' out |
		head -n 3 | xargs)" 'spin inner outer'
}

source_of_inlined_code() {
	profile -f source -- inlined 300
	expect_percent 1 95 100 'core\(us\); /\* in shell \*/$'
	expect_percent 2 0 2 'core\(us\); /\* in shell \*/$'
	expect_percent 2 80 100 ' for \(long i = 0; i < limit; i\+\+\)$'
}

# Two lines that spin until a quarter and all of the time has gone.
expect_two_lines() {
	expect_percent 1 15 35 '# short$'
	expect_percent 1 60 85 '# long$'
	expect_line out '^ +TOTAL +SELF +LINE$'
}

source_of_Python() {
	need_runtime cpython
	need_command /usr/bin/python3
	cat >work.py <<-EOF
		from time import process_time as now
		start = now()
		while now() < start + $(ms 125)e-3: pass  # short
		while now() < start + $(ms 500)e-3: pass  # long
	EOF
	record -f source -o - -o run.bpfprof -- /usr/bin/python3 -S work.py
	expect_two_lines
	expect_no_line out 'modified after the run'
	sed -i '1i # This moves every line.' work.py
	exits_with 0 "$BPFPROF" report -f source run.bpfprof
	expect_line out '^The file was modified after the run began'
}

source_of_Ruby() {
	need_runtime ruby
	need_command ruby
	cat >work.rb <<-EOF
		def now = Process.clock_gettime(Process::CLOCK_PROCESS_CPUTIME_ID)
		start = now
		nil while now < start + $(ms 125)e-3 # short
		nil while now < start + $(ms 500)e-3 # long
	EOF
	record -f source -- ruby --disable-gems work.rb
	expect_two_lines
}

source_under_sudo_has_the_rights_of_the_caller() {
	mkdir -m 700 closed
	echo secret | tee own.c group.c >closed/inner.c
	echo public >open.c
	chmod 600 own.c
	chmod 640 group.c
	ln -s own.c link.c
	printf 'p;f (%s.c:1) 1\n' own group closed/inner link open >input
	exits_with 0 "$BPFPROF" report -f source input
	expect_equal 'the secrets that root sees' "$(grep -c secret out)" 4

	SUDO_UID=$(id -u nobody) SUDO_GID=$(id -g nobody) exits_with 0 "$BPFPROF" report -f source input
	expect_no_line out secret
	expect_equal 'the refusals' "$(grep -c '^No text: Permission denied$' out)" 4
	expect_line out '^ 20.00%  20.00% +1  public$'
}

diff_of_two_rates() {
	profile -o before.bpfprof -- chain 200
	RATE=$((RATE / 2)) profile -o after.bpfprof -- chain 400
	exits_with 0 "$BPFPROF" diff -f top before.bpfprof after.bpfprof
	expect_percent 4 70 130 ' spin$'
}

flamegraph_reads_a_diff() {
	[[ -f $FLAMEGRAPH ]] || skip 'flamegraph.pl is not installed'
	printf 'p;%s\n' 'grew 10' 'shrank 60' 'job 7;gone 30' >before
	printf 'p;%s\n' 'grew 60' 'shrank 30' 'new 10' >after
	exits_with 0 "$BPFPROF" diff before after
	perl "$FLAMEGRAPH" out >svg 2>err
	[[ ! -s err ]] || fail 'flamegraph.pl complained'
	expect_line svg 'grew \(60 samples, 60.00%; \+50.00%\)'
	expect_line svg 'shrank \(30 samples, 30.00%; -30.00%\)'
	expect_line svg 'new \(10 samples, 10.00%; \+10.00%\)'
}

check top_counts_recursion_once
check tree_has_one_row_for_a_recursion
check source_of_inlined_code
check source_of_Python
check source_of_Ruby
check source_under_sudo_has_the_rights_of_the_caller
check diff_of_two_rates
check flamegraph_reads_a_diff
finish
