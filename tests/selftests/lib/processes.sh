# SPDX-License-Identifier: BSD-2-Clause
# shellcheck shell=bash
# bpfprof.sh, and what the tests of many processes share: the twin programs, and containers.
# shellcheck source=tests/selftests/lib/bpfprof.sh
source "$(dirname "${BASH_SOURCE[0]}")/bpfprof.sh"

# shellcheck disable=SC2034 # These are for the scripts.
readonly A_CHAIN="$MAIN;library_work;a_work;$SPIN" B_CHAIN="$MAIN;library_work;b_work;$SPIN"

# The processes twin-a and twin-b both ran, and each has its own stack.
expect_twins() {
	expect_none '^(twin-a;(.*;)?b|twin-b;(.*;)?a)_work(;|$)'
	expect_some "$A_CHAIN"
	expect_some "$B_CHAIN"
	keep_stacks '^twin-'
	expect_nearly_all "$A_CHAIN|$B_CHAIN"
}

has_child() {
	pgrep -P "$1" >/dev/null
}

child_of() {
	wait_until has_child "$1"
	pgrep -P "$1"
}

# add_to_image FILE PATH: copy a program into the folder "image", with the libraries it needs.
add_to_image() {
	local library

	install -D "$1" "image$2"
	for library in $(ldd "$1" | grep -o '/[^ ]*'); do
		install -D "$library" "image$library"
	done
	mkdir -p image/tmp
}

# "${CONTAINER[@]}" COMMAND... runs it as process 1 of new mount and PID namespaces, whose root is
# an overlay on the folder "image". pivot_root would not work in a guest, which runs from an initrd.
# shellcheck disable=SC2034,SC2016
readonly CONTAINER=(unshare --mount --pid --fork --kill-child sh -ec '
	mkdir upper work root
	mount -t overlay -o lowerdir=image,upperdir=upper,workdir=work overlay root
	cd root
	mount --move . /
	exec chroot . "$@"' sh)

# make_special fifo|device|loop PATH: something to open that is not a regular file.
make_special() {
	mkdir -p "$(dirname "$2")"
	case $1 in
	fifo) mkfifo "$2" ;;
	device) mknod "$2" c 1 5 ;; # endless zeros
	loop) ln -s "${2##*/}" "$2" ;;
	esac
}
