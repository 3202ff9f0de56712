#!/bin/bash
# SPDX-License-Identifier: BSD-2-Clause
# Two scripts with one name, in folders that are no packages, are spelled apart.
# shellcheck source-path=SCRIPTDIR
source "$(dirname "$0")/lib/python.sh"
script_needs_runtime cpython

readonly SHOP=';index \(shop/views\.py\)' BLOG=';index \(blog/views\.py\)'

# make_site FOLDER: its main.py runs the views of each application that it is given.
make_site() {
	mkdir -p "$1"/{shop,blog}
	cp "$SCRIPTS/workload.py" "$1"
	printf '%s\n' 'from workload import spin' 'def index(ms): spin(ms)' |
		tee "$1"/shop/views.py >"$1"/blog/views.py
	printf '%s\n' 'import sys' 'for name in sys.argv[2:]:' \
		'    __import__(name + ".views").views.index(int(sys.argv[1]))' >"$1/main.py"
}

# record_site FOLDER OUTPUT APPLICATION...
record_site() {
	record -o "$2" -- "$PYTHON" -BS "$1/main.py" "$(ms 60)" "${@:3}"
}

expect_both() {
	keep_stacks_under index
	expect_share 30 70 "$SHOP"
	expect_share 30 70 "$BLOG"
	expect_share 100 100 ';<module> \(main\.py\)'
}

in_one_process() {
	make_site site
	record_site site - shop blog
	expect_both
}

in_merged_recordings() {
	make_site site
	record_site site shop.bpfprof shop
	record_site site blog.bpfprof blog
	exits_with 0 "$BPFPROF" report shop.bpfprof blog.bpfprof
	expect_both
	exits_with 0 "$BPFPROF" report shop.bpfprof blog.bpfprof --focus blog/views
	expect_some "$BLOG"
	expect_share 100 100 ';(index|<module>) \(blog/views\.py\)'
}

two_releases_still_compare() {
	make_site old
	make_site new
	record_site old old.bpfprof shop
	record_site new new.bpfprof shop blog
	exits_with 0 "$BPFPROF" diff -f folded --frames interp old.bpfprof new.bpfprof
	expect_line out ";<module> \\(main\\.py\\)$SHOP;spin \\(workload\\.py\\) [1-9][0-9]* [1-9]"
	expect_line out "$BLOG;spin \\(workload\\.py\\) 0 [1-9]"
}

check in_one_process
check in_merged_recordings
check two_releases_still_compare
finish
