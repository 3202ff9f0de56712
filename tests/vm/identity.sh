#!/bin/bash
# SPDX-License-Identifier: BSD-2-Clause
# The guest is the machine that its row in guests.sh promises.
# shellcheck source-path=SCRIPTDIR
source "$(dirname "$0")/../selftests/lib/ktap.sh"
source "$(dirname "$0")/guests.sh"
load_guest "${GUEST:?}"

kernel_release() {
	expect_equal 'the release' "$(uname -r | cut -d . -f 1,2)" "$1"
}

bytes_in_a_page() {
	expect_equal 'the page size' "$(getconf PAGESIZE)" "$1"
}

# Without the CPU's and the kernel's support, PACIASP does nothing.
return_addresses_are_signed() {
	local paciasp=$'\x3f\x23\x03\xd5'

	expect_line /proc/cpuinfo '^Features.* paca( |$)'
	LC_ALL=C grep -qF "$paciasp" "$PROGRAMS/chain" || fail 'the test programs sign nothing'
}

check kernel_release "$release"
check bytes_in_a_page "$page_size"
[[ $trait != pauth ]] || check return_addresses_are_signed
finish
